#include "core/deconv/richardson_lucy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

namespace parfocal {

WrongResult::WrongResult(const std::string& symptom)
    : Error(Fault::Resource, fmt::format("The device computed a wrong result, which was discarded: {}.", symptom),
            "Update the graphics driver, or choose another device or engine.", symptom) {}

Problem pose(const Shape& image, const Psf& psf, const Parameters& parameters, bool masked) {
    const Zyx<Axis> axes = parameters.boundary == Boundary::Periodic
                               ? lay_out(image, fold_psf(psf, image), Boundary::Periodic)
                               : lay_out(image, psf, Boundary::Open);
    const int layers = std::max(static_cast<int>(psf.layers.size()), 1);
    return {axes,
            masked || layers > 1,
            parameters.accelerated,
            parameters.tv > 0,
            false,
            !psf.back_projector.values().empty(),
            layers};
}

RichardsonLucy::RichardsonLucy(Workspace& workspace, const Problem& problem, const Psf& psf, const Measurement& data,
                               const Parameters& parameters)
    : workspace_(workspace),
      problem_(problem),
      scale_(data.scale),
      background_(static_cast<float>(std::min(parameters.background * scale_, 1e30))),
      floor_(static_cast<float>((1e-6 * data.mean + 1e-30) * scale_)),
      expects_light_(data.mean > parameters.background) {
    update_.tv = static_cast<float>(parameters.tv);
    for (int axis = 0; axis < 3; ++axis)
        update_.inverse_spacing[axis] = static_cast<float>(1 / parameters.spacing[axis]);

    const Shape& shape = data.values.shape();
    const std::optional<Psf> folded = problem.periodic() ? std::optional(fold_psf(psf, shape)) : std::nullopt;
    const Psf& blur = folded ? *folded : psf;
    const auto level = static_cast<float>(std::max(data.mean - parameters.background, 1e-3 * data.mean) * scale_);
    const float model = std::max(level + background_, floor_);
    const Shape& size = blur.values.shape();
    Volume stacked({std::ssize(blur.layers) * size.z, size.y, size.x});
    for (Index layer = 0; layer < std::ssize(blur.layers); ++layer)
        copy(blur.layers[layer].view(), stacked.view().crop({layer * size.z, 0, 0}, size));
    workspace_.set_psf((blur.layers.empty() ? blur.values : std::as_const(stacked)).view());
    if (problem.unmatched) std::tie(forward_, backward_) = std::tie(blur.values, blur.back_projector);
    workspace_.set_data(data.values.view());
    workspace_.start(level, model);

    // Layers run only on the CPU, which has no driver to distrust.
    if (problem.layers > 1) return;
    for (const Point& at : {data.brightest, Point{}, Point{shape.z - 1, shape.y - 1, shape.x - 1}})
        add_probe(at, blur, data, level / model);
}

float RichardsonLucy::momentum(Index iteration) const {
    if (!problem_.accelerated || iteration < 2) return 0;
    return static_cast<float>(static_cast<double>(iteration - 1) / static_cast<double>(iteration + 2));
}

void RichardsonLucy::step(bool last) {
    // The first iteration is always plain: from a flat start, an unmatched one would set much to zero for good.
    const bool unmatched = done_ > 0 && problem_.unmatched;
    if (done_ > 0) workspace_.compare(background_, floor_);
    if (unmatched) workspace_.set_psf(backward_.view());
    update_.bounded = unmatched;
    update_.momentum = momentum(done_);
    update_.next_momentum = last ? 0 : momentum(done_ + 1);
    workspace_.update(update_);
    if (unmatched) workspace_.set_psf(forward_.view());
    workspace_.wait();
    if (++done_ == 1) check_probes();
}

// The self-test proves a device on one small size, but kernels are compiled anew for every length. From a flat start
// the first estimate is a weighted mean of the data, which is cheap to check at a few voxels.
void RichardsonLucy::add_probe(const Point& at, const Psf& psf, const Measurement& data, double gain) {
    const Shape& size = psf.values.shape();
    const Shape& shape = data.values.shape();
    Zyx<std::vector<Index>> reached;  // The image voxel that each PSF voxel lights, or -1.
    for (int axis = 0; axis < 3; ++axis) {
        for (Index k = 0; k < size[axis]; ++k) {
            const Index i = at[axis] + k - psf.origin[axis];
            reached[axis].push_back(problem_.periodic() ? wrap(i, shape[axis]) : i >= 0 && i < shape[axis] ? i : -1);
        }
    }
    double seen = 0;
    double light = 0;
    double magnitude = 0;
    for_each_point(size, [&](const Point& k) {
        const double share = psf.values[k];
        magnitude += std::abs(share);
        const Point i{reached.z[k.z], reached.y[k.y], reached.x[k.x]};
        if (i.z < 0 || i.y < 0 || i.x < 0 || data.values[i] < 0) return;
        seen += share;
        light += share * data.values[i];
    });
    if (seen < 0.02) return;
    // Rounding in a transform spreads about 1e-7 of the brightest voxel everywhere. This allows far more.
    const double peak = std::abs(data.values[data.brightest]);
    const double value = gain * std::max(light, 0.0) / seen;
    probes_.push_back({at, value, magnitude * (1e-3 * value + 1e-5 * gain * peak / seen) + 1e-30});
}

void RichardsonLucy::check_probes() {
    const Point field = problem_.field();
    for (const auto& [at, expected, tolerance] : probes_) {
        float value = 0;
        workspace_.read({field.z + at.z, field.y + at.y, field.x + at.x}, View::dense(&value, {1, 1, 1}));
        if (!(std::abs(value - expected) <= tolerance)) {
            throw WrongResult(fmt::format("a voxel that must be {:.6g} after one iteration is {:.6g}",
                                          expected / scale_, value / scale_));
        }
    }
}

void RichardsonLucy::read(View out) {
    if (!read({}, out) && expects_light_) throw WrongResult("it is black, although the image holds light");
}

bool RichardsonLucy::read(const Point& origin, View out) {
    const Point field = problem_.field();
    workspace_.read({field.z + origin.z, field.y + origin.y, field.x + origin.x}, out);
    const auto unscale = static_cast<float>(1 / scale_);
    constexpr float kLargest = std::numeric_limits<float>::max();
    // Counted, not branched on, so that the loop vectorizes.
    Index broken = 0;
    Index overflowed = 0;
    Index lit = 0;
    for (Index z = 0; z < out.shape.z; ++z) {
        for (Index y = 0; y < out.shape.y; ++y) {
            for (float& value : std::span(out.row(z, y), static_cast<std::size_t>(out.shape.x))) {
                broken += std::abs(value) <= kLargest ? 0 : 1;
                value = value > 0 ? value * unscale : 0;
                overflowed += value > kLargest ? 1 : 0;
                lit += value > 0 ? 1 : 0;
            }
        }
    }
    if (broken > 0) throw WrongResult(fmt::format("{} voxels are not numbers", broken));
    if (overflowed > 0) {
        throw Error(Fault::File, "The restored image is too bright for 32-bit floating point.",
                    "Divide the image by a constant first.");
    }
    return lit > 0;
}

Volume RichardsonLucy::read_model() {
    Volume model(problem_.shape(Space::Image));
    workspace_.read_blurred(model.view());
    for (float& value : model.values()) value = static_cast<float>((std::max(value, 0.0F) + background_) / scale_);
    return model;
}

}  // namespace parfocal
