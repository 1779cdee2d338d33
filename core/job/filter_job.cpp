#include "core/job/filter_job.h"

#include <fmt/format.h>

#include <mutex>

#include "core/image/rows.h"
#include "core/image/staged.h"
#include "core/image/stopwatch.h"
#include "core/image/text.h"
#include "core/image/version.h"
#include "core/io/samples.h"
#include "core/job/choose.h"
#include "core/job/result_files.h"
#include "core/job/team.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

/// The image as the settings describe it, whole.
ImageInfo described(const FilterJob& job) {
    return Job{.image = job.image, .settings = {.voxel_size = job.settings.voxel_size}}.result_info();
}

ImageInfo result_of(const FilterJob& job, const Filter& filter) {
    ImageInfo info = Job{.image = job.image, .settings = job.settings}.result_info();
    info.type = filter.result_type(job.image->info().type);
    return info;
}

/// Goes down the devices that the settings allow until one has done each volume.
class FilterRun {
public:
    FilterRun(const FilterJob& job, Machine& machine, const Monitor& monitor, const fs::path& scratch)
        : job_(job),
          machine_(machine),
          monitor_(recording_warnings(monitor, record_.warnings)),
          filter_(make_filter(job.step, described(job), job.images)),
          info_(result_of(job, *filter_)),
          selection_(job.image->info(), job.settings.crop, job.settings.channels, job.settings.times),
          // The image, the result and two volumes between them, in half of the memory.
          scratch_(voxels(job.image->info().shape) * std::uint64_t{48} > usable_host_bytes(job.settings) ? scratch
                                                                                                         : ""),
          image_(*job.image, scratch_) {
        validate(job.settings);
        for (const Warning& warning : job.image->info().warnings) monitor_.warn(warning);
        const bool only_cpu =
            job.settings.device == "cpu" || (job.settings.device == "auto" && job.settings.engine == Engine::Cpu);
        candidates_ = candidates(only_cpu ? Inventory{{machine.processor()}} : machine.inventory(), job.settings);
        if (std::error_code unknown; !scratch_.empty()) fs::create_directories(scratch_, unknown);
        machine_.watch(monitor_);
    }

    ~FilterRun() {
        bench_.reset();
        machine_.watch({});
        machine_.rest();
    }

    FilterRun(const FilterRun&) = delete;
    FilterRun& operator=(const FilterRun&) = delete;

    const Filter& filter() const { return *filter_; }
    const ImageInfo& info() const { return info_; }
    const Monitor& monitor() const { return monitor_; }
    const fs::path& scratch() const { return scratch_; }

    void compute(const VolumeId& id, const SampleStore& out) {
        // A preview is not worth decoding a whole volume for.
        if (2 * voxels(info_.shape) > voxels(image_.info().shape)) {
            std::mutex asking;
            const auto check = [&] {
                const std::scoped_lock lock(asking);
                monitor_.check();
            };
            image_.stage(selection_.source(id), check, host_threads(job_.settings));
        }
        for (;;) {
            try {
                return attempt(id, out);
            } catch (const DeviceFailure& failure) {
                step_down(failure);
            }
        }
    }

    FilterRecord finish() {
        record_.seconds = stopwatch_.seconds();
        return record_;
    }

private:
    void set_up() {
        const auto& [device, engine] = candidates_.at(rung_);
        monitor_.report({"Preparing " + device.name});
        try {
            station_ = machine_.station(device, engine);
            machine_.verify(*station_);
        } catch (const Error& error) {
            // An engine that is missing, or fails its self-test, is passed over too.
            if (error.fault() != Fault::Resource) throw;
            throw DeviceFailure(error, false);
        }
        const std::uint64_t host_share = device.shares_host_memory ? usable_host_bytes(job_.settings) / 4 : UINT64_MAX;
        record_.device = {device, engine, 0,
                          lowered_room_.value_or(std::min(usable_bytes(device, job_.settings), host_share))};
        bench_.emplace(station_->backend(), device, record_.device.room, monitor_);
        bench_->scratch = scratch_;
        bench_->volumes = info_.volumes();
    }

