// Says in micrometres how far each channel lies from where it should, and turns that into a correction.
#pragma once

#include "core/settings/settings.h"

namespace parfocal {

/// There is one for each channel, or none at all.
using ChannelShifts = std::vector<Zyx<double>>;

/// Reads them from the shift among the corrections. A size that is not known counts as 1.
ChannelShifts channel_shifts_um(const Settings& settings, const VoxelSize& voxel_um);
/// Puts them in the place of any shift among the corrections.
Settings with_channel_shifts(Settings settings, const ChannelShifts& shifts_um, const VoxelSize& voxel_um);

}  // namespace parfocal
