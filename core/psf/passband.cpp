#include "core/psf/passband.h"

#include <Eigen/Core>
#include <algorithm>
#include <numbers>

namespace parfocal {
namespace {

/// What is left out passes less than this share of the light.
constexpr float kFaintest = 1e-4F;
constexpr double kWidestUseful = 0.55;

/// Each row holds the wave of one frequency, in steps of 1 / `period` from `lowest` up to half a cycle a pixel.
Eigen::MatrixXcf waves(Index lowest, Index period, Index length) {
    return Eigen::MatrixXcf::NullaryExpr(period / 2 - lowest + 1, length, [=](Index row, Index pixel) {
        const auto turn = static_cast<float>((lowest + row) * pixel % period) / static_cast<float>(period);
        return std::polar(1.0F, 2 * std::numbers::pi_v<float> * turn);
    });
}

double passband_of(const Volume& psf) {
    const Shape& shape = psf.shape();
    const Index period = round_up(std::max({shape.y, shape.x, Index{64}}), 2);
    const Eigen::MatrixXcf along_x = waves(0, period, shape.x);
    const Eigen::MatrixXcf along_y = waves(-period / 2, period, shape.y).transpose();
    // The sum over the planes is at least what any frequency along Z passes.
    Eigen::MatrixXf passed = Eigen::MatrixXf::Zero(along_x.rows(), along_y.cols());
    for (Index z = 0; z < shape.z; ++z) {
        const Eigen::Map<const Eigen::MatrixXf> plane(&psf[{z, 0, 0}], shape.x, shape.y);
        passed += (along_x * plane * along_y).cwiseAbs2().cwiseSqrt();
    }
    double highest = 0;
    for_each_point({1, passed.cols(), passed.rows()}, [&](const Point& at) {
        if (passed(at.x, at.y) > kFaintest) highest = std::max(highest, std::hypot(at.x, at.y - period / 2));
    });
    return (highest + 0.5) / static_cast<double>(period);
}

}  // namespace

std::optional<double> find_passband(const Psf& psf) {
    double widest = psf.layers.empty() ? passband_of(psf.values) : 0;
    for (const Volume& layer : psf.layers) widest = std::max(widest, passband_of(layer));
    return widest < kWidestUseful ? std::optional(widest) : std::nullopt;
}

}  // namespace parfocal
