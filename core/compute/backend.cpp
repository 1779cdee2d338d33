#include "core/compute/backend.h"

namespace parfocal {

void DeviceWorkspace::set_data(const Reader& data) {
    if (data) {
        wait();
        put(tray_, Space::Image, data);
    }
    load_data(0, 1);
    weigh();
}

void DeviceWorkspace::read_blurred(const Writer& out) {
    store(Space::Image);
    wait();
    take(tray_, Space::Image, {{}, problem_.shape(Space::Image)}, out);
}

void DeviceWorkspace::give(Role /*role*/, const Reader& /*values*/) {
    throw Error(Fault::Resource, "This engine does not take a first guess.");
}

float DeviceWorkspace::first_voxel() {
    float value = 0;
    read({{}, {1, 1, 1}}, writer_to(View::dense(&value, {1, 1, 1})));
    return value;
}

std::unique_ptr<Toolbox> Backend::create_toolbox(const ToolboxSize& /*size*/) {
    throw Error(Fault::Resource, "This engine has no filters.");
}

}  // namespace parfocal
