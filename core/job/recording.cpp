#include "core/job/recording.h"

#include <algorithm>

namespace parfocal {

bool is_told(const Warning& warning, const std::vector<Warning>& seen) {
    return std::ranges::any_of(
        seen, [&](const Warning& other) { return other.code == warning.code && other.channel == warning.channel; });
}

Monitor recording_warnings(const Monitor& monitor, std::vector<Warning>& seen) {
    Monitor recording = monitor;
    recording.on_warning = [&monitor, &seen](const Warning& warning) {
        if (warning.code == "fallback" || !is_told(warning, seen)) monitor.warn(seen.emplace_back(warning));
    };
    return recording;
}

Monitor about_channel(const Monitor& monitor, const Job& job, Index channel) {
    Monitor marking = monitor;
    if (job.image->info().channels > 1)
        marking.on_warning = [&monitor, channel](const Warning& warning) {
            monitor.warn({warning.code, warning.message, channel});
        };
    return marking;
}

}  // namespace parfocal
