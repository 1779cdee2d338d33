#include "core/filters/hot_pixels.h"

#include <cmath>
#include <limits>

namespace parfocal {
namespace {

/// The mean of the four voxels at that distance in the plane.
float ring(const float* centre, Index row_stride, Index distance) {
    return (centre[-distance] + centre[distance] + centre[-distance * row_stride] + centre[distance * row_stride]) / 4;
}

}  // namespace

Index remove_hot_pixels(Volume& image, const Psf& psf, const Camera& camera) {
    const Shape& size = psf.values.shape();
    const Point& origin = psf.origin;
    if (!camera.gain || std::min({origin.y, origin.x, size.y - 1 - origin.y, size.x - 1 - origin.x}) < 2) return 0;
    // A point of light lifts its neighbours by this share of its own height.
    const float* peak = &psf.values[origin];
    const float shoulder = (ring(peak, size.x, 1) - ring(peak, size.x, 2)) / (*peak - ring(peak, size.x, 2));
    if (!(shoulder > 0.05F && shoulder < 1)) return 0;

    const auto gain = static_cast<float>(*camera.gain);
    const auto offset = static_cast<float>(camera.offset);
    const float least = 6 * gain;
    const Shape& shape = image.shape();
    std::vector<float*> hot;
    for_each_point({shape.z, shape.y - 4, shape.x - 4}, [&](const Point& at) {
        float* centre = &image[{at.z, at.y + 2, at.x + 2}];
        if (!(*centre > centre[-1] + least && *centre > centre[1] + least)) return;
        const float near = ring(centre, shape.x, 1);
        // At least two photons, and for whole numbers their step.
        const float variance =
            std::max(gain * std::max(near - offset, 2 * gain), *centre == std::trunc(*centre) ? 1.0F : 0.0F);
        const float above = *centre - near;
        if (!(above * std::abs(above) > 64 * variance)) return;
        const float far = ring(centre, shape.x, 2);
        const float expected = shoulder * (*centre - far);
        const float brightest = std::max({centre[-1], centre[1], centre[-shape.x], centre[shape.x]});
        const bool alone = brightest - far < 0.25F * (*centre - far);
        if (alone && near - far < 0.25F * expected && expected > 5 * std::sqrt(variance)) hot.push_back(centre);
    });
    for (float* voxel : hot) *voxel = std::numeric_limits<float>::quiet_NaN();
    return std::ssize(hot);
}

}  // namespace parfocal
