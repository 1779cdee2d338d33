#include "core/psf/focus.h"

#include <Eigen/Core>
#include <algorithm>
#include <numbers>

#include "core/psf/bessel.h"

namespace parfocal {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

/// Gives the field in the pupil, for the ray whose angle in the immersion has that sine. Its three parts go round the
/// pupil not at all, once and twice.
std::array<std::complex<double>, 3> pupil_field(const Optics& optics, double wavelength, double sine) {
    const double immersion = optics.immersion_index.value();
    const double sample = optics.sample_index.value_or(immersion);
    const double cosine = std::sqrt(1 - sine * sine);
    // Past the critical angle this is imaginary, and the light dies away with depth.
    const double sine_inside = immersion * sine / sample;
    const std::complex<double> cosine_inside = std::sqrt(std::complex<double>(1 - sine_inside * sine_inside));
    const std::complex<double> s = 2 * immersion * cosine / (immersion * cosine + sample * cosine_inside);
    const std::complex<double> p = 2 * immersion * cosine / (sample * cosine + immersion * cosine_inside);
    const std::complex<double> wave =
        std::exp(std::complex<double>(0, kTurn / wavelength * optics.depth_um.value_or(0)) *
                 (sample * cosine_inside - immersion * cosine)) /
        std::sqrt(cosine);
    return {wave * (s + p * cosine_inside), std::numbers::sqrt2 * wave * p * sine_inside,
            wave * (s - p * cosine_inside)};
}

/// Interpolates the Bessel functions of orders 0 and 1 by cubics, to 1e-7, since a wide PSF takes millions of them.
class BesselTable {
public:
    explicit BesselTable(double most) {
        for (int i = 0; (i - 2) * kStep < most; ++i) {
            const double x = i * kStep, j0 = bessel_j(0, x), j1 = bessel_j(1, x);
            nodes_.push_back({{j0, j1}, {-j1 * kStep, (i > 0 ? j0 - j1 / x : 0.5) * kStep}});
        }
    }

    std::array<double, 2> operator()(double x) const {
        const auto below = static_cast<std::size_t>(x / kStep);
        const double t = x / kStep - static_cast<double>(below);
        const Node &left = nodes_[below], &right = nodes_[below + 1];
        const auto cubic = [&](std::size_t order) {
            const double rise = right.values[order] - left.values[order];
            return left.values[order] + t * rise +
                   t * (1 - t) * ((1 - t) * (left.slopes[order] - rise) - t * (right.slopes[order] - rise));
        };
        return {cubic(0), cubic(1)};
    }

private:
    static constexpr double kStep = 0.08;
    struct Node {
        std::array<double, 2> values, slopes;
    };
    std::vector<Node> nodes_;
};

/// How far from the axis a step in refractive index spreads the light.
double spread_by_mismatch(const Optics& optics) {
    const double immersion = optics.immersion_index.value();
    return 2 * optics.depth_um.value_or(0) * std::sqrt(std::abs(immersion - optics.sample_index.value_or(immersion)));
}

}  // namespace

Focus::Focus(const Optics& optics, double wavelength, double step, std::size_t samples, double farthest) {
    const double wavenumber = kTurn / wavelength;
    const double immersion = optics.immersion_index.value();
    const double widest = std::asin(optics.numerical_aperture.value() / immersion);
    // There must be so many rings that the phase turns by little from one to the next.
    const double path = static_cast<double>(samples) * step + farthest + spread_by_mismatch(optics);
    const int count = std::clamp(static_cast<int>(wavenumber * immersion * path * widest), 64, 1500);

    std::vector<double> sines;
    double light = 0;
    for (int ring = 0; ring < count; ++ring) {
        const double angle = widest * (ring + 0.5) / count;
        const double sine = sines.emplace_back(std::sin(angle));
        const double area = std::pow(wavenumber * immersion, 2) * sine * std::cos(angle) * widest / count;
        rings_.push_back({-wavenumber * immersion * std::cos(angle), pupil_field(optics, wavelength, sine)});
        for (std::complex<double>& amplitude : rings_.back().amplitudes) {
            // By Parseval's theorem, the light in the pupil is that in every plane.
            light += kTurn * std::norm(amplitude) * area;
            amplitude *= area;
        }
    }
    for (Ring& ring : rings_) {
        for (std::complex<double>& amplitude : ring.amplitudes) amplitude /= std::sqrt(light);
    }
    const BesselTable table(wavenumber * immersion * static_cast<double>(samples) * step);
    bessel_.reserve(samples * sines.size());
    for (std::size_t i = 0; i < samples; ++i) {
        for (const double sine : sines) {
            const double x = wavenumber * immersion * sine * static_cast<double>(i) * step;
            const auto [j0, j1] = table(x);
            bessel_.push_back(
                {static_cast<float>(j0), static_cast<float>(j1), static_cast<float>(x > 0 ? 2 * j1 / x - j0 : 0)});
        }
    }
}

