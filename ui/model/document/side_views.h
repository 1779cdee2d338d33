// Pictures the open image from the side under any skew, so that the user can see which one is right.
#pragma once

#include "ui/model/document/document.h"

namespace parfocal::ui {

class SideViews {
public:
    /// Projects the image around a voxel of the view, in the background, and then calls `ready`.
    SideViews(Services& services, const Document& document, const VolumeId& id, const Point& around, const Call& ready);

    /// Gives a plane of Z and X, or null if the projections are not there yet or the skew is impossible.
    StackPtr under(const Skew& skew, const VoxelSize& voxel_um) const;

private:
    Zyx<Volume> along_;  ///< For Y and for X, this is the maximum over the other axis, with that axis along its rows.
    Task task_;
};

}  // namespace parfocal::ui
