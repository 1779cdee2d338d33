// Installs the plugin that runs Parfocal from within Fiji or ImageJ.
#pragma once

#include <filesystem>
#include <span>

#include "core/io/bioformats/classes.h"

namespace parfocal::imagej {

using java::SourceFile;
/// Gives the jar that the build has embedded.
std::span<const SourceFile> sources();

/// Puts the jar into the plugins of the Fiji or ImageJ in `folder`, along with the place of this Parfocal. Returns the
/// jar's path.
std::filesystem::path install_plugin(const std::filesystem::path& folder);

}  // namespace parfocal::imagej
