#include "core/job/result_files.h"

#include <fmt/format.h>

#include "core/image/text.h"
#include "core/job/json.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

std::string extension_of(const fs::path& path) { return lower_case(to_utf8(path.extension())); }

/// The name picks the format, so a name that promises another must not get ImageJ's.
fs::path as_tiff(const fs::path& path) {
    const std::string extension = extension_of(path);
    if ((extension == ".tif" || extension == ".tiff") && extension_of(path.stem()) != ".ome") return path;
    throw Error(Fault::Usage,
                fmt::format("{} is not a name for an ImageJ TIFF, the one format that this version of Parfocal writes.",
                            to_utf8(path)),
                "End the name in .tif, without .ome before it.");
}

}  // namespace

fs::path output_beside(const fs::path& image, const std::string& ending) {
    const fs::path stem = extension_of(image.stem()) == ".ome" ? image.stem().stem() : image.stem();
    return (image.parent_path() / stem).concat(ending);
}

fs::path default_output(const fs::path& image) { return output_beside(image, "_deconvolved.tif"); }

ResultFiles::ResultFiles(const fs::path& path, const ImageInfo& info, const OutputPolicy& policy)
    : image_(as_tiff(path), info, policy), record_(fs::path(path).concat(".json"), policy) {}

void ResultFiles::publish(Record& record, std::vector<OutputFile*> also) {
    record.output = to_utf8(image_.file().path());
    record_.write(0, json_text(json_of(record)));
    // The image last: whoever sees it can count on the rest.
    also.insert(also.end(), {&record_, &image_.file()});
    OutputFile::publish(also);
}

void save_result(const Source& result, Record record, const fs::path& path, const OutputPolicy& policy,
                 const Monitor& monitor) {
    const ImageInfo& info = result.info();
    ResultFiles files(path, info, policy);
    for (Index volume = 0; volume < info.volumes(); ++volume) {
        monitor.report(
            {"Saving " + to_utf8(path.filename()), static_cast<double>(volume) / static_cast<double>(info.volumes())});
        files.write(info.volume(volume), result.read(info.volume(volume)).view());
    }
    monitor.check();
    files.publish(record);
}

}  // namespace parfocal
