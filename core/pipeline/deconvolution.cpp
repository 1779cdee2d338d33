// Deconvolution as an operation: what it needs, and the path of one volume from reading to its result.
#include <fmt/format.h>

#include <cmath>
#include <future>
#include <list>

#include "core/base/workers.h"
#include "core/devices/choice.h"
#include "core/estimate/aberrations.h"
#include "core/estimate/haze.h"
#include "core/estimate/smoothing.h"
#include "core/estimate/trial.h"
#include "core/io/writer.h"
#include "core/pipeline/deskew.h"
#include "core/pipeline/preflight.h"
#include "core/pipeline/read_ahead.h"
#include "core/pipeline/volume_solver.h"

namespace parfocal {
namespace {

// These are from peak resident sizes: of the program, and of its samples of the noise.
constexpr std::uint64_t kProgramBytes = 25 * kMebibyte, kSampleBytes = 12 * kMebibyte;

/// Allows for every voxel that may turn out not to be measured.
Coverage coverage_of(const Job& job, const Settings& settings) {
    const SampleType type = job.image->info().type;
    const bool masked = job.mask || type == SampleType::Float32 || type == SampleType::Float64 ||
                        settings.saturation != kNeverSaturated || settings.hot_pixels.value_or(false) ||
                        !settings.before.empty() || job.choices;
    return masked ? Coverage::Masked : Coverage::Complete;
}

/// One kind of prior serves all channels, so that they can share a workspace. Each volume then has its own weight.
Prior prior_of(const Job& job) {
    for (const Index channel : job.selection().channels) {
        if (const Prior prior = job.settings.for_channel(channel).prior(); prior.kind != kNoPrior) return prior;
    }
    const auto smoothed = [](const auto& entry) { return entry.second.weight > 0; };
    return {job.choices && std::ranges::any_of(job.choices->recorded, smoothed) ? kRoughness : kNoPrior};
}

/// A fit serves the later time points too, unless it found nothing in a frame that showed far less than this one.
bool fit_holds(const Estimates& earlier, const Estimates& now, const ChannelPsf& psf) {
    return earlier.fitted &&
           (earlier.fitted != psf.used.stated || now.peak - now.mean < 2.5 * (earlier.peak - earlier.mean));
}

/// The estimates of the volumes so far, for the time points that come after them.
class TimeSeries {
public:
    TimeSeries(const ImageInfo& info, const RunState& state)
        : info_(info), before_(state.known.earlier), made_(info.volumes()) {
        for (std::promise<Estimates>& promise : made_) estimates_.emplace_back(promise.get_future());
        for (const auto& [id, solved] : state.finished) add(id, solved);
    }

    void add(const VolumeId& id, const Estimates& estimates) { made_[info_.number(id)].set_value(estimates); }

    /// Waits for what Known::earlier is for that volume.
    std::optional<Estimates> earlier_than(VolumeId id, const Monitor& monitor) const {
        if (--id.t < 0) return before_;
        const std::shared_future<Estimates>& last = estimates_[info_.number(id)];
        while (last.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) monitor.check();
        return last.get();
    }

private:
    const ImageInfo& info_;
    std::optional<Estimates> before_;
    std::vector<std::promise<Estimates>> made_;
    std::vector<std::shared_future<Estimates>> estimates_;
};

class Deconvolution final : public Operation {
public:
    Deconvolution(const Job& job, const Monitor& monitor) : job_(job) {
        const Settings& settings = job.settings;
        result = job.result_info();
        psfs = preflight(job, monitor);
        parameters_ = {settings.method == Method::Accelerated, settings.boundary, 0, prior_of(job),
                       voxel_aspect(job.scanned_info().calibration.voxel_um)};
        reader_ = std::make_unique<InputReader>(job);

        const auto count = static_cast<double>(
            settings.iterations.value_or(usual_iterations(settings.method) * (settings.searches() ? 3 : 2) / 2));
        // A count that is given asks for a result that is defined to the last digits.
        const bool counted = !settings.searches() || settings.by_channel.contains("iterations");
        workload = {.chunking = settings.chunking == Chunking::Auto && counted ? Chunking::Exact : settings.chunking,
                    .iterations = count * (settings.check ? 3 : 1),
                    .volumes = result.volumes(),
                    .kept_volumes = settings.check ? 8 : 0};
        for (const ChannelPsf& channel : psfs) {
            const Settings own = settings.for_channel(job.selection().channels[workload.problems.size()]);
            workload.problems.emplace_back(pose(shape_, channel.psf, parameters_, coverage_of(job, own))).sampled =
                true;
            const Shape margin = blend_margin(channel.psf);
            for (int axis = 0; axis < 3; ++axis) workload.margin[axis] = std::max(workload.margin[axis], margin[axis]);
        }
        workload.host_reserve = host_reserve();
        // A trial makes about three runs, each as long as the final one.
        const auto trial_size = static_cast<double>(trial_voxels(psfs.front().psf, shape_));
        const Index trials =
            settings.same_smoothing ? result.channels * std::min<Index>(result.times, 3) : result.volumes();
        if (settings.searches()) workload.trial_work = 3 * count * trial_size * static_cast<double>(trials);
        for (const ChannelPsf& channel : psfs) {
            workload.trial_work += HazeCost(channel.psf, shape_).work * static_cast<double>(result.times);
            if (channel.unknowns) workload.trial_work += kFitIterations * trial_size / 2;
        }
    }

