// The table of the formats that Parfocal reads, and the lists that the help and the window make of it. Its rows stand
// in formats.cmake, so that the installers can be generated from them too.
#pragma once

#include "core/io/file_source.h"

namespace parfocal {

struct Format {
    std::string name, welcome_name;
    /// Both are in lower case and begin with a dot. A side file leads to an image but does not count as one.
    std::vector<std::string> endings, side_files;
    /// Tests the first bytes of a file. It is null for a format that is a folder, and so is `open`.
    bool (*recognises)(const InputFile&) = nullptr;
    SourcePtr (*open)(const InputPtr&, const Series&) = nullptr;
    bool weak_signature = false;  ///< Other formats may pass the test by chance, so it runs after theirs.
    bool through_fiji = false;    ///< Files with its endings go straight to Bio-Formats.
};

const std::vector<Format>& formats();

/// Names the formats that Parfocal reads by itself, for a sentence: "TIFF, ND2 or NumPy".
std::string format_names();
/// Names the formats that the welcome page shows: "ND2, CZI".
std::string welcome_names();
/// Lists the endings that a file dialog shows, those of side files included.
std::vector<std::string> dialog_endings();
/// Names the loaded libraries that read and write files, for a bug report: "libtiff 4.7.1".
std::vector<std::string> library_versions();

}  // namespace parfocal
