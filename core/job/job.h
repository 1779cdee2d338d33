#pragma once

#include <memory>
#include <vector>

#include "core/image/monitor.h"
#include "core/image/source.h"
#include "core/job/machine.h"
#include "core/job/record.h"

namespace parfocal {

/// What every front end builds. The sources may be files or images in memory.
struct Job {
    std::shared_ptr<const Source> image;
    /// One PSF for all channels or one for each, as separate sources or as the channels of one.
    std::vector<std::shared_ptr<const Source>> psfs;
    /// Optional; zero where a voxel is unmeasured. One volume for all, or as many channels or times as the image.
    std::shared_ptr<const Source> mask;
    Settings settings;

    /// The image's own, as float32 and with the voxel size of the settings.
    ImageInfo result_info() const;
};

/// Deconvolves each volume of the image into `result`. After an exception, discard what `result` has been given.
Record run(const Job& job, Machine& machine, Sink& result, const Monitor& monitor = {});

}  // namespace parfocal
