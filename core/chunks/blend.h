#pragma once

#include <cmath>

#include "core/chunks/site.h"
#include "core/deconv/richardson_lucy.h"

namespace parfocal {

/// Solves each chunk by itself, from the same start and for the same count, and cross-fades the overlaps.
class Blend {
public:
    /// How far a blend has come.
    struct State {
        std::vector<Index> done;
        /// Of the differences between chunks where they overlap, and of the values there, as sums of squares.
        double difference = 0, norm = 0;

        double mismatch() const { return norm > 0 ? std::sqrt(difference / norm) : 0; }
    };

    /// `on_step` is called after each iteration of each chunk, with the chunk's number.
    Blend(const Site& site, const Psf& psf, const Measurement& data, const Parameters& parameters,
          std::function<void(Index chunk)> on_step)
        : site_(site), psf_(psf), data_(data), parameters_(parameters), on_step_(std::move(on_step)) {}

    /// The mean deviances for the automatic stop, over up to kJudged chunks: the brightest, and others from all over.
    std::vector<double> search(Index most, double toll);
    static constexpr Index kJudged = 8;

    /// Adds the chunks that are not done to `result`. While `on_chunk` runs, `state` and `result` agree.
    void solve(Index iterations, const Store& result, State& state, const std::function<void()>& on_chunk);

private:
    /// Calls `go_on` before each step. Returns with the estimate in the tray.
    std::shared_ptr<DeviceWorkspace> iterate(Index chunk, const Measurement& data, const Crew::Hand& hand,
                                             const std::function<bool(RichardsonLucy&)>& go_on);
    /// The summed deviances of one chunk, until `enough`.
    std::vector<double> judge(Index chunk, const Crew::Hand& hand,
                              const std::function<bool(const std::vector<double>&)>& enough);
    void add(Index chunk, DeviceWorkspace& workspace, int tray, const Store& result, State& state) const;

    const Site& site_;
    const Tiling& tiling_ = site_.division.tiling;
    const Psf& psf_;
    const Measurement& data_;
    Parameters parameters_;
    std::function<void(Index)> on_step_;
};

}  // namespace parfocal
