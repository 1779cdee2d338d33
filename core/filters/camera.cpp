#include "core/filters/camera.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <span>

#include "core/image/statistics.h"

namespace parfocal {
namespace {

constexpr Index kMostSamples = 150'000, kFewestSamples = 1000, kBins = 24;

/// A second difference along each axis that is long enough. A lens passes almost nothing that it responds to.
class Stencil {
public:
    /// Without the axis `skipped`, if there is one.
    Stencil(const ConstView& image, const Shape& reach, int skipped = -1, Index stride = 1) {
        Shape size{2 * reach.z + 1, 2 * reach.y + 1, 2 * reach.x + 1};
        if (skipped >= 0) size[skipped] = 1;
        double norm = 0;
        for_each_point(size, [&](Point at) {
            double weight = 1;
            for (int axis = 0; axis < 3; ++axis) {
                at[axis] -= size[axis] / 2;
                weight *= at[axis] == 0 ? -2 : 1;
            }
            taps_.emplace_back(stride * (at.z * image.plane_stride + at.y * image.row_stride + at.x), weight);
            norm += weight * weight;
        });
        for (auto& tap : taps_) tap.second /= std::sqrt(norm);
    }

    /// With the variance of a voxel's noise, if that is independent.
    double response(const float* centre) const {
        double sum = 0;
        for (const auto& [offset, weight] : taps_) sum += weight * (centre[offset] - *centre);
        return sum;
    }
    /// The mean of the voxels, weighted as their variances enter the response.
    double level(const float* centre) const {
        double sum = 0;
        for (const auto& [offset, weight] : taps_) sum += weight * weight * centre[offset];
        return sum;
    }

private:
    std::vector<std::pair<Index, double>> taps_;
};

struct Sample {
    const float* centre;
    double around;  ///< From voxels outside the stencil, so that sorting by it does not sort the noise.
    double level, variance;
};

/// From the darkest to the brightest.
std::vector<Sample> take_samples(const ConstView& image, const Shape& reach) {
    const Stencil stencil(image, reach);
    const Shape inside{image.shape.z - 4 * reach.z, image.shape.y - 4, image.shape.x - 4};
    const Index step = divide_up(voxels(inside), kMostSamples);
    std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): a run must repeat bit for bit.
    std::vector<Sample> samples;
    for (Index first = 0; first + step <= voxels(inside); first += step) {
        const Index i = first + static_cast<Index>(random()) % step;
        const float* centre =
            &image[{i / (inside.y * inside.x) + 2 * reach.z, i / inside.x % inside.y + 2, i % inside.x + 2}];
        double around = 0;
        for (Index k = -2; k < 2; ++k) {
            for (const Index offset : {k - 2 * image.row_stride, 2 + k * image.row_stride})
                around += centre[offset] + centre[-offset];
        }
        const Sample sample{centre, around, stencil.level(centre), std::pow(stencil.response(centre), 2)};
        if (std::isfinite(sample.around + sample.variance)) samples.push_back(sample);
    }
    std::ranges::stable_sort(samples, {}, &Sample::around);
    return samples;
}

/// How far the signs of the noise agree between neighbours, along the axis where they agree most.
double sharing(const ConstView& image, const Shape& reach, std::span<const Sample> samples) {
    const Point strides{image.plane_stride, image.row_stride, 1};
    const auto sign = [](double value) { return value > 0 ? 1.0 : value < 0 ? -1.0 : 0.0; };
    double most = 0;
    for (int axis = reach.z > 0 ? 0 : 1; axis < 3; ++axis) {
        const Stencil across(image, reach, axis);
        double sum = 0, squares = 0, products = 0;
        for (const Sample& sample : samples) {
            const double here = sign(across.response(sample.centre));
            const double next = sign(across.response(sample.centre + strides[axis]));
            sum += (here + next) / 2;
            squares += (here * here + next * next) / 2;
            products += here * next;
        }
        const double chance = sum * sum / static_cast<double>(samples.size());
        if (squares > chance) most = std::max(most, (products - chance) / (squares - chance));
    }
    return most;
}

bool is_whole(const Sample& sample) { return *sample.centre == std::trunc(*sample.centre); }

/// Whether it changes by under a quarter from one voxel to the next.
bool is_flat(const ConstView& image, const Shape& reach, const Sample& sample) {
    Zyx<double> slopes;
    const Shape size{2 * reach.z + 1, 3, 3};
    for_each_point(size, [&](const Point& k) {
        const Point step{k.z - reach.z, k.y - 1, k.x - 1};
        const float value = sample.centre[step.z * image.plane_stride + step.y * image.row_stride + step.x];
        for (int axis = 0; axis < 3; ++axis) slopes[axis] += static_cast<double>(step[axis]) * value;
    });
    return 1.5 * std::hypot(slopes.z, slopes.y, slopes.x) / static_cast<double>(voxels(size)) < 0.25 * sample.level;
}

Noise classify(const ConstView& image, const Shape& reach, std::span<const Sample> samples) {
    if (std::ranges::all_of(samples, [](const Sample& sample) { return sample.variance == 0; })) return Noise::None;
    // In the darker half of the flat places, where the least of the specimen's own detail gets through the stencil.
    std::vector<Sample> dim;
    std::ranges::copy_if(samples, std::back_inserter(dim),
                         [&](const Sample& sample) { return sample.variance > 0 && is_flat(image, reach, sample); });
    dim.resize(dim.size() / 2);
    if (dim.size() < 300) return Noise::Independent;
    const Stencil coarse(image, reach, -1, 2);
    double fine = 0, grain = 0, level = 0;
    for (const Sample& sample : dim) {
        const double response = coarse.response(sample.centre);
        if (!std::isfinite(response)) continue;
        fine += std::sqrt(sample.variance);
        grain += std::abs(response);
        level += (sample.around - samples.front().around) / 16;
    }
    const double contrast = (samples[samples.size() - 1 - samples.size() / 1000].around - samples.front().around) / 16 *
                            static_cast<double>(dim.size());
    // Independent noise is as strong in a wider stencil. Rounding errors are too, but are nothing to stop for.
    if (sharing(image, reach, dim) < 0.2 && grain < 1.5 * fine)
        return grain < 1e-6 * contrast && !std::ranges::all_of(dim, is_whole) ? Noise::None : Noise::Independent;
    return grain < 5e-4 * contrast && grain < 0.03 * level ? Noise::None : Noise::Shared;
}

/// A line through the bins' variances against their means.
void fit_line(std::span<const Sample> samples, Camera& camera) {
    std::vector<std::pair<double, double>> bins;
    double typical = 0;
    // Narrower towards the bright end, where a sparse specimen has all its range.
    const auto edge = [&](Index bin) {
        return static_cast<std::size_t>((1 - std::pow(1 - static_cast<double>(bin) / kBins, 2)) *
                                        static_cast<double>(samples.size()));
    };
    std::vector<double> counts;
    for (Index bin = 0; bin < kBins; ++bin) {
        const std::span<const Sample> part = samples.subspan(edge(bin), edge(bin + 1) - edge(bin));
        double level = 0, variance = 0, count = 0, limit = std::numeric_limits<double>::infinity();
        // Twice, the second time without hot pixels.
        for (int pass = 0; pass < 2 && !part.empty(); ++pass, limit = 100 * variance / count) {
            level = variance = count = 0;
            for (const Sample& sample : part) {
                if (sample.variance > limit) continue;
                level += sample.level;
                variance += sample.variance;
                ++count;
            }
        }
        if (count < 30) continue;
        bins.emplace_back(level / count, variance / count);
        counts.push_back(count);
        typical += variance / static_cast<double>(samples.size());
    }
    double weights = 0, x = 0, y = 0, xx = 0, xy = 0;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
        const double level = bins[bin].first - camera.darkest;
        const double variance = bins[bin].second;
        const double weight = counts[bin] / (8 * std::pow(variance + 0.05 * typical, 2));
        weights += weight;
        x += weight * level;
        y += weight * variance;
        xx += weight * level * level;
        xy += weight * level * variance;
    }
    const double spread = xx - x * x / weights;
    const double gain = (xy - x * y / weights) / spread;
    // The slope must stand well clear of its own uncertainty.
    if (!(gain * std::sqrt(spread) > 5)) return;
    camera.gain = gain;
    camera.offset = camera.darkest + std::min((x - y / gain) / weights, 0.0);
}

