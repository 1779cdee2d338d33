#include "core/psf/simulate.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "core/base/workers.h"
#include "core/image/statistics.h"
#include "core/psf/bessel.h"

namespace parfocal {
namespace {

using Position = Zyx<double>;  // Positions are in micrometres.

class Builder {
public:
    Builder(const Shape& shape, std::mt19937& random) : shape_(shape), random_(random) {}

    Emitters build(Specimen specimen) {
        const Index count = std::max<Index>(2, voxels(shape_) / 90000);
        if (specimen == Specimen::Chart) add_chart();
        for (Index i = 0; specimen != Specimen::Chart && i < count; ++i) {
            if (specimen != Specimen::Beads) add_filament();
            if (specimen == Specimen::Filaments) add_filament();
            if (specimen == Specimen::Cell && i % 2 == 0) add_vesicle();
            const int puncta = specimen == Specimen::Beads ? 8 : specimen == Specimen::Cell ? 3 : 0;
            for (int punctum = 0; punctum < puncta; ++punctum) {
                const Position at = somewhere();
                deposit(at, between(8, 16));
            }
        }
        return std::move(emitters_);
    }

private:
    double between(double low, double high) {
        return low + (high - low) * std::ldexp(static_cast<double>(random_()), -32);
    }

    /// Picks a random place, mostly near the middle plane, as a cell lies on its coverslip.
    Position somewhere() {
        const double depth = (between(0, 1) + between(0, 1) + between(0, 1)) / 3;
        return {depth * static_cast<double>(shape_.z) * kSimulatedVoxelUm.z,
                between(0, static_cast<double>(shape_.y) * kSimulatedVoxelUm.y),
                between(0, static_cast<double>(shape_.x) * kSimulatedVoxelUm.x)};
    }

