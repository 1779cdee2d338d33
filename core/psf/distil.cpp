#include "core/psf/distil.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/compute/fourier.h"
#include "core/image/statistics.h"
#include "core/psf/central_bead.h"
#include "core/psf/clean.h"
#include "core/psf/measure.h"
#include "core/psf/prepare.h"
#include "core/psf/shear.h"

namespace parfocal {
namespace {

using Verdict = Bead::Verdict;

constexpr std::size_t kMostBeads = 2000;

double median(std::vector<double> values) {
    const auto half = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, half);
    return *half;
}

class BeadField {
public:
    BeadField(Volume stack, const DistilOptions& options) : options_(options), stack_(std::move(stack)) {
        std::vector<double> sample;
        const std::span<float> values = stack_.values();
        for (std::size_t i = 0; i < values.size(); i += values.size() >> 17 | 1) {
            if (std::isfinite(values[i])) sample.push_back(values[i]);
        }
        background_ = sample.empty() ? 0 : static_cast<float>(median(sample));
        for (float& value : values) value = std::isfinite(value) ? value - background_ : 0;
        for (double& value : sample) value = std::abs(value - background_);
        replace_hot_pixels(sample.empty() ? 0 : static_cast<float>(1.48 * median(sample)));
        if (options.shear) stack_ = unsheared(stack_, *options.shear, 0);
        calm_ = smoothed(stack_, 2);
        find_beads();
        if (beads_.empty()) throw no_bead("No bead was found in it.");
        for (Bead& bead : beads_) bead = {bead.place, judge(bead), fine_centre(calm_, bead.place), measure(bead.place)};
        reject_bright_ones();
    }

    const std::vector<Bead>& beads() const { return beads_; }

    Error no_bead(const std::string& why) const {
        return {Fault::File, fmt::format("No PSF can be made from {}. {}", options_.name, why),
                "Image well separated beads, below saturation, with some planes above and below them."};
    }

    /// It is zero unless most beads lie alike beside a partner in the reference, as beads of several colours do.
    Zyx<double> shift() const {
        std::vector<Zyx<double>> offsets;
        for (const Bead& bead : beads_) {
            if (bead.verdict != Verdict::Used || options_.reference.empty()) continue;
            const Bead partner = std::ranges::min(
                options_.reference, {}, [&](const Bead& other) { return distance(bead.place, other.place, true); });
            offsets.push_back(
                {bead.centre.z - partner.centre.z, bead.centre.y - partner.centre.y, bead.centre.x - partner.centre.x});
        }
        Zyx<double> usual;
        for (int axis = 0; axis < 3 && !offsets.empty(); ++axis) {
            std::vector<double> along(offsets.size());
            std::ranges::transform(offsets, along.begin(), [axis](const Zyx<double>& offset) { return offset[axis]; });
            usual[axis] = median(along);
        }
        const auto widths_from_usual = [&](const Zyx<double>& offset) {
            return std::hypot((offset.z - usual.z) / widths_.z, (offset.y - usual.y) / widths_.y,
                              (offset.x - usual.x) / widths_.x);
        };
        const Index agreeing =
            std::ranges::count_if(offsets, [&](const Zyx<double>& offset) { return widths_from_usual(offset) < 1; });
        // One or two beads agree with themselves, so those must also lie close.
        return 2 * agreeing > std::ssize(offsets) && widths_from_usual({}) < (agreeing > 2 ? 8 : 3) ? usual
                                                                                                    : Zyx<double>{};
    }

    /// The width of a bead's image across, in pixels.
    double width() const { return std::max(widths_.y, widths_.x); }

