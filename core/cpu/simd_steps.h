#pragma once

#include <array>
#include <span>

#include "core/compute/backend.h"

// The pointwise steps of kernels/steps.h over one row. `row` holds what the inverse transform gave, and takes what is
// transformed next.
namespace parfocal::cpu {

void weigh_row(std::span<const float> row, float* weight);
/// data x `gain` + `bias` where there is a measurement, and zero elsewhere.
void scale_row(std::span<float> row, const float* data, float gain, float bias);
/// Half the Poisson deviance of the hidden voxels.
double misfit_row(std::span<const float> row, const float* data, float background, float floor);
void ratio_row(std::span<float> row, const float* data, float background, float floor);

/// One row of each array of the object. They are used as kernels/voxels.cl describes.
struct ObjectRows {
    const float* weight = nullptr;
    float* estimate = nullptr;
    float* other = nullptr;
    const float* damped = nullptr;  ///< Only with total variation.
    bool accelerated = false;
};

void update_row(std::span<float> row, const ObjectRows& object, const UpdateStep& step);

void plain_ratio_row(std::span<float> row, const float* data);
void plain_update_row(std::span<float> row, const ObjectRows& object);

/// Rows of the guess around one row, as [z][y] with the row itself at [1][1]. Each has a voxel before and after it.
using Neighbours = std::array<std::array<const float*, 3>, 3>;

void damp_row(std::span<float> damped, const Neighbours& guess, const UpdateStep& step);

}  // namespace parfocal::cpu
