#include "ui/model/document/saved_run.h"

#include "core/base/text.h"
#include "core/io/metadata/json_reading.h"
#include "core/io/open.h"
#include "core/record/json.h"

namespace parfocal::ui {
namespace fs = std::filesystem;
namespace {

/// A record names its files as they were given, and a folder may have moved since.
std::vector<fs::path> places_of(const std::string& name, const fs::path& result) {
    const fs::path given = to_path(name), folder = result.parent_path();
    std::vector<fs::path> places{folder / given, folder / given.filename(), folder.parent_path() / given,
                                 folder.parent_path() / given.filename()};
    std::erase_if(places, [&](const fs::path& place) {
        std::error_code unknown;
        return name.empty() || !fs::exists(place, unknown);
    });
    return places;
}

bool is_raw_of(const fs::path& path, const SavedRun& run, const Monitor& monitor) try {
    const Job job{.image = open_input(path, run.record.settings, monitor), .settings = run.record.settings};
    const ImageInfo expected = job.result_info(), &found = run.result->info();
    return std::tie(expected.shape, expected.channels, expected.times) ==
               std::tie(found.shape, found.channels, found.times) &&
           (run.record.hashes.image.empty() || job.image->sha256(monitor) == run.record.hashes.image);
} catch (const Error& error) {
    if (error.fault() == Fault::Cancelled) throw;
    return false;
}

std::optional<Record> record_of(const ImageInfo& info) try {
    const Record record = record_from(parse_json<Json>(info.record), info.name);
    // Another program may have kept the record, and cut the image.
    const auto is_in_order = [&](const Record::Solved& volume) {
        return volume.id == info.volume(&volume - record.volumes.data());
    };
    return std::ssize(record.volumes) == info.volumes() && std::ranges::all_of(record.volumes, is_in_order)
               ? std::optional(record)
               : std::nullopt;
} catch (const std::exception&) {
    return std::nullopt;  // The image is still worth opening alone.
}

}  // namespace

std::optional<SavedRun> find_saved_run(const Source& image, const Monitor& monitor) {
    const std::optional<Record> record = is_restored(image.info()) ? record_of(image.info()) : std::nullopt;
    if (!record) return std::nullopt;
    const fs::path path = to_path(image.info().name);
    SavedRun run{.path = path, .result = open_image(path), .record = *record};
    for (const std::string& psf : record->inputs.psfs) {
        if (const std::vector<fs::path> places = places_of(psf, path); !places.empty())
            run.psfs.push_back(places.front());
    }
    if (run.psfs.size() < record->inputs.psfs.size()) run.psfs.clear();
    for (const fs::path& place : places_of(record->inputs.image, path)) {
        if (!is_raw_of(place, run, monitor)) continue;
        run.raw = place.lexically_normal();
        return run;
    }
    return std::nullopt;
}

}  // namespace parfocal::ui
