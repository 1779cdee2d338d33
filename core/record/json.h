// The JSON that Parfocal stores and prints. Keys may be added, but never change their meaning or go away.
#pragma once

#include "core/record/record.h"

namespace parfocal {

/// The record of a deconvolution has the first format. That of a filter, and the reports of commands, have the second.
constexpr int kRecordFormat = 2, kReportFormat = 1;

Json json_of(const Record& record);
Json json_of(const Inputs& inputs);
Json json_of(const Record::Solved& volume);
/// Gives the keys of a record that say where and in what pieces it was computed.
Json json_of(const std::vector<DeviceUse>& devices, const Tiling& tiling);
Json json_of(const Error& error);
Json json_of(const Device& device);
Json json_of(const ImageInfo& info);
Json json_of(const Shape& shape);
Json json_of(const PsfUsed& psf);
Json json_of(const std::vector<Warning>& warnings);

template <class T>
Json json_of(const std::vector<T>& items) {
    Json json = Json::array();
    for (const T& item : items) json.push_back(json_of(item));
    return json;
}

/// These throw Json::exception.
Shape shape_from(const Json& json);
Record::Solved solved_from(const Json& json);
std::vector<Warning> warnings_from(const Json& json);
/// Gives the automatic values of the record at `path` if `job` has its files and its settings, and otherwise null.
std::shared_ptr<Choices> choices_to_repeat(const std::filesystem::path& path, const Job& job, const Monitor& monitor);
/// Tells whether the image carries the record of a deconvolution.
bool is_restored(const ImageInfo& image);
/// Reads the record of a deconvolution, but for its chunks.
Record record_from(const Json& json, const std::string& name);

}  // namespace parfocal