    void deposit(const Position& at, double brightness) {
        const auto voxel = [&](int axis) { return static_cast<Index>(std::floor(at[axis] / kSimulatedVoxelUm[axis])); };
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

    /// Adds groups of three bars in the middle plane, ever closer, and below them pairs of bars one above the other.
    void add_chart() {
        const std::array<Index, 5> periods{10, 7, 5, 4, 3};
        const Index z = shape_.z / 2;
        for (Index group = 0; group < std::ssize(periods); ++group) {
            const Index period = periods.at(group);
            const Index x = shape_.x * (2 * group + 2) / 11 - period / 2;
            for (Index along = 0; along < shape_.y / 4; ++along) {
                for (const Index bar : {-period, Index{0}, period}) emitters_[{z, shape_.y / 6 + along, x + bar}] += 1;
                for (const Index depth : {z - period, z + period / 2})
                    emitters_[{depth, shape_.y * 7 / 12 + along, x}] += 1;
            }
        }
    }

    Shape shape_;
    std::mt19937& random_;
    Emitters emitters_;
};

constexpr Shape kPsfShape{33, 65, 65};
constexpr double kSheetUm = 1.5;
/// With a whole number of pixels from plane to plane, the skewed image needs no interpolation. The angle is about 32°.
constexpr Index kShearPixels = 4;

/// Cuts out what a skewed scan sees of the image, and blanks the rest of the truth.
void scan_at_an_angle(Simulation& simulation, const Shape& shape) {
    Volume scanned(shape), seen(simulation.truth.shape());
    for (Index z = 0; z < shape.z; ++z) {
        const Box plane{{z, 0, z * kShearPixels}, {1, shape.y, shape.x}};
        copy(simulation.image.view().crop(plane.origin, plane.shape), scanned.view().crop({z, 0, 0}, plane.shape));
        copy(simulation.truth.view().crop(plane.origin, plane.shape), seen.view().crop(plane.origin, plane.shape));
    }
    simulation.image = std::move(scanned);
    simulation.truth = std::move(seen);
    const double further = kShearPixels * kSimulatedVoxelUm.x;
    simulation.skew = {std::atan2(kSimulatedVoxelUm.z, further) * 180 / std::numbers::pi, kAxisX};
    simulation.scanned_voxel_um.z = std::hypot(kSimulatedVoxelUm.z, further);
}

/// A specimen is sparse, so it is blurred emitter by emitter. That also keeps the simulator independent of the engines
/// that it is used to test.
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

/// Returns the spot that one emitter makes in the object, which is smooth enough to hide the voxel grid.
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

/// Returns the full convolution of two spots of odd size.
Volume convolve(const Volume& large, const Volume& small, Workers& workers) {
    const Point shift = middle(large.shape());
    Emitters emitters;
    for_each_point(small.shape(),
                   [&](const Point& at) { emitters[{at.z + shift.z, at.y + shift.y, at.x + shift.x}] = small[at]; });
    const Shape shape = large.shape() + small.shape() - Shape{1, 1, 1};
    return render(emitters, large, shape, workers);
}

}  // namespace

Emitters make_specimen(Specimen specimen, const Shape& shape, std::mt19937& random) {
    return Builder(shape, random).build(specimen);
}

Volume widefield_psf(const Shape& shape, const Zyx<double>& voxel_um, const WidefieldOptics& optics) {
    constexpr int kRings = 200;  // The midpoint rule cuts the pupil into this many rings.
    const double wavenumber = 2 * std::numbers::pi / optics.wavelength_um;
    const Point origin = middle(shape);
    const auto radius_of = [&](Index y, Index x) {
        return std::hypot(static_cast<double>(y - origin.y) * voxel_um.y,
                          static_cast<double>(x - origin.x) * voxel_um.x);
    };
    const auto aperture = [&](int ring) { return optics.numerical_aperture * (ring + 0.5) / kRings; };

    // The PSF is round, so one finely sampled radial profile serves a whole plane.
    const double step = optics.wavelength_um / optics.numerical_aperture / 50;
    const auto samples = static_cast<Index>(radius_of(0, 0) / step) + 2;
    std::vector<double> bessel(samples * kRings);
    for (Index i = 0; i < samples; ++i) {
        for (int ring = 0; ring < kRings; ++ring) {
            bessel[i * kRings + ring] =
                aperture(ring) * bessel_j(0, wavenumber * aperture(ring) * static_cast<double>(i) * step);
        }
    }

    Volume psf(shape);
    double sum = 0;
    std::vector<std::complex<double>> defocus(kRings);
    std::vector<double> profile(samples);
    for (Index z = 0; z < shape.z; ++z) {
        for (int ring = 0; ring < kRings; ++ring) {
            const double axial =
                std::sqrt(optics.immersion_index * optics.immersion_index - aperture(ring) * aperture(ring));
            const double square = std::pow((ring + 0.5) / kRings, 2);
            const double zernike = std::sqrt(5.0) * (6 * square * (square - 1) + 1);
            defocus[ring] = std::polar(1.0, wavenumber * axial * static_cast<double>(z - origin.z) * voxel_um.z +
                                                2 * std::numbers::pi * optics.spherical_waves * zernike);
        }
        for (Index i = 0; i < samples; ++i) {
            std::complex<double> field;
            for (int ring = 0; ring < kRings; ++ring) field += bessel[i * kRings + ring] * defocus[ring];
            profile[i] = std::norm(field);
        }
        for_each_point({1, shape.y, shape.x}, [&](const Point& at) {
            const double position = radius_of(at.y, at.x) / step;
            const auto below = static_cast<Index>(position);
            const double value = std::lerp(profile[below], profile[below + 1], position - static_cast<double>(below));
            psf[{z, at.y, at.x}] = static_cast<float>(value);
            sum += value;
        });
    }
    for (float& value : psf.values()) value = static_cast<float>(value / sum);
    return psf;
}

Volume simulated_psf(Modality modality, double numerical_aperture, double spherical_waves) {
    const WidefieldOptics emission{.numerical_aperture = numerical_aperture, .spherical_waves = spherical_waves};
    Volume psf = widefield_psf(kPsfShape, kSimulatedVoxelUm, emission);
    if (modality == Modality::Widefield) return psf;
    if (modality == Modality::LightSheet) {
        for_each_point(kPsfShape, [&](const Point& at) {
            const double defocus = static_cast<double>(at.z - middle(kPsfShape).z) * kSimulatedVoxelUm.z;
            psf[at] *= static_cast<float>(std::exp2(-std::pow(2 * defocus / kSheetUm, 2)));
        });
    } else {
        // Behind a closed pinhole, a point must be both lit and seen.
        const Volume lit = widefield_psf(
            kPsfShape, kSimulatedVoxelUm,
            {.numerical_aperture = numerical_aperture, .wavelength_um = 0.488, .spherical_waves = spherical_waves});
        for_each_point(kPsfShape, [&](const Point& at) { psf[at] *= lit[at]; });
    }
    const double sum = statistics(psf).sum;
    for (float& value : psf.values()) value = static_cast<float>(value / sum);
    return psf;
}

Simulation simulate(const SimulationOptions& options, const Monitor& monitor) {
    monitor.report({"Simulating a specimen"});
    std::mt19937 random(options.seed);
    Workers workers;
    const bool skewed = options.modality == Modality::LightSheet;
    const Shape shape = options.shape + Shape{0, 0, skewed ? (options.shape.z - 1) * kShearPixels : 0};
    const Emitters emitters = make_specimen(options.specimen, shape, random);
    Simulation result{.psf = simulated_psf(options.modality, options.numerical_aperture, options.spherical_waves),
                      .voxel_um = {kSimulatedVoxelUm.z, kSimulatedVoxelUm.y, kSimulatedVoxelUm.x}};
    result.truth = render(emitters, grain(), shape, workers);
    result.image = render(emitters, convolve(result.psf, grain(), workers), shape, workers);
    result.scanned_voxel_um = result.voxel_um;
    if (skewed) scan_at_an_angle(result, options.shape);

    monitor.report({"Counting photons", 0.7});
    const double brightest = statistics(result.image).max;
    const double gain = brightest > 0 ? options.peak_photons / brightest : 0;
    for (float& value : result.truth.values()) value = static_cast<float>(options.gain * gain * value);
    for (float& value : result.image.values()) {
        const double expected = gain * value + options.background;
        value = expected > 0 ? static_cast<float>(std::poisson_distribution<Index>(expected)(random)) : 0;
        const double read = options.read_noise > 0 ? std::normal_distribution(0.0, options.read_noise)(random) : 0;
        value = static_cast<float>(std::round(options.offset + options.gain * value + read));
    }
    return result;
}

}  // namespace parfocal
