#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "app/cli/commands.h"
#include "core/base/host_memory.h"
#include "core/base/text.h"
#include "core/io/open.h"
#include "core/pipeline/batch.h"
#include "core/record/comparison.h"
#include "core/record/journal.h"

#include "core/pipeline/result_files.h"
#include "core/pipeline/saved_microscope.h"
#include "core/record/report.h"

namespace parfocal::cli {
namespace fs = std::filesystem;
namespace {

/// A record's names count from where its run was started. Failing that, the file may lie beside the record.
std::string locate(const std::string& name, const std::string& record) {
    const std::filesystem::path beside = to_path(record).parent_path() / to_path(name).filename();
    std::error_code unknown;
    return name.empty() || std::filesystem::exists(to_path(name), unknown) || !std::filesystem::exists(beside, unknown)
               ? name
               : to_utf8(beside);
}

/// The job of the flags, over that of the file of settings, without its image. Adds its files to `policy`.
Job make_job(const DeconvolveArguments& arguments, const Recipe& earlier, OutputPolicy& policy) {
    Job job{.settings = earlier.settings, .scratch = to_path(arguments.scratch)};
    // The series is one of the file that the record names.
    if (!arguments.images.empty() && !earlier.inputs.image.empty() &&
        to_path(arguments.images.front()).filename() != to_path(earlier.inputs.image).filename())
        job.settings.series.reset();
    for (const auto& [setting, text] : arguments.flags) setting->set(job.settings, text);
    const auto open = [&](const std::string& name) { return open_image(policy.inputs.emplace_back(to_path(name))); };
    for (const std::string& psf : arguments.psfs) job.psfs.push_back(open(psf));
    const bool modelled = std::ranges::any_of(arguments.flags, [](const auto& flag) { return flag.first->of_optics; });
    for (const std::string& psf :
         arguments.psfs.empty() && !modelled ? earlier.inputs.psfs : std::vector<std::string>())
        job.psfs.push_back(open(locate(psf, arguments.settings)));
    if (const std::string mask =
            arguments.mask.empty() ? locate(earlier.inputs.mask, arguments.settings) : arguments.mask;
        !mask.empty())
        job.mask = open(mask);
    return job;
}

/// Says what `job` still has of that which belongs to the image of `earlier`. Empty if nothing.
std::string carried_over(const Recipe& earlier, const Job& job) {
    std::vector<std::string> flags;
    for (const Setting& setting : all_settings()) {
        const std::string value = setting.format(job.settings);
        if (setting.of_image && value != setting.usual && value == setting.format(earlier.settings))
            flags.push_back("--" + setting.name);
    }
    if (job.mask && !earlier.inputs.mask.empty()) flags.emplace_back("--mask");
    return flags.empty() ? "" : fmt::format(" Check that these fit this image too: {}.", fmt::join(flags, ", "));
}

Report dry_run(const Job& job, Machine& machine, const Monitor& monitor) {
    const Forecast planned = forecast(plan(job, machine, monitor), machine, monitor);
    const Layout& layout = planned.layout;
    Report report{
        {{"format", kReportFormat}, {"dry_run", true}, {"settings", json_of(job.settings)}},
        fmt::format("It would take about {}, {}.\n", format_duration(planned.seconds), chunks_text(layout.tiling))};
    report.json.update(json_of(planned));
    for (const DeviceUse& use : layout.devices) {
        report.text += fmt::format("{} ({} engine): {} of {}.\n", use.device.name, engine_name(use.engine),
                                   format_bytes(use.bytes), format_bytes(use.room));
    }
    report.text += fmt::format(
        "Host: {}{}.\n", format_bytes(layout.host_bytes),
        layout.scratch_bytes > 0 ? ", and " + format_bytes(layout.scratch_bytes) + " of scratch files" : "");
    if (layout.exact_slowdown > kNotableSlowdown) report.text += slowdown_text(*layout.exact_slowdown) + '\n';
    report.text += "Nothing was written.\n";
    return report;
}

void tell_of(const Record& record, const Monitor& monitor) {
    const auto restored =
        std::ranges::find_if(record.volumes, [](const Record::Solved& volume) { return volume.iterations > 0; });
    const Record::Solved& first = restored != record.volumes.end() ? *restored : record.volumes.front();
    for (const PsfUsed& psf : record.psfs) {
        const Index place = &psf - record.psfs.data();
        if (place > 0 && psf.steps == record.psfs.front().steps) continue;
        monitor.note(fmt::format("PSF{}: {}.", place > 0 ? fmt::format(" of the result's channel {}", place + 1) : "",
                                 fmt::join(psf.steps, "; ")));
    }
    monitor.note(fmt::format(
        "Deconvolved in {} on {} ({} engine){}: {} iteration{}{}, {:.4g} counts subtracted{}.",
        format_duration(record.seconds), device_names(record.devices), engine_name(record.engine()),
        record.tiling.count() > 1 ? ", " + chunks_text(record.tiling) : "", first.iterations,
        first.iterations == 1 ? "" : "s", first.weight > 0 ? fmt::format(", smoothing {:.2g}", first.weight) : "",
        first.offset + first.background, record.volumes.size() > 1 ? " for the first volume" : ""));
    const auto unexplained = [](const Record::Solved& volume) {
        return volume.verdict ? volume.verdict->unexplained : -1;
    };
    if (const auto worst = std::ranges::max_element(record.volumes, {}, unexplained);
        worst->verdict && !is_poor(*worst))
        monitor.note((record.volumes.size() > 1 ? "For the volume that fits least: " : "") + worst->verdict_words);
    if (first.mismatch)
        monitor.note(fmt::format("The chunks differ by {:.2g} % where they overlap.", 100 * *first.mismatch));
    if (first.resolution) monitor.note(fmt::format("Resolution: {}.", resolution_text(first, record.voxel_um)));
    if (record.output_scale != std::vector{1.0})
        monitor.note(fmt::format("To fit 16 bits, {} multiplied by {:.6g}.",
                                 record.output_scale.size() == 1 ? "every value was" : "the channels were",
                                 fmt::join(record.output_scale, ", ")));
    monitor.note(fmt::format("Result: {0}\nRecord: {0}.json", record.output));
    if (first.resolution) {
        for (const auto& path : check_outputs(to_path(record.output))) monitor.note("Check: " + to_utf8(path));
    }
}

/// One call of the command.
class Deconvolution {
public:
    Deconvolution(const DeconvolveArguments& arguments, const Monitor& monitor)
        : arguments_(arguments),
          monitor_(monitor),
          earlier_(arguments.settings.empty() ? Recipe() : load_recipe(to_path(arguments.settings))),
          policy_{arguments.overwrite},
          ending_(arguments.format.empty() ? "" : "." + arguments.format) {}

