// The part of the document that decides whose optics hold for the open image.
#include "core/io/open.h"
#include "ui/model/document/document.h"

namespace parfocal::ui {

void Document::open_microscope(const std::filesystem::path& path) {
    services_.notices.dismiss();
    microscope_task_.start(
        [this, path](const Task::Link& link) -> Call {
            const auto microscope = std::make_shared<const SavedMicroscope>(std::filesystem::absolute(path));
            std::vector<PsfPtr> psfs;
            if (microscope->has_psfs)
                psfs = {std::make_shared<PsfFile>(
                    std::make_shared<Image>(Image::load(*parfocal::open_image(microscope->path), link.monitor)))};
            return [this, microscope, psfs] {
                try {
                    if (!image_)
                        throw Error(Fault::Usage, "A microscope is chosen for an image, and none is open.",
                                    "Open the image first.");
                    // It throws before anything has changed.
                    microscope->applied_to({}, info());
                } catch (const Error& error) {
                    return services_.notices.report(error);
                }
                drop_microscope();
                if (!microscope->shifts_um.empty()) settings_ = with_channel_shifts(settings_, {}, {});
                settings_ = microscope->applied_to(with_group(settings_, &Setting::of_optics, {}), info());
                std::tie(microscope_, psfs_, psf_origin_) = std::tuple(microscope, psfs, PsfOrigin::Microscope);
                emit job_changed();
            };
        },
        services_.notices.reporter());
}

void Document::remove_microscope() {
    drop_microscope();
    emit job_changed();
}

/// Takes away all that came from the microscope, and leaves what the user has changed since.
void Document::drop_microscope() {
    if (!microscope_) return;
    const MicroscopePtr dropped = std::exchange(microscope_, nullptr);
    for (const Setting& setting : all_settings()) {
        if (setting.of_optics && setting.format(settings_) == setting.format(dropped->settings))
            setting.set(settings_, setting.usual);
    }
    for (int axis = 0; axis < 3 && !skew_; ++axis) {
        if (settings_.voxel_size[axis] == dropped->settings.voxel_size[axis]) settings_.voxel_size[axis].reset();
    }
    if (!dropped->shifts_um.empty()) settings_ = with_channel_shifts(settings_, {}, {});
    if (psf_origin_ == PsfOrigin::Microscope) psfs_.clear();
}

void Document::offer_optics(const Settings& settings) {
    const Settings optics = with_group({}, &Setting::of_optics, settings);
    if (optics != Settings() || microscope_) earlier_optics_ = {.settings = optics, .microscope = microscope_};
}

void Document::use_earlier_optics() {
    const Recipe earlier = earlier_optics_.value();
    if (earlier.microscope) return open_microscope(earlier.microscope->path);
    Settings settings = with_group(settings_, &Setting::of_optics, earlier.settings);
    // One dye's wavelength must not spread to all channels.
    for (std::vector<double>* entered : {&settings.emission_nm, &settings.excitation_nm}) {
        if (std::ssize(*entered) != info().channels) entered->clear();
    }
    set_settings(settings);
}

}  // namespace parfocal::ui
