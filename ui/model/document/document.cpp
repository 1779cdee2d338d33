#include "ui/model/document/document.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/estimate/missing_optics.h"
#include "core/estimate/psfs.h"
#include "core/io/axes.h"
#include "core/io/bioformats/fiji.h"
#include "core/io/open.h"
#include "core/pipeline/batch.h"
#include "core/psf/simulate.h"
#include "core/record/json.h"
#include "ui/model/document/series_list.h"
#include "ui/model/viewer/pager.h"

namespace parfocal::ui {
namespace fs = std::filesystem;
namespace {

std::shared_ptr<const Image> load(const fs::path& path, const Monitor& monitor) {
    return std::make_shared<Image>(Image::load(*open_image(fs::absolute(path)), monitor));
}

std::shared_ptr<const Source> load_if_small(std::shared_ptr<const Source> source, std::uint64_t most_bytes,
                                            const Monitor& monitor) {
    return source->info().bytes() > most_bytes ? std::move(source)
                                               : std::make_shared<Image>(Image::load(*source, monitor));
}

fs::path folder_of(const Source& source) { return to_path(source.info().name).parent_path(); }

}  // namespace

struct Document::Opened {
    Opened(const Job& job, std::uint64_t most_bytes, Index overview_voxels, const Monitor& monitor)
        : image(job.image), reading(job.settings), skew(job.skew()), deskewing(job.deskewing()) {
        const std::shared_ptr<const Source> shown =
            deskewing ? load_if_small(std::make_shared<DeskewedSource>(image, *deskewing), most_bytes, monitor) : image;
        const auto loaded = std::dynamic_pointer_cast<const Image>(shown);
        const ImageInfo& info = shown->info();
        raw.box.shape = info.shape;
        if (!loaded) {
            raw.file = shown;
            for (Index volume = 0; volume < info.volumes(); ++volume)
                raw.in_file[info.volume(volume)] = info.volume(volume);
            raw.volumes[{}] = read_overview(*shown, {}, overview_voxels, monitor);
        }
        for (Index volume = 0; loaded && volume < info.volumes(); ++volume) {
            monitor.report({"Surveying the image", static_cast<double>(volume) / static_cast<double>(info.volumes())});
            raw.volumes[info.volume(volume)] = std::make_shared<Stack>(loaded, info.volume(volume));
        }
        focus = find_focus(*raw.find({}));
    }

    std::shared_ptr<const Source> image;
    Settings reading;  ///< Its series, its axes and its skew.
    std::optional<Skew> skew;
    std::optional<Deskewing> deskewing;
    Layer raw;
    Point focus;
    PsfPtr demo_psf;
    ImageInfo file_info;