    Volume average(const Zyx<double>& shift, const Monitor& monitor) const {
        const Shape& shape = stack_.shape();
        std::vector<double> depths;
        for (const Bead& bead : beads_) {
            if (bead.verdict == Verdict::Used)
                depths.push_back(static_cast<double>(std::min(bead.place.z, shape.z - 1 - bead.place.z)));
        }
        Shape size{2 * std::min<Index>(std::llround(median(depths)), std::llround(6 * widths_.z)) + 1,
                   2 * std::llround(reach_ * widths_.y) + 1, 2 * std::llround(reach_ * widths_.x) + 1};
        for (int axis = 0; axis < 3; ++axis) size[axis] += 2 * std::llround(std::abs(shift[axis]));
        Volume sum(size);
        Volume weights(size);
        for (const Bead& bead : beads_) {
            if (bead.verdict != Verdict::Used) continue;
            monitor.report({"Averaging the beads",
                            static_cast<double>(&bead - beads_.data()) / static_cast<double>(beads_.size())});
            const Box box = box_around(bead.place, size + Shape{8, 8, 8}, shape);
            // Where a bead's box leaves the stack or comes nearer to another bead, the others stand in for it.
            Volume part(box.shape), own(box.shape);
            const std::vector<Point> others = neighbours(bead, 3 * reach_);
            for_each_point(box.shape, [&](const Point& at) {
                const Point place = box.origin + at;
                const auto is_nearer = [&](const Point& other) {
                    return distance(place, other, false) < distance(place, bead.place, false);
                };
                if (std::ranges::none_of(others, is_nearer))
                    std::tie(part[at], own[at]) = std::pair(stack_[place], calm_[bead.place]);
            });
            Zyx<double> centre;
            for (int axis = 0; axis < 3; ++axis)
                centre[axis] = bead.centre[axis] - shift[axis] - static_cast<double>(box.origin[axis]);
            const Volume aligned = resample(part, centre, {1, 1, 1}, size, middle(size));
            const Volume inside = resample(own, centre, {1, 1, 1}, size, middle(size));
            for_each_point(size, [&](const Point& at) {
                sum[at] += aligned[at];
                weights[at] += inside[at];
            });
        }
        const float least = 0.05F * weights[middle(size)] / static_cast<float>(depths.size());
        for_each_point(size, [&](const Point& at) { sum[at] = weights[at] > least ? sum[at] / weights[at] : 0; });
        return sum;
    }

private:
    /// Light that came through the lens always lifts its neighbours too.
    void replace_hot_pixels(float noise) {
        for_each_point(stack_.shape(), [&](const Point& at) {
            if (stack_[at] <= 8 * noise) return;
            if (const float beside = shoulder(stack_, at); beside < 0.1F * stack_[at] + 2 * noise)
                stack_[at] = std::max(beside, 0.0F);
        });
    }

    /// Measures the distance in widths of a bead's image.
    double distance(const Point& a, const Point& b, bool with_depth) const {
        const auto along = [&](int axis) { return static_cast<double>(a[axis] - b[axis]) / widths_[axis]; };
        return std::hypot(with_depth ? along(kAxisZ) / 3 : 0, along(kAxisY), along(kAxisX));
    }

    Zyx<double> widths_at(const Volume& volume, const Point& place) const {
        Zyx<double> widths;
        for (int axis = 0; axis < 3; ++axis) {
            Index count = 1;
            for (const Index way : {-1, 1}) {
                Point at = place;
                for (at[axis] += way;
                     at[axis] >= 0 && at[axis] < volume.shape()[axis] && volume[at] > volume[place] / 2;
                     at[axis] += way)
                    ++count;
            }
            widths[axis] = static_cast<double>(count);
        }
        return widths;
    }

    void find_beads() {
        std::vector<double> deviations;
        for (std::size_t i = 0; i < calm_.values().size(); i += calm_.values().size() >> 17 | 1)
            deviations.push_back(std::abs(calm_.values()[i]));
        floor_ = 12 * median(deviations);
        const double least = std::max(floor_, 0.02 * std::ranges::max(calm_.values()));
        std::vector<Point> peaks = local_peaks(calm_, least);
        if (peaks.empty()) return;

        peaks.resize(std::min(peaks.size(), 10 * kMostBeads));
        widths_ = widths_at(calm_, peaks.front());
        for (const Point& peak : peaks) {
            // A bead's rings and side lobes have maxima of their own.
            const auto owns = [&](const Bead& bead) {
                const double apart = distance(peak, bead.place, true);
                return apart < 0.7 || (apart < 5 && calm_[peak] < 0.25 * calm_[bead.place]);
            };
            if (beads_.size() < kMostBeads && std::ranges::none_of(beads_, owns)) beads_.push_back({peak});
        }
        const float typical = calm_[beads_[std::min<std::size_t>(beads_.size() / 4, 5)].place];
        std::erase_if(beads_, [&](const Bead& bead) { return calm_[bead.place] < 0.15 * typical; });
        for (int axis = 0; axis < 3; ++axis) {
            std::vector<double> all(beads_.size());
            std::ranges::transform(beads_, all.begin(),
                                   [&](const Bead& bead) { return widths_at(calm_, bead.place)[axis]; });
            widths_[axis] = median(all);
        }
        // The box is as wide as it can be with half of the beads alone in theirs, but always holds the first rings.
        std::vector<double> gaps(beads_.size());
        std::ranges::transform(beads_, gaps.begin(), [&](const Bead& bead) { return gap(bead); });
        reach_ = std::clamp(median(gaps) / 2, 2.0, 8.0);
    }