struct DarkEnd {
    double lowest = 0, quartile = 0, highest = 0;  ///< Of the means of blocks: percentiles 1, 25 and 99.
    double block_voxels = 1;
};

DarkEnd dark_end(const Volume& image) {
    const Shape& shape = image.shape();
    const Shape block{std::min<Index>(shape.z, 2), std::min<Index>(shape.y, 12), std::min<Index>(shape.x, 12)};
    const Shape blocks{shape.z / block.z, shape.y / block.y, shape.x / block.x};
    const Index step = divide_up(voxels(blocks), 20'000) | 1;
    std::vector<double> means;
    for (Index i = 0; i < voxels(blocks); i += step) {
        const ConstView part = image.view().crop(
            {i / (blocks.y * blocks.x) * block.z, i / blocks.x % blocks.y * block.y, i % blocks.x * block.x}, block);
        Statistics found;
        for_each_point({block.z, block.y, 1},
                       [&](const Point& row) { found.add(std::span(&part[row], static_cast<std::size_t>(block.x))); });
        if (2 * found.finite > voxels(block)) means.push_back(found.sum / static_cast<double>(found.finite));
    }
    if (means.empty()) return {};
    std::ranges::sort(means);
    return {means[means.size() / 100], means[means.size() / 4], means[means.size() * 99 / 100],
            static_cast<double>(voxels(block))};
}

float finite_maximum(const Volume& image) {
    float top = std::numeric_limits<float>::lowest();
    for (const float value : image.values()) top = value > top && std::isfinite(value) ? value : top;
    return top;
}

/// A background is a plateau, on which blocks differ only by their noise, and from which something stands out.
/// To take haze or a dense specimen for one would erase real structure, so doubt lowers it, down to `least`.
double plateau_level(const Volume& image, const DarkEnd& dark, std::span<const Sample> darkest, double least) {
    double variance = 0;
    for (const Sample& sample : darkest) variance += sample.variance / static_cast<double>(darkest.size());
    const double noise = std::sqrt(variance / dark.block_voxels);
    const double slope = std::max(dark.quartile - dark.lowest - 1.65 * noise, 0.0);
    const bool dense = slope > 2 * noise && slope > 0.15 * (dark.highest - dark.lowest);
    if (dense || finite_maximum(image) < dark.highest + 6 * std::sqrt(variance)) return least;
    // Haze keeps falling past the darkest block that was seen.
    return std::max(std::min(dark.lowest + 2.33 * noise, dark.quartile + 0.67 * noise) - 1.5 * slope, least);
}

}  // namespace