    Paths psfs;
    std::optional<fs::path> psf_beside;
    std::optional<SavedRun> saved_run;
};

Document::Document(Services& services)
    : services_(services),
      image_task_(services.files, [this] { emit progressed(); }),
      psf_task_(services.files, [this] { emit progressed(); }),
      mask_task_(services.files, [this] { emit progressed(); }),
      microscope_task_(services.files, [this] { emit progressed(); }) {}

void Document::open_image(const fs::path& path, const Paths& psfs) {
    refused_ = path;
    open_as(path, {}, psfs, true);
}

void Document::open_result_alone() {
    if (saved_run_) open_as(fs::path(saved_run_->path), {}, {});
}

void Document::use_fiji(const fs::path& location) {
    try {
        remember_fiji(location);
    } catch (const Error& error) {
        return services_.notices.report(error);
    }
    services_.notices.dismiss();
    emit services_.notices.told("Parfocal now reads other formats through that Fiji.");
    if (!refused_.empty()) open_image(refused_);
}

void Document::reopen(const Settings& reading) {
    // The voxel size stays with a skew, since it is a part of that.
    const bool skewed = Job{.image = image_, .settings = reading}.skew() || reading.skew_deg;
    open_as(to_path(info().name),
            {.voxel_size = skewed ? reading.voxel_size : VoxelSize(),
             .series = reading.series,
             .axes = reading.axes,
             .skew_deg = reading.skew_deg,
             .skew_axis = reading.skew_axis,
             .geometry = reading.geometry},
            {});
}

void Document::open_as(const fs::path& path, const Settings& reading, const Paths& psfs, bool finds_raw) {
    services_.notices.dismiss();
    glimpse_.reset();
    image_task_.start(
        [this, path, reading, psfs, finds_raw, most = services_.resident_bytes,
         overview = services_.overview_voxels()](const Task::Link& link) -> Call {
            std::unique_ptr<Source> file = parfocal::open_image(fs::absolute(path), reading.series, link.monitor);
            const std::optional<SavedRun> saved = finds_raw ? find_saved_run(*file, link.monitor) : std::nullopt;
            const Settings& settings = saved ? saved->record.settings : reading;
            if (saved) file = parfocal::open_image(saved->raw, settings.series, link.monitor);
            const ImageInfo file_info = file->info();
            file = with_axes(std::move(file), settings.axes);
            // A smaller one is there before the eye would take it in.
            if (file_info.bytes() > 64 << 20 || file_info.volumes() * file_info.shape.z > 2000) {
                link.send([this, plane = read_thumbnail(*file, 0, 1024)] {
                    glimpse_ = plane;
                    emit progressed();
                });
            }
            Opened opened({.image = load_if_small(std::move(file), most, link.monitor), .settings = settings}, most,
                          overview, link.monitor);
            std::tie(opened.file_info, opened.psfs, opened.saved_run) =
                std::tie(file_info, saved ? saved->psfs : psfs, saved);
            opened.psf_beside = parfocal::psf_beside(to_path(opened.image->info().name));
            return [this, opened] { adopt(opened); };
        },
        services_.notices.reporter());
}

void Document::open_demo() {
    services_.notices.dismiss();
    glimpse_.reset();
    image_task_.start(
        [this](const Task::Link& link) -> Call {
            // Named as `parfocal simulate -o demo` would save them.
            const Simulation demo = simulate({}, link.monitor);
            Opened opened({std::make_shared<Image>("demo/image.tif", demo.image, demo.voxel_um)}, 0, 0, link.monitor);
            opened.demo_psf =
                std::make_shared<PsfFile>(std::make_shared<Image>("demo/psf.tif", demo.psf, demo.voxel_um));
            return [this, opened] { adopt(opened); };
        },
        services_.notices.reporter());
}

void Document::adopt(const Opened& opened) {
    refused_.clear();
    // What was entered while no image was open is meant for the first.
    if (image_ && (opened.image->info().name != info().name || opened.saved_run)) {
        offer_optics(settings_);
        drop_microscope();
        settings_ = with_group(settings_, &Setting::of_optics, {});
    }
    carry_psfs(opened);

    services_.analysis.discard(std::tuple(std::exchange(image_, opened.image), std::exchange(raw_, opened.raw),
                                          std::exchange(mask_, nullptr)));
    mask_task_.cancel();
    std::tie(focus_, skew_, deskewing_) = std::tie(opened.focus, opened.skew, opened.deskewing);
    demo_ = opened.demo_psf != nullptr;
    settings_ = with_group(settings_, &Setting::of_image, opened.reading);
    file_info_ = opened.file_info;
    glimpse_.reset();
    std::tie(psf_beside_, saved_run_) = std::tie(opened.psf_beside, opened.saved_run);
    is_result_ = is_restored(info());
    if (saved_run_) settings_ = with_group(saved_run_->record.settings, &Setting::of_machine, settings_);
    // Another series of the file may have other channels.
    for (std::vector<double>* entered : {&settings_.emission_nm, &settings_.excitation_nm}) {
        if (entered->size() > 1 && std::ssize(*entered) != info().channels) entered->clear();
    }
    if (microscope_ && microscope_->channels != info().channels) drop_microscope();
    if (microscope_) settings_ = microscope_->applied_to(settings_, info());
    const bool none_opening = psf_requests_.empty();
    if (demo_) {
        psfs_ = {opened.demo_psf};
        psf_origin_ = PsfOrigin::Demo;
    } else if (!opened.psfs.empty()) {
        psf_requests_.push_back({opened.psfs});
    }
    emit image_opened();
    if (saved_run_) emit run_opened();
    if (none_opening) open_next_psf();
    emit job_changed();
}

/// Drops the PSFs unless they are likely to be meant for the next image too.
void Document::carry_psfs(const Opened& opened) {
    const bool chosen = psf_origin_ != PsfOrigin::Demo && !opened.saved_run;
    const bool fit = psfs_.size() == 1 || std::ssize(psfs_) == opened.image->info().channels;
    if (!chosen || !fit || !opened.psfs.empty()) psfs_.clear();
    if (psfs_.empty() || !image_ || demo_ || opened.image->info().name == info().name) return;
    if (missing_for_model({opened.image}).empty() ||
        opened.image->info().calibration.voxel_um != image_->info().calibration.voxel_um)
        psf_origin_ = PsfOrigin::Carried;
    const fs::path folder = folder_of(*opened.image);
    const fs::path psf_folder = folder_of(*job().psfs.front());
    if (folder == folder_of(*image_) || folder == psf_folder) return;
    psf_origin_ = PsfOrigin::Carried;
    // Each folder has its own.
    if (opened.psf_beside && psf_folder == folder_of(*image_)) psfs_.clear();
}

void Document::open_psf(const fs::path& path, std::optional<Index> channel) {
    services_.notices.dismiss();
    request_psfs({{path}, channel});
}

void Document::open_psfs(const Paths& paths) {
    if (paths.empty()) return;
    services_.notices.dismiss();
    request_psfs({paths});
}

void Document::request_psfs(const PsfRequest& request) {
    psf_requests_.push_back(request);
    if (psf_requests_.size() == 1) open_next_psf();
}

void Document::open_next_psf() {
    if (psf_requests_.empty()) return;
    const PsfRequest request = psf_requests_.front();
    const auto finish = [this](const std::optional<Error>& error) {
        if (error) services_.notices.report(*error);
        psf_requests_.pop_front();
        open_next_psf();
        emit job_changed();
    };
    psf_task_.start(
        [this, request, finish](const Task::Link& link) -> Call {
            std::vector<PsfPtr> psfs;
            for (const fs::path& path : request.paths)
                psfs.push_back(std::make_shared<PsfFile>(load(path, link.monitor)));
            return [this, request, finish, psfs] {
                const std::optional<Error> error = misfit(psfs, request);
                if (!error) place_psfs(psfs, request);
                finish(error);
            };
        },
        finish);
}

std::optional<Error> Document::misfit(const std::vector<PsfPtr>& psfs, const PsfRequest& request) const {
    if (psfs.size() == 1 && !request.channel) return std::nullopt;
    for (const PsfPtr& psf : psfs) {
        if (psf->portraits.size() == 1) continue;
        return Error(Fault::File,
                     fmt::format("The PSF {} has {} channels.", psf->image->info().name, psf->portraits.size()),
                     "Open it alone, for all channels, or choose a file with one channel.");
    }
    if (request.channel ? *request.channel < info().channels : !image_ || std::ssize(psfs) == info().channels)
        return std::nullopt;
    return Error(Fault::Usage,
                 fmt::format("The PSFs do not match the channels of {}, which has {}.", info().name, info().channels),
                 "Give one PSF for all channels, or one for each.");
}

void Document::place_psfs(const std::vector<PsfPtr>& psfs, const PsfRequest& request) {
    psf_origin_ = PsfOrigin::Chosen;
    if (!request.channel) {
        psfs_ = psfs;
        return;
    }
    // The other channels keep a PSF that served all.
    const bool shared = psfs_.size() == 1 && psfs_.front()->portraits.size() == 1;
    if (std::ssize(psfs_) != info().channels) psfs_.assign(info().channels, shared ? PsfPtr(psfs_.front()) : nullptr);
    psfs_[*request.channel] = psfs.front();
}

void Document::remove_psfs() {
    psfs_.clear();
    psf_origin_ = PsfOrigin::Chosen;
    emit job_changed();
}

void Document::open_mask(const fs::path& path) {
    mask_task_.start(
        [this, path, most = services_.resident_bytes](const Task::Link& link) -> Call {
            return [this, mask = load_if_small(parfocal::open_image(fs::absolute(path)), most, link.monitor)] {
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
        if (image_) missing_for_model({.image = image_, .settings = settings});
    } catch (const Error& error) {
        services_.notices.report(error);
        return;
    }
    settings_ = settings;
    emit job_changed();
}

void Document::set_crop(const Box& box) {
    Settings settings = settings_;
    settings.crop = box.shape == info().shape ? Crop() : crop_of(box);
    set_settings(settings);
}

void Document::restore(const Recipe& recipe) {
    settings_ = recipe.settings;
    psfs_ = recipe.psfs;
    psf_origin_ = recipe.psf_origin;
    mask_ = recipe.mask;
    microscope_ = recipe.microscope;
    emit job_changed();
}

Box Document::scanned_around(const Point& shown, const Shape& size) const {
    const Box voxel = to_scanned({shown, {1, 1, 1}});
    return box_around(voxel.origin + middle(voxel.shape), size, info().shape);
}

VoxelSize Document::scanned_voxel_um() const { return overridden(info().calibration.voxel_um, settings_.voxel_size); }

Document::PsfPtr Document::psf_of(Index channel) const {
    if (psfs_.size() == 1) return psfs_.front();
    return channel < std::ssize(psfs_) ? psfs_[channel] : nullptr;
}

std::optional<Index> Document::channel_without_psf() const {
    for (Index c = 0; c < info().channels && !psfs_.empty(); ++c) {
        const bool chosen = settings_.channels.empty() || std::ranges::binary_search(settings_.channels, c);
        if (chosen && !psf_of(c)) return c;
    }
    return std::nullopt;
}

std::vector<const Setting*> Document::missing_optics() const {
    return image_ && psfs_.empty() ? missing_for_model(job()) : std::vector<const Setting*>();
}

Job Document::job() const {
    Job job{.image = image_, .mask = mask_, .settings = settings_};
    // The window shows these two only for a model, so they must not act unseen on a file.
    if (!psfs_.empty()) std::tie(job.settings.depth_psfs, job.settings.fit_psf) = std::pair(0, std::nullopt);
    // A job names a PSF for every channel, also for those that it leaves out.
    const auto any = std::ranges::find_if(psfs_, [](const PsfPtr& psf) { return psf != nullptr; });
    for (const PsfPtr& psf : psfs_) job.psfs.push_back((psf ? psf : *any)->image);
    return job;
}

OutputPolicy Document::output_policy() const {
    OutputPolicy policy{.overwrite = true};
    policy.protect(job().input_names());
    return policy;
}

}  // namespace parfocal::ui
