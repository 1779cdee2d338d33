#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>

#include "core/deconv/stopping.h"
#include "core/image/stopwatch.h"
#include "core/job/choose.h"
#include "core/job/input.h"
#include "core/job/preflight.h"

namespace parfocal {
namespace {

/// One run of a job, volume after volume on one backend.
class Run {
public:
    Run(const Job& job, const CheckedJob& checked, Choice choice, const Monitor& monitor, const Observer& observer)
        : job_(job),
          checked_(checked),
          choice_(std::move(choice)),
          monitor_(monitor),
          observer_(observer),
          info_(job.result_info()) {}

    std::uint64_t peak_bytes() const { return peak_bytes_; }
    /// Seconds for an iteration per voxel of the grid, if the run was long enough to tell.
    std::optional<double> pace() const {
        return timed_seconds_ > 0.05 ? std::optional(timed_seconds_ / timed_voxels_) : std::nullopt;
    }

    Record::Solved solve(const VolumeId& id, Sink& result) {
        solved_ = {id};
        steps_ = 0;
        steps_left_.reset();
        report("Reading");
        if (done_ > 0 && stopped()) return pass_on(result);
        Input input = prepare_input(job_, id, psf(), monitor_, precedents_[id.c]);
        prepare(input);
        solved_ = {id,
                   0,
                   input.background,
                   input.data.unmeasured,
                   problem_.grid(),
                   psf().origin,
                   input.offset,
                   input.camera.gain,
                   input.saturation,
                   input.hot_pixels};

        // A search that is stopped leaves its estimate.
        std::optional<Volume> estimate = input.iterations ? std::nullopt : search(input);
        if (!input.followed)
            precedents_[id.c] = {input.offset, input.background, input.data.mean,
                                 solved_.deviances.empty() ? 0 : *input.iterations};
        if (!estimate) estimate = restore(input);
        check_light_kept(input, *estimate);
        steps_left_ = 0;
        report("Storing the result");
        result.write(id, estimate->view());
        return solved_;
    }

private:
    bool stopped() const { return observer_.should_stop && observer_.should_stop(); }
    const Psf& psf() const { return checked_.psfs[solved_.id.c].psf; }

    /// A model of a PSF is never quite the microscope's, and late iterations only fit the difference.
    double toll() const { return (parameters_.accelerated ? 1e-4 : 1e-5) * (job_.psfs.empty() ? 12 : 1); }

    void prepare(const Input& input) {
        parameters_ = checked_.parameters;
        parameters_.background = input.background;
        Problem problem = choice_.problems[solved_.id.c];
        problem.masked = input.data.unmeasured > 0 || problem.judged || problem.layers > 1;
        if (workspace_ && problem == problem_) return;
        report("Preparing " + choice_.device.name);
        workspace_.reset();  // First, so that two never hold memory at once.
        workspace_ = choice_.backend->create(problem);
        problem_ = problem;
        peak_bytes_ = std::max(peak_bytes_, workspace_->bytes());
    }

    /// Sets the input's count.
    std::optional<Volume> search(Input& input) {
        std::optional<Volume> estimate;
        const Index most = most_iterations(job_.settings.method);
        report("Finding when to stop");
        solved_.deviances = search_for_stop(
            *workspace_, problem_, psf(), input.data, parameters_, most, toll(),
            [&](RichardsonLucy& solver, double deviance) {
                count_step();
                show(solver, input, 0, deviance);
                report(fmt::format("Finding when to stop, iteration {}", solver.iterations()));
                if (!stopped()) return true;
                monitor_.warn(
                    {"stopped-early", fmt::format("The run was stopped while it sought the count for {}, so one voxel "
                                                  "in 16 took no part there, and later volumes hold the raw data.",
                                                  job_.volume_name(solved_.id))});
                solved_.iterations = solver.iterations();
                solver.read(estimate.emplace(info_.shape).view());
                return false;
            });
        const Index best = best_iteration(solved_.deviances, toll());
        input.iterations = count_to_run(best, checked_.psfs[solved_.id.c].used.fwhm_voxels.x.value_or(2));
        if (best == most)
            monitor_.note(fmt::format("{} was still improving at {} iterations, where the automatic stop ends.",
                                      job_.volume_name(solved_.id), most));
        return estimate;
    }

