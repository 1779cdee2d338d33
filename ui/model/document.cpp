#include "ui/model/document.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/image/text.h"
#include "core/io/open.h"
#include "core/psf/simulate.h"

namespace parfocal::ui {
namespace fs = std::filesystem;
namespace {

std::shared_ptr<const Image> load(const fs::path& path, const Monitor& monitor) {
    return std::make_shared<Image>(Image::load(*open_image(fs::absolute(path)), monitor));
}

}  // namespace

struct Document::Opened {
    Opened(std::shared_ptr<const Image> loaded, const Monitor& monitor) : image(std::move(loaded)) {
        const ImageInfo& info = image->info();
        raw.box.shape = info.shape;
        for (Index volume = 0; volume < info.volumes(); ++volume) {
            monitor.report({"Surveying the image", static_cast<double>(volume) / static_cast<double>(info.volumes())});
            raw.volumes[info.volume(volume)] = std::make_shared<Stack>(image, info.volume(volume));
        }
        focus = find_focus(*raw.find({}));
    }

    std::shared_ptr<const Image> image;
    Layer raw;
    Point focus;
    PsfPtr demo_psf;
    std::optional<fs::path> psf_beside;
};

Document::Document(Services& services)
    : services_(services),
      image_task_(services.files, [this] { emit progressed(); }),
      psf_task_(services.files, [this] { emit progressed(); }),
      mask_task_(services.files, [this] { emit progressed(); }) {}

void Document::open_image(const fs::path& path) {
    services_.notices.dismiss();
    image_task_.start(
        [this, path](const Task::Link& link) -> Call {
            Opened opened(load(path, link.monitor), link.monitor);
            opened.psf_beside = psf_beside(fs::absolute(path));
            return [this, opened] { adopt(opened); };
        },
        services_.notices.reporter());
}

void Document::open_demo() {
    services_.notices.dismiss();
    image_task_.start(
        [this](const Task::Link& link) -> Call {
            // Named as `parfocal simulate -o demo` would save them.
            const Simulation demo = simulate({}, link.monitor);
            Opened opened(std::make_shared<Image>("demo/image.tif", demo.image, demo.voxel_um), link.monitor);
            opened.demo_psf =
                std::make_shared<PsfFile>(std::make_shared<Image>("demo/psf.tif", demo.psf, demo.voxel_um));
            return [this, opened] { adopt(opened); };
        },
        services_.notices.reporter());
}

void Document::adopt(const Opened& opened) {
    services_.analysis.discard(std::tuple(std::exchange(image_, opened.image), std::exchange(raw_, opened.raw),
                                          std::exchange(mask_, nullptr)));
    mask_task_.cancel();
    focus_ = opened.focus;
    demo_ = opened.demo_psf != nullptr;
    settings_ = with_image_settings(settings_, {});
    if (psf_origin_ != PsfOrigin::Chosen || (psfs_.size() > 1 && std::ssize(psfs_) != info().channels)) psfs_.clear();
    if (demo_) {
        psfs_ = {opened.demo_psf};
        psf_origin_ = PsfOrigin::Demo;
    } else if (psfs_.empty() && psf_requests_.empty() && opened.psf_beside) {
        psf_requests_.push_back({*opened.psf_beside, {}, PsfOrigin::BesideImage});
        open_next_psf();
    }
    emit image_opened();
    emit job_changed();
}

void Document::open_psf(const fs::path& path, std::optional<Index> channel) {
    if (psf_requests_.empty()) services_.notices.dismiss();
    psf_requests_.push_back({path, channel});
    if (psf_requests_.size() == 1) open_next_psf();
}

void Document::open_psfs(const std::vector<fs::path>& paths) {
    for (Index c = 0; c < std::ssize(paths); ++c)
        open_psf(paths[c], paths.size() > 1 ? std::optional(c) : std::nullopt);
}

void Document::open_next_psf() {
    if (psf_requests_.empty()) return;
    const PsfRequest request = psf_requests_.front();
    const auto go_on = [this] {
        psf_requests_.pop_front();
        open_next_psf();
        emit job_changed();
    };
    psf_task_.start(
        [this, request, go_on](const Task::Link& link) -> Call {
            return [this, request, go_on, psf = std::make_shared<const PsfFile>(load(request.path, link.monitor))] {
                place_psf(psf, request);
                go_on();
            };
        },
        [this, request, go_on](const Error& error) {
            // Nobody asked for the file beside the image, so its faults are no news.
            if (request.origin == PsfOrigin::Chosen) services_.notices.report(error);
            go_on();
        });
}

void Document::place_psf(const PsfPtr& psf, const PsfRequest& request) {
    const std::string& name = psf->image->info().name;
    if (!request.channel) {
        psfs_ = {psf};
    } else if (psf->portraits.size() > 1) {
        services_.notices.report({Fault::File, fmt::format("The PSF {} has {} channels.", name, psf->portraits.size()),
                                  "Open it for all channels, or choose a file with one channel."});
        return;
    } else if (*request.channel >= info().channels) {
        services_.notices.report(
            {Fault::Usage, fmt::format("The image has no channel {} for the PSF {}.", *request.channel + 1, name),
             "Give one PSF for all channels, or one for each."});
        return;
    } else {
        // The other channels keep a PSF that served all.
        const bool shared = psfs_.size() == 1 && psfs_.front()->portraits.size() == 1;
        if (std::ssize(psfs_) != info().channels)
            psfs_.assign(info().channels, shared ? PsfPtr(psfs_.front()) : nullptr);
        psfs_[*request.channel] = psf;
    }
    psf_origin_ = request.origin;
}

void Document::open_mask(const fs::path& path) {
    mask_task_.start(
        [this, path](const Task::Link& link) -> Call {
            return [this, mask = load(path, link.monitor)] {
                mask_ = mask;
                emit job_changed();
            };
        },
        services_.notices.reporter());
}

void Document::remove_mask() {
    services_.analysis.discard(std::exchange(mask_, nullptr));
    emit job_changed();
}

void Document::set_settings(const Settings& settings) {
    if (settings == settings_) return;
    try {
        validate(settings);
        if (image_) Job{.image = image_, .settings = settings}.selection();
    } catch (const Error& error) {
        services_.notices.report(error);
        return;
    }
    settings_ = settings;
    emit job_changed();
}

void Document::set_crop(const Box& box) {
    Settings settings = settings_;
    settings.crop = box == raw_.box ? Crop() : crop_of(box);
    set_settings(settings);
}

VoxelSize Document::voxel_um() const {
    VoxelSize size = info().calibration.voxel_um;
    for (int axis = 0; axis < 3; ++axis) {
        if (settings_.voxel_size[axis]) size[axis] = settings_.voxel_size[axis];
    }
    return size;
}

Document::PsfPtr Document::psf_of(Index channel) const {
    if (psfs_.size() == 1) return psfs_.front();
    return channel < std::ssize(psfs_) ? psfs_[channel] : nullptr;
}

std::optional<Index> Document::channel_without_psf() const {
    for (Index c = 0; c < info().channels; ++c) {
        const bool chosen = settings_.channels.empty() || std::ranges::binary_search(settings_.channels, c);
        if (chosen && !psf_of(c)) return c;
    }
    return std::nullopt;
}

Job Document::job() const {
    Job job{.image = image_, .mask = mask_, .settings = settings_};
    // A job names a PSF for every channel, also for those that it leaves out.
    const auto any = std::ranges::find_if(psfs_, [](const PsfPtr& psf) { return psf != nullptr; });
    for (const PsfPtr& psf : psfs_) job.psfs.push_back((psf ? psf : *any)->image);
    return job;
}

OutputPolicy Document::output_policy() const {
    OutputPolicy policy{.overwrite = true};
    for (const std::string& name : job().input_names()) policy.inputs.push_back(to_path(name));
    return policy;
}

}  // namespace parfocal::ui
