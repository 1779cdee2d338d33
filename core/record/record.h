// What a run did: enough to judge its result, to describe it in a paper, and to repeat it. It is saved beside the
// result, in the format of json.h.
#pragma once

#include "core/estimate/estimates.h"
#include "core/estimate/psfs.h"
#include "core/settings/preset.h"
#include "core/solve/quality.h"
#include "core/solve/verdict.h"
#include "core/tiling/tiling.h"

namespace parfocal {

struct Record : Recipe {
    struct Solved : Estimates {
        VolumeId id;
        Shape grid;
        Point psf_origin;
        std::optional<std::array<Resolution, 2>> resolution;  ///< If the result was checked, before and after.
        std::optional<Verdict> verdict;  ///< A run of one iteration, or one that was stopped, has none.
        std::string verdict_words;
        std::optional<double> mismatch;  ///< How much blended chunks differ where they overlap, relatively.
    };
    struct Filtered {
        FilterStep step;
        Index chunks = 0;  ///< The most that one volume was cut into.
        bool transformed = false;
    };

    /// These three need a device. The first is one of those that finished the run.
    const Device& device() const { return devices.at(0).device; }
    Engine engine() const { return devices.at(0).engine; }
    std::uint64_t peak_device_bytes() const { return std::ranges::max(devices, {}, &DeviceUse::bytes).bytes; }

    std::optional<Filtered> filter;  ///< Only the run of a filter has this.
    std::string output;
    /// The result was multiplied by this to be stored. There is one for all channels, or one for each.
    std::vector<double> output_scale{1};
    VoxelSize voxel_um;
    std::optional<Skew> skew;   ///< The image had this skew.
    std::vector<PsfUsed> psfs;  ///< There is one for each channel of the result.
    std::vector<DeviceUse> devices;
    Tiling tiling;
    double seconds = 0;
    std::vector<Solved> volumes;
    std::vector<Warning> warnings;
};

}  // namespace parfocal
