// Fetches the memory that the next piece of work will need, a few cache lines at a time from within the butterflies.
// Without it a core alternates between waiting for memory and leaving it idle.
#pragma once

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "core/base/shape.h"

namespace parfocal::cpu {

class Lookahead {
public:
    /// Adds `rows` runs of `floats` each, `stride` floats apart.
    void add(const float* first, Index floats, Index rows = 1, Index stride = 0) {
        if (count_ < regions_.size() && floats > 0)
            regions_[count_++] = {first, divide_up(floats, kLine), rows, stride};
    }

    /// Spreads all that was added over `steps` steps.
    void spread(Index steps) {
        Index lines = 0;
        for (std::size_t i = 0; i < count_; ++i) lines += regions_[i].lines * regions_[i].rows;
        lines_per_step_ = divide_up(lines, steps);
    }

    void step() {
        for (Index budget = lines_per_step_; budget > 0;) {
            if (left_ == 0 && !next_row()) return;
            const Index lines = std::min(budget, left_);
            for (Index i = 0; i < lines; ++i) fetch(at_ + i * kLine);
            at_ += lines * kLine;
            left_ -= lines;
            budget -= lines;
        }
    }

private:
    static constexpr Index kLine = 16;  ///< A cache line holds this many floats.

    struct Region {
        const float* first;
        Index lines, rows, stride;
    };

    /// Fetches into the second-level cache, since the first is full of the line that is being transformed.
    static void fetch(const float* at) {
#ifdef __GNUC__
        __builtin_prefetch(at, 0, 2);
#else
        hwy::Prefetch(at);
#endif
    }

    bool next_row() {
        if (rows_left_ == 0) {
            if (next_ == count_) return false;
            rows_left_ = regions_[next_++].rows;
        }
        const Region& region = regions_[next_ - 1];
        at_ = region.first + (region.rows - rows_left_--) * region.stride;
        left_ = region.lines;
        return true;
    }

    std::array<Region, 6> regions_{};
    std::size_t count_ = 0, next_ = 0;
    const float* at_ = nullptr;
    Index left_ = 0, rows_left_ = 0, lines_per_step_ = 0;
};

}  // namespace parfocal::cpu
