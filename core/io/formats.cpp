#include "core/io/formats.h"

#include <blosc.h>
#include <fmt/format.h>
#include <hdf5.h>
#include <lz4.h>
#include <png.h>
#include <tiffio.h>
#include <zlib.h>
#include <zstd.h>

namespace parfocal {

std::string format_names() {
    std::string names;
    for (const Format& format : formats()) {
        if (!format.through_fiji) names += (names.empty() ? "" : ", ") + format.name;
    }
    names.replace(names.rfind(", "), 2, " or ");
    return names;
}

std::string welcome_names() {
    std::string names;
    for (const Format& format : formats()) {
        if (!format.welcome_name.empty()) names += (names.empty() ? "" : ", ") + format.welcome_name;
    }
    return names;
}

std::vector<std::string> dialog_endings() {
    std::vector<std::string> endings;
    for (const Format& format : formats()) {
        endings.insert(endings.end(), format.endings.begin(), format.endings.end());
        endings.insert(endings.end(), format.side_files.begin(), format.side_files.end());
    }
    return endings;
}

std::vector<std::string> library_versions() {
    unsigned major = 0, minor = 0, release = 0;
    H5get_libversion(&major, &minor, &release);
    // "LIBTIFF, Version 4.7.1", and lines of copyright.
    const std::string_view tiff = split(split(TIFFGetVersion(), '\n').front(), ' ').back();
    return {fmt::format("libtiff {}", tiff),
            fmt::format("libpng {}", png_get_libpng_ver(nullptr)),
            fmt::format("HDF5 {}.{}.{}", major, minor, release),
            fmt::format("Blosc {}", blosc_get_version_string()),
            fmt::format("zlib {}", zlibVersion()),
            fmt::format("Zstandard {}", ZSTD_versionString()),
            fmt::format("LZ4 {}", LZ4_versionString())};
}

}  // namespace parfocal
