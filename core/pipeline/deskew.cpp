// Deskewing is bound by memory, not by arithmetic, so it runs on the host's cores and saves the way to a card and back.
#include "core/pipeline/deskew.h"

#include <fmt/format.h>

#include "core/devices/choice.h"
#include "core/estimate/lean.h"
#include "core/pipeline/attempt.h"

namespace parfocal {
namespace {

void fill_in_blocks(const Deskewing& deskewing, const Reader& scanned, const Store& result, const VolumeTask& task) {
    const Blocks blocks{result.shape(), deskewing.block()};
    // On disk, memory is scarce, and more threads would only wait for the disk.
    Sweeper sweeper(task.scratch.empty() ? task.threads : 1, task.monitor);
    sweeper.run(blocks.count(), [&](Index i, int worker) {
        const View part = result.open_blank(blocks[i], sweeper.spare(worker));
        deskewing.read(scanned, blocks[i].origin, part);
        result.close(blocks[i], part);
    });
}

class Deskew final : public Operation {
public:
    Deskew(const Job& job, const Monitor& monitor) : job_(job) {
        job.filter->validate();
        if (!job.shear()) {
            throw Error(Fault::Usage,
                        fmt::format("{} is not a stack that is known to be skewed.", job.image->info().name),
                        "If it was scanned at an angle other than 90°, give that with --skew-deg and its axis with "
                        "--skew-axis. A stack that is deskewed already must not be deskewed again.");
        }
        check_lean(job, monitor);
        result = job.result_info();
    }

    Layout lay_out(const Workload& work, const std::vector<DeviceUse>& devices, Machine& /*machine*/) const override {
        const bool on_disk = voxels(result.shape) * std::uint64_t{24} > work.host_room;
        return {.tiling = {result.shape, result.shape}, .devices = {devices.front()}, .on_disk = on_disk};
    }

    void run(Attempt& attempt) const override {
        attempt.state.record.filter = {*job_.filter};
        attempt.state.record.filter->chunks = 1;
        const Selection selection = job_.selection();
        const std::optional<Deskewing> deskewing = job_.deskewing();
        StagedSource image(*job_.image, attempt.scratch);
        attempt.for_each_volume([&](const VolumeTask& task) -> Attempt::Outcome {
            attempt.progress.report(task.id, "Deskewing");
            const VolumeId source = selection.source(task.id);
            image.stage(source, [&] { task.monitor.check(); }, task.threads);
            const Reader scanned = [&image, source, corner = selection.box.origin](const Point& origin, View out) {
                image.read(source, corner + origin, out);
            };
            const std::optional<Store> in_sink = deskewing ? attempt.state.sink->place_of(task.id) : std::nullopt;
            if (!in_sink) return {{{}, task.id}, as_result(job_, scanned, task)};
            fill_in_blocks(*deskewing, scanned, *in_sink, task);
            return {{{}, task.id}};
        });
    }

private:
    Job job_;
};

}  // namespace

Reader as_result(const Job& job, Reader scanned, const VolumeTask& task, bool in_memory) {
    const std::optional<Deskewing> deskewing = job.deskewing();
    if (!deskewing) return scanned;
    if (in_memory || !deskewing->cuts_rows()) return deskewing->reader(std::move(scanned));
    const Store result = task.make_store(deskewing->box().shape);
    fill_in_blocks(*deskewing, scanned, result, task);
    return result.reader();
}

std::uint64_t deskew_bytes(const Job& job) {
    const std::optional<Deskewing> deskewing = job.deskewing();
    if (!deskewing) return 0;
    // A block, and the values and the slopes that it is made from. A writer asks for less at a time, on each thread.
    return 4 * voxels(deskewing->block()) * sizeof(float) + host_threads(job.settings) * 4 * kMebibyte;
}

std::unique_ptr<Operation> make_deskew(const Job& job, const Monitor& monitor) {
    return std::make_unique<Deskew>(job, monitor);
}

}  // namespace parfocal
