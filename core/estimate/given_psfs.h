// Reads the PSF files of a job, and makes each ready for the image.
#pragma once

#include "core/estimate/psfs.h"

namespace parfocal {

struct GivenPsf {
    Volume values;
    std::string name;
    VoxelSize voxel_um;
    bool keeps_shift;  ///< The bead lies off the middle by as much as its channel is shifted.
};

std::vector<GivenPsf> read_given(const Job& job, const Monitor& monitor);
/// The PSF of a skewed stack comes out upright, with the shear that it still needs.
ChannelPsf prepare_given(GivenPsf given, const Job& job, const Monitor& monitor);

/// A list has one entry for all channels, one for each, or one for each that is not transmitted light. This gives the
/// place of a channel's entry, or nothing if the list has another length.
std::optional<Index> place_in_list(const ImageInfo& image, Index length, Index channel);

/// A PSF file whose record has this key holds each channel off its middle by as much as that channel is shifted.
constexpr const char* kChannelShiftKey = "channel_shift_voxels";
bool keeps_channel_shift(const ImageInfo& psf);

/// A PSF file's volumes. Planes that were saved as time points are Z, and channels that are all alike are one.
std::vector<Volume> read_psf_volumes(const Source& source);

}  // namespace parfocal