    Report run() {
        const std::vector<std::string>& names = arguments_.images;
        if (names.empty() && earlier_.inputs.image.empty())
            throw Error(Fault::Usage, "No image was given.", "See 'parfocal deconvolve --help'.");
        job_ = make_job(arguments_, earlier_, policy_);
        if (!arguments_.microscope.empty()) take_microscope();
        if (job_.settings.host_memory) return_freed_memory();
        if (names.size() > 1 || (!names.empty() && (is_folder_of_images(to_path(names.front())) || goes_to_a_folder())))
            return many_files();
        return one_file(
            without_slash(to_path(names.empty() ? locate(earlier_.inputs.image, arguments_.settings) : names.front())));
    }

private:
    /// A pattern such as *.tif may match only one file, which must still be a batch.
    bool goes_to_a_folder() const {
        const fs::path output = to_path(arguments_.output);
        std::error_code unknown;
        return !output.empty() && format_ending(without_slash(output)).empty() &&
               (!output.has_filename() || fs::is_directory(output, unknown));
    }

    void take_microscope() {
        microscope_.emplace(policy_.inputs.emplace_back(to_path(arguments_.microscope)));
        if (microscope_->has_psfs && arguments_.psfs.empty()) job_.psfs = {open_image(microscope_->path)};
    }

