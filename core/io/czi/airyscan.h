// A raw Airyscan file holds an image for each of the detector's 32 elements. This makes one image of them.
#pragma once

#include "core/io/czi/czi_directory.h"
#include "core/io/file_source.h"

namespace parfocal {

/// Numbers each subblock's channel as (channel * elements + element), and returns that count of elements, which is 1
/// for any other file. It drops the sums that ZEN keeps as previews, and throws for a mode that cannot be reassigned.
Index take_elements_as_channels(CziDirectory& directory, const std::string& name);

/// Sums the channels of `elements` that belong to one detector, each moved back by the shift that its data show.
SourcePtr reassigned(SourcePtr elements, const std::vector<Index>& detector_of);

}  // namespace parfocal
