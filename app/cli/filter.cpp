#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/base/host_memory.h"
#include "core/base/text.h"
#include "core/pipeline/to_file.h"

namespace parfocal::cli {

Report filter(const FilterArguments& arguments, const Monitor& monitor) {
    // Wrong usage is told before a file that cannot be opened.
    arguments.step.validate();
    if (arguments.settings.host_memory) return_freed_memory();
    Machine machine(cli_drivers());
    const auto one = [&](std::unique_ptr<Source> image, const Settings& settings,
                         const std::filesystem::path& output) -> Report {
        const Job job{.image = std::move(image),
                      .settings = settings,
                      .scratch = to_path(arguments.scratch),
                      .filter = arguments.step};
        const Record record = run_to_file(job, machine, {output, {arguments.overwrite}}, monitor).value();
        const Index chunks = record.filter->chunks;
        monitor.note(fmt::format("Filtered in {} on {}{}.\nResult: {}", format_duration(record.seconds),
                                 record.device().name, chunks > 1 ? fmt::format(", in {} chunks", chunks) : "",
                                 record.output));
        return {json_of(record)};
    };
    return for_each_series(arguments.file, arguments.output, arguments.settings, one, monitor);
}

}  // namespace parfocal::cli
