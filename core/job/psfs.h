#pragma once

#include <string>
#include <vector>

#include "core/compute/psf.h"
#include "core/job/job.h"

namespace parfocal {

/// The file's optics for a channel, with what the settings give in their place.
Optics optics_of(const ImageInfo& image, const Settings& settings, Index channel);

/// The settings that must still be given before a PSF can be modelled for each chosen channel.
std::vector<const Setting*> missing_for_model(const Job& job);

struct ChannelPsf {
    Psf psf;
    Record::PsfUsed used;
};

/// For each channel of the result: read and prepared, or without a file modelled. Throws or warns.
std::vector<ChannelPsf> make_psfs(const Job& job, const Monitor& monitor);

/// One of that shape for each wavelength in the settings, centred in the middle.
std::vector<Volume> model_psfs(const Settings& settings, const Shape& shape, const Monitor& monitor);

/// A PSF file's volumes. Planes that were saved as time points are Z, and channels that are all alike are one.
std::vector<Volume> read_psf_volumes(const Source& source);

}  // namespace parfocal
