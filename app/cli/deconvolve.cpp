#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/commands.h"
#include "core/image/text.h"
#include "core/io/open.h"
#include "core/job/comparison.h"
#include "core/job/plan.h"
#include "core/job/preset.h"
#include "core/job/report.h"
#include "core/job/result_files.h"

namespace parfocal::cli {
namespace {

/// Passes volumes on, and draws the first beside its input.
class ComparingSink final : public Sink {
public:
    ComparingSink(Sink& next, const Job& job, OutputFile* picture) : next_(next), job_(job), picture_(picture) {}

    void write(const VolumeId& id, ConstView volume) override {
        next_.write(id, volume);
        if (picture_ == nullptr || id != VolumeId{}) return;
        picture_->write(0, encode_png(draw_comparison(job_.read_input(id).view(), volume,
                                                      job_.result_info().calibration.voxel_um)));
    }

private:
    Sink& next_;
    const Job& job_;
    OutputFile* picture_;
};

/// A record's names count from where its run was started. Failing that, the file may lie beside the record.
std::string locate(const std::string& name, const std::string& record) {
    const std::filesystem::path beside = to_path(record).parent_path() / to_path(name).filename();
    std::error_code unknown;
    return name.empty() || std::filesystem::exists(to_path(name), unknown) || !std::filesystem::exists(beside, unknown)
               ? name
               : to_utf8(beside);
}

/// The job of the flags, over that of the file of settings. Adds its files to `policy`.
Job make_job(const DeconvolveArguments& arguments, const Record& earlier, OutputPolicy& policy) {
    Job job{.settings = earlier.settings};
    for (const auto& [setting, text] : arguments.flags) setting->set(job.settings, text);
    const auto open = [&](const std::string& name) { return open_image(policy.inputs.emplace_back(to_path(name))); };
    const auto given_or_recorded = [&](const std::string& given, const std::string& recorded) {
        return given.empty() ? locate(recorded, arguments.settings) : given;
    };
    const std::string image = given_or_recorded(arguments.image, earlier.inputs.image);
    if (image.empty()) throw Error(Fault::Usage, "No image was given.", "See 'parfocal deconvolve --help'.");
    job.image = open(image);
    for (const std::string& psf : arguments.psfs) job.psfs.push_back(open(psf));
    const bool modelled = std::ranges::any_of(arguments.flags, [](const auto& flag) { return flag.first->of_optics; });
    for (const std::string& psf :
         arguments.psfs.empty() && !modelled ? earlier.inputs.psfs : std::vector<std::string>())
        job.psfs.push_back(open(locate(psf, arguments.settings)));
    if (const std::string mask = given_or_recorded(arguments.mask, earlier.inputs.mask); !mask.empty())
        job.mask = open(mask);
    return job;
}

Report dry_run(const Job& job, Machine& machine, const Monitor& monitor) {
    const Plan planned = plan(job, machine, monitor);
    Json psfs = Json::array();
    for (const ChannelPsf& psf : planned.psfs) psfs.push_back(json_of(psf.used));
    return {{{"format", kRecordFormat},
             {"dry_run", true},
             {"settings", json_of(job.settings)},
             {"engine", engine_name(planned.engine)},
             {"devices", Json::array({json_of(planned.device)})},
             {"chunks", planned.chunks.size()},
             {"peak_device_bytes", planned.needed_bytes},
             {"expected_seconds", planned.seconds},
             {"psfs", psfs},
             {"volumes", Json::array()},
             {"warnings", json_of(planned.warnings)}},
            fmt::format("It would take about {} on {} ({} engine), with {} of {}. Nothing was written.\n",
                        format_duration(planned.seconds), planned.device.name, engine_name(planned.engine),
                        format_bytes(planned.needed_bytes), format_bytes(planned.available_bytes))};
}

void tell_of(const Record& record, const Monitor& monitor) {
    const Record::Solved& first = record.volumes.front();
    monitor.note(fmt::format("PSF: {}.", fmt::join(record.psfs.front().steps, "; ")));
    monitor.note(fmt::format("Deconvolved in {} on {} ({} engine): {} iterations, offset {:.4g}, background {:.4g}{}.",
                             format_duration(record.seconds), record.device.name, engine_name(record.engine),
                             first.iterations, first.offset, first.background,
                             record.volumes.size() > 1 ? " for the first volume" : ""));
    if (first.resolution) monitor.note(fmt::format("Resolution: {}.", resolution_text(first, record.voxel_um)));
    if (record.output_scale != 1)
        monitor.note(fmt::format("To fit 16 bits, every value was multiplied by {:.6g}.", record.output_scale));
    monitor.note(fmt::format("Result: {0}\nRecord: {0}.json", record.output));
    if (first.resolution) {
        for (const auto& path : check_outputs(to_path(record.output))) monitor.note("Check: " + to_utf8(path));
    }
}

}  // namespace

Report deconvolve(const DeconvolveArguments& arguments, const Monitor& monitor) {
    OutputPolicy policy{arguments.overwrite};
    const Record earlier = arguments.settings.empty() ? Record() : load_recipe(to_path(arguments.settings));
    const Job job = make_job(arguments, earlier, policy);
    Machine machine;
    if (arguments.dry_run) return dry_run(job, machine, monitor);

    ResultFiles files(arguments.output.empty() ? default_output(policy.inputs.front()) : to_path(arguments.output),
                      job.result_info(), policy, job.settings);
    std::unique_ptr<OutputFile> picture;
    if (!arguments.comparison.empty()) {
        if (!lower_case(arguments.comparison).ends_with(".png")) {
            throw Error(Fault::Usage, fmt::format("{} is not a name for a PNG picture.", arguments.comparison),
                        "End the name in .png.");
        }
        picture = std::make_unique<OutputFile>(to_path(arguments.comparison), policy);
    }

    ComparingSink sink(files, job, picture.get());
    Record record = run(job, machine, sink, monitor, files.observer());
    if (!earlier.hashes.image.empty() && record.hashes != earlier.hashes) {
        monitor.warn(record.warnings.emplace_back(Warning{
            "input-changed",
            fmt::format("The input files are not those that {} was made from, so this is no repeat of that run.",
                        arguments.settings)}));
    }
    monitor.check();
    files.publish(record, picture ? std::vector{picture.get()} : std::vector<OutputFile*>());
    tell_of(record, monitor);
    if (picture) monitor.note("Before and after: " + arguments.comparison);
    return {json_of(record)};
}

}  // namespace parfocal::cli
