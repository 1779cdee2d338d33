#pragma once

#include <functional>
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
    /// One PSF for all channels or one for each, as separate sources or as the channels of one. With none, they are
    /// modelled.
    std::vector<std::shared_ptr<const Source>> psfs;
    /// Optional; zero where a voxel is unmeasured. One volume for all, or as many channels or times as the image.
    std::shared_ptr<const Source> mask;
    Settings settings;

    Selection selection() const { return {image->info(), settings.crop, settings.channels, settings.times}; }
    /// The selected part's own, as float32 and with the voxel size of the settings.
    ImageInfo result_info() const;
    /// Of the image, the PSFs and the mask, as far as they are there.
    std::vector<std::string> input_names() const;
    Record::Inputs input_hashes(const Monitor& monitor) const;
    /// The image, and which of its volumes `id` of the result is, for messages.
    std::string volume_name(const VolumeId& id) const;
    /// What volume `id` of the result is made from.
    Volume read_input(const VolumeId& id) const;
};

/// A volume between two iterations. Positions are those of the result.
struct Iteration {
    VolumeId id;
    Index number = 0;                ///< Of the iterations that are done.
    Index count = 0;                 ///< That will be done. Zero during the search for it,
    std::optional<double> deviance;  ///< which judges the iteration before this one.
    Index chunk = 0, chunks = 1;
    std::uint64_t device_bytes = 0;
    Point brightest;  ///< Of the input.
    /// Copies a box of the estimate. Valid only during the call.
    std::function<void(const Point& origin, View out)> read;
};

/// For a caller that watches the estimate. Each is optional and is called on the thread that does the work.
struct Observer {
    std::function<void(const Iteration&)> on_iteration;
    /// Ends the run with the estimate as it stands. Volumes that were not begun are passed on as they were measured,
    /// with 0 iterations in the record and a warning.
    std::function<bool()> should_stop;
    /// With the setting `check`: the trust map and the residual of a volume.
    std::function<void(const VolumeId&, Volume trust, Volume residual)> on_checked;
};

/// Deconvolves each volume of the image into `result`. After an exception, discard what `result` has been given.
Record run(const Job& job, Machine& machine, Sink& result, const Monitor& monitor = {}, const Observer& observer = {});

}  // namespace parfocal
