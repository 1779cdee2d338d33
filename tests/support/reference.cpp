#include "tests/support/reference.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace parfocal::test {
namespace {

using Values = std::vector<double>;

/// A periodic grid with the image in its corner. For an open boundary it is so large that nothing reaches round.
class Grid {
public:
    Grid(const Shape& image, const Volume& psf, bool periodic) : image_(image), psf_(psf) {
        for (int axis = 0; axis < 3; ++axis) shape_[axis] = image[axis] + (periodic ? 0 : psf.shape()[axis]);
        psf_sum_ = std::accumulate(psf.values().begin(), psf.values().end(), 0.0);
    }

    const Shape& shape() const { return shape_; }
    Index at(const Point& p) const {
        return (wrap(p.z, shape_.z) * shape_.y + wrap(p.y, shape_.y)) * shape_.x + wrap(p.x, shape_.x);
    }
    Index next(Point p, int axis, Index step) const {
        p[axis] += step;
        return at(p);
    }

    /// Blurs an object onto the image's corner, or with `adjoint` spreads that corner back.
    Values filter(const Values& from, bool adjoint) const {
        Values to(from.size());
        const Point origin = middle(psf_.shape());
        for_each_point(psf_.shape(), [&](const Point& k) {
            const double share = psf_[k] / psf_sum_;
            for_each_point({image_.z, image_.y, 1}, [&](const Point& row) {
                const Index image_row = at(row);
                const Index object_row = at({row.z - k.z + origin.z, row.y - k.y + origin.y, 0});
                for (Index x = 0, source = wrap(origin.x - k.x, shape_.x); x < image_.x;
                     ++x, source = source + 1 < shape_.x ? source + 1 : 0) {
                    if (adjoint) {
                        to[object_row + source] += share * from[image_row + x];
                    } else {
                        to[image_row + x] += share * from[object_row + source];
                    }
                }
            });
        });
        return to;
    }

private:
    Shape image_, shape_;
    const Volume& psf_;
    double psf_sum_;
};

Values curvature(const Grid& grid, const Values& x, const Values& weight, const Zyx<double>& spacing) {
    Values result(x.size());
    for_each_point(grid.shape(), [&](const Point& p) {
        const Index here = grid.at(p);
        Zyx<double> gradient;
        for (int axis = 0; axis < 3; ++axis) {
            const Index next = grid.next(p, axis, 1);
            if (weight[here] > 0 && weight[next] > 0) gradient[axis] = (x[next] - x[here]) / spacing[axis];
        }
        const double norm = std::hypot(std::hypot(gradient.z, gradient.y, gradient.x), 1e-3 * x[here]) + 1e-30;
        for (int axis = 0; axis < 3; ++axis) {
            result[here] += gradient[axis] / norm / spacing[axis];
            result[grid.next(p, axis, 1)] -= gradient[axis] / norm / spacing[axis];
        }
    });
    return result;
}

/// One step down the roughness of the square root. Each pair of neighbours exchanges a flux.
Values smoothed_root(const Grid& grid, const Values& x, const Values& weight, const Parameters& parameters,
                     double step) {
    Values change(x.size());
    for_each_point(grid.shape(), [&](const Point& p) {
        const Index here = grid.at(p);
        Zyx<double> gradient;
        for (int axis = 0; axis < 3; ++axis) {
            const Index next = grid.next(p, axis, 1);
            if (weight[here] > 0 && weight[next] > 0)
                gradient[axis] = (std::sqrt(x[next]) - std::sqrt(x[here])) / parameters.spacing[axis];
        }
        const double limit =
            std::sqrt(1 + parameters.prior.sparing * std::pow(std::hypot(gradient.z, gradient.y, gradient.x), 2));
        for (int axis = 0; axis < 3; ++axis) {
            change[here] += gradient[axis] / limit / parameters.spacing[axis];
            change[grid.next(p, axis, 1)] -= gradient[axis] / limit / parameters.spacing[axis];
        }
    });
    Values result(x.size());
    for (std::size_t i = 0; i < x.size(); ++i)
        result[i] =
            std::pow(std::max(std::sqrt(x[i]) + step * parameters.prior.weight * change[i], 0.1 * std::sqrt(x[i])), 2);
    return result;
}

/// An unmatched back projector spreads only how far the ratio is from 1, and changes no voxel by over four times.
Values unmatched_update(const Grid& projector, Values ratio, const Values& measured, const Values& weight) {
    for (std::size_t i = 0; i < ratio.size(); ++i) ratio[i] -= measured[i];
    Values update = projector.filter(ratio, true);
    for (std::size_t i = 0; i < update.size(); ++i)
        update[i] = weight[i] > 0 ? std::clamp(1 + weight[i] * update[i], 0.25, 4.0) / weight[i] : 0;
    return update;
}

}  // namespace

