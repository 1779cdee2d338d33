#include "core/estimate/flicker.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/image/statistics.h"

namespace parfocal {
namespace {

// The field is cut into tiles. A gain is the same in all of them, which the specimen and the noise are not.
constexpr Index kTilesAcross = 4, kFewestTiles = 3;
constexpr double kMostGain = 3;
/// This share of the brightest level is added to all, so that the noise of empty planes does not look like great jumps.
constexpr double kFaint = 0.02;
constexpr double kNarrowestCurve = 1.5;

/// The logarithm of a tile's mean in each plane, which is NaN where too little of it is measured.
using Profile = std::vector<double>;

/// Leaves out what is NaN, and gives NaN if too little is left.
double quantile(std::vector<double> values, double share, Index fewest = kFewestTiles) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (std::ssize(values) < fewest) return std::nan("");
    std::ranges::sort(values);
    const double place = share * static_cast<double>(values.size() - 1);
    return std::lerp(values[static_cast<std::size_t>(place)], values[static_cast<std::size_t>(std::ceil(place))],
                     place - std::floor(place));
}

template <class Measure>
std::vector<double> of_each(const std::vector<Profile>& tiles, Measure&& measure) {
    std::vector<double> values(tiles.size());
    std::ranges::transform(tiles, values.begin(), measure);
    return values;
}

/// Gives the profiles of the tiles that have light.
std::vector<Profile> tile_profiles(const Store& image, double dark, Sweeper& sweeper) {
    const Shape& shape = image.shape();
    const Index width = shape.x / kTilesAcross, row_step = divide_up(shape.y, 256);
    std::vector<Profile> tiles(kTilesAcross * kTilesAcross, Profile(shape.z));
    sweeper.run(shape.z, [&](Index z, int worker) {
        std::array<Statistics, kTilesAcross * kTilesAcross> sums;
        for (Index y = 0; y < shape.y; y += row_step) {
            const std::span<const float> row =
                image.open({{z, y, 0}, {1, 1, shape.x}}, sweeper.spare(worker)).span(0, 0);
            for (Index i = 0; i < kTilesAcross; ++i)
                sums.at(y * kTilesAcross / shape.y * kTilesAcross + i).add(row.subspan(i * width, width));
        }
        for (std::size_t i = 0; i < sums.size(); ++i) {
            const Statistics& sum = sums.at(i);
            tiles[i][z] = sum.finite > 4 * sum.not_finite
                              ? std::max(sum.sum / static_cast<double>(sum.finite) - dark, 0.0)
                              : std::nan("");
        }
    });
    const auto peak = [](const Profile& tile) { return quantile(tile, 1); };
    const double bright = quantile(of_each(tiles, peak), 0.85);
    std::erase_if(tiles, [&](const Profile& tile) { return !(peak(tile) > 0.1 * bright); });
    for (Profile& tile : tiles) {
        for (double& level : tile) level = std::log(level + kFaint * bright);
    }
    return tiles;
}

/// The light that each plane gets from a thin sheet.
std::vector<double> sheet_light(const Psf& psf) {
    const Volume& whole = psf.coarse ? psf.coarse->whole : psf.values;
    std::vector<double> light(whole.shape().z);
    for_each_row(whole.shape(), [&](Index z, Index y) { light[z] += summarize(whole.view().span(z, y)).sum; });
    return light;
}

/// The steepest that the logarithm of a thin sheet's light falls from one plane to the next, while it still has a tenth
/// of it. No specimen falls off faster than that.
double steepest_fall(const std::vector<double>& light) {
    const double least = 0.1 * std::ranges::max(light);
    double steepest = light.size() < 5 ? std::numeric_limits<double>::infinity() : 0;
    for (Index z = 2; z + 1 < std::ssize(light); ++z) {
        const auto [low, high] = std::minmax(light[z - 1], light[z]);
        if (high > least) steepest = std::max(steepest, std::log(high / std::max(low, 0.5 * least)));
    }
    return steepest;
}

/// The most by which that fall grows from one plane to the next. A specimen is a sum of thin sheets, which only rounds
/// its profile off further.
double sharpest_bend(const std::vector<double>& light) {
    const double least = 0.25 * std::ranges::max(light);
    double sharpest = 0;
    for (Index z = 1; z + 1 < std::ssize(light); ++z) {
        if (light[z] > least)
            sharpest = std::max(
                sharpest, std::log(light[z] * light[z] / std::max(light[z - 1] * light[z + 1], 1e-6 * least * least)));
    }
    return sharpest;
}

/// For each plane, gives the logarithm of the gain that lifts it to its neighbour, if it is suddenly darker than that
/// all over the field, by far more than `fall` and `bend` allow. A shutter spoils only a few planes in a row. A drop
/// that lasts longer, or that has been coming on, is the end of the specimen's haze.
std::vector<double> dark_planes(const std::vector<Profile>& tiles, double fall, double bend) {
    constexpr Index kLongestFault = 3;
    const Index planes = std::ssize(tiles.front());
    const auto drop = [&](Index from, Index to, double share) {
        if (std::min(from, to) < 0 || std::max(from, to) >= planes) return 0.0;
        // A tile that holds next to no specimen in that plane has no light to lose.
        const double lit =
            quantile(of_each(tiles, [&](const Profile& tile) { return tile[from]; }), 0.85) - std::log(7.0);
        return quantile(
            of_each(tiles,
                    [&](const Profile& tile) { return tile[from] > lit ? tile[from] - tile[to] : std::nan(""); }),
            share);
    };
    std::vector<double> lifts(planes);
    for (Index good = 0; good < planes; ++good) {
        for (const Index step : {1, -1}) {
            const double trend = drop(good - step, good, 0.5);
            const bool has_trend = good - step >= 0 && good - step < planes && !std::isnan(trend);
            const double limit =
                0.1 + (has_trend ? std::min(1.5 * fall, 0.3 + 2 * bend) : 1.5 * fall) + (trend > 0 ? 2 * trend : 0);
            Index length = 0;
            while (length <= kLongestFault && drop(good, good + (length + 1) * step, 0.25) > limit) ++length;
            const Index beyond = good + (length + 1) * step;
            const bool ends = beyond < 0 || beyond >= planes || drop(beyond, beyond - step, 0.25) > limit / 2;
            for (Index z = good + step; length <= kLongestFault && ends && z != beyond; z += step)
                lifts[z] = std::max(lifts[z], drop(good, z, 0.5));
        }
    }
    return lifts;
}

/// How far plane `z` lies above a parabola through the planes around it, which are weighed by a Gaussian of that
/// `width`. With `held_out`, the plane itself has no part in the parabola.
double above_curve(const Profile& tile, Index z, double width, bool held_out) {
    std::array<double, 5> m{};
    std::array<double, 3> v{};
    const auto reach = static_cast<Index>(3 * width) + 1;
    for (Index k = std::max<Index>(z - reach, 0); k <= std::min(z + reach, std::ssize(tile) - 1); ++k) {
        if (std::isnan(tile[k]) || (held_out && k == z)) continue;
        const double along = static_cast<double>(k - z) / width;
        double term = std::exp(-along * along / 2);
        for (std::size_t power = 0; power < m.size(); ++power, term *= along) {
            m.at(power) += term;
            if (power < v.size()) v.at(power) += term * (tile[z] - tile[k]);
        }
    }
    // Cramer's rule gives the parabola's value at the plane.
    const std::array minors{m[2] * m[4] - m[3] * m[3], m[2] * m[3] - m[1] * m[4], m[1] * m[3] - m[2] * m[2]};
    const double determinant = m[0] * minors[0] + m[1] * minors[1] + m[2] * minors[2];
    return determinant > 1e-9 ? (v[0] * minors[0] + v[1] * minors[1] + v[2] * minors[2]) / determinant : std::nan("");
}

/// How rough the profiles are around curves of one width.
struct Roughness {
    double width = 0;
    double common = 0, scatter = 0;  ///< The typical size of what all tiles have in common, and of how they differ.
    double mean = 0;                 ///< The mean size of what they have in common.
};

Roughness roughness_of(const std::vector<Profile>& tiles, double width) {
    std::vector<double> common, scatter;
    double sum = 0;
    for (Index z = 0; z < std::ssize(tiles.front()); ++z) {
        const std::vector<double> above =
            of_each(tiles, [&](const Profile& tile) { return above_curve(tile, z, width, true); });
        if (std::isnan(quantile(above, 0.5))) continue;
        sum += common.emplace_back(std::abs(quantile(above, 0.5)));
        scatter.push_back((quantile(above, 0.75) - quantile(above, 0.25)) / 2);
    }
    return {width, quantile(common, 0.5, 7), quantile(scatter, 0.5, 7), sum / static_cast<double>(common.size())};
}

/// The typical size of the turns where a plane's level goes up and the next one's down again, or the reverse. Flicker
/// makes those in most planes. The ends of a layer make a few kinks, but no zigzag.
double zigzag_of(const std::vector<Profile>& tiles) {
    const auto bend = [&](Index z) {
        return quantile(of_each(tiles, [z](const Profile& tile) { return tile[z - 1] - 2 * tile[z] + tile[z + 1]; }),
                        0.5);
    };
    std::vector<double> turns;
    for (Index z = 1; z + 2 < std::ssize(tiles.front()); ++z) {
        const double here = bend(z), next = bend(z + 1);
        if (!std::isnan(here + next)) turns.push_back(here * next < 0 ? std::min(std::abs(here), std::abs(next)) : 0);
    }
    return turns.empty() ? 0 : quantile(turns, 0.65, 1);
}

/// Thin layers make the profiles rough too. This gives as much as layers of the profiles' contrast could.
double roughness_of_layers(const std::vector<Profile>& tiles, Profile sheet) {
    const double peak = std::ranges::max(sheet);
    for (double& level : sheet) level = std::log(std::max(level, 0.0) / peak + kFaint);
    std::vector<double> sizes;
    for (Index z = 0; z < std::ssize(sheet); ++z) {
        if (sheet[z] > std::log(2 * kFaint)) sizes.push_back(std::abs(above_curve(sheet, z, kNarrowestCurve, true)));
    }
    const auto contrast = [](const Profile& tile) { return quantile(tile, 1) - quantile(tile, 0); };
    return quantile(sizes, 0.5, 1) * quantile(of_each(tiles, contrast), 0.5) / -std::log(kFaint);
}

}  // namespace

