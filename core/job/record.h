#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/deconv/quality.h"
#include "core/job/findings.h"
#include "core/job/settings.h"

namespace parfocal {

/// What a run did. It is saved beside the result; core/job/json.h gives the format.
struct Record {
    /// A name or a hash for each input.
    struct Inputs {
        std::string image;
        std::vector<std::string> psfs;
        std::string mask;
        std::vector<std::string> before;  ///< The corrections' files. Only hashes: the settings have the names.

        bool operator==(const Inputs&) const = default;
    };

    struct PsfUsed {
        std::string file;                ///< Empty for a model.
        std::vector<std::string> steps;  ///< How it was made ready.
        std::optional<Optics> optics;    ///< Of a model.
        Shape shape;
        Zyx<std::optional<double>> fwhm_voxels;
    };

    struct Solved {
        VolumeId id;
        Index iterations = 0;
        double background = 0;
        Index unmeasured = 0;
        Shape grid;
        Point psf_origin;
        double offset = 0;
        std::optional<double> gain, saturation;
        Index hot_pixels = 0;
        std::vector<double> deviances;                        ///< Of the automatic stop, from iteration 1 on.
        std::optional<std::array<Resolution, 2>> resolution;  ///< Before and after, if the result was checked.
        double mean = 0;                                      ///< Of the input, less the offset.
        bool followed = false;             ///< It took the levels and the count of an earlier time point.
        std::optional<double> mismatch;    ///< Between blended chunks where they overlap, relative.
        std::optional<Findings> findings;  ///< Only of a survey.

        Precedent precedent() const { return {offset, background, mean, deviances.empty() ? 0 : iterations}; }
    };

    struct DeviceUse {
        Device device;
        Engine engine = Engine::Cpu;
        std::uint64_t bytes = 0, room = 0;  ///< What its buffers take, and may.
        Index tasks = 0;                    ///< The volumes, chunks or visits of a chunk that it did.
    };

    /// These three need a device. The first of those that finished the run.
    const Device& device() const { return devices.at(0).device; }
    Engine engine() const { return devices.at(0).engine; }
    /// On any one device.
    std::uint64_t peak_device_bytes() const { return std::ranges::max(devices, {}, &DeviceUse::bytes).bytes; }

    Settings settings;
    Inputs inputs, hashes;
    std::string output;
    double output_scale = 1;  ///< What the result was multiplied by to be stored.
    VoxelSize voxel_um;
    std::vector<PsfUsed> psfs;  ///< For each channel of the result.
    std::vector<DeviceUse> devices;
    Tiling tiling;
    double seconds = 0;
    std::vector<Solved> volumes;
    std::vector<Warning> warnings;
};

}  // namespace parfocal
