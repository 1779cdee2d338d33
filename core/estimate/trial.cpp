#include "core/estimate/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/cpu/cpu_backend.h"
#include "core/estimate/crops.h"
#include "core/image/statistics.h"
#include "core/psf/measure.h"
#include "core/psf/prepare.h"

namespace parfocal {
namespace {

/// Fewer held-out voxels than this say nothing.
constexpr Index kFewestHeldOut = 200;

/// With so many runs at once a card is never idle, and more would only queue in its driver.
constexpr int kRunsOnCard = 3;

std::shared_ptr<Executor> executor_of(std::unique_ptr<Backend> backend) {
    return std::make_shared<Executor>(Device(), Engine(), std::move(backend));
}

/// Cuts off what is too far out to bear on the choice, and scales the rest in width.
Psf trial_psf(const Psf& psf, double scale) {
    const Zyx<std::optional<double>> widths = psf_widths(psf.values, psf.origin);
    Point origin;
    Shape shape;
    Zyx<double> centre, step;
    for (int axis = 0; axis < 3; ++axis) {
        const auto reach =
            std::min<Index>(std::llround((axis == kAxisZ ? 5 : 8) * std::max(widths[axis].value_or(9), 2.0)), 32);
        origin[axis] = std::min(psf.origin[axis], reach);
        shape[axis] = origin[axis] + std::min(psf.values.shape()[axis] - psf.origin[axis], reach + 1);
        centre[axis] = static_cast<double>(psf.origin[axis]);
        step[axis] = shape[axis] > 1 ? 1 / scale : 1;
    }
    Volume values(shape);
    copy(psf.values.view().crop(psf.origin - origin, shape), values.view());
    if (scale != 1) values = resample(psf.values, centre, step, shape, origin);
    for (float& value : values.values()) value = std::max(value, 0.0F);
    const double sum = summarize(values.values()).sum;
    if (!(sum > 0)) return {psf.values, psf.origin};
    for (float& value : values.values()) value = static_cast<float>(value / sum);
    return {std::move(values), origin};
}

double residual_of(const Measurement& data, const Volume& model) {
    double squares = 0, light = 1e-30;
    for_each_point(model.shape(), [&](const Point& at) {
        const float value = data.values.view()[at];
        if (!is_plain(value)) return;
        squares += std::pow(value / data.scale - model[at], 2);
        light += model[at];
    });
    return squares / light;
}

}  // namespace

Index trial_voxels(const Psf& psf, const Shape& image) {
    const Shape crop = crop_shape(image);
    return (crop == image ? 1 : 2) * voxels(crop + trial_psf(psf, 1).values.shape());
}

Trial::Trial(const Measurement& data, const std::vector<Box>& boxes, const Psf& psf, const Parameters& parameters,
             const Shape& shared_noise, Resources& resources, const Monitor& monitor,
             const std::function<bool()>& stops)
    : psf_(psf), monitor_(monitor), stops_(stops), parameters_(parameters), resources_(resources) {
    for (const Box& box : boxes) {
        if (box.shape != data.shape()) parameters_.boundary = Boundary::Open;
        Crop crop = hold_out(data, box, shared_noise);
        if (std::ssize(crop.held_out) >= kFewestHeldOut) weigh(crops_.emplace_back(std::move(crop)));
    }
    for (const Crop& crop : crops_) {
        executors_.push_back(
            executor_of(resources.backend_for(problem_of(crop, trial_psf(psf, 1)), static_cast<int>(crops_.size()))));
    }
}

Trial::Crop Trial::hold_out(const Measurement& whole, const Box& box, const Shape& shared_noise) {
    Volume values(box.shape);
    whole.read(box.origin, values.view());
    Crop crop{whole};
    crop.data.values = Store(values);
    crop.data.part = {{}, box.shape};
    crop.data.brightest = middle(box.shape);
    if (whole.haze) {
        const Store haze(box.shape);
        whole.haze_reader()(box.origin, haze.view());
        crop.data.haze = haze.reader();
    }
    const Shape hole = shared_noise + shared_noise + Shape{1, 1, 1};
    // Only so many samples are held out that their holes take at most a fifth of the voxels.
    const Index stride = divide_up(5 * voxels(hole), kSampleSpacing);
    for_each_point(samples_of(box.shape), [&](const Point& sample) {
        const Point at{sample.z, sample.y, sample.x * kSampleSpacing + first_sample(sample.z, sample.y)};
        if (at.x >= box.shape.x || !is_plain(values[at]) || (3 * sample.z + sample.y + 2 * sample.x) % stride != 0)
            return;
        crop.held_out.push_back({at, values[at]});
        const Box hidden = overlap({at - shared_noise, hole}, crop.data.part);
        fill(crop.data.values.view().crop(hidden.origin, hidden.shape), kUnmeasured);
    });
    return crop;
}

// A voxel whose surroundings stand out counts for up to ten, or the empty voxels of a sparse specimen would swamp it.
void Trial::weigh(Crop& crop) {
    const ConstView values = crop.data.values.view();
    std::vector<float> levels;
    for (const HeldOut& voxel : crop.held_out) {
        const Box around = overlap({voxel.at - Point{1, 2, 2}, {3, 5, 5}}, crop.data.part);
        float sum = 0, count = 0;
        for_each_point(around.shape, [&](const Point& at) {
            if (values[around.origin + at] < 0) return;
            sum += reading(values[around.origin + at]);
            ++count;
        });
        levels.push_back(sum / std::max(count, 1.0F));
    }
    std::vector<float> sorted = levels;
    std::ranges::sort(sorted);
    const float usual = sorted[sorted.size() / 2], high = 2 * (sorted[sorted.size() * 9 / 10] - usual);
    for (std::size_t i = 0; i < levels.size(); ++i) {
        crop.held_out[i].light = std::max(levels[i], static_cast<float>(0.2 * crop.data.mean * crop.data.scale));
        if (const float above = levels[i] - usual; above > high)
            crop.held_out[i].weight = std::min(above * above / (high * high), 10.0F);
    }
}

Problem Trial::problem_of(const Crop& crop, const Psf& psf) const {
    Problem problem = pose(crop.data.shape(), psf, parameters_, Coverage::Masked);
    problem.sampled = problem.brief = true;
    problem.hazy = static_cast<bool>(crop.data.haze);
    return problem;
}

Trial::Outcome Trial::run(const Run& plan) {
    return run_on(executors_, psf_, plan,
                  [&] { monitor_.report({fmt::format("Trying the smoothing, iteration {}", ++steps_)}); });
}

std::shared_ptr<Executor> Trial::borrow(const Psf& psf) {
    std::unique_lock lock(lending_);
    returned_.wait(lock, [&] { return !lends_card_ || lent_ < kRunsOnCard; });
    if (idle_.empty()) {
        // The trial's own run holds memory too, and a wider PSF may need a grid of twice the depth.
        std::unique_ptr<Backend> card =
            resources_.on_card(problem_of(crops_.front(), trial_psf(psf, 1)), 2 * kRunsOnCard + 1);
        lends_card_ = card != nullptr;
        idle_.push_back(executor_of(card ? std::move(card) : cpu::make_backend({1})));
    }
    const std::shared_ptr<Executor> executor = idle_.back();
    idle_.pop_back();
    ++lent_;
    return {executor.get(), [this, executor](Executor*) {
                const std::scoped_lock returning(lending_);
                // After an exception its workspace may be broken.
                if (std::uncaught_exceptions() == 0) idle_.push_back(executor);
                --lent_;
                returned_.notify_all();
            }};
}

Trial::Errors Trial::errors_under(const Psf& psf, const Run& plan) {
    return run_on(std::array{borrow(psf_)}, psf, plan, [&] { monitor_.check(); }).errors;
}

double Trial::error_of(const Crop& crop, const Volume& blurred, const Run& plan) const {
    const double unit = 1 / crop.data.scale, level = parameters_.background + plan.glow;
    double sum = 0;
    for (const auto& [at, value, weight, light] : crop.held_out) {
        const double error = (value - blurred[{at.z, at.y, at.x / kSampleSpacing}]) * unit - level;
        sum += (plan.over_light ? weight / light : weight) * error * error;
    }
    // An error that is below the rounding of the transforms tells nothing.
    return std::max(sum / static_cast<double>(crop.held_out.size()), std::pow(1e-4 * crop.data.mean, 2));
}

Trial::Outcome Trial::run_on(std::span<const std::shared_ptr<Executor>> executors, const Psf& whole_psf,
                             const Run& plan, const std::function<void()>& on_step) const {
    const Psf psf = trial_psf(whole_psf, plan.psf_scale);
    Parameters parameters = parameters_;
    parameters.glow = plan.glow;
    parameters.friction = plan.friction;
    std::vector<std::shared_ptr<DeviceWorkspace>> workspaces(crops_.size());
    std::vector<std::optional<RichardsonLucy>> solvers(crops_.size());
    Workers workers(std::min(static_cast<int>(crops_.size()), resources_.threads));
    // The crops' figures go into a geometric mean, so that a dim crop counts as much as a bright one.
    const auto mean_of = [&](const std::function<double(const Crop&, RichardsonLucy&)>& figure) {
        std::vector<double> figures(crops_.size());
        workers.run(std::ssize(crops_), [&](Index i, int) { figures[i] = figure(crops_[i], *solvers[i]); });
        return std::pow(std::accumulate(figures.begin(), figures.end(), 1.0, std::multiplies()),
                        1 / static_cast<double>(crops_.size()));
    };
    workers.run(std::ssize(crops_), [&](Index i, int) {
        const Problem problem = executors[i]->backend().fit(problem_of(crops_[i], psf)).value();
        workspaces[i] = executors[i]->lease(problem);
        solvers[i].emplace(*workspaces[i], problem, psf, crops_[i].data, parameters).step();
    });
    Outcome outcome;
    do {
        on_step();
        outcome.errors.push_back(mean_of([&](const Crop& crop, RichardsonLucy& solver) {
            double error = 0;
            solver.set_prior(plan.prior(solver.iterations()));
            solver.step(false, [&](const Box&, const Volume& blurred) { error = error_of(crop, blurred, plan); });
            return error;
        }));
    } while (!plan.enough(outcome.errors) && !stops_());
    if (plan.with_residual)
        outcome.residual = mean_of(
            [](const Crop& crop, RichardsonLucy& solver) { return residual_of(crop.data, solver.read_model()); });
    return outcome;
}

}  // namespace parfocal
