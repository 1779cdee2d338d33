#include "ui/model/document/side_views.h"

namespace parfocal::ui {

SideViews::SideViews(Services& services, const Document& document, const VolumeId& id, const Point& around,
                     const Call& ready)
    : task_(services.files) {
    task_.start(
        [this, id, ready, image = document.job().image,
         box = document.scanned_around(around, {96, 320, 320})](const Task::Link& link) -> Call {
            Zyx<Volume> along{{}, Volume({box.shape.z, 1, box.shape.y}), Volume({box.shape.z, 1, box.shape.x})};
            Volume plane({1, box.shape.y, box.shape.x});
            for (Index z = 0; z < box.shape.z; ++z) {
                link.monitor.check();
                image->read(id, box.origin + Point{z, 0, 0}, plane.view());
                std::ranges::copy(project_maximum(plane.view(), kAxisX).values(), along.y.view().row(z, 0));
                std::ranges::copy(project_maximum(plane.view(), kAxisY).values(), along.x.view().row(z, 0));
            }
            return [this, along, ready] {
                along_ = along;
                ready();
            };
        },
        services.notices.reporter());
}

StackPtr SideViews::under(const Skew& skew, const VoxelSize& voxel_um) const {
    const Volume& side = along_[skew.axis];
    if (side.values().empty() || !shear_of(skew, voxel_um)) return nullptr;
    const VoxelSize size{voxel_um.z, voxel_um[skew.axis], voxel_um[skew.axis]};
    return std::make_shared<Stack>(
        Deskewing({skew.degrees, kAxisX}, size, ResultGeometry::Deskewed, side.shape(), {{}, side.shape()})
            .apply(side));
}

}  // namespace parfocal::ui