std::vector<double> Focus::profile(double travel, std::size_t samples) const {
    std::vector<std::array<std::complex<double>, 3>> waves;
    waves.reserve(rings_.size());
    for (const auto& [phase, amplitudes] : rings_) {
        const std::complex<double> turn = std::polar(1.0, phase * travel);
        waves.push_back({amplitudes[0] * turn, amplitudes[1] * turn, amplitudes[2] * turn});
    }
    std::vector<double> intensity(samples);
    for (std::size_t i = 0; i < samples; ++i) {
        std::array<std::complex<double>, 3> fields{};
        for (std::size_t ring = 0; ring < waves.size(); ++ring) {
            for (std::size_t order = 0; order < 3; ++order)
                fields[order] += waves[ring][order] * static_cast<double>(bessel_[i * waves.size() + ring][order]);
        }
        intensity[i] = std::norm(fields[0]) + std::norm(fields[1]) + std::norm(fields[2]);
    }
    return intensity;
}

AberratedFocus::AberratedFocus(const Optics& optics, double wavelength, const LensModes& modes,
                               const std::vector<double>& rows, const std::vector<double>& columns, double farthest)
    : shape_{1, std::ssize(rows), std::ssize(columns)} {
    const double aperture = optics.numerical_aperture.value(), immersion = optics.immersion_index.value();
    const double widest = aperture / immersion;
    // A sampled pupil repeats its image at this distance, which must be beyond where the light spreads.
    const double period = 2 * std::max(-rows.front(), -columns.front()) + 6 * wavelength / aperture +
                          farthest * std::min(widest / std::sqrt(1 - widest * widest), 2.5) +
                          spread_by_mismatch(optics) / 4;
    const double radius = std::min(period * aperture / wavelength, 80.0);
    const auto half = static_cast<Index>(std::llround(radius));
    side_ = 2 * half + 1;

    double light = 0;
    for_each_point({1, side_, side_}, [&](const Point& at) {
        const double u = static_cast<double>(at.x - half) / radius, v = static_cast<double>(at.y - half) / radius;
        const double out = std::hypot(u, v), turn = std::atan2(v, u), sine = widest * std::min(out, 1.0);
        const double waves = std::sqrt(6.0) * (modes[0] * (u * u - v * v) + modes[1] * 2 * u * v) +
                             std::sqrt(8.0) * (3 * out * out - 2) * (modes[2] * u + modes[3] * v);
        const double inside = std::clamp((1 - out) * radius + 0.5, 0.0, 1.0);
        const auto [even, once, twice] = pupil_field(optics, wavelength, sine);
        const std::array parts{even, once * std::cos(turn), once * std::sin(turn), twice * std::cos(2 * turn),
                               twice * std::sin(2 * turn)};
        for (std::size_t i = 0; i < parts.size(); ++i) {
            components_.at(i).emplace_back(parts.at(i) * std::polar(inside, kTurn * waves));
            light += std::norm(parts.at(i)) * inside;
        }
        phase_per_travel_.push_back(-kTurn / wavelength * immersion * std::sqrt(1 - sine * sine));
    });
    const double cycles_per_sample = aperture / wavelength / radius;
    const auto transform_to = [&](const std::vector<double>& places, double factor) {
        Field matrix;
        for (const double place : places) {
            for (Index i = -half; i <= half; ++i)
                matrix.emplace_back(std::polar(factor, kTurn * cycles_per_sample * static_cast<double>(i) * place));
        }
        return matrix;
    };
    to_rows_ = transform_to(rows, cycles_per_sample / std::sqrt(light));
    to_columns_ = transform_to(columns, 1);
}

Volume AberratedFocus::plane(double travel) const {
    // Eigen runs down the columns first, so each of its matrices is the transpose of the plane.
    using Matrix = Eigen::Map<const Eigen::MatrixXcf>;
    const Matrix to_rows(to_rows_.data(), side_, shape_.y), to_columns(to_columns_.data(), side_, shape_.x);
    Eigen::MatrixXcf defocus(side_, side_);
    std::ranges::transform(phase_per_travel_, defocus.data(),
                           [&](double phase) { return std::complex<float>(std::polar(1.0, phase * travel)); });
    Volume intensity(shape_);
    Eigen::Map<Eigen::MatrixXf> sum(intensity.values().data(), shape_.x, shape_.y);
    for (const Field& component : components_) {
        const Eigen::MatrixXcf along_x =
            to_columns.transpose() * Matrix(component.data(), side_, side_).cwiseProduct(defocus);
        sum += (along_x * to_rows).cwiseAbs2();
    }
    return intensity;
}

double mismatch_waves_per_um(const Optics& optics, double wavelength) {
    constexpr int kRings = 200;
    const double immersion = optics.immersion_index.value(), sample = optics.sample_index.value_or(immersion);
    // The rings have equal areas, and end where no more light leaves the specimen.
    const Eigen::ArrayXd squares = Eigen::ArrayXd::LinSpaced(kRings, 0.5, kRings - 0.5) / kRings *
                                   std::pow(std::min(optics.numerical_aperture.value(), sample), 2);
    Eigen::ArrayXd defocus = (immersion * immersion - squares).sqrt(), depth = (sample * sample - squares).sqrt();
    defocus -= defocus.mean();
    depth -= depth.mean();
    return std::sqrt((depth - defocus * (depth * defocus).sum() / defocus.square().sum()).square().mean()) / wavelength;
}

}  // namespace parfocal
