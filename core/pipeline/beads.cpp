#include "core/pipeline/beads.h"

#include <fmt/format.h>

#include "core/base/host_memory.h"
#include "core/base/text.h"
#include "core/estimate/clipping.h"
#include "core/estimate/lean.h"
#include "core/image/statistics.h"
#include "core/pipeline/result_files.h"
#include "core/psf/prepare.h"
#include "core/psf/shear.h"

namespace parfocal {

BeadOutcome distil_beads(const std::shared_ptr<const Source>& source, const BeadJob& job, const Monitor& monitor) {
    const ImageInfo& info = source->info();
    require_host_memory(3 * voxels(info.shape) * sizeof(float), "Distilling " + info.name);
    const VoxelSize own = overridden(job.assumed_voxel_um, info.calibration.voxel_um);
    Job scan{.image = source, .settings = job.settings};
    scan.settings.voxel_size = overridden(own, job.settings.voxel_size);
    DistilOptions options{
        .name = info.name, .voxel_um = scan.upright_voxel_um(), .bead_um = job.bead_um, .shear = scan.shear()};
    if (options.shear) check_lean(scan, monitor);
    BeadOutcome outcome;
    std::vector<Volume> psfs;
    for (Index c = 0; c < info.channels; ++c) {
        Volume stack = source->read({0, c});
        if (c == 0)
            outcome.overview = options.shear ? project_maximum(unsheared(stack, *options.shear, 0).view(), kAxisZ)
                                             : project_maximum(stack.view(), kAxisZ);
        if (info.channels > 1) options.name = fmt::format("{} (channel {})", info.name, c + 1);
        Sweeper sweeper;
        options.saturation = find_ceiling(Store(stack), info, sweeper);
        Distilled distilled = distil_psf(std::move(stack), options, monitor);
        psfs.push_back(std::move(distilled.psf));
        outcome.shifts.push_back(distilled.shift);
        outcome.beads.push_back(std::move(distilled.beads));
        options.reference = outcome.beads.front();
    }
    outcome.voxel_um = options.voxel_um;
    outcome.psfs = centred(psfs, options.voxel_um, record_of_shifts(outcome.shifts));
    return outcome;
}

BeadOutcome distil_file(const BeadJob& job, OutputPolicy policy, const Monitor& monitor) {
    const std::shared_ptr<const Source> source = open_input(job.beads, job.settings);
    BeadOutcome outcome = distil_beads(source, job, monitor);
    policy.protect(source->info().files);
    save_psfs(*outcome.psfs, job.output, policy);
    return outcome;
}

std::vector<PsfUsed> fit_psfs(Job job, Machine& machine, const Monitor& monitor) {
    job.settings.fit_psf = true;
    if (!job.psfs.empty()) {
        std::vector<PsfUsed> fitted;
        for (const ChannelPsf& psf : make_psfs(job, monitor)) fitted.push_back(psf.used);
        return fitted;
    }
    // A count leaves out the trial of the smoothing.
    job.settings.iterations = 1;
    job.settings.times = {job.selection().times.front()};
    job.settings.device = "cpu";
    return estimate(plan(job, machine, monitor), machine, {}, monitor).psfs;
}

std::shared_ptr<Image> fitted_image(const std::vector<PsfUsed>& psfs, const ImageInfo& image,
                                    const std::optional<Shape>& shape, const Monitor& monitor) {
    const VoxelSize size = upright_voxel(image.skew, image.calibration.voxel_um);
    const Zyx<double> voxel_um = voxel_for_model(size);
    if (shape)
        require_host_memory(3 * psfs.size() * voxels(*shape) * sizeof(float), "A PSF of " + format_shape(*shape));
    std::vector<Volume> volumes;
    std::vector<Zyx<double>> shifts;
    for (const PsfUsed& psf : psfs) {
        const PsfParameters parameters = psf.fitted.value_or(psf.stated.value());
        Volume& values = volumes.emplace_back(
            shape
                ? model_psf(parameters, *shape, voxel_um, monitor)
                : PsfModel(parameters, image.shape, voxel_um, 1, PsfModel::Form::TwoScales).whole(parameters, monitor));
        if (shifts.emplace_back(psf.shift) == Zyx<double>{}) continue;
        values = resample(values, {-psf.shift.z, -psf.shift.y, -psf.shift.x}, {1, 1, 1}, values.shape(), {});
    }
    return centred(volumes, size, record_of_shifts(shifts));
}

}  // namespace parfocal