    Report one_file(const fs::path& path) {
        policy_.inputs.push_back(path);
        const fs::path named = without_slash(to_path(arguments_.output));
        job_.image = open_input(path, job_.settings, monitor_);
        std::vector<BatchImage> images = series_of(path, job_.image->info(), job_.settings.series);
        // A record repeats the one series that it was made from.
        const auto asks_for_series = [](const auto& flag) { return flag.first->name == "series"; };
        if (path.filename() == to_path(earlier_.inputs.image).filename() &&
            std::ranges::none_of(arguments_.flags, asks_for_series))
            std::erase_if(images, [](const BatchImage& image) { return !image.first; });
        if (images.size() == 1) {
            if (images.front().series) job_.image = images.front().open(job_.settings, monitor_);
            if (!arguments_.dry_run && !earlier_.hashes.image.empty())
                job_.choices = choices_to_repeat(to_path(arguments_.settings), job_, monitor_);
            return one(job_,
                       {named.empty() ? BatchRun(job_, {}, ending_, {}).name_output(images.front()) : named, policy_},
                       to_path(arguments_.comparison));
        }
        job_.image.reset();
        if (!named.empty()) output_format(named);
        BatchRun files(job_, {}, ending_, policy_);
        Report report = batch(files, images, named);
        // The keys of the first series' record stay where a file of one series has them.
        Json first = report.json["results"].front();
        first["results"] = std::move(report.json["results"]);
        report.json = std::move(first);
        return report;
    }

    Report many_files() {
        const fs::path folder = to_path(arguments_.output);
        if (!arguments_.comparison.empty() || (!format_ending(folder).empty() && !is_folder_of_images(folder))) {
            throw Error(Fault::Usage, "Several images cannot go to one file.",
                        "Give -o a folder and --format the ending, and leave out --comparison.");
        }
        BatchList list(job_.settings.series, policy_.inputs);
        for (const std::string& name : arguments_.images) list.add(to_path(name), monitor_);
        Json left_out = Json::array();
        for (const auto& [path, reason] : list.left_out) {
            monitor_.note(fmt::format("{} is left out, because {}.", to_utf8(path), reason));
            left_out.push_back({{"file", to_utf8(path)}, {"reason", reason}});
        }
        if (list.images.empty()) {
            throw Error(Fault::File,
                        fmt::format("{} is a folder with no image to deconvolve.", arguments_.images.front()),
                        "Give the folder that holds the stacks themselves; folders within it are not searched.");
        }
        std::error_code code;
        if (!folder.empty() && !arguments_.dry_run) fs::create_directories(folder, code);
        if (code) throw write_failure(arguments_.output, code);
        BatchRun files(job_, folder, ending_, policy_);
        for (const BatchImage& image : list.images) {
            if (image.first) files.protect(image.path);
        }
        Report report = batch(files, list.images, {});
        report.json["left_out"] = left_out;
        return report;
    }

    Report one(Job job, const Destination& to, const fs::path& comparison) {
        if (microscope_) job.settings = microscope_->applied_to(job.settings, job.image->info());
        const fs::path& output = to.path;
        if (arguments_.dry_run) return dry_run(job, machine_, monitor_);
        std::optional<OutputFile> picture;
        if (!comparison.empty()) {
            if (!lower_case(arguments_.comparison).ends_with(".png")) {
                throw Error(Fault::Usage, fmt::format("{} is not a name for a PNG picture.", arguments_.comparison),
                            "End the name in .png.");
            }
            picture.emplace(comparison, to.policy);
        }
        const std::optional<Record> record = write(job, output, to.policy);
        record ? tell_of(*record, monitor_) : monitor_.note(to_utf8(output) + " is complete.");
        if (picture) {
            const Job result{.image = open_image(output), .settings = {.skew_deg = kNotSkewed}};
            const ImageInfo info = job.result_info();
            const std::optional<Deskewing> deskewing = job.deskewing();
            picture->write(comparison_png(deskewing ? deskewing->reader(job.input({})) : job.input({}),
                                          result.input({}), info.shape, info.calibration.voxel_um));
            Output::publish({&*picture});
            monitor_.note("Before and after: " + to_utf8(comparison));
        }
        return {record ? json_of(*record) : Json::parse(std::ifstream(record_path(output)))};
    }