Camera estimate_camera(const Volume& image) {
    Camera camera;
    const Shape& shape = image.shape();
    if (shape.y < 8 || shape.x < 8) return camera;
    const Shape reach{shape.z >= 7 ? 1 : 0, 1, 1};
    const std::vector<Sample> samples = take_samples(image.view(), reach);
    if (std::ssize(samples) < kFewestSamples) return camera;
    camera.noise = classify(image.view(), reach, samples);
    if (camera.noise == Noise::None) return camera;
    const DarkEnd dark = dark_end(image);
    camera.darkest = dark.lowest;
    fit_line(samples, camera);
    camera.darkest = plateau_level(image, dark, std::span(samples).first(samples.size() / 4), camera.offset);
    // Smoothing lowers the slope, but leaves the line's foot where it was.
    if (camera.noise == Noise::Shared) camera.gain.reset();
    return camera;
}

std::optional<double> find_ceiling(const Volume& image, SampleType type) {
    const float top = finite_maximum(image);
    const double most = visit_type(type, []<class T>(T) { return static_cast<double>(std::numeric_limits<T>::max()); });
    // Some cameras put their 12 or 14 bits at the top of the 16.
    const std::array usual{255.0F, 1023.0F, 4095.0F, 16383.0F, 32767.0F, 65520.0F, 65532.0F, 65535.0F};
    if (top != static_cast<float>(most) && std::ranges::count(usual, top) == 0) return std::nullopt;
    const Index at_top = std::ranges::count(image.values(), top);
    const Index just_below =
        std::ranges::count_if(image.values(), [top](float value) { return value < top && value >= top - 2; });
    // Clipping piles voxels up. One that reaches such a value by chance, or by rescaling, does not.
    const bool piled = top == static_cast<float>(most) || (at_top >= 2 && at_top > just_below);
    // And what a lens has blurred has shoulders, which a mask or a drawing lacks.
    const Index shoulders =
        std::ranges::count_if(image.values(), [top](float value) { return value < top && value > top / 4; });
    return piled && 10 * shoulders > at_top && 2 * at_top < voxels(image.shape()) ? std::optional<double>(top)
                                                                                  : std::nullopt;
}

bool zeros_are_padding(const Volume& image) {
    const std::span<const float> values = image.values();
    std::vector<float> others;
    bool any = false;
    for (std::size_t i = 0; i < values.size(); i += values.size() >> 18 | 1) {
        any = any || values[i] == 0;
        if (values[i] != 0 && std::isfinite(values[i])) others.push_back(values[i]);
    }
    if (!any || std::ssize(others) < kFewestSamples) return false;
    std::ranges::sort(others);
    const float floor = others[others.size() / 1000];
    const float spread = others[others.size() / 20] - floor;
    return spread > 0 ? floor > 3 * spread
                      : floor >= 20 && others[others.size() * 19 / 20] - floor < floor / 2 && others.back() > floor;
}

}  // namespace parfocal