    Layout lay_out(const Workload& work, const std::vector<DeviceUse>& devices, Machine& machine) const override {
        const auto backend_of = [&](const DeviceUse& use) -> Backend& { return machine.executor(use)->backend(); };
        return parfocal::lay_out(work, devices, backend_of, job_.settings);
    }

    void read_ahead() override {
        const bool small =
            16 * voxels(shape_) * sizeof(float) + workload.host_reserve < usable_host_bytes(job_.settings);
        if (!small || is_passed_on({}) || (job_.choices && !job_.choices->recorded.empty())) return;
        ahead_ = std::make_unique<ReadAhead>([this](const Monitor& monitor) {
            const VolumeId source = job_.selection().source({});
            return reader_->read(source, job_.selection().box, psfs.front().psf, Store(shape_), {},
                                 host_threads(job_.settings), job_.about_channel(monitor, source.c));
        });
    }

    void inspect(const Monitor& monitor) const override {
        Job job = job_;
        const Box whole = job.selection().box;
        const auto side =
            static_cast<Index>(std::sqrt(std::min(8e6, static_cast<double>(usable_host_bytes(job.settings)) / 32) /
                                         static_cast<double>(whole.shape.z))) +
            1;
        Box part = box_around(middle(whole.shape), {whole.shape.z, side, side}, whole.shape);
        part.origin = part.origin + whole.origin;
        // A mask may leave nothing of the middle, which is no fault.
        if (part != whole) job.mask.reset();
        InputReader reader(job);
        for (Index c = 0; c < result.channels; ++c) {
            if (is_passed_on({0, c})) continue;
            monitor.report({"Looking at the image"});
            const VolumeId source = job.selection().source({0, c});
            reader.read(source, part, psfs[c].psf, Store(part.shape), {}, host_threads(job.settings),
                        job.about_channel(monitor, source.c));
        }
    }

    const ChannelPsf& psf_of(Index channel, const Estimates& found, const Monitor& monitor) const override {
        if (!found.fitted || !psfs[channel].unknowns) return psfs[channel];
        const std::scoped_lock lock(modelling_);
        const auto made = std::ranges::find_if(fitted_, [&](const auto& entry) {
            return entry.first == channel && entry.second.used.fitted == found.fitted;
        });
        return made != fitted_.end()
                   ? made->second
                   : fitted_.emplace_back(channel, psfs[channel].fitted(*found.fitted, monitor)).second;
    }

    void run(Attempt& attempt) const override {
        const RunState& state = attempt.state;
        Turnstile reading;
        TimeSeries series(result, state);
        attempt.for_each_volume([&](const VolumeTask& task) -> Attempt::Outcome {
            if (is_passed_on(task.id)) {
                const auto turn = reading.enter(task.earlier_volumes, task.monitor);
                return {
                    {{}, task.id}, state.sink != nullptr ? as_result(job_, job_.input(task.id), task) : Reader(), true};
            }
            const std::optional<Estimates> known = known_of(state, task.id);
            std::optional<Input> input;
            std::future<void> preparing = prepare_device(attempt, task);
            if (const auto turn = reading.enter(task.earlier_volumes, task.monitor); !is_skipped(attempt, task))
                input = read(attempt, task, known);
            const ChannelPsf* psf = input ? &complete(attempt, task, *input, known.has_value(), series) : nullptr;
            series.add(task.id, input ? input->estimates : Estimates());
            if (preparing.valid()) {
                attempt.progress.report(task.id, "Preparing " + attempt.executor(0).device().name);
                preparing.get();
            }
            if (input) {
                VolumeSolver solver(attempt, task, std::move(*input), psf->psf, parameters_);
                if (state.sink == nullptr) return {solver.record()};
                if (const std::optional<Store> solved = solver.solve())
                    return {solver.record(), as_result(job_, solved->reader(), task, task.scratch.empty()),
                            solver.complete()};
            }
            attempt.monitor.warn({"stopped-early", fmt::format("The run was stopped before {}. That volume and those "
                                                               "after it are not deconvolved: they hold the raw data.",
                                                               job_.volume_name(task.id))});
            return {{{}, task.id}, as_result(job_, job_.input(task.id), task)};
        });
    }

private:
    bool is_passed_on(const VolumeId& id) const { return job_.passes_on(job_.selection().source(id).c); }

