// Holds the open image, its PSFs and mask, and the settings. A file that cannot be opened leaves all of them as they
// were.
#pragma once

#include <QObject>
#include <deque>

#include "core/io/output_file.h"
#include "core/pipeline/saved_microscope.h"
#include "ui/model/document/psf_file.h"
#include "ui/model/document/saved_run.h"
#include "ui/model/support/services.h"

namespace parfocal::ui {

class Document : public QObject {
    Q_OBJECT

public:
    /// Says where the PSFs came from. Only those that the user chose outlast the image. They are Carried if the next
    /// one lies in another folder, has another voxel size, or has optics of its own.
    enum class PsfOrigin : std::uint8_t { Chosen, Carried, Microscope, Demo };
    using MicroscopePtr = std::shared_ptr<const SavedMicroscope>;
    using PsfPtr = std::shared_ptr<const PsfFile>;

    using Paths = std::vector<std::filesystem::path>;

    /// Holds all of a job but its image.
    struct Recipe {
        Settings settings;
        std::vector<PsfPtr> psfs;
        PsfOrigin psf_origin = PsfOrigin::Chosen;
        std::shared_ptr<const Source> mask;
        MicroscopePtr microscope;

        bool operator==(const Recipe&) const = default;
    };

    explicit Document(Services& services);

    /// The PSFs are opened only if the image is. A result of Parfocal opens beside its raw image, if that is found.
    void open_image(const std::filesystem::path& path, const Paths& psfs = {});
    void open_result_alone();
    void open_series(const std::filesystem::path& path, const std::optional<Index>& series) {
        open_as(path, {.series = series}, {});
    }
    /// Remembers where Fiji is, and tries again the file that could last not be opened.
    void use_fiji(const std::filesystem::path& location);
    /// Opens the open file again, with the series, the axes and the skew of these settings.
    void reopen(const Settings& reading);
    void open_demo();
    /// Opens a PSF for one channel, or for all if none is given.
    void open_psf(const std::filesystem::path& path, std::optional<Index> channel = {});
    /// Opens one PSF for all channels, or one for each in turn.
    void open_psfs(const Paths& paths);
    /// Goes back to a PSF that is modelled from the optics.
    void remove_psfs();
    /// Takes the microscope's optics, PSFs and channel shifts in place of those that were entered.
    void open_microscope(const std::filesystem::path& path);
    void remove_microscope();
    const MicroscopePtr& microscope() const { return microscope_; }
    /// Optics never pass from one image to the next by themselves. They are kept here, so that they can be offered.
    const std::optional<Recipe>& earlier_optics() const { return earlier_optics_; }
    void offer_optics(const Settings& settings);
    void use_earlier_optics();
    void open_mask(const std::filesystem::path& path);
    void remove_mask();
    void set_settings(const Settings& settings);
    void set_crop(const Box& box);
    Recipe recipe() const { return {settings_, psfs_, psf_origin_, mask_, microscope_}; }
    /// Goes back to a recipe that was taken while this image was open.
    void restore(const Recipe& recipe);

    const Task& image_task() const { return image_task_; }
    void cancel_opening() { image_task_.cancel(); }
    bool opening_psf() const { return !psf_requests_.empty(); }
    bool opening() const {
        return image_task_.running() || opening_psf() || mask_task_.running() || microscope_task_.running();
    }

