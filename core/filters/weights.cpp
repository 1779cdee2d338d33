#include "core/filters/weights.h"

#include <cmath>
#include <optional>

namespace parfocal {
namespace {

/// The lines through the largest tap, if the kernel is their product.
std::optional<Zyx<std::vector<float>>> separate(const Volume& kernel) {
    const std::span<const float> taps = kernel.values();
    const Point peak = point_at(
        std::ranges::max_element(taps, {}, [](float tap) { return std::abs(tap); }) - taps.begin(), kernel.shape());
    if (kernel[peak] == 0) return std::nullopt;
    Zyx<std::vector<float>> lines;
    for (int axis = 0; axis < 3; ++axis) {
        Point at = peak;
        for (at[axis] = 0; at[axis] < kernel.shape()[axis]; ++at[axis])
            lines[axis].push_back(axis == kAxisX ? kernel[at] : kernel[at] / kernel[peak]);
    }
    bool alike = true;
    for_each_point(kernel.shape(), [&](const Point& at) {
        alike = alike &&
                std::abs(lines.z[at.z] * lines.y[at.y] * lines.x[at.x] - kernel[at]) <= 6e-7F * std::abs(kernel[at]);
    });
    return alike ? std::optional(lines) : std::nullopt;
}

/// Where each tap of an axis goes, or -1, and how many places there are.
struct Fold {
    Fold(Index taps, Index old_origin, Index length, Border border) : origin(old_origin), size(taps) {
        const Index period = period_of(border, length);
        const bool needed = taps > (period > 0 ? period : 2 * length - 1);
        if (needed)
            std::tie(size, origin) = period > 0 ? std::pair(period, period / 2) : std::pair(2 * length - 1, length - 1);
        for (Index tap = 0; tap < taps; ++tap) {
            const Index place = tap - old_origin + origin;
            places.push_back(period > 0 ? wrap(place, size) : voxel_at(place, size, border));
        }
    }

    Index origin, size;
    std::vector<Index> places;
};

}  // namespace

Weights Weights::of(Volume kernel) {
    const Shape shape = kernel.shape();
    const bool worth_passes = voxels(shape) > 2 * (shape.z + shape.y + shape.x) + 12;
    if (const auto lines = worth_passes ? separate(kernel) : std::nullopt) return of_lines(*lines);
    return {{std::move(kernel)}, middle(shape)};
}

Weights Weights::of_lines(const Zyx<std::vector<float>>& lines) {
    Weights weights;
    // X comes first, since only it is always extended on the host.
    for (const int axis : {kAxisX, kAxisY, kAxisZ}) {
        if (lines[axis].empty() || lines[axis] == std::vector{1.0F}) continue;
        Shape shape{1, 1, 1};
        shape[axis] = std::ssize(lines[axis]);
        std::ranges::copy(lines[axis], weights.factors.emplace_back(shape).values().begin());
    }
    if (weights.factors.empty()) weights.factors.emplace_back(Shape{1, 1, 1}, 1.0F);
    weights.origin = middle(weights.shape());
    return weights;
}

Shape Weights::shape() const {
    Shape size{1, 1, 1};
    for (const Volume& factor : factors) size = size + factor.shape() - Shape{1, 1, 1};
    return size;
}

Volume Weights::whole() const {
    if (factors.size() == 1) return factors.front();
    Volume product(shape(), 1);
    for (const Volume& factor : factors) {
        const Shape& own = factor.shape();
        for_each_point(product.shape(),
                       [&](const Point& at) { product[at] *= factor[{at.z % own.z, at.y % own.y, at.x % own.x}]; });
    }
    return product;
}

Weights Weights::mirrored() const {
    Weights turned{factors, shape() - Shape{1, 1, 1} - origin};
    for (Volume& factor : turned.factors) std::ranges::reverse(factor.values());
    return turned;
}

Weights Weights::folded(const Shape& image, Border border) const {
    Weights smaller{{}, origin};
    for (const Volume& factor : factors) {
        const auto fold_axis = [&](int axis) {
            const bool own = factor.shape()[axis] > 1;
            Fold fold(factor.shape()[axis], own ? origin[axis] : 0, image[axis], border);
            if (own) smaller.origin[axis] = fold.origin;
            return fold;
        };
        const Fold z = fold_axis(kAxisZ), y = fold_axis(kAxisY), x = fold_axis(kAxisX);
        const Shape size{z.size, y.size, x.size};
        if (size == factor.shape()) {
            smaller.factors.push_back(factor);
            continue;
        }
        std::vector<double> sums(voxels(size));
        for_each_point(factor.shape(), [&](const Point& at) {
            const Point to{z.places[at.z], y.places[at.y], x.places[at.x]};
            if (std::min({to.z, to.y, to.x}) >= 0) sums[number_at(to, size)] += factor[at];
        });
        std::ranges::transform(sums, smaller.factors.emplace_back(size).values().begin(),
                               [](double sum) { return static_cast<float>(sum); });
    }
    return smaller;
}

std::vector<float> gaussian_line(double sigma) {
    const auto radius = static_cast<Index>(std::floor(4 * sigma + 0.5));
    if (radius == 0) return {};
    const auto height = [sigma](Index at) { return std::exp(-0.5 * std::pow(static_cast<double>(at) / sigma, 2)); };
    double sum = 0;
    for (Index at = -radius; at <= radius; ++at) sum += height(at);
    std::vector<float> line;
    for (Index at = -radius; at <= radius; ++at) line.push_back(static_cast<float>(height(at) / sum));
    return line;
}

}  // namespace parfocal
