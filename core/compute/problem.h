// What a workspace is built for: the geometry, and the choices that need buffers or kernels of their own. A backend
// counts and allocates its memory from this alone.
#pragma once

#include <array>
#include <string_view>

#include "core/compute/geometry.h"
#include "kernels/priors.h"

namespace parfocal {

/// How an iteration makes the next estimate.
enum class Scheme : std::uint8_t {
    Plain,
    Accelerated,
    Unmatched,  ///< Something other than the PSF back-projects.
    BlurOnly,   ///< The workspace only blurs and back-projects, and its caller keeps the estimates.
};

/// Whether every voxel of the image is measured. A masked problem can also serve a complete image.
enum class Coverage : std::uint8_t { Complete, Masked };

/// A prior of kernels/priors.h, and how strongly it acts.
struct Prior {
    PriorKind kind = kNoPrior;
    double weight = 0;
    double sparing = 0;  ///< Roughness spares slopes of the estimate's square root that exceed 1 / sqrt(sparing).
};

/// Pointwise steps that a caller supplies in place of those of Richardson-Lucy. Rows are as in core/cpu/simd_steps.h.
struct CustomSteps {
    std::string_view kernel_file;  ///< It defines custom_ratio() and custom_update() for kernels/voxels.cl.
    void (*ratio)(std::span<float> row, const float* data);
    void (*update)(std::span<float> row, const float* guess, const float* weights, float* next);
};

/// The real arrays of a workspace. kernels/voxels.cl says how an iteration uses the last three.
enum Array : std::uint8_t {
    kWeights,
    kData,
    kSecondData,
    kHaze,
    kSamples,
    kEstimate,
    kOther,
    kRegularized,
    kArrayCount
};

/// Planes of the object that share one plane of weights, because each sees the image alike.
struct SharedPlanes {
    Index first = 0, last = 0;

    /// Where the weights of object plane `z` are stored.
    Index stored(Index z) const { return z <= first ? z : z <= last ? first : z - (last - first); }
    /// Whether an earlier plane has the same weights.
    bool repeats(Index z) const { return z > first && z <= last; }
};

struct Problem {
    Zyx<Axis> axes;
    Scheme scheme = Scheme::Plain;
    Coverage coverage = Coverage::Complete;
    PriorKind prior = kNoPrior;
    int terms = 1;       ///< How many terms the forward model has.
    int slot_count = 1;  ///< DeviceWorkspace explains these.
    const CustomSteps* custom = nullptr;
    bool sampled = false;  ///< Whether compare() can hand over samples.
    bool hazy = false;     ///< Whether the model adds a haze, which differs from voxel to voxel, to the blur.

    /// It is solved for so short a time that compiling kernels for its own lengths would not pay.
    bool brief = false;
    bool banded = false;  ///< Term explains this.

    bool operator==(const Problem&) const = default;

    bool periodic() const { return axes.x.periodic; }
    bool accelerated() const { return scheme == Scheme::Accelerated; }
    bool regularized() const { return prior != kNoPrior; }
    /// The same problem, for data with or without voxels that are not measured.
    Problem with_mask(bool unmeasured) const;

    Shape shape(Space space) const { return {axes.z.size(space), axes.y.size(space), axes.x.size(space)}; }
    Shape grid() const { return {axes.z.grid, axes.y.grid, axes.x.grid}; }
    /// Where the image begins within the object.
    Point field() const { return {axes.z.before, axes.y.before, axes.x.before}; }
    SharedPlanes shared_planes() const;
    /// This factor is folded into the OTF, so that no transform needs scaling.
    float otf_gain() const { return 2.0F / static_cast<float>(voxels(grid())); }

    /// The shape of each Array. One that is not needed has no voxels.
    std::array<Shape, kArrayCount> arrays() const;
    /// The array that holds a slot's image, or its guess of the object.
    Array array(int slot, Space space) const;
    Array estimate() const { return regularized() && custom != nullptr ? kOther : kEstimate; }
    /// What `array` holds for a flat guess of that level.
    float stored(Array array, float level) const;
    bool swaps_estimates() const { return accelerated() && !regularized(); }
};

}  // namespace parfocal
