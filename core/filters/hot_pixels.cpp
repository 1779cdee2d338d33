#include "core/filters/hot_pixels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace parfocal {
namespace {

/// The four voxels at that distance in the plane, mirrored at the edges.
std::array<float, 4> neighbours(const Volume& volume, const Point& at, Index distance) {
    const auto beside = [&](int axis, Index step) {
        Point other = at;
        other[axis] += at[axis] + step >= 0 && at[axis] + step < volume.shape()[axis] ? step : -step;
        return volume[other];
    };
    return {beside(kAxisY, -distance), beside(kAxisY, distance), beside(kAxisX, -distance), beside(kAxisX, distance)};
}

float ring(const Volume& volume, const Point& at, Index distance) {
    const std::array<float, 4> four = neighbours(volume, at, distance);
    return (four[0] + four[1] + four[2] + four[3]) / 4;
}

}  // namespace

Index remove_hot_pixels(Volume& image, const Psf& psf, const Camera& camera) {
    const Shape& shape = image.shape();
    if (!camera.gain || std::min({psf.values.shape().y, psf.values.shape().x, shape.y, shape.x}) < 5) return 0;
    // A point of light lifts its neighbours by this share of its own height.
    const float foot = ring(psf.values, psf.origin, 2);
    const float shoulder = (ring(psf.values, psf.origin, 1) - foot) / (psf.values[psf.origin] - foot);
    if (!(shoulder > 0.05F && shoulder < 1)) return 0;

    const auto gain = static_cast<float>(*camera.gain);
    const auto offset = static_cast<float>(camera.offset);
    const float least = 6 * gain;
    std::vector<float*> hot;
    for_each_point(shape, [&](const Point& at) {
        float* centre = &image[at];
        if (!(*centre > centre[at.x > 0 ? -1 : 1] + least && *centre > centre[at.x + 1 < shape.x ? 1 : -1] + least))
            return;
        const float near = ring(image, at, 1);
        // At least two photons, and for whole numbers their step.
        const float variance =
            std::max(gain * std::max(near - offset, 2 * gain), *centre == std::trunc(*centre) ? 1.0F : 0.0F);
        const float above = *centre - near;
        if (!(above * std::abs(above) > 64 * variance)) return;
        const float far = ring(image, at, 2);
        const float expected = shoulder * (*centre - far);
        const float brightest = std::ranges::max(neighbours(image, at, 1));
        const bool alone = brightest - far < 0.25F * (*centre - far);
        if (alone && near - far < 0.25F * expected && expected > 5 * std::sqrt(variance)) hot.push_back(centre);
    });
    for (float* voxel : hot) *voxel = std::numeric_limits<float>::quiet_NaN();
    return std::ssize(hot);
}

}  // namespace parfocal
