// Reads and writes what Parfocal keeps in a file beyond the format's own fields: all the optics, and the record.
// docs/stored-files.md has the keys.
#pragma once

#include "core/image/image_info.h"
#include "core/io/metadata/json_reading.h"

namespace parfocal {

nlohmann::ordered_json annotation_of(const ImageInfo& info);
std::string annotation_text(const ImageInfo& info);

/// The optics count only if the channels are still those that they were written for: another program may have split
/// or reordered them, and left the annotation as it was.
void take_annotation(const nlohmann::json& annotation, ImageInfo& info);

/// Writes null for each value that is not known.
nlohmann::ordered_json json_of(const Optics& optics);
nlohmann::ordered_json json_of(const Skew& skew);
/// Leaves out what is missing or makes no sense.
Optics optics_from(const nlohmann::json& json);
/// Drops the values that no microscope has.
Optics plausible(Optics optics);
/// Returns the least and the most that the value with that key may be, in a file or as a setting.
std::pair<double, double> optics_range(std::string_view key);

}  // namespace parfocal