std::vector<double> find_plane_gains(const Store& image, const Psf& psf, double dark, Sweeper& sweeper) {
    const Shape& shape = image.shape();
    const std::vector<double> sheet = sheet_light(psf);
    const double fall = steepest_fall(sheet);
    if (shape.z < 3 || std::min(shape.y, shape.x) < 4 * kTilesAcross || std::isinf(fall)) return {};
    std::vector<Profile> tiles = tile_profiles(image, dark, sweeper);
    if (std::ssize(tiles) < kFewestTiles) return {};

    const std::vector<double> lifts = dark_planes(tiles, fall, sharpest_bend(sheet));
    std::vector<double> gains(shape.z, 1);
    for (Index z = 0; z < shape.z; ++z) {
        gains[z] = std::exp(lifts[z]) > kMostGain ? 0 : std::exp(lifts[z]);
        for (Profile& tile : tiles) tile[z] = gains[z] > 0 ? tile[z] + lifts[z] : std::nan("");
    }

    // Flicker is what the tiles have in common even around the narrowest curve, in most planes. The curve that predicts
    // a plane best from the others then tells it from the specimen.
    Roughness best = roughness_of(tiles, kNarrowestCurve);
    const double flicker = std::min(best.common, zigzag_of(tiles));
    if (flicker > 0.002 + 2 * roughness_of_layers(tiles, sheet) &&
        flicker > 4 * best.scatter / std::sqrt(static_cast<double>(tiles.size()))) {
        for (const double width : {2.5, 4.0, 7.0, 12.0})
            best = std::ranges::min(best, roughness_of(tiles, width), {}, &Roughness::mean);
        for (Index z = 0; z < shape.z; ++z) {
            const double above = quantile(
                of_each(tiles, [&](const Profile& tile) { return above_curve(tile, z, best.width, false); }), 0.5);
            if (!std::isnan(above)) gains[z] *= std::exp(-std::clamp(above, -5 * flicker, 5 * flicker));
        }
    }
    return std::ranges::count(gains, 1.0) == shape.z ? std::vector<double>() : gains;
}

}  // namespace parfocal
