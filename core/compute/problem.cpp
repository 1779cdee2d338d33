#include "core/compute/problem.h"

#include <cmath>

#include "core/compute/samples.h"

namespace parfocal {

Problem Problem::with_mask(bool unmeasured) const {
    Problem problem = *this;
    problem.coverage = unmeasured ? Coverage::Masked : Coverage::Complete;
    return problem;
}

SharedPlanes Problem::shared_planes() const {
    const Axis& z = axes.z;
    if (coverage != Coverage::Complete || terms > 1) return {};
    if (z.periodic) return {0, z.image - 1};
    if (z.psf > z.image) return {};
    // From these planes the whole depth of the PSF falls inside the image.
    return {z.before + z.origin, z.before + z.origin + z.image - z.psf};
}

std::array<Shape, kArrayCount> Problem::arrays() const {
    const Shape image = shape(Space::Image), object = shape(Space::Object), none;
    const Shape weights{shared_planes().stored(object.z - 1) + 1, object.y, object.x};
    const Shape second_data = slot_count > 1 ? image : none, samples = sampled ? samples_of(image) : none;
    const Shape haze = hazy ? image : none;
    if (scheme == Scheme::BlurOnly)
        return {none, image, second_data, haze, samples, object, slot_count > 1 ? object : none};
    const Shape other = accelerated() || regularized() ? object : none;
    return {weights, image, second_data, haze, samples, object, other, regularized() ? object : none};
}

Array Problem::array(int slot, Space space) const {
    if (space == Space::Image) return slot == 0 ? kData : kSecondData;
    return slot > 0 ? kOther : estimate();
}

float Problem::stored(Array array, float level) const {
    return array == kOther && prior == kRoughness ? std::sqrt(level) : level;
}

}  // namespace parfocal
