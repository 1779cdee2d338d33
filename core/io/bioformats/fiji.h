// Finds the user's own Bio-Formats, which comes with Fiji, and a Java to run it with.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace parfocal {

struct Fiji {
    std::filesystem::path location;  ///< This is Fiji's folder, or a jar that holds all of Bio-Formats.
    std::vector<std::filesystem::path> class_path;
    std::filesystem::path java;
};

/// Takes the location that PARFOCAL_FIJI names. Without that variable it takes the one that the user has chosen, or
/// else looks in the usual places.
std::optional<Fiji> find_fiji();

/// Keeps the user's choice for later runs. Throws if Bio-Formats is not there.
void remember_fiji(const std::filesystem::path& location);

/// Adds to the refusal of a file that Bio-Formats could read it, and how to get that.
Error with_fiji_advice(const Error& refusal);
bool has_fiji_advice(const Error& error);

}  // namespace parfocal