    void attempt(const VolumeId& id, const SampleStore& out) {
        if (!bench_) set_up();
        if (!prepared_) filter_->prepare(*bench_, *job_.image);
        prepared_ = true;
        bench_->tally.tiles = 0;
        bench_->on_tile = [this, first = static_cast<double>(info_.number(id)), done = 0.0](Index more) mutable {
            done = std::min(done + static_cast<double>(more) / static_cast<double>(voxels(info_.shape)), 1.0);
            monitor_.report({find_filter(job_.step.name).label, (first + done) / static_cast<double>(info_.volumes())});
        };
        filter_->apply(*bench_, image_, selection_.source(id), selection_.box, out);
        record_.chunks = std::max(record_.chunks, bench_->tally.tiles);
        record_.transformed = bench_->tally.transformed;
        record_.device.bytes = bench_->tally.peak_bytes;
        record_.device.tasks += bench_->tally.tiles;
    }

    /// To less memory, or else to the next engine or device. Throws if there is none. Only while `failure` is being
    /// handled.
    void step_down(const DeviceFailure& failure) {
        const bool was_working = bench_.has_value();
        bench_.reset();
        if (station_) machine_.forget(*std::exchange(station_, nullptr));
        if (failure.out_of_memory && was_working && record_.device.room > 16 << 20) {
            lowered_room_ = std::min<std::uint64_t>(record_.device.room / 2, 1 << 30);
            return;
        }
        // Of a device's engines, the first has the most to tell.
        if (rung_ == 0 || candidates_[rung_ - 1].device.id != candidates_[rung_].device.id)
            cause_ = std::current_exception();
        if (++rung_ == candidates_.size()) std::rethrow_exception(cause_);
        lowered_room_.reset();
        const auto& [device, engine] = candidates_[rung_];
        monitor_.warn({"fallback", fmt::format("{} Parfocal tries the {} engine on {}.", failure.cause(),
                                               engine_name(engine), device.name)});
    }

    const FilterJob& job_;
    Machine& machine_;
    Stopwatch stopwatch_;
    FilterRecord record_{job_.step, job_.settings, job_.image->info().name};
    Monitor monitor_;
    std::unique_ptr<Filter> filter_;
    ImageInfo info_;
    Selection selection_;
    fs::path scratch_;
    StagedSource image_;
    std::vector<Candidate> candidates_;
    std::size_t rung_ = 0;
    std::optional<std::uint64_t> lowered_room_;
    std::shared_ptr<Station> station_;
    std::optional<Workbench> bench_;
    std::exception_ptr cause_;
    bool prepared_ = false;
};

/// A picture has no room for a scale, so its values must stay those of the image.
SampleType type_for_png(const FilterJob& job, const Filter& filter, const fs::path& path) {
    const ImageInfo& image = job.image->info();
    const Selection part(image, {}, job.settings.channels, {});
    if ((part.channels.size() == 2 || part.channels.size() == 4) &&
        !(image.alpha && part.channels.back() == image.channels - 1)) {
        throw Error(
            Fault::Usage,
            fmt::format("{} would take the last of {} channels for opacity.", to_utf8(path), part.channels.size()),
            "End the name in .tif, .ome.tif or .ome.zarr.");
    }
    const SampleType own = image.type;
    if (filter.keeps_units() && (own == SampleType::Uint8 || own == SampleType::Uint16)) return own;
    throw Error(Fault::Usage,
                fmt::format("{} holds only 8 or 16 bits, in which this result would be lost.", to_utf8(path)),
                "End the name in .tif, .ome.tif or .ome.zarr.");
}

/// From floats. Says whether they all fit.
bool round_into(const SampleStore& store, const Box& box, float gain, SampleType type, std::span<std::byte> samples) {
    std::vector<float> values(voxels(box.shape));
    store.read(box, std::as_writable_bytes(std::span(values)));
    for (float& value : values) value *= gain;
    to_samples(values, type, samples);
    const RowSummary found = summarize(values);
    return found.min >= -0.5F && found.max <= (type == SampleType::Uint8 ? 255.5F : 65535.5F);
}

}  // namespace