Volume reference_deconvolve(const Volume& image, const Volume& psf, Index iterations, const Parameters& parameters,
                            const Volume* mask, const Volume* back_projector, double ceiling) {
    const bool periodic = parameters.boundary == Boundary::Periodic;
    const Grid grid(image.shape(), psf, periodic);
    const auto size = static_cast<std::size_t>(voxels(grid.shape()));
    Values data(size);
    Values measured(size);
    for_each_point(image.shape(), [&](const Point& p) {
        if (mask != nullptr && (*mask)[p] == 0) return;
        measured[grid.at(p)] = 1;
        data[grid.at(p)] = std::clamp<double>(image[p], 0, ceiling);
    });
    Values weight = grid.filter(measured, true);
    for (double& value : weight) value = value > 1e-3 ? 1 / value : 0;
    const double mean =
        std::accumulate(data.begin(), data.end(), 0.0) / std::accumulate(measured.begin(), measured.end(), 0.0);

    const double background = parameters.background + parameters.glow;
    const Zyx<double>& spacing = parameters.spacing;
    const double stiffness =
        4 * (1 / (spacing.z * spacing.z) + 1 / (spacing.y * spacing.y) + 1 / (spacing.x * spacing.x));
    Values x(size, std::max(mean - background, 1e-3 * mean));
    Values previous = x, guess = x;
    const bool smoothed = parameters.prior.kind == kRoughness;
    const double repeats = smoothed && parameters.accelerated ? 2.5 : 0;
    for (Index k = 0; k < iterations; ++k) {
        const double before = std::max(static_cast<double>(k) - 1, 0.0);
        const double momentum = parameters.accelerated ? before / static_cast<double>(k + 2) : 0;
        for (std::size_t i = 0; i < size; ++i) {
            if (!smoothed) {
                guess[i] = std::max(x[i] + momentum * (x[i] - previous[i]), 0.1 * x[i]);
                continue;
            }
            const double root = std::sqrt(x[i]);
            const double moved = root + momentum * (root - std::sqrt(previous[i])) +
                                 repeats * before / (before + 1) * (root - std::sqrt(guess[i]));
            guess[i] = std::pow(std::max(moved, 0.1 * root), 2);
        }
        Values ratio = grid.filter(guess, false);
        for (std::size_t i = 0; i < size; ++i) {
            ratio[i] = data[i] / std::max(ratio[i] + background, 1e-6 * mean + 1e-30);
            if (k > 0 && data[i] >= ceiling) ratio[i] = std::max(ratio[i], 1.0);
        }
        const Values update =
            back_projector != nullptr && k > 0
                ? unmatched_update(Grid(image.shape(), *back_projector, periodic), ratio, measured, weight)
                : grid.filter(ratio, true);
        previous = x;
        if (smoothed) {
            const double step =
                k > 0 ? std::min(3.75 / (3 + repeats) / (1 + parameters.prior.weight * stiffness), 1.0) : 1;
            x = smoothed_root(grid, guess, weight, parameters, step);
            for (std::size_t i = 0; i < size; ++i)
                x[i] *= weight[i] > 0 ? std::max(1 + step * (update[i] * weight[i] - 1), 0.0) : 0;
            continue;
        }
        const Values bend = parameters.prior.weight > 0 ? curvature(grid, guess, weight, spacing) : Values(size);
        for (std::size_t i = 0; i < size; ++i) {
            x[i] =
                guess[i] * std::max(update[i] / std::max(1 - parameters.prior.weight * bend[i], 0.1), 0.0) * weight[i];
        }
    }
    Volume result(image.shape());
    for_each_point(image.shape(),
                   [&](const Point& p) { result[p] = static_cast<float>(x[grid.at(p)] + parameters.glow); });
    return result;
}

double relative_error(const Volume& result, const Volume& reference) {
    if (result.shape() != reference.shape()) return std::numeric_limits<double>::infinity();
    double difference = 0;
    double norm = 0;
    for_each_point(reference.shape(), [&](const Point& p) {
        difference += std::pow(static_cast<double>(result[p]) - reference[p], 2);
        norm += std::pow(static_cast<double>(reference[p]), 2);
    });
    return difference == 0 ? 0 : std::sqrt(difference / norm);
}

}  // namespace parfocal::test
