// Keeps a microscope's optics, PSFs and channel shifts in one file that a facility can hand out. The file is a TIFF of
// the PSFs, with the rest in its record, so a run names it as it would name any PSF.
#pragma once

#include "core/io/output_file.h"
#include "core/settings/channel_shifts.h"
#include "core/settings/job.h"

namespace parfocal {

constexpr const char* kMicroscopeEnding = ".microscope.tif";

bool is_microscope_file(const std::filesystem::path& path);
/// Gives the name of the file without its ending.
std::string microscope_name(const std::filesystem::path& path);

struct SavedMicroscope {
    explicit SavedMicroscope(std::filesystem::path file);

    /// Fills in the optics that `given` leaves open, and the voxel size that the image lacks. Throws if the image has
    /// another number of channels than the microscope describes.
    Settings applied_to(Settings given, const ImageInfo& image) const;

    std::filesystem::path path;
    Settings settings;  ///< Only its optics and its voxel size count.
    ChannelShifts shifts_um;
    Index channels = 1;
    bool has_psfs = false;
};

/// Saves the optics that hold for the job's image, wherever they came from, with its PSF files and its channel shifts.
void save_microscope(const Job& job, const std::filesystem::path& path, const OutputPolicy& policy);

}  // namespace parfocal
