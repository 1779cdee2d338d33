#include "core/job/volume_run.h"

#include <fmt/format.h>

#include "core/chunks/exact.h"
#include "core/deconv/stopping.h"
#include "core/image/statistics.h"

namespace parfocal {

VolumeRun::VolumeRun(Shared& shared, const Site& site, Input input, Hooks hooks)
    : shared_(shared),
      site_(site),
      input_(std::move(input)),
      hooks_(std::move(hooks)),
      parameters_(shared.checked.parameters),
      solved_{.id = site.id,
              .background = input_.found.background,
              .unmeasured = input_.data.unmeasured,
              .grid = site.problem(0).grid(),
              .psf_origin = psf().origin,
              .offset = input_.found.offset,
              .gain = input_.found.camera.gain,
              .saturation = input_.found.saturation,
              .hot_pixels = input_.hot_pixels,
              .mean = input_.found.mean,
              .followed = input_.followed},
      earlier_(shared.journal != nullptr ? shared.journal->checkpoint(site.id) : std::nullopt) {
    parameters_.background = input_.found.background;
    if (earlier_ && !earlier_->searching) solved_.deviances = earlier_->deviances;
    const Tiling& tiling = site.division.tiling;
    if (earlier_ && (earlier_->blended ? earlier_->tiling != tiling : tiling.blended() || site.division.whole())) {
        site.monitor.note(job_.volume_name(site.id) + " is now cut otherwise, so its iterations start again.");
        earlier_.reset();
    }
    if (input_.found.iterations || !solved_.deviances.empty()) settle_count();
}

bool VolumeRun::stopped() const { return shared_.observer.stops(); }

bool VolumeRun::begin() { return !shared_.begun.exchange(true) || !stopped(); }

// A model of a PSF is never quite the microscope's, and late iterations only fit the difference.
double VolumeRun::toll() const { return (parameters_.accelerated ? 1e-4 : 1e-5) * (job_.psfs.empty() ? 12 : 1); }

void VolumeRun::report(const std::string& stage, double more) {
    shared_.tracker.report(site_.id, stage, steps_ + more,
                           steps_left_ ? std::optional(*steps_left_ - more) : std::nullopt);
}

std::optional<Store> VolumeRun::solve() {
    const Division& division = site_.division;
    if (job_.only_survey && input_.found.iterations) {
        hooks_.on_queued();
    } else if (division.whole()) {
        solve_whole();
    } else if (division.chunking == Chunking::Exact) {
        solve_exact();
    } else {
        solve_blended();
    }
    if (job_.only_survey) solved_.findings = input_.found;
    if (!estimate_) return std::nullopt;
    check_light_kept();
    steps_left_ = 0;
    report("Storing the result");
    return estimate_;
}

void VolumeRun::solve_whole() {
    Crew::Order order = site_.order({0}, static_cast<double>(input_.found.iterations.value_or(50)));
    order.later = site_.later_volumes;
    order.on_queued = hooks_.on_queued;
    order.task = [&](Index, const Crew::Hand& hand) {
        if (!begin()) return;
        device_ = hand.device;
        const Problem problem = site_.problem(hand.device).with_mask(input_.data.unmeasured > 0);
        solved_.grid = problem.grid();
        report("Preparing " + hand.station.device().name);
        const auto workspace = hand.station.lease(problem);
        const auto turn = hand.station.take_turn(0);
        iterate(*workspace, problem, {});
    };
    site_.crew.run(order);
}

void VolumeRun::solve_exact() {
    shared_.exact.enter(0, site_.monitor);
    hooks_.on_queued();
    if (begin()) {
        const Problem& whole = shared_.checked.problems[site_.id.c];
        const Index chunks = site_.division.tiling.count();
        ExactWorkspace workspace(site_, whole, [&](Index done) {
            // The first pass of a solver only finds the weights.
            const double share = stage_.empty() ? 0 : static_cast<double>(done) / static_cast<double>(chunks);
            report(fmt::format("{}, chunk {} of {}", stage_.empty() ? "Weighing" : stage_, done, chunks), share);
        });
        since_kept_ = {};
        iterate(workspace, whole, workspace.state());
    }
    shared_.exact.leave();
}

void VolumeRun::solve_blended() {
    hooks_.on_queued();
    if (!begin()) return;
    const Tiling& tiling = site_.division.tiling;
    const double share = 1 / static_cast<double>(tiling.count());
    std::mutex counting;
    Blend blend(site_, psf(), input_.data, parameters_, [&](Index chunk) {
        const std::scoped_lock lock(counting);
        steps_ += share;
        if (steps_left_) *steps_left_ = std::max(*steps_left_ - share, 0.0);
        report(fmt::format("{} {} of {}", steps_left_ ? "Chunk" : "Finding when to stop, chunk", chunk + 1,
                           tiling.count()));
    });
    if (!input_.found.iterations) {
        solved_.deviances = blend.search(most_iterations(job_.settings.method), toll());
        settle_count();
        if (job_.only_survey) return;
    }
    const Store result = site_.make_store(tiling.image);
    Blend::State state;
    if (earlier_) {
        shared_.journal->load(site_.id, {result}, site_.monitor);
        state = earlier_->blend;
    }
    steps_left_ = static_cast<double>(solved_.iterations * (tiling.count() - std::ssize(state.done))) * share;
    since_kept_ = {};
    blend.solve(solved_.iterations, result, state, [&] {
        if (std::ssize(state.done) < tiling.count())
            keep({.blended = true, .tiling = tiling, .blend = state}, {result});
    });
    solved_.mismatch = state.mismatch();
    estimate_ = result;
}

void VolumeRun::iterate(Workspace& workspace, const Problem& problem, const State& state) {
    if (!input_.found.iterations && !search(workspace, problem, state)) return;
    if (!job_.only_survey) restore(workspace, problem, state);
}

bool VolumeRun::search(Workspace& workspace, const Problem& problem, const State& state) {
    report("Finding when to stop");
    Measurement data = input_.data;
    data.hidden = data.part;
    RichardsonLucy solver(workspace, problem, psf(), data, parameters_);
    resume(solver, true, state);
    while (!search_is_over(solved_.deviances, most_iterations(job_.settings.method), toll())) {
        report(stage_ = fmt::format("Finding when to stop, iteration {}", solver.iterations() + 1));
        step(solver, false);
        if (solver.iterations() == 1) continue;
        solved_.deviances.push_back(solver.hidden_deviance() / static_cast<double>(std::max<Index>(data.hideable, 1)));
        show(solver, 0, solved_.deviances.back());
        keep({.searching = true, .iteration = solver.iterations()}, state);
        if (!stopped()) continue;
        site_.monitor.warn(
            {"stopped-early", fmt::format("The run was stopped while it sought the count for {}, so one voxel "
                                          "in 16 took no part there, and later volumes hold the raw data.",
                                          job_.volume_name(site_.id))});
        solved_.iterations = solver.iterations();
        solver.read(estimate_.emplace(input_.data.values).writer());
        return false;
    }
    settle_count();
    return true;
}

void VolumeRun::settle_count() {
    if (!solved_.deviances.empty()) {
        const Index best = best_iteration(solved_.deviances, toll());
        input_.found.iterations = count_to_run(best, shared_.checked.psfs[site_.id.c].used.fwhm_voxels.x.value_or(2));
        if (best == most_iterations(job_.settings.method))
            site_.monitor.note(fmt::format("{} was still improving at {} iterations, where the automatic stop ends.",
                                           job_.volume_name(site_.id), best));
    }
    solved_.iterations = *input_.found.iterations;
    hooks_.on_count(solved_);
}

void VolumeRun::restore(Workspace& workspace, const Problem& problem, const State& state) {
    const Index count = solved_.iterations;
    steps_left_ = count * (job_.settings.check ? 3 : 1);
    RichardsonLucy solver(workspace, problem, psf(), input_.data, parameters_);
    resume(solver, false, state);
    do {
        report(stage_ = fmt::format("Iteration {} of {}", solver.iterations() + 1, count));
        step(solver, solver.iterations() + 1 == count);
        show(solver, count, {});
        if (solver.iterations() < count) keep({.iteration = solver.iterations()}, state);
    } while (solver.iterations() < count && !stopped());
    solved_.iterations = solver.iterations();
    const bool checking = job_.settings.check && !stopped();
    // Unless the data are needed again, the estimate takes their place.
    solver.read(estimate_.emplace(checking ? Store(input_.data.shape()) : input_.data.values).writer());
    if (checking) check(workspace, problem, solver.read_model());
}

void VolumeRun::check(Workspace& workspace, const Problem& problem, Volume model) {
    const std::optional<double>& gain = input_.found.camera.gain;
    if (!gain) {
        return site_.monitor.warn(
            {"not-checked", fmt::format("The noise of {} is not that of counted photons, so it "
                                        "gets no trust map. Use the data as the camera gave them.",
                                        job_.volume_name(site_.id))});
    }
    const std::array<Measurement, 2> halves = split_photons(input_.data, *gain);
    const auto resolution = [&] {
        return shell_resolution(halves[0].values.view(), halves[1].values.view(), input_.data.brightest,
                                parameters_.spacing);
    };
    const Resolution before = resolution();
    Parameters parameters = parameters_;
    parameters.background /= 2;
    for (const Measurement& half : halves) {
        RichardsonLucy solver(workspace, problem, psf(), half, parameters);
        while (solver.iterations() < solved_.iterations) {
            report(stage_ = fmt::format("Checking with half {} of the photons, iteration {}", &half - halves.data() + 1,
                                        solver.iterations() + 1));
            if (stopped()) return;
            step(solver, solver.iterations() + 1 == solved_.iterations);
        }
        solver.read(half.part, half.values.writer());
    }
    solved_.resolution = {before, resolution()};
    if (!shared_.observer.on_checked) return;
    Volume estimate(input_.data.shape());
    estimate_->read({}, estimate.view());
    shared_.observer.on_checked(site_.id, disagreement(estimate, halves[0].values.view(), halves[1].values.view()),
                                residual(input_.data, std::move(model), *gain));
}

void VolumeRun::step(RichardsonLucy& solver, bool last) {
    const Stopwatch one;
    solver.step(last);
    stage_.clear();
    ++steps_;
    if (steps_left_) --*steps_left_;
    // Some drivers compile a kernel when it first runs, so the first two iterations tell nothing of the pace.
    if (device_ >= 0 && solver.iterations() > 2 && psf().layers.empty() && steps_left_)
        hooks_.on_pace(device_, one.seconds() / static_cast<double>(voxels(solved_.grid)));
}

void VolumeRun::show(RichardsonLucy& solver, Index count, std::optional<double> deviance) const {
    if (!shared_.observer.on_iteration) return;
    shared_.observer.on_iteration(
        {.id = site_.id,
         .number = solver.iterations(),
         .count = count,
         .deviance = deviance,
         .brightest = input_.data.brightest,
         .read = [&](const Point& origin, View out) { solver.read({origin, out.shape}, writer_to(out)); }});
}

void VolumeRun::resume(RichardsonLucy& solver, bool searching, const State& state) {
    if (!earlier_ || earlier_->searching != searching) return;
    shared_.journal->load(site_.id, state, site_.monitor);
    solver.resume_after(earlier_->iteration);
    solved_.deviances = earlier_->deviances;
    steps_ += static_cast<double>(earlier_->iteration);
    if (steps_left_) *steps_left_ -= static_cast<double>(earlier_->iteration);
}

void VolumeRun::keep(Checkpoint checkpoint, const State& state) {
    if (shared_.journal == nullptr || state.empty() || !shared_.journal->worth_saving(state, since_kept_.seconds()))
        return;
    checkpoint.deviances = solved_.deviances;
    shared_.journal->save(site_.id, checkpoint, state, site_.monitor);
    since_kept_ = {};
}

// What the PSF cannot explain near an edge gets put outside the field of view, and the result is then black.
void VolumeRun::check_light_kept() const {
    const double background = input_.found.background;
    const double light = input_.data.mean - background;
    if (job_.findings || light <= 0.1 * background) return;
    if (sum_reaches(*estimate_, 0.03 * light * static_cast<double>(voxels(estimate_->shape())), site_.monitor)) return;
    site_.monitor.warn(
        {"light-lost",
         fmt::format("The result of {} is nearly black: its light is explained as coming from outside the image. "
                     "Check that the PSF is not wider than the image's finest detail, or use fewer iterations.",
                     job_.volume_name(site_.id))});
}

}  // namespace parfocal
