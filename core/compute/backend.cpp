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

}  // namespace parfocal
