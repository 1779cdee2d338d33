// Where a model predicts more light than was measured even with nothing there, the solver would erase whatever faint
// thing is there. So the haze gives way by more than that excess, and as far around as the core reaches.
#pragma once

#include "core/solve/measurement.h"

namespace parfocal {

/// Lowers the `haze`, and returns by how much the `model` lay above the `data`, beyond what noise and the coarse grid
/// explain. The model is in the image's units, and the others are on the scale of the data.
Volume give_way(Volume& haze, const Measurement& data, const Volume& model, Sweeper& sweeper);

}  // namespace parfocal
