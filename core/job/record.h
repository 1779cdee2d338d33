#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/job/settings.h"

namespace parfocal {

/// What a run did. It is saved beside the result; core/job/json.h gives the format.
struct Record {
    struct Solved {
        VolumeId id;
        Index iterations = 0;
        double background = 0;
        Index unmeasured = 0;
        Shape grid;
        Point psf_origin;
    };

    Settings settings;
    std::string image;
    std::vector<std::string> psfs;
    std::string mask;
    std::string output;
    VoxelSize voxel_um;
    Engine engine = Engine::Cpu;
    Device device;
    std::uint64_t peak_device_bytes = 0;
    double seconds = 0;
    std::vector<Solved> volumes;
    std::vector<Warning> warnings;
};

}  // namespace parfocal
