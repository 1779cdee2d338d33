// The pointwise steps of kernels/steps.h and the priors, over one row, in the best vector instructions of the
// processor. `row` holds what the inverse transform gave, and takes what is transformed next.
#pragma once

#include <array>
#include <span>

#include "core/compute/backend.h"

namespace parfocal::cpu {

void weigh_row(std::span<const float> row, float* weight);
/// Gives data x `gain` + `bias` where there is a measurement, and zero elsewhere.
void scale_row(std::span<float> row, const float* data, float gain, float bias);
void ratio_row(std::span<float> row, const float* data, float background, float floor);

/// The nine rows of the guess around one row, with Y running fastest.
using Neighbours = std::array<const float*, 9>;

/// Gives those around row (z, y) of `guess`. Past its ends lies the row `unseen`, or without one the other end.
Neighbours neighbours_of(ConstView guess, Index z, Index y, const float* unseen);

/// One row of each array of the object. They are used as kernels/voxels.cl describes, except that a prior is applied on
/// the way. It reads the guess `around` the row, so `other` must then lie in another array.
struct ObjectRows {
    const float* weight = nullptr;
    float* estimate = nullptr;
    float* other = nullptr;
    bool accelerated = false;
    PriorKind prior = kNoPrior;
    Neighbours around{};  ///< With these, `other` takes the next guess, even under no prior.
    bool periodic = false;
};

void update_row(std::span<float> row, const ObjectRows& object, const UpdateStep& step);
/// Applies the prior alone, and leaves the outcome in `other`.
void regularize_row(Index length, const ObjectRows& object, const UpdateStep& step);

}  // namespace parfocal::cpu