    Volume restore(Input& input) {
        const Index count = *input.iterations;
        steps_left_ = count * (job_.settings.check ? 3 : 1);
        RichardsonLucy solver(*workspace_, problem_, psf(), input.data, parameters_);
        do {
            report(fmt::format("Iteration {} of {}", solver.iterations() + 1, count));
            step(solver, count);
            show(solver, input, count, {});
        } while (solver.iterations() < count && !stopped());
        solved_.iterations = solver.iterations();
        const bool checking = job_.settings.check && !stopped();
        // Unless the data are needed again, the estimate takes their place.
        Volume estimate = checking ? Volume(info_.shape) : std::move(input.data.values);
        solver.read(estimate.view());
        if (checking) check(input, estimate, solver.read_model());
        return estimate;
    }

    /// What the PSF cannot explain near an edge gets put outside the field of view, and the result is then black.
    void check_light_kept(const Input& input, const Volume& estimate) const {
        const double light = input.data.mean - input.background;
        const double kept = std::reduce(estimate.values().begin(), estimate.values().end(), 0.0) /
                            static_cast<double>(voxels(info_.shape));
        if (light <= 0.1 * input.background || kept >= 0.03 * light) return;
        monitor_.warn(
            {"light-lost",
             fmt::format("The result of {} is nearly black: its light is explained as coming from outside the image. "
                         "Check that the PSF is not wider than the image's finest detail, or use fewer iterations.",
                         job_.volume_name(solved_.id))});
    }

    void check(const Input& input, const Volume& estimate, Volume model) {
        const std::optional<double>& gain = input.camera.gain;
        if (!gain) {
            return monitor_.warn({"not-checked", fmt::format("The noise of {} is not that of counted photons, so it "
                                                             "gets no trust map. Use the data as the camera gave them.",
                                                             job_.volume_name(solved_.id))});
        }
        std::array<Measurement, 2> halves = split_photons(input.data, *gain);
        const auto resolution = [&] {
            return shell_resolution(halves[0].values, halves[1].values, input.data.brightest, parameters_.spacing);
        };
        const Resolution before = resolution();
        Parameters parameters = parameters_;
        parameters.background /= 2;
        for (Measurement& half : halves) {
            RichardsonLucy solver(*workspace_, problem_, psf(), half, parameters);
            while (solver.iterations() < solved_.iterations) {
                report(fmt::format("Checking with half {} of the photons, iteration {}", &half - halves.data() + 1,
                                   solver.iterations() + 1));
                if (stopped()) return;
                step(solver, solved_.iterations);
            }
            solver.read({}, half.values.view());
        }
        solved_.resolution = {before, resolution()};
        if (observer_.on_checked)
            observer_.on_checked(solved_.id, disagreement(estimate, halves[0].values, halves[1].values),
                                 residual(input.data, std::move(model), *gain));
    }

    void show(RichardsonLucy& solver, const Input& input, Index count, std::optional<double> deviance) const {
        if (!observer_.on_iteration) return;
        observer_.on_iteration({.id = solved_.id,
                                .number = solver.iterations(),
                                .count = count,
                                .deviance = deviance,
                                .device_bytes = workspace_->bytes(),
                                .brightest = input.data.brightest,
                                .read = [&](const Point& origin, View out) { solver.read(origin, out); }});
    }

    void count_step() {
        // Some drivers compile a kernel when it first runs, so the first two iterations tell nothing of the pace.
        if (++done_ == 2) pace_.emplace();
        ++steps_;
        if (steps_left_) --*steps_left_;
    }

    void step(RichardsonLucy& solver, Index count) {
        const Stopwatch one;
        solver.step(solver.iterations() + 1 == count);
        count_step();
        if (solver.iterations() <= 2 || problem_.layers > 1) return;
        timed_seconds_ += one.seconds();
        timed_voxels_ += static_cast<double>(voxels(problem_.grid()));
    }