    std::optional<Record> write(const Job& job, const fs::path& output, const OutputPolicy& policy) {
        const auto compare_inputs = [&](Record& record) {
            if (earlier_.hashes.image.empty() || record.hashes == earlier_.hashes) return;
            const std::string carried = record.hashes.image == earlier_.hashes.image ? "" : carried_over(earlier_, job);
            // A batch is no repeat anyway.
            if (job.batch && carried.empty()) return;
            monitor_.warn(record.warnings.emplace_back(Warning{
                "input-changed",
                fmt::format("The input files are not those that {} was made from, so this is no repeat of that run.{}",
                            arguments_.settings, carried)}));
        };
        const auto kept_before = Journal::find(output);
        try {
            return run_to_file(job, machine_, {output, policy, arguments_.resume, compare_inputs}, monitor_,
                               {.is_last_run = !job.batch});
        } catch (const Error& error) {
            const std::optional<Interrupted> kept = Journal::find(output);
            const bool refused =
                error.fault() != Fault::Cancelled && kept && kept_before && kept->seconds == kept_before->seconds;
            if (!kept || refused) throw;
            throw Error(error.fault(), error.cause(),
                        fmt::format("{}{}The work so far is kept in {}: add --resume to go on with it.", error.remedy(),
                                    error.remedy().empty() ? "" : " ", to_utf8(Journal::folder_for(output))),
                        error.details());
        }
    }

    /// If the result of the first image is `named`, the others are named after it.
    Report batch(BatchRun& files, const std::vector<BatchImage>& images, const fs::path& named) {
        Report report{{{"format", kReportFormat}, {"results", Json::array()}}};
        Json& results = report.json["results"];
        Index failed = 0;
        for (const BatchImage& image : images) {
            const std::string name =
                to_utf8(image.path) + (image.series ? fmt::format(", series {}", *image.series) : "");
            monitor_.note(fmt::format("Image {} of {}: {}", results.size() + 1, images.size(), name));
            const auto step = [&](const Job& job, const Destination& to) {
                const Report done = one(
                    job, to,
                    arguments_.comparison.empty() ? fs::path() : image.output_among(to_path(arguments_.comparison)));
                results.push_back(done.json);
                if (!done.text.empty()) report.text += name + '\n' + done.text;
            };
            const fs::path output = named.empty() ? files.name_output(image) : image.output_among(named);
            const std::optional<Error> error = files.run(image, files.destination(output), step, monitor_);
            if (!error) continue;
            monitor_.note(std::string("Error: ") + error->what());
            ++failed;
            report.status = std::max(report.status, exit_status(error->fault()));
            results.push_back(
                {{"inputs", {{"image", to_utf8(image.path)}}}, {"series", image.series}, {"error", json_of(*error)}});
        }
        monitor_.note(batch_summary(std::ssize(images) - failed, failed));
        return report;
    }

    const DeconvolveArguments& arguments_;
    const Monitor& monitor_;
    Recipe earlier_;
    OutputPolicy policy_;
    std::string ending_;
    Job job_;
    std::optional<SavedMicroscope> microscope_;
    Machine machine_{cli_drivers()};
};

}  // namespace

Report deconvolve(const DeconvolveArguments& arguments, const Monitor& monitor) {
    return Deconvolution(arguments, monitor).run();
}

}  // namespace parfocal::cli
