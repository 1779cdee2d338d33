#include "tests/support/specimens.h"

#include <cmath>
#include <random>

#include "core/psf/prepare.h"

namespace parfocal::test {

Volume noisy_image(const Shape& shape, std::uint32_t seed) {
    std::mt19937 random(seed);
    Volume image(shape);
    for (float& value : image.values()) value = static_cast<float>(30 + random() % 40);
    for (Index spot = 0; spot <= voxels(shape) / 300; ++spot) {
        Point centre;
        for (int axis = 0; axis < 3; ++axis) centre[axis] = static_cast<Index>(random()) % shape[axis];
        const auto peak = static_cast<double>(200 + random() % 2000);
        for_each_point({5, 5, 5}, [&](const Point& k) {
            const Point at{centre.z + k.z - 2, centre.y + k.y - 2, centre.x + k.x - 2};
            if (at != Point{wrap(at.z, shape.z), wrap(at.y, shape.y), wrap(at.x, shape.x)}) return;
            image[at] += static_cast<float>(std::round(
                peak * std::exp(-0.4 * (std::pow(k.z - 2, 2) + std::pow(k.y - 2, 2) + std::pow(k.x - 2, 2)))));
        });
    }
    return image;
}

Volume lopsided_psf(const Shape& shape) {
    Volume psf(shape);
    const Point origin = middle(shape);
    for_each_point(shape, [&](const Point& at) {
        const auto skewed = [&](int axis) {
            return static_cast<double>(at[axis] - origin[axis]) * (at[axis] > origin[axis] ? 0.6 : 1);
        };
        const double distance = std::hypot(0.8 * skewed(kAxisZ), skewed(kAxisY), skewed(kAxisX) + 0.3 * skewed(kAxisZ));
        psf[at] = static_cast<float>(0.004 + std::exp(-0.5 * distance * distance));
    });
    return prepare_psf(psf, true, "").values;
}

Volume patchy_mask(const Shape& shape) {
    Volume mask(shape, 1);
    for_each_point(shape, [&](const Point& at) {
        if ((at.z * 5 + at.y * 3 + at.x * 7) % 23 == 1 || (at.y < shape.y / 3 && at.x > shape.x / 2)) mask[at] = 0;
    });
    return mask;
}

std::shared_ptr<const Image> in_memory(const Volume& volume, const std::string& name, const VoxelSize& voxel_um) {
    return std::make_shared<Image>(name, volume, voxel_um);
}

Job make_job(const Volume& image, const Volume& psf, Engine engine) {
    return {.image = in_memory(image),
            .psfs = {in_memory(psf, "psf")},
            .settings = {
                .iterations = 30, .background = 0, .saturation = kNeverSaturated, .psf_as_is = true, .engine = engine}};
}

Device opencl_device(Machine& machine) {
    std::vector<Device> devices = machine.inventory().devices;
    std::erase_if(devices, [](const Device& device) { return device.kind == DeviceKind::Cpu; });
    return devices.at(0);
}

Outcome solve(const Job& job, const Drivers& drivers, const Monitor& monitor) {
    Machine machine(drivers);
    Outcome outcome{Image(job.result_info())};
    outcome.record = run(job, machine, outcome.result, monitor);
    return outcome;
}

}  // namespace parfocal::test