    /// Gives a volume's estimates if they were made before: by another task, an interrupted run or a repeated one.
    std::optional<Estimates> known_of(const RunState& state, const VolumeId& id) const {
        if (state.known.own) return state.known.own;
        if (job_.choices && job_.choices->recorded.contains(id)) return job_.choices->recorded.at(id);
        return state.journal != nullptr ? state.journal->estimates(id) : std::nullopt;
    }

    /// Adds to an input what takes iterations to find: the fit of the PSF, the haze and the smoothing. Gives the PSF.
    const ChannelPsf& complete(Attempt& attempt, const VolumeTask& task, Input& input, bool known,
                               const TimeSeries& series) const {
        const RunState& state = attempt.state;
        Monitor monitor = task.monitor;
        monitor.on_progress = [&](const Progress& progress) { attempt.progress.report(task.id, progress.stage); };
        Estimates& found = input.estimates;
        Parameters parameters = parameters_;
        parameters.background = found.background;
        const bool fits = !known && psfs[task.id.c].unknowns;
        const bool searches = job_.settings.for_channel(job_.selection().source(task.id).c).searches();
        const bool follows = searches && !known && !state.sampling;
        const std::optional<Estimates> earlier =
            fits || follows ? series.earlier_than(task.id, task.monitor) : std::nullopt;

        // Each of these steps keeps all cores busy, and their memory is planned only once.
        const std::scoped_lock lock(estimating_);
        Resources resources = resources_of(attempt, task);
        if (fits)
            found.fitted = earlier && fit_holds(*earlier, found, psfs[task.id.c])
                               ? *earlier->fitted
                               : fit(state, task, input, parameters, resources, monitor);
        const ChannelPsf& psf = psf_of(task.id.c, found, monitor);
        if (psf.psf.coarse && (state.sink != nullptr || (!known && searches)))
            add_haze(task, input, *psf.psf.coarse, parameters, resources, monitor);
        parameters.glow = input.glow;
        if (!known)
            static_cast<Smoothing&>(found) = smoothing_of(state, task, input, psf.psf, parameters,
                                                          follows ? earlier : std::nullopt, resources, monitor);
        if (std::uint64_t& bytes = attempt.uses.front().bytes; resources.taken > 0)
            bytes = std::max(bytes, resources.taken + attempt.executor(0).bytes());
        return psf;
    }

    PsfParameters fit(const RunState& state, const VolumeTask& task, const Input& input, const Parameters& parameters,
                      Resources& resources, const Monitor& monitor) const {
        if (job_.choices && job_.choices->fitted.contains(task.id.c)) return job_.choices->fitted.at(task.id.c);
        return fit_to_specimen(input.data, psfs[task.id.c], parameters, input.shared_noise, resources,
                               fitting_threads(job_.settings), monitor, [&] { return state.observer.stops(); });
    }

    void add_haze(const VolumeTask& task, Input& input, const CoarsePsf& psf, const Parameters& parameters,
                  Resources& resources, const Monitor& monitor) const {
        const Selection selection = job_.selection();
        const Box whole = job_.whole.value_or(selection.box);
        // A chunk on a cluster gets haze from beyond its own box too.
        const auto read_whole = [&](const Box& box) {
            if (!job_.whole) return input.data.part_of(box);
            return reader_
                ->read(selection.source(task.id), {whole.origin + box.origin, box.shape}, psfs[task.id.c].psf,
                       Store(box.shape), input.estimates, task.threads, {})
                .data;
        };
        const Haze haze = estimate_haze(
            {input.data, selection.box.origin - whole.origin, whole.shape, read_whole, psf, parameters, task.scratch},
            resources, monitor);
        std::tie(input.data.haze, input.data.mean_haze) = std::tie(haze.field, haze.mean);
        input.glow = std::min(input.glow, haze.least_core);
    }

    Smoothing smoothing_of(const RunState& state, const VolumeTask& task, const Input& input, const Psf& psf,
                           const Parameters& parameters, const std::optional<Estimates>& earlier, Resources& resources,
                           const Monitor& monitor) const {
        TrialInput trial{input.data,
                         psf,
                         job_.psfs.empty(),
                         input.estimates.gain,
                         input.shared_noise,
                         parameters,
                         job_.settings.for_channel(job_.selection().source(task.id).c),
                         earlier};
        if (state.shared && trial.settings.searches() && trial.settings.smoothing.value_or(0) == 0)
            return *state.shared;
        if (job_.choices && !job_.settings.same_smoothing) trial.tried = &job_.choices->tried[task.id];
        return choose_smoothing(trial, resources, monitor, [&] { return state.observer.stops(); });
    }

