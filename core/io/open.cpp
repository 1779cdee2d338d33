#include "core/io/open.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>

#include "core/io/bioformats/bioformats_source.h"
#include "core/io/formats.h"

namespace parfocal {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

struct Refusal {
    std::string_view signature;
    const char *what, *remedy;
};

/// Users will try these, so the refusal names them and says what to do instead.
constexpr std::array<Refusal, 3> kRefused{
    {{"\xFF\xD8\xFF", "a JPEG picture", "JPEG has lost what deconvolution needs. Export the original as TIFF."},
     {"PK\x03\x04", "a ZIP archive", "Unpack it, and open the image inside."},
     {"\x1F\x8B\x08", "a gzip archive", "Unpack it, and open the image inside."}}};

/// Bio-Formats reads these. They are named for the message that a user without it gets.
constexpr std::array<std::pair<std::string_view, const char*>, 4> kForeign{
    {{"\0\0\0\x0CjP  "sv, "a JPEG 2000 picture or an ND2 file from before 2008"},
     {"OLYMPUSRAWFORMAT", "an Olympus OIR file"},
     {"\xD0\xCF\x11\xE0", "an Olympus OIB, Zeiss ZVI or other compound file"},
     {"\"NDInfoFile\"", "a MetaMorph .nd file"}}};

/// The .ids half of an ICS pair has no header at all, so the .ics beside it is opened in its place.
fs::path header_of(const fs::path& path) {
    std::error_code unknown;
    for (const auto& [own, other] : {std::pair{".ids", ".ics"}, {".IDS", ".ICS"}}) {
        if (fs::path header = fs::path(path).replace_extension(other);
            path.extension() == own && fs::exists(header, unknown))
            return header;
    }
    return path;
}

InputPtr open_input(const fs::path& path, const std::string& name) {
    std::error_code failure;
    const fs::file_status status = fs::status(path, failure);
    if (status.type() == fs::file_type::not_found)
        throw Error(Fault::File, fmt::format("{} does not exist.", name), "Check the name and the folder.");
    if (!failure && !fs::is_regular_file(status)) {
        throw Error(Fault::File, fmt::format("{} is a pipe or a device.", name), "Save the image to a file first.");
    }
    if (!std::ifstream(path)) {
        throw Error(Fault::File, fmt::format("{} cannot be read: {}.", name, std::generic_category().message(errno)),
                    "Check its permissions, and that no other program holds it.");
    }
    return std::make_shared<InputFile>(path);
}

SourcePtr open_natively(const InputPtr& file, const Series& series) {
    const std::string& name = file->name();
    for (const auto& [signature, what] : kForeign) {
        if (file->has_signature(signature)) throw unsupported(name, what);
    }
    if (file->head().find("LMSDataContainer") != std::string::npos && !file->has_signature("p\0\0\0"sv))
        throw unsupported(name, "a Leica XLEF or XLIF file", "Save the project from LAS X as a .lif file.");
    // An Olympus VSI is a TIFF that holds only an overview, so for such formats the ending has to decide.
    const std::string ending = lower_case(to_utf8(file->path().extension()));
    for (const Format& format : formats()) {
        if (format.through_fiji && std::ranges::count(format.endings, ending) > 0)
            throw unsupported(name, fmt::format("a {} file", ending));
    }
    for (const bool weak : {false, true}) {
        for (const Format& format : formats()) {
            if (format.weak_signature == weak && format.recognises != nullptr && format.recognises(*file))
                return format.open(file, series);
        }
    }
    throw Unsupported(Fault::File, fmt::format("{} is not an image that Parfocal can read by itself.", name),
                      fmt::format("Choose a {} file.", format_names()));
}

}  // namespace

std::unique_ptr<Source> open_image(const fs::path& given, std::optional<Index> series, const Monitor& monitor) {
    if (is_zarr(given)) return open_zarr(without_slash(given), series);
    // A file dialog can pick only a file within the store.
    if (const fs::path file = given.filename();
        (file == "zarr.json" || file == ".zattrs" || file == ".zgroup") && is_zarr(folder_of(given)))
        return open_zarr(folder_of(given), series);
    if (std::error_code unknown; fs::is_directory(given, unknown)) return open_folder(without_slash(given), series);
    const fs::path path = header_of(given);
    const std::string name = to_utf8(path);
    const InputPtr file = open_input(path, name);
    if (file->size() == 0) throw Error(Fault::File, fmt::format("{} is empty.", name), "Copy or save it again.");
    for (const auto& [signature, what, remedy] : kRefused) {
        if (file->has_signature(signature)) throw unsupported(name, what, remedy);
    }
    try {
        return open_natively(file, series);
    } catch (const Unsupported& refusal) {
        const std::optional<Fiji> fiji = find_fiji();
        if (!fiji) throw with_fiji_advice(refusal);
        return open_with_bioformats(*fiji, path, series, monitor);
    }
}

}  // namespace parfocal