bool is_for_filters(const Setting& setting) { return setting.of_machine || setting.of_image; }

ImageInfo FilterJob::result_info() const { return result_of(*this, *make_filter(step, described(*this), images)); }

bool FilterJob::keeps_units() const { return make_filter(step, described(*this), images)->keeps_units(); }

Json json_of(const FilterRecord& record) {
    Json options = Json::object(), settings = json_of(record.settings), device = json_of(record.device.device);
    for (const FilterOption& option : find_filter(record.step.name).options) {
        const std::string value = record.step.text(option.name);
        options[option.name] = value.empty() ? Json() : Json(value);
    }
    for (const Setting& setting : all_settings()) {
        if (!is_for_filters(setting)) settings.erase(key_of(setting));
    }
    return {{"format", kFilterRecordFormat},
            {"version", version()},
            {"filter", record.step.name},
            {"options", options},
            {"input", record.input},
            {"output", record.output.empty() ? Json() : Json(record.output)},
            {"settings", settings},
            {"engine", engine_name(record.device.engine)},
            {"devices", Json::array({device})},
            {"method", record.transformed ? "fft" : "direct"},
            {"chunks", record.chunks},
            {"peak_device_bytes", record.device.bytes},
            {"seconds", record.seconds},
            {"warnings", json_of(record.warnings)}};
}

FilterRecord run_filter(const FilterJob& job, Machine& machine, std::span<std::byte> result, const Monitor& monitor) {
    FilterRun run(job, machine, monitor, job.scratch.empty() ? default_scratch_folder() : job.scratch);
    const ImageInfo& info = run.info();
    if (result.size() != info.bytes()) throw Error(Fault::Usage, "The array for the result has the wrong size.");
    const std::size_t bytes = result.size() / info.volumes();
    for (Index number = 0; number < info.volumes(); ++number)
        run.compute(info.volume(number), {info.shape, result.subspan(number * bytes, bytes)});
    return run.finish();
}

FilterRecord filter_to_file(const FilterJob& job, Machine& machine, const fs::path& path, OutputPolicy policy,
                            const Monitor& monitor) {
    const fs::path output = without_slash(path);
    FilterRun run(job, machine, monitor, job.scratch.empty() ? folder_of(output) : job.scratch);
    for (const std::string& name : Job{job.image}.input_names()) policy.inputs.push_back(to_path(name));
    for (const std::string& name : job.step.files()) policy.inputs.push_back(to_path(name));
    ImageInfo info = run.info();
    info.name = to_utf8(output);
    if (output_format(output) == OutputFormat::Png) info.type = type_for_png(job, run.filter(), output);
    const std::unique_ptr<ImageWriter> writer = make_writer(output, info, policy, host_threads(job.settings));
    OutputFile record_file(record_path(output), policy);

    const SampleStore store(info.shape, sample_bytes(run.info().type), run.scratch());
    // A PNG of 1, 2 or 4 bits is read as its numbers, and is written in 8 with the same white.
    const ImageInfo& image = job.image->info();
    const float white =
        image.format == "PNG" && image.bit_depth ? 255.0F / static_cast<float>((1 << *image.bit_depth) - 1) : 1;
    std::mutex telling;
    for (Index number = 0; number < info.volumes(); ++number) {
        run.compute(info.volume(number), store);
        writer->write_samples(info.volume(number), [&](const Box& box, std::span<std::byte> samples) {
            if (info.type == run.info().type) store.read(box, samples);
            const bool fit = info.type == run.info().type || round_into(store, box, white, info.type, samples);
            const std::scoped_lock lock(telling);
            run.monitor().check();
            if (fit) return;
            run.monitor().warn({"values-changed",
                                fmt::format("Some values do not fit the {} of {}, and were clipped. A .tif keeps them.",
                                            type_name(info.type), info.name)});
        });
    }
    Output& image_file = writer->finish();
    FilterRecord record = run.finish();
    record.output = info.name;
    record_file.write(json_text(json_of(record)));
    Output::publish({&image_file, &record_file});
    return record;
}

}  // namespace parfocal
