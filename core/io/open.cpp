#include "core/io/open.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <string_view>

#include "core/image/text.h"
#include "core/io/output_file.h"
#include "core/io/read_errors.h"
#include "core/io/tiff_source.h"
#include "core/io/zarr_source.h"

namespace parfocal {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

struct Signature {
    std::size_t offset;
    std::string_view bytes;
    std::string_view format;
};

constexpr std::array kTiffSignatures{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};

/// Formats that users will try, so that the refusal can name them.
constexpr std::array<Signature, 11> kOtherFormats{{{0, "\xDA\xCE\xBE\x0A"sv, "a Nikon ND2 file"},
                                                   {0, "ZISRAWFILE"sv, "a Zeiss CZI file"},
                                                   {0, "\x70\0\0\0"sv, "a Leica LIF file"},
                                                   {0, "\x89HDF\r\n"sv, "an HDF5 or Imaris file"},
                                                   {0, "\x89PNG"sv, "a PNG picture"},
                                                   {0, "\xFF\xD8\xFF"sv, "a JPEG picture"},
                                                   {0, "\x93NUMPY"sv, "a NumPy array"},
                                                   {2, "ics_version"sv, "an ICS file"},
                                                   {3, "ics_version"sv, "an ICS file"},
                                                   {96, "\xA0\xC0"sv, "a DeltaVision file"},
                                                   {208, "MAP "sv, "an MRC file"}}};

std::string read_head(const fs::path& path, const std::string& name) {
    std::error_code failure;
    const fs::file_status status = fs::status(path, failure);
    if (status.type() == fs::file_type::not_found)
        throw Error(Fault::File, fmt::format("{} does not exist.", name), "Check the name and the folder.");
    if (fs::is_directory(status))
        throw Error(Fault::File, fmt::format("{} is a folder.", name), "Choose a TIFF stack or an OME-Zarr inside it.");
    if (!failure && !fs::is_regular_file(status)) {
        throw Error(Fault::File, fmt::format("{} is a pipe or a device.", name), "Save the image to a file first.");
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw Error(Fault::File, fmt::format("{} cannot be read: {}.", name, std::generic_category().message(errno)),
                    "Check its permissions, and that no other program holds it.");
    }
    std::string head(256, '\0');
    file.read(head.data(), static_cast<std::streamsize>(head.size()));
    head.resize(static_cast<std::size_t>(file.gcount()));
    return head;
}

}  // namespace

std::unique_ptr<Source> open_image(const fs::path& path) {
    if (is_zarr(path)) return open_zarr(without_slash(path));
    // A file dialog can pick only a file within the store.
    if (const fs::path file = path.filename();
        (file == "zarr.json" || file == ".zattrs" || file == ".zgroup") && is_zarr(folder_of(path)))
        return open_zarr(folder_of(path));
    const std::string name = to_utf8(path);
    const std::string head = read_head(path, name);
    if (head.empty()) throw Error(Fault::File, fmt::format("{} is empty.", name), "Copy or save it again.");
    for (const std::string_view signature : kTiffSignatures) {
        if (head.starts_with(signature)) return open_tiff(path);
    }
    for (const auto& [offset, bytes, format] : kOtherFormats) {
        if (head.size() > offset && std::string_view(head).substr(offset).starts_with(bytes))
            throw unsupported(name, std::string(format));
    }
    throw Error(Fault::File, fmt::format("{} is not an image that Parfocal can read: it is not a TIFF file.", name),
                "Choose a TIFF stack, as Fiji writes with File > Save As > Tiff.");
}

}  // namespace parfocal
