#include "core/solve/richardson_lucy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <optional>
#include <stdexcept>
#include <utility>

#include "core/image/statistics.h"

namespace parfocal {

WrongResult::WrongResult(const std::string& symptom)
    : DeviceFailure(
          {Fault::Resource, fmt::format("The device computed a wrong result, which was discarded: {}.", symptom),
           "Update the graphics driver, or choose another device or engine.", symptom},
          false) {}

Stride::Stride(const Parameters& parameters) {
    if (parameters.prior.kind != kRoughness) return;
    if (parameters.accelerated) repeats = 2.5;
    const Zyx<double>& spacing = parameters.spacing;
    // The data's pull is at most 1, and the prior's is greatest for a chequered pattern. Momentum bears their sum
    // while that, times the step, is below 4 / (3 + repeats).
    const double stiffness = 4 * (std::pow(spacing.z, -2) + std::pow(spacing.y, -2) + std::pow(spacing.x, -2));
    size = std::min(3.75 / (3 + repeats) / (1 + parameters.prior.weight * stiffness), 1.0);
}

Writer Unscaler::writer() {
    return [this, factor = factor_](const Point& origin, ConstView values) {
        const auto room = std::make_unique_for_overwrite<float[]>(voxels(values.shape));  // NOLINT(*-avoid-c-arrays)
        const View out = View::dense(room.get(), values.shape);
        const bool padded = data_.padding > 0;
        if (padded) data_.read(origin_ + origin, out);
        for_each_row(out.shape, [&](Index z, Index y) {
            const RowSummary found = summarize(values.span(z, y));
            if (found.finite < out.shape.x) throw WrongResult("it holds voxels that are not numbers");
            if (!is_finite(found.max * factor) && found.max > 0) {
                throw Error(Fault::File, "The restored image is too bright for 32-bit floating point.",
                            "Divide the image by a constant first.");
            }
            if (found.max * factor > 0 && !lit_) lit_ = true;
            const auto unscaled = [factor, glow = glow_](float value) {
                return (value > 0 ? value : 0) * factor + glow;
            };
            const auto unless_padding = [&](float value, float data) { return data == kPadding ? 0 : unscaled(value); };
            if (padded) {
                std::ranges::transform(values.span(z, y), out.span(z, y), out.row(z, y), unless_padding);
            } else {
                std::ranges::transform(values.span(z, y), out.row(z, y), unscaled);
            }
            const Box kept = overlap({recorded_.origin - origin, recorded_.shape}, {{z, y, 0}, {1, 1, out.shape.x}});
            const Index first = voxels(kept.shape) > 0 ? kept.origin.x : 0;
            std::ranges::fill(out.span(z, y).first(first), 0.0F);
            std::ranges::fill(out.span(z, y).subspan(first + voxels(kept.shape)), 0.0F);
        });
        out_(origin, out);
    };
}

Problem pose(const Shape& image, const Psf& psf, const Parameters& parameters, Coverage coverage) {
    const Zyx<Axis> axes = parameters.boundary == Boundary::Periodic
                               ? lay_out(image, fold_psf(psf, image), Boundary::Periodic)
                               : lay_out(image, psf, Boundary::Open);
    const Scheme matched = parameters.accelerated ? Scheme::Accelerated : Scheme::Plain;
    return {.axes = axes,
            .scheme = psf.back_projector.values().empty() ? matched : Scheme::Unmatched,
            .coverage = coverage,
            .prior = parameters.prior.kind,
            .terms = std::max(static_cast<int>(psf.layers.size()), 1),
            .hazy = psf.coarse.has_value(),
            // Without smoothing, even what a PSF passes least of would come to show.
            .banded = psf.passband && parameters.prior.kind == kRoughness};
}

RichardsonLucy::RichardsonLucy(Workspace& workspace, const Problem& problem, const Psf& psf, const Measurement& data,
                               const Parameters& parameters, bool staged)
    : workspace_(workspace),
      problem_(problem),
      model_(psf, problem),
      data_(data),
      parameters_(parameters),
      scale_(data.scale),
      brightness_(psf.brightness),
      shift_(problem.periodic() ? Point() : psf.shift),
      background_(static_cast<float>(std::min((parameters.background + parameters.glow) * scale_, 1e30))),
      floor_(static_cast<float>((1e-6 * data.mean + 1e-30) * scale_)),
      // A part of a larger image may be dark.
      expects_light_(data.mean > data.mean_haze + parameters.background + parameters.glow && data.peak >= data.mean) {
    if (data.unmeasured > 0 && problem.coverage == Coverage::Complete)
        throw std::logic_error("Unmeasured voxels need a masked problem.");
    if (problem.hazy && !data.haze) throw std::logic_error("A hazy problem needs its haze.");
    const double others = parameters.background + parameters.glow + data.mean_haze;
    const auto level = static_cast<float>(std::max(data.mean - others, 1e-3 * data.mean) * scale_);
    const float model = std::max(level + background_ + static_cast<float>(data.mean_haze * scale_), floor_);
    workspace_.set_terms(model_.terms);
    std::future<void> probing = std::async(std::launch::async, [&] { add_probes(data, level / model); });
    workspace_.set_data(staged ? Reader() : data.reader());
    if (problem.hazy) workspace_.set_haze(data.haze_reader());
    workspace_.start(level, model);
    probing.get();
}

float RichardsonLucy::momentum(Index iteration) const {
    if (!problem_.accelerated() || iteration < 2) return 0;
    return static_cast<float>(static_cast<double>(iteration - 1) /
                              (static_cast<double>(iteration - 1) + parameters_.friction));
}

void RichardsonLucy::step(bool last, const SampleSink& samples) {
    // The first iteration is always a full and plain one. From a flat start, a prior has nothing to smooth, and an
    // unmatched back projector would set much to zero for good.
    const bool unmatched = done_ > 0 && problem_.scheme == Scheme::Unmatched;
    const bool restores_light = last && parameters_.ends_plain && parameters_.prior.kind == kRoughness;
    const Prior prior = restores_light ? Prior{kRoughness} : parameters_.prior;
    const Stride stride(parameters_);
    const double size = done_ > 0 && !restores_light ? stride.size : 1;
    // The repeats set in gradually, since the first steps are long ones.
    const double repeats = stride.repeats * static_cast<double>(done_) / static_cast<double>(done_ + 1);
    UpdateStep update{.momentum = momentum(done_),
                      .next_momentum = last ? 0 : momentum(done_ + 1),
                      .repeats = last ? 0 : static_cast<float>(repeats),
                      .bounded = unmatched,
                      .size = static_cast<float>(size),
                      .prior_weight = static_cast<float>(size * prior.weight),
                      .prior_sparing = static_cast<float>(prior.sparing / scale_)};
    for (int axis = 0; axis < 3; ++axis)
        update.inverse_spacing[axis] = static_cast<float>(1 / parameters_.spacing[axis]);
    if (done_ > 0) workspace_.compare(background_, floor_, samples);
    if (unmatched) workspace_.set_terms(model_.back_projector);
    workspace_.update(update);
    if (unmatched) workspace_.set_terms(model_.terms);
    // A wait takes as long as an iteration of a brief problem.
    if (!problem_.brief || done_ % 8 == 0) workspace_.wait();
    if (++done_ == 1) check_probes();
}

// The self-test proves a device on one small size, but kernels are compiled anew for every length. From a flat start
// the first estimate is a weighted mean of the data, which is cheap to check at a few voxels.
void RichardsonLucy::add_probes(const Measurement& data, double gain) {
    const Shape& shape = data.shape();
    // This is the sum of the PSF's absolute values.
    const double magnitude = 2 * summarize(model_.terms.front().psf.values(), 0).sum - 1;
    const Point inside = data.part.contains(data.brightest) ? data.brightest - data.part.origin : middle(shape);
    for (const Point& at : {inside, Point{}, Point{shape.z - 1, shape.y - 1, shape.x - 1}}) {
        const auto [seen, light] = gather_at(at, data);
        if (seen < 0.02) continue;
        // Rounding in a transform spreads about 1e-7 of the brightest voxel everywhere. This allows far more.
        const double peak = data.peak * data.scale;
        const double value = gain * std::max(light, 0.0) / seen;
        probes_.push_back({at, value, magnitude * (1e-3 * value + 1e-5 * gain * peak / seen) + 1e-30});
    }
}

std::pair<double, double> RichardsonLucy::gather_at(const Point& at, const Measurement& data) const {
    const Zyx<Axis>& axes = problem_.axes;
    const Volume mixed = model_.terms.size() > 1 ? model_.psf_of_plane(axes.z.before + at.z) : Volume();
    const Volume& psf = model_.terms.size() > 1 ? mixed : model_.terms.front().psf;
    const Shape& shape = data.shape();
    const Box reach{at - Point{axes.z.origin, axes.y.origin, axes.x.origin}, psf.shape()};
    const Box lit = problem_.periodic() ? reach : overlap(reach, {{}, shape});
    Volume row({1, 1, lit.shape.x});
    double seen = 0;
    double light = 0;
    for_each_row(lit.shape, [&](Index z, Index y) {
        const Point first = lit.origin + Point{z, y, 0};
        for (Index x = 0, count = 0; x < lit.shape.x; x += count) {
            const Point from{wrap(first.z, shape.z), wrap(first.y, shape.y), wrap(first.x + x, shape.x)};
            count = std::min(lit.shape.x - x, shape.x - from.x);
            data.read(from, row.view().crop({0, 0, x}, {1, 1, count}));
        }
        const float* shares = &psf[first - reach.origin];
        for (const float value : row.values()) {
            const double share = *shares++;
            seen += value < 0 ? 0 : share;
            light += value < 0 ? 0 : share * reading(value);
        }
    });
    return {seen, light};
}

void RichardsonLucy::check_probes() {
    const Point field = problem_.field();
    for (const auto& [at, expected, tolerance] : probes_) {
        float value = 0;
        workspace_.read({field + at, {1, 1, 1}}, writer_to(View::dense(&value, {1, 1, 1})));
        if (!(std::abs(value - expected) <= tolerance)) {
            throw WrongResult(fmt::format("a voxel that must be {:.6g} after one iteration is {:.6g}",
                                          expected / scale_, value / scale_));
        }
    }
}

void RichardsonLucy::read(const Writer& out) {
    if (!read({{}, problem_.shape(Space::Image)}, out) && expects_light_)
        throw WrongResult("it is black, although the image holds light");
}

bool RichardsonLucy::read(const Box& box, const Writer& out) {
    Unscaler unscaler(data_, box.origin, parameters_.glow, brightness_, shift_, out);
    workspace_.read({problem_.field() + box.origin, box.shape}, unscaler.writer());
    return unscaler.lit();
}

Volume RichardsonLucy::read_model() {
    Volume model(problem_.shape(Space::Image));
    workspace_.read_blurred(writer_to(model.view()));
    Volume haze({1, 1, model.shape().x});
    const Reader haze_reader = data_.haze_reader();
    for_each_row(model.shape(), [&](Index z, Index y) {
        if (problem_.hazy) haze_reader({z, y, 0}, haze.view());
        std::ranges::transform(model.view().span(z, y), haze.values(), model.view().row(z, y),
                               [&](float core, float more) {
                                   return static_cast<float>((std::max(core + more, 0.0F) + background_) / scale_);
                               });
    });
    return model;
}

}  // namespace parfocal
