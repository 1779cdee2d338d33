#include "core/pipeline/to_file.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/io/writer.h"
#include "core/record/journal.h"

#include "core/settings/preset.h"

#include "core/pipeline/result_files.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

/// More work than this is not thrown away unasked.
constexpr double kPreciousSeconds = 600;

bool is_done(const Job& job, const fs::path& path, const Monitor& monitor) {
    std::error_code unknown;
    if (!fs::exists(path, unknown) || !fs::exists(record_path(path), unknown)) return false;
    const Recipe earlier = load_recipe(record_path(path));
    return first_difference(earlier.settings, with_defaults_of(earlier, job.settings)) == nullptr &&
           earlier.hashes == job.input_hashes(monitor);
}

/// Gives their names to those outputs that still lack them.
void publish_the_rest(const fs::path& path, const OutputPolicy& policy) {
    const auto [trust, residual] = check_outputs(path);
    for (const fs::path& each : {trust, residual, record_path(path), path}) {
        const fs::path partial = Output::partial_in(policy.work_folder, each);
        if (!fs::exists(partial)) continue;
        Output output(each, output_kind(each), policy);
        Output::publish({&output});
    }
}

/// A filter is quick enough to need no journal.
Record filter_to_file(Job job, Machine& machine, const fs::path& path, const OutputPolicy& policy,
                      const Monitor& monitor) {
    if (job.scratch.empty()) job.scratch = folder_of(path);
    const Plan planned = plan(job, machine, monitor);
    ResultFiles files(path, planned, policy);
    Record record = run(planned, machine, files, monitor);
    files.publish(record, monitor);
    return record;
}

void warn_of_old_maps(const fs::path& path, const Record& record, const Monitor& monitor) {
    const auto checked = [](const Record::Solved& volume) { return volume.resolution.has_value(); };
    const auto [trust, residual] = check_outputs(path);
    if (std::error_code unknown; std::ranges::any_of(record.volumes, checked) || !fs::exists(trust, unknown)) return;
    monitor.warn({"old-maps", fmt::format("{} and {} are those of an earlier run, not of this result. Remove them.",
                                          to_utf8(trust), to_utf8(residual))});
}

}  // namespace

std::optional<Record> run_to_file(Job job, Machine& machine, const Destination& destination, const Monitor& monitor,
                                  Observer observer, std::optional<Plan> planned) {
    const Stopwatch stopwatch;
    const fs::path path = without_slash(destination.path);
    OutputPolicy policy = destination.policy;
    policy.protect(job.input_names());
    if (job.filter) return filter_to_file(job, machine, path, policy, monitor);
    const std::optional<Interrupted> interrupted = Journal::find(path);
    const bool done = destination.resume && !interrupted && is_done(job, path, monitor);
    if (interrupted && destination.resume && interrupted->former_defaults) {
        job.settings = with_defaults_of(*interrupted, job.settings);
        planned.reset();
    }
    // The rest of a batch that is resumed gets the smoothing that its first files had.
    if (done && job.settings.same_smoothing && job.choices && !job.choices->shared)
        job.choices->shared = solved_from(load_json(record_path(path)).at("volumes").at(0));
    // The names are checked before the journal clears anything away.
    if (!destination.resume) {
        for (const fs::path& each : {path, record_path(path)}) Output(each, output_kind(each), policy);
    }
    if (interrupted && !destination.resume && !policy.overwrite && interrupted->seconds > kPreciousSeconds) {
        throw Error(Fault::File,
                    fmt::format("An interrupted run has done {} of work on {}.", format_duration(interrupted->seconds),
                                to_utf8(path)),
                    "Go on with it (--resume), or allow starting over (--overwrite).");
    }
    if (interrupted && !destination.resume) {
        // A job that will be refused must not cost the earlier work.
        if (!planned) planned = plan(job, machine, monitor);
        monitor.note("Starting over. --resume would have gone on with the interrupted run.");
    }

    Journal journal(path, job, destination.resume, monitor);
    policy.work_folder = journal.folder();
    if (done || journal.complete()) {
        publish_the_rest(path, policy);
        journal.close();
        return std::nullopt;
    }
    std::optional<ResultFiles> files(std::in_place, path, job.result_info(), policy, job.settings);
    journal.expect(files->partials(), files->bytes());
    observer.on_checked = [&](const VolumeId& id, const Volume& trust, const Volume& residual) {
        files->write_maps(id, trust.view(), residual.view());
    };
    try {
        if (!planned) planned = plan(job, machine, monitor, interrupted ? Start::Later : Start::AtOnce);
        Record record = run(*planned, machine, *files, monitor, observer, &journal);
        record.hashes = journal.checksums().get(monitor);
        record.seconds = stopwatch.seconds();
        const Monitor recording = recording_warnings(monitor, record.warnings);
        const std::vector<Index> channels = job.selection().channels;
        warn_of_old_maps(path, record, recording);
        warn_of_opacity(path, job.image->info(), std::ssize(channels), channels.back(), recording);
        if (destination.amend) destination.amend(record);
        monitor.check();
        files->publish(record, monitor, [&] { journal.mark_complete(); });
        files.reset();
        journal.close();
        return record;
    } catch (...) {
        try {
            if (!journal.complete()) journal.commit(*files);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to tell of.
        }
        throw;
    }
}

}  // namespace parfocal
