#include "ui/model/document/alignment.h"

#include <fmt/format.h>

#include "core/estimate/alignment.h"
#include "core/io/open.h"
#include "core/psf/prepare.h"

namespace parfocal::ui {
namespace {

constexpr Shape kMeasured{48, 256, 256}, kPictured{32, 80, 80};

/// The brightest voxel of the first channel, within a part that is quick to read.
Point brightest_bead(const Source& beads) {
    const Box box = box_around(middle(beads.info().shape), {128, 512, 512}, beads.info().shape);
    Volume part(box.shape);
    beads.read({}, box.origin, part.view());
    return box.origin + find_focus(Stack(std::move(part)));
}

void require_alike(const ImageInfo& beads, const ImageInfo& image) {
    if (beads.channels == image.channels) return;
    throw Error(Fault::File,
                fmt::format("The beads and the image differ in their number of channels, which is {} and {}.",
                            beads.channels, image.channels),
                "Choose beads that were imaged with the same channels.");
}

}  // namespace

Alignment::Alignment(Services& services, const Document& document, Index time, const Point& around, Notices& notices,
                     Call changed)
    : document_(document),
      notices_(notices),
      time_(time),
      around_(document.scanned_around(around, {1, 1, 1}).origin),
      shifts_um_(channel_shifts_um(document.settings(), document.scanned_voxel_um())),
      changed_(std::move(changed)),
      task_(services.files) {
    shifts_um_.resize(document.info().channels);
    look({}, false);
}

void Alignment::set_shift(Index channel, int axis, double um) {
    shifts_um_.at(channel)[axis] = um;
    changed_();
}

void Alignment::measure(const std::optional<std::filesystem::path>& beads) {
    notices_.dismiss();
    look(beads, true);
    changed_();
}

void Alignment::look(const std::optional<std::filesystem::path>& beads, bool measures) {
    const auto work = [this, beads, measures, image = document_.job().image, image_um = document_.scanned_voxel_um(),
                       time = beads ? 0 : time_, around = around_](const Task::Link& link) -> Call {
        const std::shared_ptr<const Source> source = beads ? open_image(*beads) : image;
        const ImageInfo& info = source->info();
        require_alike(info, image->info());
        VoxelSize size = image_um;
        // Where the image has no size, shifts stay in voxels.
        for (int axis = 0; axis < 3 && beads; ++axis) {
            if (size[axis] && info.calibration.voxel_um[axis]) size[axis] = info.calibration.voxel_um[axis];
        }
        const Point centre = beads ? brightest_bead(*source) : around;
        ChannelShifts shifts =
            measures ? measure_channel_shifts(*source, time, box_around(centre, kMeasured, info.shape), link.monitor)
                     : ChannelShifts();
        for (Zyx<double>& shift : shifts) {
            for (int axis = 0; axis < 3; ++axis)
                shift[axis] = std::round(1000 * shift[axis] * size[axis].value_or(1)) / 1000;
        }
        const Box box = box_around(centre, kPictured, info.shape);
        std::vector<std::array<Volume, 2>> projections;
        Volume part(box.shape);
        for (Index c = 0; c < info.channels; ++c) {
            source->read({time, c}, box.origin, part.view());
            Volume side({box.shape.z, 1, box.shape.x});
            std::ranges::copy(project_maximum(part.view(), kAxisY).values(), side.values().begin());
            projections.push_back({project_maximum(part.view(), kAxisZ), side});
        }
        return [this, shifts, projections, size] {
            std::tie(projections_, pictured_um_) = std::tie(projections, size);
            if (!shifts.empty()) shifts_um_ = shifts;
            changed_();
        };
    };
    task_.start(work, [this](const Error& error) {
        notices_.report(error);
        changed_();
    });
}

std::vector<Sheet> Alignment::overlay(const Plane& plane) const {
    // The first two add up to white where they agree.
    constexpr std::array kColours{Lut::Green, Lut::Magenta, Lut::Cyan, Lut::Yellow, Lut::Red, Lut::Blue};
    std::vector<Sheet> sheets;
    for (std::size_t c = 0; c < projections_.size(); ++c) {
        const Volume& flat = projections_[c].at(plane == kXY ? 0 : 1);
        Zyx<double> centre;
        for (const int axis : {plane.across, plane.down})
            centre[axis] = shifts_um_[c][axis] / pictured_um_[axis].value_or(1);
        sheets.push_back({.stack = std::make_shared<Stack>(resample(flat, centre, {1, 1, 1}, flat.shape(), {})),
                          .plane = plane,
                          .look = {display_range(flat, 0.001), 1, kColours.at(c % kColours.size())}});
    }
    return sheets;
}

}  // namespace parfocal::ui
