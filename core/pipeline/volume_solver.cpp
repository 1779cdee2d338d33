#include "core/pipeline/volume_solver.h"

#include <fmt/format.h>

#include "core/image/statistics.h"
#include "core/record/report.h"
#include "core/tiling/exact.h"

namespace parfocal {

VolumeSolver::VolumeSolver(Attempt& attempt, const VolumeTask& task, Input input, const Psf& psf,
                           const Parameters& parameters)
    : attempt_(attempt),
      task_(task),
      psf_(psf),
      data_(std::move(input.data)),
      parameters_(parameters),
      solved_{std::move(input.estimates), task.id, task.problem(0).grid(), psf_.origin},
      earlier_(journal_ != nullptr ? journal_->checkpoint(task.id) : std::nullopt) {
    parameters_.background = solved_.background;
    parameters_.glow = solved_.glow;
    // The plain iteration also brings back noise, so other stacks, whose error it raises, go without.
    parameters_.ends_plain = job_.skew().has_value();
    if (parameters_.prior.kind == kRoughness) parameters_.prior = {kRoughness, solved_.weight, solved_.sparing};
    if (!earlier_ || (earlier_->blended ? earlier_->tiling == task.layout.tiling : task.layout.exact())) return;
    task.monitor.note(job_.volume_name(task.id) + " is now cut otherwise, so its iterations start again.");
    earlier_.reset();
}

bool VolumeSolver::begin() {
    const auto chunks = static_cast<double>(task_.layout.tiling.count());
    if (task_.layout.whole()) slot_ = task_.ticket.borrow({{0}, task_.work(solved_.iterations), task_.later_volumes});
    // The host holds the arrays of only one volume in exact chunks at a time.
    if (task_.layout.exact()) task_.ticket.wait_until_first();
    if (is_skipped(attempt_, task_)) return false;
    if (slot_) {
        problem_ = task_.problem(slot_->device).with_mask(data_.unmeasured > 0);
        solved_.grid = problem_.grid();
        report("Preparing " + slot_->executor.device().name);
        workspace_ = slot_->executor.lease(problem_);
    } else if (task_.layout.exact()) {
        problem_ = attempt_.state.plan.workload.problems[task_.id.c];
        const auto exact = std::make_shared<ExactWorkspace>(task_, problem_, [this, chunks](Index done) {
            // The first pass of a solver only finds the weights.
            report(fmt::format("{}, chunk {} of {}", stage_.empty() ? "Weighing" : stage_, done, chunks),
                   stage_.empty() ? 0 : static_cast<double>(done) / chunks);
        });
        state_ = [chunks = exact.get()] { return chunks->state(); };
        workspace_ = exact;
    } else {
        blend_.emplace(task_, psf_, data_, parameters_, [this, chunks](Index chunk) {
            const std::scoped_lock lock(counting_);
            steps_ += 1 / chunks;
            steps_left_ = std::max(steps_left_ - 1 / chunks, 0.0);
            report(fmt::format("Chunk {} of {}", chunk + 1, chunks));
        });
    }
    since_saved_ = {};
    return true;
}

std::optional<Store> VolumeSolver::solve() {
    steps_left_ = static_cast<double>(solved_.iterations * (job_.settings.check ? 3 : 1));
    if (!begin()) return std::nullopt;
    blend_ ? blend() : iterate();
    complete_ = !observer_.stops();
    workspace_.reset();
    slot_.reset();
    judge();
    steps_left_ = 0;
    report("Storing the result");
    return result_;
}

void VolumeSolver::iterate() {
    const Index count = solved_.iterations;
    RichardsonLucy solver(*workspace_, problem_, psf_, data_, parameters_);
    if (earlier_) {
        journal_->load(task_.id, state_(), task_.monitor);
        solver.resume_after(earlier_->iteration);
        steps_ += static_cast<double>(earlier_->iteration);
        steps_left_ -= static_cast<double>(earlier_->iteration);
    }
    do {
        const bool last = solver.iterations() + 1 >= count;
        step(solver, fmt::format("Iteration {} of {}", solver.iterations() + 1, count), last,
             last ? residuals_.sink() : SampleSink());
        show(solver, count);
        if (solver.iterations() < count) save({.iteration = solver.iterations()});
    } while (solver.iterations() < count && !observer_.stops());
    solved_.iterations = solver.iterations();
    const bool checking = job_.settings.check && !observer_.stops();
    // Unless the data are needed again, the estimate takes their place.
    solver.read(result_.emplace(checking ? Store(data_.shape()) : data_.values).writer());
    if (checking) check(solver.read_model());
}

void VolumeSolver::blend() {
    const Tiling& tiling = task_.layout.tiling;
    state_ = [result = result_.emplace(task_.make_store(tiling.image))] { return std::vector{result}; };
    CrossFade fade = earlier_ ? earlier_->blend : CrossFade();
    if (earlier_) journal_->load(task_.id, state_(), task_.monitor);
    steps_left_ = static_cast<double>(solved_.iterations * (tiling.count() - std::ssize(fade.done))) /
                  static_cast<double>(tiling.count());
    since_saved_ = {};
    blend_->solve(solved_.iterations, *result_, fade, residuals_.sink(), [&] {
        if (std::ssize(fade.done) < tiling.count()) save({.blended = true, .tiling = tiling, .blend = fade});
    });
    solved_.mismatch = fade.mismatch();
}

void VolumeSolver::check(Volume model) {
    const std::optional<double>& gain = solved_.gain;
    if (!gain) {
        return task_.monitor.warn(
            {"not-checked", fmt::format("The noise of {} is not that of counted photons, so it "
                                        "gets no noise map. Use the data as the camera gave them.",
                                        job_.volume_name(task_.id))});
    }
    const std::array<Measurement, 2> halves = split_photons(data_, *gain);
    const auto resolution = [&] {
        Resolution found =
            shell_resolution(halves[0].values.view(), halves[1].values.view(), data_.brightest, parameters_.spacing);
        // The Z of a skewed stack does not run along the lens's axis.
        if (job_.skew()) found.axial.reset();
        return found;
    };
    const Resolution before = resolution();
    Parameters parameters = parameters_;
    parameters.background /= 2;
    parameters.glow /= 2;
    for (const Measurement& half : halves) {
        RichardsonLucy solver(*workspace_, problem_, psf_, half, parameters);
        while (solver.iterations() < solved_.iterations) {
            if (observer_.stops()) return;
            step(solver,
                 fmt::format("Checking with half {} of the photons, iteration {}", &half - halves.data() + 1,
                             solver.iterations() + 1),
                 solver.iterations() + 1 == solved_.iterations);
        }
        solver.read(half.part, half.values.writer());
    }
    solved_.resolution = {before, resolution()};
    if (!observer_.on_checked) return;
    Volume estimate(data_.shape());
    result_->read({}, estimate.view());
    const auto upright = [deskewing = job_.deskewing()](Volume map) {
        return deskewing ? deskewing->apply(map) : std::move(map);
    };
    observer_.on_checked(task_.id, upright(disagreement(estimate, halves[0].values.view(), halves[1].values.view())),
                         upright(residual(data_, std::move(model), *gain)));
}

void VolumeSolver::step(RichardsonLucy& solver, const std::string& stage, bool last, const SampleSink& samples) {
    report(stage_ = stage);
    const Stopwatch one;
    solver.step(last, samples);
    stage_.clear();
    ++steps_;
    --steps_left_;
    // Some drivers compile a kernel when it first runs, so the first two iterations tell nothing of the pace.
    if (slot_ && solver.iterations() > 2 && problem_.terms == 1 && !samples)
        attempt_.paces[slot_->device].push_back(one.seconds() / static_cast<double>(voxels(solved_.grid)));
}

void VolumeSolver::report(const std::string& stage, double more) {
    attempt_.progress.report(task_.id, stage, steps_ + more, std::max(steps_left_ - more, 0.0));
}

void VolumeSolver::show(RichardsonLucy& solver, Index count) const {
    if (!observer_.on_iteration) return;
    observer_.on_iteration(
        {.id = task_.id,
         .number = solver.iterations(),
         .count = count,
         .brightest = data_.brightest,
         .read = [&](const Point& origin, View out) { solver.read({origin, out.shape}, writer_to(out)); }});
}

void VolumeSolver::save(const Checkpoint& checkpoint) {
    if (journal_ == nullptr || !state_ || !journal_->worth_saving(state_(), since_saved_.seconds())) return;
    journal_->save(solved_, checkpoint, state_(), task_.monitor);
    since_saved_ = {};
}

void VolumeSolver::judge() {
    solved_.verdict = residuals_.verdict();
    solved_.verdict_words = verdict_text(solved_, data_.shape());
    if (job_.whole) return;
    if (is_poor(solved_))
        task_.monitor.warn({"misfit", fmt::format("{}: {}", job_.volume_name(task_.id), solved_.verdict_words)});
    // What the PSF cannot explain near an edge gets put outside the field of view, and the result is then black.
    const double background = solved_.background;
    const double light = data_.mean - data_.mean_haze - background;
    if (light <= 0.1 * (background + data_.mean_haze)) return;
    if (sum_reaches(*result_, 0.03 * light * psf_.brightness * static_cast<double>(voxels(result_->shape())),
                    task_.monitor))
        return;
    task_.monitor.warn(
        {"light-lost",
         fmt::format("The result of {} is nearly black: its light is explained as coming from outside the image. "
                     "Check that the PSF is not wider than the image's finest detail, or use fewer iterations.",
                     job_.volume_name(task_.id))});
}

}  // namespace parfocal
