// Holds the channels' shifts while they are being found, with pictures of the channels as they would then lie.
#pragma once

#include "ui/model/document/document.h"
#include "ui/model/viewer/picture.h"

namespace parfocal::ui {

class Alignment {
public:
    /// It starts with the shifts in use, and pictures the image around a voxel of the view.
    Alignment(Services& services, const Document& document, Index time, const Point& around, Notices& notices,
              Call changed);

    const ChannelShifts& shifts_um() const { return shifts_um_; }
    void set_shift(Index channel, int axis, double um);
    /// Measures in the open image, or else in that stack of beads, which is then the one that is pictured.
    void measure(const std::optional<std::filesystem::path>& beads);
    bool working() const { return task_.running(); }

    /// Gives the maximum projection of each channel, moved back by its shift. `plane` is XY or XZ.
    std::vector<Sheet> overlay(const Plane& plane) const;
    Zyx<double> aspect() const { return voxel_aspect(pictured_um_); }

private:
    void look(const std::optional<std::filesystem::path>& beads, bool measures);

    const Document& document_;
    Notices& notices_;
    Index time_;
    Point around_;
    ChannelShifts shifts_um_;
    std::vector<std::array<Volume, 2>> projections_;  ///< For each channel, these are along Z and along Y.
    VoxelSize pictured_um_;
    Call changed_;
    Task task_;
};

}  // namespace parfocal::ui
