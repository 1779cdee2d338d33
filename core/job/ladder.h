#pragma once

#include <exception>
#include <span>

#include "core/job/choose.h"

namespace parfocal {

/// Engines on devices, which are tried in turn until one works.
class Ladder {
public:
    /// The best first, and at least one.
    explicit Ladder(std::vector<Candidate> rungs) : rungs_(std::move(rungs)) {}

    const Candidate& current() const { return rungs_.at(rung_); }
    std::span<const Candidate> below() const { return std::span(rungs_).subspan(rung_ + 1); }
    /// Leaves out the current device's other engines.
    void skip_device();
    /// Only while `failure` is being handled. Warns of it and moves on. From the last rung it throws what the first
    /// engine of that device threw, which has the most to tell.
    void step_down(const Error& failure, const Monitor& monitor);

private:
    std::vector<Candidate> rungs_;
    std::size_t rung_ = 0;
    std::exception_ptr cause_;
};

}  // namespace parfocal
