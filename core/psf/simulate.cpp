#include "core/psf/simulate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <random>

#include "core/image/statistics.h"
#include "core/image/workers.h"
#include "core/psf/widefield.h"

namespace parfocal {
namespace {

constexpr Zyx<double> kVoxelUm{0.2, 0.08, 0.08};
constexpr Shape kPsfShape{33, 65, 65};

/// Brightness by voxel, Z first. The specimen is sparse, so it is blurred emitter by emitter; that also keeps the
/// simulator independent of the engines that it is used to test.
using Emitters = std::map<std::array<Index, 3>, float>;
using Position = Zyx<double>;  // In micrometres.

class Specimen {
public:
    Specimen(const Shape& shape, std::mt19937& random) : shape_(shape), random_(random) {
        const Index count = std::max<Index>(2, voxels(shape) / 90000);
        for (Index i = 0; i < count; ++i) {
            add_filament();
            if (i % 2 == 0) add_vesicle();
            for (int punctum = 0; punctum < 3; ++punctum) deposit(somewhere(), between(8, 16));
        }
    }

    const Emitters& emitters() const { return emitters_; }

private:
    double between(double low, double high) {
        return low + (high - low) * std::ldexp(static_cast<double>(random_()), -32);
    }

    /// Mostly near the middle plane, as a cell lies on its coverslip.
    Position somewhere() {
        const double depth = (between(0, 1) + between(0, 1) + between(0, 1)) / 3;
        return {depth * static_cast<double>(shape_.z) * kVoxelUm.z,
                between(0, static_cast<double>(shape_.y) * kVoxelUm.y),
                between(0, static_cast<double>(shape_.x) * kVoxelUm.x)};
    }

    void deposit(const Position& at, double brightness) {
        const auto voxel = [&](int axis) { return static_cast<Index>(std::floor(at[axis] / kVoxelUm[axis])); };
        emitters_[{voxel(kAxisZ), voxel(kAxisY), voxel(kAxisX)}] += static_cast<float>(brightness);
    }

    void add_filament() {
        constexpr double kStepUm = 0.02;
        const Position start = somewhere();
        const double heading = between(0, 2 * std::numbers::pi);
        const double climb = between(-0.08, 0.08);
        const double brightness = between(0.3, 0.7);
        for (const double way : {-kStepUm, kStepUm}) {
            Position at = start;
            double angle = heading;
            double bend = 0;
            for (int step = 0; step < 400; ++step) {
                bend = 0.98 * bend + between(-0.002, 0.002);
                angle += bend;
                at = {at.z + way * climb, at.y + way * std::sin(angle), at.x + way * std::cos(angle)};
                deposit(at, brightness);
            }
        }
    }

    void add_vesicle() {
        constexpr int kPoints = 4000;
        const Position centre = somewhere();
        const double radius = between(0.45, 0.95);
        for (int i = 0; i < kPoints; ++i) {  // A Fibonacci lattice covers the sphere evenly.
            const double height = 1 - 2 * (i + 0.5) / kPoints;
            const double ring = radius * std::sqrt(1 - height * height);
            const double angle = 2 * std::numbers::pi * std::numbers::phi * i;
            deposit({centre.z + radius * height, centre.y + ring * std::sin(angle), centre.x + ring * std::cos(angle)},
                    0.2 * radius * radius);
        }
    }

    Shape shape_;
    std::mt19937& random_;
    Emitters emitters_;
};

Volume render(const Emitters& emitters, const Volume& spot, const Shape& shape, Workers& workers) {
    Volume volume(shape);
    const Point origin = middle(spot.shape());
    workers.run(shape.z, [&](Index z, int) {
        for (const auto& [at, brightness] : emitters) {
            const Point corner{at[0] - origin.z, at[1] - origin.y, at[2] - origin.x};
            if (z < corner.z || z >= corner.z + spot.shape().z) continue;
            const Index first = std::max<Index>(corner.x, 0);
            const Index end = std::min(corner.x + spot.shape().x, shape.x);
            for (Index y = std::max<Index>(corner.y, 0); y < std::min(corner.y + spot.shape().y, shape.y); ++y) {
                const float* from = spot.view().row(z - corner.z, y - corner.y);
                float* to = volume.view().row(z, y);
                for (Index x = first; x < end; ++x) to[x] += brightness * from[x - corner.x];
            }
        }
    });
    return volume;
}

/// What one emitter looks like in the object: smooth enough to hide the voxel grid.
Volume grain() {
    Volume spot({3, 7, 7});
    for_each_point(spot.shape(), [&](const Point& at) {
        const auto squared = [](Index offset, double sigma) {
            return std::pow(static_cast<double>(offset) / sigma, 2);
        };
        spot[at] =
            static_cast<float>(std::exp(-0.5 * (squared(at.z - 1, 0.7) + squared(at.y - 3, 1) + squared(at.x - 3, 1))));
    });
    return spot;
}

/// The full convolution of two spots of odd size.
Volume convolve(const Volume& large, const Volume& small, Workers& workers) {
    const Point shift = middle(large.shape());
    Emitters emitters;
    for_each_point(small.shape(),
                   [&](const Point& at) { emitters[{at.z + shift.z, at.y + shift.y, at.x + shift.x}] = small[at]; });
    Shape shape;
    for (int axis = 0; axis < 3; ++axis) shape[axis] = large.shape()[axis] + small.shape()[axis] - 1;
    return render(emitters, large, shape, workers);
}

}  // namespace

Simulation simulate(const SimulationOptions& options, const Monitor& monitor) {
    monitor.report({"Simulating a specimen"});
    std::mt19937 random(options.seed);
    Workers workers;
    const Specimen specimen(options.shape, random);
    Simulation result{.psf = widefield_psf(kPsfShape, kVoxelUm), .voxel_um = {kVoxelUm.z, kVoxelUm.y, kVoxelUm.x}};
    result.truth = render(specimen.emitters(), grain(), options.shape, workers);
    result.image = render(specimen.emitters(), convolve(result.psf, grain(), workers), options.shape, workers);

    monitor.report({"Counting photons", 0.7});
    const double gain = options.peak_photons / statistics(result.image).max;
    for (float& value : result.truth.values()) value = static_cast<float>(gain * value);
    for (float& value : result.image.values()) {
        if (value > 0) value = static_cast<float>(std::poisson_distribution<Index>(gain * value)(random));
    }
    return result;
}

}  // namespace parfocal