    /// A card compiles and allocates while the first volume is read and estimated. A wrong guess of the mask costs the
    /// buffers, but not the kernels.
    std::future<void> prepare_device(const Attempt& attempt, const VolumeTask& task) const {
        Executor& executor = attempt.executor(0);
        if (task.earlier_volumes > 0 || !task.layout.whole() || task.layout.devices.size() > 1 ||
            executor.engine() == Engine::Cpu || attempt.state.sink == nullptr)
            return {};
        return std::async(std::launch::async, [&, problem = task.problem(0).with_mask(job_.mask != nullptr)] {
            executor.lease(problem)->set_terms(ForwardModel(psfs[task.id.c].psf, problem).terms);
        });
    }

    Input read(Attempt& attempt, const VolumeTask& task, const std::optional<Estimates>& known) const {
        attempt.progress.report(task.id, "Reading");
        if (const std::unique_ptr<ReadAhead> ahead = std::move(ahead_); ahead && task.id == VolumeId() && !known)
            return ahead->get(attempt.monitor);
        const Selection selection = job_.selection();
        return reader_->read(selection.source(task.id), selection.box, psfs[task.id.c].psf, task.make_store(shape_),
                             known, task.threads, task.monitor);
    }

    /// Offers the first device to the estimates, with the memory that the solver leaves them.
    Resources resources_of(const Attempt& attempt, const VolumeTask& task) const {
        const DeviceUse& first = task.layout.devices.front();
        if (!runs_trials(first)) return {task.threads};
        // The chunks of a single volume come only after its estimates.
        const bool alone = !task.layout.whole() && result.volumes() == 1;
        if (alone) attempt.executor(0).rest();
        return {task.threads, &attempt.executor(0).backend(), first.room - (alone ? 0 : first.bytes)};
    }

    /// Counts the host's memory that is taken whatever the layout.
    std::uint64_t host_reserve() const {
        std::uint64_t all_psfs = 0, largest_psf = 0;
        Index estimating = 0;
        for (const ChannelPsf& channel : psfs) {
            const std::uint64_t bytes =
                (channel.psf.values.values().size_bytes() + channel.psf.back_projector.values().size_bytes()) *
                    (1 + channel.psf.layers.size()) +
                (channel.psf.coarse ? 2 * channel.psf.coarse->whole.values().size_bytes() : 0);
            all_psfs += channel.unknowns ? 2 * bytes : bytes;
            const Index crops = channel.unknowns ? fitting_threads(job_.settings) : job_.settings.searches() ? 1 : 0;
            estimating =
                std::max({estimating, HazeCost(channel.psf, shape_).grid, crops * trial_voxels(channel.psf, shape_)});
            largest_psf = std::max(largest_psf, bytes);
        }
        std::uint64_t reading = 0;
        for (const auto& source : {job_.image, job_.mask}) {
            if (!source) continue;
            // A piece is held as floats and as samples, and a block both packed and decoded.
            const std::uint64_t piece =
                voxels(source->pieces()[0].shape) * (sizeof(float) + sample_bytes(source->info().type));
            reading = std::max(reading, piece + 2 * source->block_bytes());
        }
        const std::uint64_t threads = host_threads(job_.settings);
        const std::uint64_t sweeping =
            threads * Sweeper::bytes_per_thread(workload.problems.front().shape(Space::Object));
        // A trial, like the haze, has four arrays of the object, a spectrum, and the OTF and the data, which are
        // smaller.
        const std::uint64_t trial = estimating * 7 * sizeof(float);
        const std::array stages{kSampleBytes + threads * reading + sweeping / 2 + trial, sweeping,
                                threads * kWriterBytesPerThread + deskew_bytes(job_)};
        // Reading, solving and writing overlap only between volumes.
        const std::uint64_t in_work =
            result.volumes() > 1 ? stages[0] + stages[1] + stages[2] : std::ranges::max(stages);
        return kProgramBytes + 2 * all_psfs + 4 * largest_psf + in_work + Workers::available_cores() * kMebibyte / 2;
    }

    Job job_;
    Shape shape_ = job_.selection().box.shape;  ///< A skewed volume is solved as it was scanned.
    Parameters parameters_;                     ///< Each volume adds its own background and smoothing to these.
    std::unique_ptr<InputReader> reader_;
    mutable std::mutex estimating_, modelling_;
    mutable std::list<std::pair<Index, ChannelPsf>>
        fitted_;  ///< These were made for a channel from its fitted parameters.
    mutable std::unique_ptr<ReadAhead> ahead_;
};

}  // namespace

std::unique_ptr<Operation> make_deconvolution(const Job& job, const Monitor& monitor) {
    return std::make_unique<Deconvolution>(job, monitor);
}

}  // namespace parfocal