    Record::Solved pass_on(Sink& result) {
        monitor_.warn({"stopped-early", fmt::format("The run was stopped before {}. That volume and those after it are "
                                                    "not deconvolved: they hold the raw data.",
                                                    job_.volume_name(solved_.id))});
        result.write(solved_.id, job_.read_input(solved_.id).view());
        return solved_;
    }

    void report(const std::string& stage) {
        // While the count is sought, a guess that keeps ahead of it stands in.
        const auto left =
            static_cast<double>(steps_left_.value_or(steps_ + 2 * usual_iterations(job_.settings.method)));
        const double whole = std::max(static_cast<double>(steps_) + left, 1.0);
        const auto later = static_cast<double>(info_.volumes() - 1 - info_.number(solved_.id));
        fraction_ = std::max(fraction_, 1 - (later + left / whole) / static_cast<double>(info_.volumes()));
        const ImageInfo& image = job_.image->info();
        Progress progress{
            image.volumes() > 1 ? fmt::format("{}, {}", stage, image.describe(selection_.source(solved_.id))) : stage,
            fraction_};
        if (done_ > 2 && steps_left_)
            progress.seconds_left = pace_->seconds() / static_cast<double>(done_ - 2) * (left + later * whole);
        monitor_.report(progress);
    }

    const Job& job_;
    const CheckedJob& checked_;
    Choice choice_;
    const Monitor& monitor_;
    const Observer& observer_;
    Selection selection_ = job_.selection();
    ImageInfo info_;  ///< Of the result.
    std::vector<std::optional<Precedent>> precedents_{static_cast<std::size_t>(info_.channels)};
    Problem problem_;
    std::unique_ptr<Workspace> workspace_;
    std::uint64_t peak_bytes_ = 0;
    Index done_ = 0;
    double fraction_ = 0;
    std::optional<Stopwatch> pace_;
    double timed_seconds_ = 0, timed_voxels_ = 0;

    // Of the volume in hand.
    Record::Solved solved_;
    Parameters parameters_;
    Index steps_ = 0;
    std::optional<Index> steps_left_;
};

/// Hashes the inputs beside the run, since that can take as long as a GPU needs for all the rest.
class Hashing {
public:
    explicit Hashing(const Job& job)
        : hashes_(std::async(std::launch::async, [this, &job] {
              return job.input_hashes({.is_cancelled = [this] { return abandoned_.load(); }});
          })) {}
    ~Hashing() { abandoned_ = true; }
    Hashing(const Hashing&) = delete;
    Hashing& operator=(const Hashing&) = delete;

    Record::Inputs get(const Monitor& monitor) {
        while (hashes_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) monitor.check();
        return hashes_.get();
    }

private:
    std::atomic<bool> abandoned_ = false;
    std::future<Record::Inputs> hashes_;
};

}  // namespace

Record run(const Job& job, Machine& machine, Sink& result, const Monitor& monitor, const Observer& observer) {
    const Stopwatch stopwatch;
    const ImageInfo info = job.result_info();
    Record record{.settings = job.settings, .voxel_um = info.calibration.voxel_um};
    record.inputs = {info.name, {}, job.mask ? job.mask->info().name : ""};
    for (const auto& psf : job.psfs) record.inputs.psfs.push_back(psf->info().name);
    const Monitor recording = recording_warnings(monitor, record.warnings);
    Hashing hashing(job);

    recording.report({"Preparing the PSF"});
    const CheckedJob checked = preflight(job, recording);
    for (const ChannelPsf& psf : checked.psfs) record.psfs.push_back(psf.used);
    Choice choice = choose_backend(machine, job.settings, checked.problems, recording);
    record.engine = choice.engine;
    record.device = choice.device;

    Run solving(job, checked, std::move(choice), recording, observer);
    for (Index volume = 0; volume < info.volumes(); ++volume)
        record.volumes.push_back(solving.solve(info.volume(volume), result));
    record.peak_device_bytes = solving.peak_bytes();
    if (const std::optional<double> pace = solving.pace()) machine.remember_pace(record.device, record.engine, *pace);
    record.hashes = hashing.get(monitor);
    record.seconds = stopwatch.seconds();
    return record;
}

}  // namespace parfocal
