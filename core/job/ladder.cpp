#include "core/job/ladder.h"

#include <fmt/format.h>

#include <algorithm>

namespace parfocal {

void Ladder::skip_device() {
    const auto same = [id = current().device.id](const Candidate& next) { return next.device.id == id; };
    rungs_.erase(std::remove_if(rungs_.end() - std::ssize(below()), rungs_.end(), same), rungs_.end());
}

void Ladder::step_down(const Error& failure, const Monitor& monitor) {
    if (rung_ == 0 || rungs_[rung_ - 1].device.id != current().device.id) cause_ = std::current_exception();
    if (below().empty()) std::rethrow_exception(cause_);
    ++rung_;
    monitor.warn({"fallback", fmt::format("{} Trying the {} engine on {} instead.", failure.cause(),
                                          engine_name(current().engine), current().device.name)});
}

}  // namespace parfocal
