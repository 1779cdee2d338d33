#include "core/job/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "core/image/stopwatch.h"
#include "core/job/choose.h"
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
          selection_(job.selection()),
          info_(job.result_info()) {}

    std::uint64_t peak_bytes() const { return peak_bytes_; }
    /// Seconds for an iteration per voxel of the grid, if the run was long enough to tell.
    std::optional<double> pace() const {
        return timed_seconds_ > 0.05 ? std::optional(timed_seconds_ / timed_voxels_) : std::nullopt;
    }

    Record::Solved solve(const VolumeId& id, Sink& result) {
        report(id, "Reading");
        if (done_ > 0 && stopped()) return pass_on(id, result);
        Measurement data = read(id);
        const Psf& psf = checked_.psf(selection_.source(id).c);
        prepare(id, data.unmeasured > 0);

        RichardsonLucy solver(*workspace_, problem_, psf, data, checked_.parameters);
        Iteration state{.id = id, .device_bytes = workspace_->bytes(), .brightest = data.brightest};
        state.read = [&](const Point& origin, View out) { solver.read(origin, out); };
        do {
            report(id, fmt::format("Iteration {} of {}", solver.iterations() + 1, job_.settings.iterations));
            step(solver);
            state.number = solver.iterations();
            if (observer_.on_iteration) observer_.on_iteration(state);
        } while (solver.iterations() < job_.settings.iterations && !stopped());
        report(id, "Storing the result");
        solver.read(data.values.view());
        result.write(id, data.values.view());
        return {id, solver.iterations(), job_.settings.background, data.unmeasured, problem_.grid(), psf.origin};
    }

private:
    bool stopped() const { return observer_.should_stop && observer_.should_stop(); }

    /// Which volume of the image this is; empty if it has only one.
    std::string place(const VolumeId& id) const {
        return job_.image->info().volumes() > 1 ? job_.image->info().describe(selection_.source(id)) : "";
    }

    std::string name(const VolumeId& id) const {
        return place(id).empty() ? info_.name : fmt::format("{} ({})", info_.name, place(id));
    }

    void prepare(const VolumeId& id, bool masked) {
        Problem problem = choice_.problems[id.c];
        problem.masked = masked;
        if (workspace_ && problem == problem_) return;
        report(id, "Preparing " + choice_.device.name);
        workspace_.reset();  // First, so that two never hold memory at once.
        workspace_ = choice_.backend->create(problem);
        problem_ = problem;
        peak_bytes_ = std::max(peak_bytes_, workspace_->bytes());
    }

    void step(RichardsonLucy& solver) {
        // Some drivers compile a kernel when it first runs, so the first two iterations tell nothing of the pace.
        if (done_++ == 2) pace_.emplace();
        const Stopwatch one;
        solver.step();
        if (solver.iterations() <= 2) return;
        timed_seconds_ += one.seconds();
        timed_voxels_ += static_cast<double>(voxels(problem_.grid()));
    }

    Record::Solved pass_on(const VolumeId& id, Sink& result) {
        warn_once({"stopped-early", fmt::format("The run was stopped before {}. That volume and those after it are not "
                                                "deconvolved: they hold the raw data.",
                                                name(id))});
        result.write(id, job_.read_input(id).view());
        return {id};
    }

    Measurement read(const VolumeId& id) {
        std::optional<Volume> mask;
        if (job_.mask) {
            const VolumeId source = selection_.source(id);
            const ImageInfo& info = job_.mask->info();
            job_.mask->read({source.t % info.times, source.c % info.channels}, selection_.box.origin,
                            mask.emplace(info_.shape).view());
        }
        Measurement data = measure(job_.read_input(id), mask ? &*mask : nullptr, job_.settings.saturation);
        if (data.unmeasured == voxels(info_.shape)) {
            throw Error(Fault::File,
                        fmt::format("No voxel of {} is measured: each is NaN, saturated or masked out.", name(id)),
                        "Check the image, the saturation level and the mask, which must be zero only where a voxel is "
                        "not measured.");
        }
        if (data.not_finite > 0) {
            warn_once(
                {"not-finite",
                 fmt::format("{} holds {} voxels that are NaN or infinite. They are restored from those around them.",
                             name(id), data.not_finite)});
        }
        if (data.mean == 0) {
            warn_once({"no-light", fmt::format("{} holds no value above zero, so its result is zero too.", name(id))});
        } else if (data.mean < 0.9 * job_.settings.background) {
            warn_once(
                {"background-too-high",
                 fmt::format(
                     "The background of {:g} is above the mean of {}, {:.4g}, so dim structures will vanish. Lower it.",
                     job_.settings.background, name(id), data.mean)});
        }
        return data;
    }

    /// A long time series would otherwise repeat a warning thousands of times.
    void warn_once(const Warning& warning) {
        if (warned_.insert(warning.code).second) monitor_.warn(warning);
    }

    void report(const VolumeId& id, const std::string& stage) const {
        const auto total = static_cast<double>(info_.volumes() * job_.settings.iterations);
        const auto done = static_cast<double>(done_);
        Progress progress{place(id).empty() ? stage : fmt::format("{}, {}", stage, place(id)), done / total};
        if (pace_) progress.seconds_left = pace_->seconds() / (done - 2) * (total - done);
        monitor_.report(progress);
    }

    const Job& job_;
    const CheckedJob& checked_;
    Choice choice_;
    const Monitor& monitor_;
    const Observer& observer_;
    Selection selection_;
    ImageInfo info_;  ///< Of the result.
    Problem problem_;
    std::unique_ptr<Workspace> workspace_;
    std::uint64_t peak_bytes_ = 0;
    Index done_ = 0;
    std::optional<Stopwatch> pace_;
    double timed_seconds_ = 0, timed_voxels_ = 0;
    std::set<std::string> warned_;
};

}  // namespace

