#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/image/text.h"
#include "core/io/open.h"
#include "core/job/comparison.h"
#include "core/job/job.h"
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

}  // namespace

Report deconvolve(const DeconvolveArguments& arguments, const Monitor& monitor) {
    OutputPolicy policy{arguments.overwrite};
    const auto open = [&](const std::string& name) { return open_image(policy.inputs.emplace_back(to_path(name))); };
    Job job{.image = open(arguments.image), .settings = arguments.settings};
    for (const std::string& psf : arguments.psfs) job.psfs.push_back(open(psf));
    if (!arguments.mask.empty()) job.mask = open(arguments.mask);

    ResultFiles files(arguments.output.empty() ? default_output(to_path(arguments.image)) : to_path(arguments.output),
                      job.result_info(), policy);
    std::unique_ptr<OutputFile> picture;
    if (!arguments.comparison.empty()) {
        if (!lower_case(arguments.comparison).ends_with(".png")) {
            throw Error(Fault::Usage, fmt::format("{} is not a name for a PNG picture.", arguments.comparison),
                        "End the name in .png.");
        }
        picture = std::make_unique<OutputFile>(to_path(arguments.comparison), policy);
    }

    Machine machine;
    ComparingSink sink(files, job, picture.get());
    Record record = run(job, machine, sink, monitor);
    monitor.check();
    files.publish(record, picture ? std::vector{picture.get()} : std::vector<OutputFile*>());

    monitor.note(fmt::format("Deconvolved in {} on {} ({} engine, {} iterations).\nResult: {}\nRecord: {}.json",
                             format_duration(record.seconds), record.device.name, engine_name(record.engine),
                             job.settings.iterations, record.output, record.output));
    if (picture) monitor.note("Before and after: " + arguments.comparison);
    return {json_of(record)};
}

}  // namespace parfocal::cli