    /// Returns the distance to the nearest other bead, seen from above.
    double gap(const Bead& bead) const {
        double least = 1e9;
        for (const Bead& other : beads_)
            least = &other == &bead ? least : std::min(least, distance(bead.place, other.place, false));
        return least;
    }

    std::vector<Point> neighbours(const Bead& bead, double within) const {
        std::vector<Point> found;
        for (const Bead& other : beads_) {
            if (&other != &bead && distance(bead.place, other.place, false) < within) found.push_back(other.place);
        }
        return found;
    }

    /// Whether the light of two beads meets half way between them, in any plane. Under a widefield lens it does so from
    /// afar.
    bool mingle(const Point& one, const Point& other) const {
        float most = 0;
        const Point between = middle(one + other);
        for (Index z = 0; z < calm_.shape().z; ++z) most = std::max(most, calm_[{z, between.y, between.x}]);
        return most > 0.015 * calm_[one] + floor_ / 2;
    }

    /// Gives the widths at half maximum. Each line is summed with those beside it, against the noise.
    Zyx<std::optional<double>> measure(const Point& place) const {
        Zyx<std::optional<double>> widths;
        for (int axis = 0; axis < 3; ++axis) {
            Shape size;
            for (int each = 0; each < 3; ++each)
                size[each] = 2 * std::llround(widths_[each] * (each == axis ? 2 : 0.15)) + 1;
            const Box box = box_around(place, size, stack_.shape());
            std::vector<double> line(box.shape[axis]);
            for_each_point(box.shape, [&](const Point& at) { line[at[axis]] += stack_[box.origin + at]; });
            widths[axis] = full_width_at_half_maximum(line);
        }
        return widths;
    }

    Verdict judge(const Bead& bead) const {
        const Shape& shape = stack_.shape();
        const Box core = box_around(bead.place, {3, 5, 5}, shape);
        bool saturated = false;
        for_each_point(core.shape, [&](const Point& at) {
            saturated =
                saturated || (options_.saturation &&
                              stack_.view().crop(core.origin, core.shape)[at] + background_ >= *options_.saturation);
        });
        if (saturated) return Verdict::Saturated;
        const Zyx<double> own = widths_at(calm_, bead.place);
        for (int axis = 0; axis < 3; ++axis) {
            const auto room = static_cast<double>(std::min(bead.place[axis], shape[axis] - 1 - bead.place[axis]));
            if (shape[axis] > 1 && room < (axis == kAxisZ ? 1 : 2) * widths_[axis]) return Verdict::AtEdge;
        }
        if (const std::optional<Shear>& shear = options_.shear) {
            // The edge of the scanned stack runs at a slant through the upright one.
            const Index plane = shear->flipped ? shape.z - 1 - bead.place.z : bead.place.z, length = shape[shear->axis];
            const Index pixel =
                wrap(bead.place[shear->axis] - std::llround(static_cast<double>(plane) * shear->pixels), length);
            if (static_cast<double>(std::min(pixel, length - 1 - pixel)) <
                2 * widths_[shear->axis] + std::abs(shear->pixels) * widths_.z)
                return Verdict::AtEdge;
        }
        const bool wide = own.y > 1.25 * widths_.y + 1 || own.x > 1.25 * widths_.x + 1;
        const auto mingles = [&](const Point& other) { return mingle(bead.place, other); };
        return wide || std::ranges::any_of(neighbours(bead, 1.4 * reach_ + 1), mingles) ? Verdict::Clump
                                                                                        : Verdict::Used;
    }

