#pragma once

#include "ui/model/result.h"

namespace parfocal::ui {

/// A finished run as the user sees it, to be saved: at the iteration that is shown, and with a voxel size that was
/// entered since, unless the run depended on the old one. Its record is that of a run which gives exactly this.
class ShownResult final : public Source {
public:
    ShownResult(const Result& result, const VoxelSize& entered_voxel_size);

    const ImageInfo& info() const override { return info_; }
    void read_rows(const VolumeId& id, Index z, Index y, std::span<std::byte> samples) const override;
    const Record& record() const { return record_; }

private:
    Layer layer_;
    Selection selection_;
    Record record_;
    ImageInfo info_;
};

}  // namespace parfocal::ui
