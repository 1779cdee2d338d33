#include "core/psf/microscope.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/workers.h"
#include "core/psf/focus.h"

namespace parfocal {
namespace {

using Profile = std::vector<double>;

constexpr std::size_t kMostSamples = 6000;
/// The pinholes of a spinning disk lie this many of their own diameters apart.
constexpr double kPinholeSpacing = 5;
/// The optics in front of an Airyscan detector make it this wide, in Airy units.
constexpr double kAiryscanAu = 1.25;

/// Gives the image of a point under a round lens, plane by plane, as profiles along the radius.
class Microscope {
public:
    Microscope(const Optics& optics, double radius, double farthest, double fineness)
        : optics_(optics), modality_(*optics.modality) {
        const double aperture = *optics.numerical_aperture;
        if (has_pinhole(modality_) || modality_ == Modality::Airyscan)
            pinhole_ = (has_pinhole(modality_) ? *optics.pinhole_au : kAiryscanAu) * 0.61 * *optics.emission_nm / 1000 /
                       aperture;
        const double reach =
            std::max(radius + pinhole_, modality_ == Modality::SpinningDisk ? kPinholeSpacing * pinhole_ : 0);
        step_ = std::max(*wavelength_um(optics) / aperture / fineness, reach / kMostSamples);
        samples_ = static_cast<std::size_t>(reach / step_) + 3;
        const double drift = farthest + shift_range();
        if (modality_ != Modality::TwoPhoton)
            emission_.emplace(optics, *optics.emission_nm / 1000, step_, samples_, drift);
        if (is_scanned(modality_)) excitation_.emplace(optics, *optics.excitation_nm / 1000, step_, samples_, drift);
        find_focus();
        if (modality_ == Modality::SpinningDisk) all_light_ = light_within(emission_->profile(focus_, samples_), reach);
    }

    double step() const { return step_; }
    /// A plane further into the specimen than the point is one where the lens has travelled past it.
    double travel(double defocus) const { return focus_ + defocus; }

    /// The focus of the light that sets the resolution.
    Profile focus(double defocus) const {
        if (modality_ == Modality::Airyscan)
            return reassigned(excitation_->profile(travel(defocus), samples_),
                              emission_->profile(travel(defocus), samples_));
        return (excitation_ ? excitation_ : emission_)->profile(travel(defocus), samples_);
    }

    /// The share of that light's effect which the pinhole or the light sheet lets through.
    Profile passed(double defocus) const {
        if (has_pinhole(modality_)) return through_pinhole(emission_->profile(travel(defocus), samples_));
        Profile even(samples_,
                     modality_ == Modality::LightSheet ? std::exp2(-std::pow(2 * defocus / *optics_.sheet_um, 2)) : 1);
        return even;
    }

    double signal(double focus, double passed) const {
        return focus * (modality_ == Modality::TwoPhoton ? focus : passed);
    }

private:
    /// Returns how far a step in refractive index can move the focus.
    double shift_range() const {
        return optics_.depth_um.value_or(0) * 2.5 * std::abs(*optics_.immersion_index / *optics_.sample_index - 1);
    }

    void find_focus() {
        if (shift_range() == 0) return;
        const double way = *optics_.immersion_index > *optics_.sample_index ? 1 : -1;
        const double stride = depth_of_focus(optics_) / 100;
        double most = 0;
        for (int i = 0; i * stride <= shift_range(); ++i) {
            double light = 1;
            for (const std::optional<Focus>* focus : {&emission_, &excitation_})
                light *= *focus ? (*focus)->profile(way * i * stride, 1)[0] : 1;
            if (light > most) std::tie(most, focus_) = std::pair(light, way * i * stride);
        }
    }

    double light_within(const Profile& light, double radius) const {
        double sum = 0;
        for (std::size_t i = 0; i < samples_ && static_cast<double>(i) * step_ < radius; ++i)
            sum += 2 * std::numbers::pi * static_cast<double>(i) * light[i];
        return sum;
    }

    /// Returns the emitted light that the pinhole passes, for each distance of the point from the axis.
    Profile through_pinhole(const Profile& light) const {
        const double hole = pinhole_ / step_;
        if (hole < 2) return light;
        // Far out of focus, light also gets through the disk's other pinholes, by the share of it that is open.
        const double open = std::numbers::pi / (2 * std::numbers::sqrt3 * kPinholeSpacing * kPinholeSpacing);
        Profile passed(samples_, open * std::max(all_light_ - light_within(light, kPinholeSpacing * pinhole_), 0.0));
        for (std::size_t i = 0; i < samples_; ++i) {
            const auto offset = static_cast<double>(i) + 1e-9;
            const auto end = std::min(static_cast<std::size_t>(offset + hole) + 1, samples_ - 1);
            for (auto j = static_cast<std::size_t>(std::max(offset - hole, 0.0)); j < end; ++j) {
                const double radius = static_cast<double>(j) + 0.5;
                const double arc = std::acos(
                    std::clamp((radius * radius + offset * offset - hole * hole) / (2 * radius * offset), -1.0, 1.0));
                passed[i] += arc * radius * (light[j] + light[j + 1]);
            }
        }
        return passed;
    }