    /// Two beads that touch look like one, but are twice as bright. A few beads do not tell how much single ones vary,
    /// so among those it must also be wider.
    void reject_bright_ones() {
        std::vector<double> heights;
        for (const Bead& bead : beads_) {
            if (bead.verdict == Verdict::Used) heights.push_back(calm_[bead.place]);
        }
        if (heights.empty())
            throw no_bead(
                fmt::format("Each of its {} beads is saturated, at the edge or too near another.", beads_.size()));
        const double typical = median(heights);
        std::vector<Bead*> bright;
        Zyx<std::vector<double>> widths;
        for (Bead& bead : beads_) {
            if (bead.verdict != Verdict::Used) continue;
            if (calm_[bead.place] > 1.6 * typical) {
                bright.push_back(&bead);
                continue;
            }
            for (int axis = 0; axis < 3; ++axis) widths[axis].push_back(bead.fwhm_voxels[axis].value_or(0));
        }
        for (Bead* bead : bright) {
            for (int axis = 0; axis < 3; ++axis) {
                if (widths[axis].size() >= 5 || bead->fwhm_voxels[axis] > 1.12 * median(widths[axis]))
                    bead->verdict = Verdict::Clump;
            }
        }
    }

    const DistilOptions& options_;
    Volume stack_, calm_;
    float background_ = 0;
    std::vector<Bead> beads_;
    Zyx<double> widths_;
    double reach_ = 0;
    double floor_ = 0;  ///< Noise does not lift the smoothed stack this far.
};

/// Divides by the transform of a solid sphere, but gives up where that passes little.
Volume without_sphere(const Volume& psf, double diameter_um, const VoxelSize& voxel_um) {
    Fourier spectrum(psf.view(), quick_grid(psf.shape()));
    for_each_point(spectrum.grid, [&](const Point& at) {
        const Zyx<double> cycles = spectrum.frequency(at);
        const double u =
            1e-3 + std::numbers::pi * diameter_um *
                       std::hypot(cycles.z / voxel_um.z.value_or(1), cycles.y / *voxel_um.y, cycles.x / *voxel_um.x);
        const double passed = 3 * (std::sin(u) - u * std::cos(u)) / (u * u * u);
        spectrum[at] *= static_cast<float>(passed / (passed * passed + 0.05 * (1 - passed) * (1 - passed)));
    });
    return spectrum.inverse(psf.shape(), {});
}

}  // namespace

std::string verdict_name(Verdict verdict) {
    return std::array{"used", "at the edge", "saturated", "clump"}.at(static_cast<std::size_t>(verdict));
}

Distilled distil_psf(Volume stack, const DistilOptions& options, const Monitor& monitor) {
    const VoxelSize& size = options.voxel_um;
    if (options.bead_um > 0 && (!size.x || !size.y || (!size.z && stack.shape().z > 1))) {
        throw Error(Fault::Usage,
                    fmt::format("{} does not give its whole voxel size, which the beads' size needs.", options.name),
                    "Give it with --voxel-size.");
    }
    monitor.report({"Finding the beads"});
    const BeadField field(std::move(stack), options);
    if (options.bead_um > 0 && 0.6 * options.bead_um > field.width() * *size.x) {
        throw Error(Fault::Usage,
                    fmt::format("The beads in {} look about {:.2g} µm wide, so they cannot have a diameter of {:g} µm.",
                                options.name, field.width() * *size.x, options.bead_um),
                    "Correct the beads' diameter (--bead-um) or the voxel size.");
    }
    const Zyx<double> shift = field.shift();
    Volume psf = field.average(shift, monitor);
    if (options.bead_um > 0) psf = without_sphere(psf, options.bead_um, size);
    remove_pedestal(psf, Pedestal(psf, middle(psf.shape())));
    return {prepare_psf(std::move(psf), true, "from " + options.name).values, field.beads(), shift};
}

}  // namespace parfocal
