#include "core/job/recording.h"

#include <algorithm>

namespace parfocal {

Monitor recording_warnings(const Monitor& monitor, std::vector<Warning>& seen) {
    Monitor recording = monitor;
    recording.on_warning = [&monitor, &seen](const Warning& warning) {
        if (warning.code == "fallback" || std::ranges::count(seen, warning.code, &Warning::code) == 0)
            monitor.warn(seen.emplace_back(warning));
    };
    return recording;
}

}  // namespace parfocal