ImageInfo Job::result_info() const {
    ImageInfo info = selection().describe(image->info());
    info.type = SampleType::Float32;
    info.series = 1;
    info.warnings.clear();
    if (settings.voxel_size != VoxelSize{}) info.calibration.length_unit = Calibration().length_unit;
    for (int axis = 0; axis < 3; ++axis) {
        if (settings.voxel_size[axis]) info.calibration.voxel_um[axis] = settings.voxel_size[axis];
    }
    return info;
}

std::vector<std::string> Job::input_names() const {
    std::vector<std::string> names;
    for (const auto& source : {image, mask}) {
        if (source) names.push_back(source->info().name);
    }
    for (const auto& psf : psfs) names.push_back(psf->info().name);
    return names;
}

Volume Job::read_input(const VolumeId& id) const {
    const Selection part = selection();
    Volume volume(part.box.shape);
    image->read(part.source(id), part.box.origin, volume.view());
    return volume;
}

Record run(const Job& job, Machine& machine, Sink& result, const Monitor& monitor, const Observer& observer) {
    const Stopwatch stopwatch;
    const ImageInfo info = job.result_info();
    Record record{.settings = job.settings,
                  .image = info.name,
                  .mask = job.mask ? job.mask->info().name : "",
                  .voxel_um = info.calibration.voxel_um};
    for (const auto& psf : job.psfs) record.psfs.push_back(psf->info().name);
    Monitor recording = monitor;
    recording.on_warning = [&](const Warning& warning) {
        record.warnings.push_back(warning);
        monitor.warn(warning);
    };

    recording.report({"Reading the PSF"});
    const CheckedJob checked = preflight(job, recording);
    Choice choice = choose_backend(machine, job.settings, checked.problems, recording);
    record.engine = choice.engine;
    record.device = choice.device;

    Run solving(job, checked, std::move(choice), recording, observer);
    for (Index volume = 0; volume < info.volumes(); ++volume)
        record.volumes.push_back(solving.solve(info.volume(volume), result));
    record.peak_device_bytes = solving.peak_bytes();
    if (const std::optional<double> pace = solving.pace()) machine.remember_pace(record.device, record.engine, *pace);
    record.seconds = stopwatch.seconds();
    return record;
}

}  // namespace parfocal
