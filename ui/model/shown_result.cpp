#include "ui/model/shown_result.h"

#include <algorithm>
#include <cstring>

namespace parfocal::ui {

ShownResult::ShownResult(const Result& result, const VoxelSize& entered_voxel_size)
    : layer_(result.shown()), selection_(result.job.selection()), record_(result.record) {
    Job job = result.job;
    job.settings.iterations = result.shown_iteration();
    if (job.settings.tv == 0) job.settings.voxel_size = entered_voxel_size;
    info_ = job.result_info();
    record_.settings = job.settings;
    record_.voxel_um = info_.calibration.voxel_um;
    for (Record::Solved& volume : record_.volumes)
        volume.iterations = std::min(volume.iterations, job.settings.iterations);
}

void ShownResult::read_rows(const VolumeId& id, Index z, Index y, std::span<std::byte> samples) const {
    layer_.volumes.at(selection_.source(id))->visit([&](auto view) {
        std::memcpy(samples.data(), view.row(z, y), samples.size());
    });
}

}  // namespace parfocal::ui
