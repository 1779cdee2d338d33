#pragma once

#include "core/io/axes.h"
#include "core/io/open.h"
#include "core/job/settings.h"

namespace parfocal {

/// The series that the settings choose, with the axes that they give it. A job's image has been through this: the two
/// settings are only there for its record.
inline std::unique_ptr<Source> open_input(const std::filesystem::path& path, const Settings& settings) {
    return with_axes(open_image(path, settings.series), settings.axes);
}

}  // namespace parfocal
