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
    Run(const Job& job, const CheckedJob& checked, Choice choice, const Monitor& monitor)
        : job_(job), checked_(checked), choice_(std::move(choice)), monitor_(monitor), info_(job.image->info()) {}

    std::uint64_t peak_bytes() const { return peak_bytes_; }

    Record::Solved solve(const VolumeId& id, Sink& result) {
        report(id, "Reading");
        Measurement data = read(id);
        const std::size_t which = checked_.psfs.size() == 1 ? 0 : id.c;
        Problem problem = choice_.problems[which];
        problem.masked = data.unmeasured > 0;
        if (!workspace_ || problem != problem_) {
            report(id, "Preparing " + choice_.device.name);
            workspace_.reset();  // First, so that two never hold memory at once.
            workspace_ = choice_.backend->create(problem);
            problem_ = problem;
            peak_bytes_ = std::max(peak_bytes_, workspace_->bytes());
        }

        RichardsonLucy solver(*workspace_, problem, checked_.psfs[which], data, checked_.parameters);
        while (solver.iterations() < job_.settings.iterations) {
            report(id, fmt::format("Iteration {} of {}", solver.iterations() + 1, job_.settings.iterations));
            // Some drivers compile a kernel when it first runs, so the first two iterations tell nothing of the pace.
            if (done_ == 2) pace_.emplace();
            solver.step();
            ++done_;
        }
        report(id, "Storing the result");
        solver.read(data.values.view());
        result.write(id, data.values.view());
        return {id,
                solver.iterations(),
                job_.settings.background,
                data.unmeasured,
                problem.grid(),
                checked_.psfs[which].origin};
    }

private:
    std::string name(const VolumeId& id) const {
        return info_.volumes() > 1 ? fmt::format("{} ({})", info_.name, info_.describe(id)) : info_.name;
    }

    Measurement read(const VolumeId& id) {
        std::optional<Volume> mask;
        if (job_.mask) mask = job_.mask->read({id.t % job_.mask->info().times, id.c % job_.mask->info().channels});
        Measurement data = measure(job_.image->read(id), mask ? &*mask : nullptr, job_.settings.saturation);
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
        Progress progress{info_.volumes() > 1 ? fmt::format("{}, {}", stage, info_.describe(id)) : stage, done / total};
        if (pace_) progress.seconds_left = pace_->seconds() / (done - 2) * (total - done);
        monitor_.report(progress);
    }

    const Job& job_;
    const CheckedJob& checked_;
    Choice choice_;
    const Monitor& monitor_;
    const ImageInfo& info_;
    Problem problem_;
    std::unique_ptr<Workspace> workspace_;
    std::uint64_t peak_bytes_ = 0;
    Index done_ = 0;
    std::optional<Stopwatch> pace_;
    std::set<std::string> warned_;
};

}  // namespace

ImageInfo Job::result_info() const {
    ImageInfo info = image->info();
    info.type = SampleType::Float32;
    info.series = 1;
    info.warnings.clear();
    if (settings.voxel_size != VoxelSize{}) info.calibration.length_unit = Calibration().length_unit;
    for (int axis = 0; axis < 3; ++axis) {
        if (settings.voxel_size[axis]) info.calibration.voxel_um[axis] = settings.voxel_size[axis];
    }
    return info;
}

Record run(const Job& job, Machine& machine, Sink& result, const Monitor& monitor) {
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
    std::vector<Problem> problems;
    problems.reserve(checked.psfs.size());
    for (const Psf& psf : checked.psfs)
        problems.push_back(pose(info.shape, psf, checked.parameters, job.mask || job.settings.saturation));
    Choice choice = choose_backend(machine, job.settings, problems, recording);
    record.engine = choice.engine;
    record.device = choice.device;

    Run solving(job, checked, std::move(choice), recording);
    for (Index volume = 0; volume < info.volumes(); ++volume)
        record.volumes.push_back(solving.solve(info.volume(volume), result));
    record.peak_device_bytes = solving.peak_bytes();
    record.seconds = stopwatch.seconds();
    return record;
}

}  // namespace parfocal
