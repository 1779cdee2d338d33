#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/job/record.h"

// The JSON that Parfocal stores and prints. Keys may be added, but never change their meaning or go away.
namespace parfocal {

using Json = nlohmann::ordered_json;

constexpr int kRecordFormat = 1;

struct Plan;

Json json_of(const Record& record);
Json json_of(const Plan& plan);
Json json_of(const Record::Inputs& inputs);
Json json_of(const Record::Solved& volume);
Json json_of(const Findings& findings);
/// The keys of a record that say where and in what pieces it was computed.
Json json_of(const std::vector<Record::DeviceUse>& devices, const Tiling& tiling);
Json json_of(const Settings& settings);
Json json_of(const Error& error);
Json json_of(const Device& device);
Json json_of(const ImageInfo& info);
Json json_of(const Shape& shape);
Json json_of(const VoxelSize& lengths);
Json json_of(const Record::PsfUsed& psf);
Json json_of(const std::vector<Warning>& warnings);

/// These throw Json::exception.
Shape shape_from(const Json& json);
Record::Solved solved_from(const Json& json);
Findings findings_from(const Json& json);

/// Indented, with a final line break. Bytes of a name that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json);

}  // namespace parfocal
