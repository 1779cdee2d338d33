#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/compute/geometry.h"

namespace parfocal {

/// Stands in the data for a voxel that holds no measurement.
constexpr float kUnmeasured = -1;

/// What changes from one iteration to the next, or from one run to the next without new kernels.
struct UpdateStep {
    float momentum = 0;       ///< With which the guess that has just been compared was made.
    float next_momentum = 0;  ///< With which the next guess is made.
    bool bounded = false;     ///< No voxel changes by over four times. Only in an unmatched problem.
    float tv = 0;
    Zyx<float> inverse_spacing{1, 1, 1};
};

/// The buffers and kernels of one Problem on one device: the steps of which core/deconv makes an iteration.
/// Steps may run behind the caller's back until wait() or read(). After an exception, discard the workspace.
class Workspace {
public:
    virtual ~Workspace() = default;

    /// Layers come one below the other. It may be changed between the steps of an iteration.
    virtual void set_psf(ConstView psf) = 0;
    /// Values are zero or more, or kUnmeasured. Also weighs each object voxel by the inverse of the share of its
    /// light that reaches measured voxels, so the PSF comes first.
    virtual void set_data(ConstView data) = 0;
    /// Sets the estimate to `level` everywhere, and the ratio to data / `model`, since a flat guess blurs to itself.
    virtual void start(float level, float model) = 0;
    /// ratio = data / max(blur(guess) + background, floor). What a workspace keeps of it is its own affair.
    virtual void compare(float background, float floor) = 0;
    /// estimate = guess * back_project(ratio) * weight, damped by total variation; then makes the next guess.
    virtual void update(const UpdateStep& step) = 0;
    /// Copies the estimate from `origin` in the object. A voxel that is not seen may come out negative.
    virtual void read(const Point& origin, View out) = 0;
    /// In a judged problem: half the Poisson deviance of the hidden voxels from the model of the last compare().
    virtual double hidden_misfit() = 0;
    /// Copies the blur of the guess. That ends the run: set_data() must come next.
    virtual void read_blurred(View out) = 0;
    virtual void wait() = 0;

    /// Counted from the allocations that were made.
    virtual std::uint64_t bytes() const = 0;
};

struct MemoryNeed {
    std::uint64_t total = 0, largest = 0;

    void add(std::uint64_t bytes) {
        total += bytes;
        largest = std::max(largest, bytes);
    }
};

/// One engine on one device.
class Backend {
public:
    virtual ~Backend() = default;

    /// `problem` on this backend's best grid, or nothing if it cannot transform that size.
    virtual std::optional<Problem> fit(const Problem& problem) const = 0;
    virtual MemoryNeed memory(const Problem& fitted) const = 0;
    /// The backend must outlive the workspace.
    virtual std::unique_ptr<Workspace> create(const Problem& fitted) = 0;
};

}  // namespace parfocal