    /// An element sees a point best at about half its own distance from the axis, and its image is moved back by that.
    Profile reassigned(const Profile& lit, const Profile& seen) const {
        constexpr int kRings = 6, kAngles = 8;
        const double share = 1 / (1 + std::pow(*optics_.emission_nm / *optics_.excitation_nm, 2));
        const auto at = [&](const Profile& profile, double x, double y) {
            const double radius = std::min(std::sqrt(x * x + y * y), static_cast<double>(samples_) - 1.001);
            const auto below = static_cast<std::size_t>(radius);
            return std::lerp(profile[below], profile[below + 1], radius - static_cast<double>(below));
        };
        Profile sum(samples_);
        for_each_point({1, kRings, kAngles}, [&](const Point& element) {
            const double radius = (static_cast<double>(element.y) + 0.5) / kRings * pinhole_ / step_;
            const double angle = (static_cast<double>(element.x) + 0.5) / kAngles * std::numbers::pi;
            const double x = radius * std::cos(angle), y = radius * std::sin(angle);
            for (std::size_t i = 0; i < samples_; ++i) {
                const auto offset = static_cast<double>(i);
                sum[i] += radius * at(lit, offset + share * x, share * y) *
                          at(seen, offset - (1 - share) * x, (1 - share) * y);
            }
        });
        return sum;
    }

    Optics optics_;
    Modality modality_;
    double pinhole_ = 0, step_ = 0, focus_ = 0, all_light_ = 0;
    std::size_t samples_ = 0;
    std::optional<Focus> emission_, excitation_;
};

/// Averages the light over each pixel, at several places within it.
class Pixels {
public:
    Pixels(const PsfParameters& parameters, const Sampling& sampling)
        : sampling_(sampling),
          downwards_(parameters.downwards),
          microscope_(parameters.optics,
                      std::hypot(static_cast<double>(origin_.y + 1) * voxel_um_.y,
                                 static_cast<double>(origin_.x + 1) * voxel_um_.x),
                      static_cast<double>(origin_.z) * voxel_um_.z, sampling.fineness) {
        const double pixel = std::max(voxel_um_.x, voxel_um_.y), wavelength = *wavelength_um(parameters.optics);
        const bool round = parameters.modes == LensModes{};
        const double parts =
            round ? pixel / microscope_.step() / 2 : 1 + 8 * pixel * *parameters.optics.numerical_aperture / wavelength;
        parts_ = std::clamp<Index>(static_cast<Index>(parts), 1, 15);
        for (const int axis : {kAxisY, kAxisX}) {
            for (Index i = 0; i < sampling.shape[axis] * parts_; ++i) {
                const double offset = (static_cast<double>(i) + 0.5) / static_cast<double>(parts_) - 0.5;
                places_[axis].push_back((offset - static_cast<double>(origin_[axis])) * voxel_um_[axis]);
            }
        }
        if (!round)
            aberrated_.emplace(parameters.optics, wavelength, parameters.modes, places_.y, places_.x,
                               static_cast<double>(origin_.z) * voxel_um_.z);
    }

    void fill(Index z, Volume& psf) const {
        const auto planes = static_cast<double>(z - origin_.z);
        const double defocus = (downwards_ ? -planes : planes) * voxel_um_.z;
        const Profile passed = microscope_.passed(defocus), round = aberrated_ ? Profile() : microscope_.focus(defocus);
        const Volume aberrated = aberrated_ ? aberrated_->plane(microscope_.travel(defocus)) : Volume();
        const auto light_at = [&](Index row, Index column) {
            const double y = places_.y[row], x = places_.x[column],
                         radius = std::sqrt(x * x + y * y) / microscope_.step();
            const auto along = [&, below = static_cast<std::size_t>(radius)](const Profile& profile) {
                return profile[below] + (radius - static_cast<double>(below)) * (profile[below + 1] - profile[below]);
            };
            return microscope_.signal(aberrated_ ? aberrated[{0, row, column}] : along(round), along(passed)) *
                   (sampling_.window ? sampling_.window({planes, y / voxel_um_.y, x / voxel_um_.x}) : 1);
        };
        const double area = voxel_um_.y * voxel_um_.x / static_cast<double>(parts_ * parts_);
        for_each_point({1, sampling_.shape.y, sampling_.shape.x}, [&](const Point& at) {
            // Of a round PSF, a quarter is computed and the rest mirrored.
            const Point mirrored{z, origin_.y - std::abs(at.y - origin_.y), origin_.x - std::abs(at.x - origin_.x)};
            float& pixel = psf[{z, at.y, at.x}];
            if (!aberrated_ && &pixel != &psf[mirrored]) {
                pixel = psf[mirrored];
                return;
            }
            double sum = 0;
            for_each_point({1, parts_, parts_},
                           [&](const Point& part) { sum += light_at(at.y * parts_ + part.y, at.x * parts_ + part.x); });
            pixel = static_cast<float>(sum * area);
        });
    }

private:
    const Sampling& sampling_;
    Point origin_ = middle(sampling_.shape);
    Zyx<double> voxel_um_ = sampling_.voxel_um;
    bool downwards_;
    Microscope microscope_;
    Index parts_ = 1;
    Zyx<std::vector<double>> places_;  ///< These are the distances of the samples from the axis.
    std::optional<AberratedFocus> aberrated_;
};

}  // namespace

std::optional<double> wavelength_um(const Optics& optics) {
    const std::optional<double> nm = is_scanned(optics.modality) ? optics.excitation_nm : optics.emission_nm;
    return nm ? std::optional(*nm / 1000) : std::nullopt;
}

double depth_of_focus(const Optics& optics) {
    const double index = *optics.immersion_index;
    return *wavelength_um(optics) / (index - std::sqrt(index * index - std::pow(*optics.numerical_aperture, 2)));
}

Volume image_of_point(const PsfParameters& parameters, const Sampling& sampling) {
    const Pixels pixels(parameters, sampling);
    Volume psf(sampling.shape);
    Workers(sampling.threads).run(sampling.shape.z, [&](Index z, int) { pixels.fill(z, psf); });
    return psf;
}

}  // namespace parfocal
