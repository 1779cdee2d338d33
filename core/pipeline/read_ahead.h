// Reads the first volume of a job while its plan still waits for the graphics driver, which takes as long to start.
#pragma once

#include <future>

#include "core/estimate/input.h"

namespace parfocal {

class ReadAhead {
public:
    explicit ReadAhead(const std::function<Input(const Monitor&)>& read)
        : input_(std::async(std::launch::async, read,
                            Monitor{.on_warning = [this](const Warning& warning) { warnings_.push_back(warning); },
                                    .is_cancelled = [this] { return abandoned_.load(); }})) {}
    ~ReadAhead() { abandoned_ = true; }
    ReadAhead(const ReadAhead&) = delete;
    ReadAhead& operator=(const ReadAhead&) = delete;

    /// Gives `monitor` the warnings that the reading has had.
    Input get(const Monitor& monitor) {
        while (input_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) monitor.check();
        for (const Warning& warning : warnings_) monitor.warn(warning);
        return input_.get();
    }

private:
    std::atomic<bool> abandoned_ = false;
    std::vector<Warning> warnings_;
    std::future<Input> input_;
};

}  // namespace parfocal