    bool has_image() const { return image_ != nullptr; }
    bool is_demo() const { return demo_; }
    /// Describes the image. Without one, all sizes are zero.
    const ImageInfo& info() const { return image_ ? image_->info() : no_image_; }
    /// It is set if a result was asked for, and this is its raw image.
    const std::optional<SavedRun>& saved_run() const { return saved_run_; }
    /// Whether the image is itself a result of Parfocal.
    bool is_result() const { return is_result_; }
    /// Describes the image as it was before its axes were corrected.
    const ImageInfo& file_info() const { return file_info_; }
    /// Returns the first plane of a large image that is being opened, and otherwise null.
    StackPtr glimpse() const { return image_task_.running() ? glimpse_ : nullptr; }
    /// A skewed image is shown in the geometry of its results, which stays as it is until the image is opened again.
    const Layer& raw() const { return raw_; }
    const std::optional<Skew>& skew() const { return skew_; }
    bool shown_deskewed() const { return deskewing_.has_value(); }
    /// These lead from a box of the file to the box of the view that holds it, and back.
    Box to_shown(const Box& scanned) const { return deskewing_ ? deskewing_->upright_box(scanned) : scanned; }
    Box to_scanned(const Box& shown) const { return deskewing_ ? deskewing_->scanned_box(shown) : shown; }
    /// Gives a box of the file around a voxel of the view.
    Box scanned_around(const Point& shown, const Shape& size) const;
    Zyx<double> shown_origin() const { return deskewing_ ? Zyx<double>() : info().calibration.origin; }
    const Point& focus() const { return focus_; }
    /// Returns the file's voxel size, or what the user put in its place.
    VoxelSize scanned_voxel_um() const;
    /// Returns the size of the voxels that are shown.
    VoxelSize voxel_um() const { return upright_voxel(deskewing_ ? skew_ : std::nullopt, scanned_voxel_um()); }
    const Settings& settings() const { return settings_; }
    const std::shared_ptr<const Source>& mask() const { return mask_; }

    /// The list is empty for a model. Otherwise it has one PSF for all channels, or one for each with null where that
    /// is still missing.
    const std::vector<PsfPtr>& psfs() const { return psfs_; }
    PsfOrigin psf_origin() const { return psf_origin_; }
    PsfPtr psf_of(Index channel) const;
    /// Names the file beside the image that looks like its PSF, which is offered and never taken unasked.
    const std::optional<std::filesystem::path>& psf_beside() const { return psf_beside_; }
    /// Returns the first channel to be deconvolved that has no PSF file, while others have.
    std::optional<Index> channel_without_psf() const;

    /// Lists what must still be given for the PSF to be modelled, which is nothing if there is a PSF file.
    std::vector<const Setting*> missing_optics() const;
    bool has_psfs() const { return has_image() && !channel_without_psf() && missing_optics().empty(); }

    /// Tells whether there is an image, with a PSF for each chosen channel, and nothing is being opened.
    bool complete() const { return !opening() && has_psfs(); }
    Job job() const;
    /// Lets a file whose name the user has confirmed replace any other, except the document's own.
    OutputPolicy output_policy() const;

signals:
    void image_opened();
    /// This follows image_opened() if there is a saved run.
    void run_opened();
    /// This is sent when anything that the job is made of changes.
    void job_changed();
    void progressed();

private:
    struct Opened;
    struct PsfRequest {
        Paths paths;
        std::optional<Index> channel;
    };

    void open_as(const std::filesystem::path& path, const Settings& reading, const Paths& psfs, bool finds_raw = false);
    void adopt(const Opened& opened);
    void drop_microscope();
    void carry_psfs(const Opened& opened);
    void request_psfs(const PsfRequest& request);
    void open_next_psf();
    /// Says why those PSFs cannot be used, if they cannot.
    std::optional<Error> misfit(const std::vector<PsfPtr>& psfs, const PsfRequest& request) const;
    void place_psfs(const std::vector<PsfPtr>& psfs, const PsfRequest& request);

    Services& services_;
    ImageInfo no_image_, file_info_;
    std::filesystem::path refused_;  ///< This file was asked for last, and has not opened.
    StackPtr glimpse_;
    std::shared_ptr<const Source> image_, mask_;
    Layer raw_;
    std::optional<Skew> skew_;
    std::optional<Deskewing> deskewing_;
    Point focus_;
    bool demo_ = false, is_result_ = false;
    std::optional<SavedRun> saved_run_;
    std::optional<std::filesystem::path> psf_beside_;
    MicroscopePtr microscope_;
    std::optional<Recipe> earlier_optics_;
    std::vector<PsfPtr> psfs_;
    PsfOrigin psf_origin_ = PsfOrigin::Chosen;
    std::deque<PsfRequest> psf_requests_;
    Settings settings_;
    Task image_task_, psf_task_, mask_task_, microscope_task_;
};

}  // namespace parfocal::ui
