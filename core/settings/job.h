// What every front end builds and hands to core/pipeline: an image, what is to be done with it, and the settings.
#pragma once

#include <memory>

#include "core/filters/filter.h"
#include "core/image/deskewing.h"
#include "core/settings/settings.h"

namespace parfocal {

struct Choices;
struct PsfCache;

/// A name or a hash for each input of a job.
struct Inputs {
    std::string image;
    std::vector<std::string> psfs;
    std::string mask;
    std::vector<std::string> before;  ///< The corrections' files have only hashes here. The settings have their names.

    bool operator==(const Inputs&) const = default;
};

/// The sources may be files or images in memory.
struct Job {
    std::shared_ptr<const Source> image;
    /// One PSF serves all channels, or there is one for each, as separate sources or as the channels of one. With
    /// none, they are modelled.
    std::vector<std::shared_ptr<const Source>> psfs;
    /// If there is a mask, it is zero where a voxel is not measured. It has one volume for all, or as many channels or
    /// time points as the image.
    std::shared_ptr<const Source> mask;
    Settings settings;
    std::filesystem::path scratch;  ///< The folder for scratch files. If it is empty, the run chooses one.
    /// With a filter, the image is filtered and not deconvolved. Only the settings of the image and the machine count.
    std::optional<FilterStep> filter;
    FilterImages filter_images;
    /// The jobs of a batch share their prepared PSFs through this, and each leaves its buffers on the devices for the
    /// next, so Machine::rest() must follow the last.
    std::shared_ptr<PsfCache> batch;
    /// This holds automatic choices that were made before, by the run that is repeated or by the first file of a batch.
    std::shared_ptr<Choices> choices;
    /// On a cluster, the crop may be one chunk of a volume. This is then the box of that whole volume.
    std::optional<Box> whole;
    bool part_of_all = false;  ///< Its one channel is one of several that the user has chosen.

    Selection selection() const { return {image->info(), settings.crop, settings.channels, settings.times}; }
    /// Gives the job that makes only volume `id` of the result.
    Job for_volume(const VolumeId& id) const;
    /// Describes the selected part, as float32 and with the voxel size of the settings.
    ImageInfo scanned_info() const;
    /// Is the same, unless the result is deskewed.
    ImageInfo result_info() const;
    /// Gives the file's skew, with what the settings or the deskew filter give in its place.
    std::optional<Skew> skew() const;
    /// Gives nothing if the image is not skewed, and throws if its voxel size does not tell by how much.
    std::optional<Shear> shear() const;
    /// Gives the voxel size that a PSF has before it is sheared.
    VoxelSize upright_voxel_um() const;
    /// Gives nothing if the result stays on the image's grid, or if shear() would throw.
    std::optional<Deskewing> deskewing() const;
    /// Tells where the result lies within that of the whole image.
    Box result_box() const { return deskewing() ? deskewing()->box() : selection().box; }
    /// Whether that channel of the image goes into the result as it is. That is so for transmitted light, unless it
    /// was chosen alone.
    bool passes_on(Index channel) const;
    /// Names every file that the job reads, so that no output replaces one.
    std::vector<std::string> input_names() const;
    Inputs names(bool absolute = false) const;
    Inputs input_hashes(const Monitor& monitor) const;
    /// Names the image, and which of its volumes `id` of the result is, for messages.
    std::string volume_name(const VolumeId& id) const;
    /// Does the same for a volume as the file numbers it.
    std::string source_name(const VolumeId& source) const;
    /// Reads what volume `id` of the result is made from.
    Reader input(const VolumeId& id) const;
    /// A copy of `monitor` that marks each warning as being about that channel of the image.
    Monitor about_channel(Monitor monitor, Index channel) const;
};

/// Opens the series that the settings choose, with the axes that they give it. A job's image has been through this,
/// and the two settings are only there for its record.
std::unique_ptr<Source> open_input(const std::filesystem::path& path, const Settings& settings,
                                   const Monitor& monitor = {});

}  // namespace parfocal
