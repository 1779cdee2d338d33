// A filter as an operation. It uses one device, and cuts each volume into tiles by itself.
#include "core/devices/choice.h"
#include "core/image/source.h"
#include "core/pipeline/attempt.h"

namespace parfocal {
namespace {

class Filtering final : public Operation {
public:
    explicit Filtering(const Job& job) : job_(job) {
        const Job whole{.image = job.image, .settings = {.voxel_size = job.settings.voxel_size}};
        filter_ = make_filter(*job.filter, whole.scanned_info(), job.filter_images);
        result = job.result_info();
        result.type = filter_->result_type(job.image->info().type);
        keeps_units = filter_->keeps_units();
    }

    Layout lay_out(const Workload& work, const std::vector<DeviceUse>& devices, Machine& machine) const override {
        DeviceUse use = devices.front();
        if (use.device.shares_host_memory) use.room = std::min(use.room, work.host_room / 4);
        // Making a workbench tests the filters' own kernels.
        const Workbench tested(machine.tested(use)->backend(), use);
        // The image, the result and two volumes between them must fit in half of the memory.
        const bool on_disk = voxels(job_.image->info().shape) * std::uint64_t{48} > work.host_room;
        return {.tiling = {result.shape, result.shape}, .devices = {use}, .on_disk = on_disk};
    }

    void run(Attempt& attempt) const override {
        Sink& sink = *attempt.state.sink;
        std::optional<Record::Filtered>& record = attempt.state.record.filter;
        if (!record) record = {*job_.filter};
        DeviceUse& use = attempt.uses.front();
        Workbench bench(attempt.executor(0).backend(), use, attempt.monitor);
        bench.scratch = attempt.scratch;
        bench.volumes = result.volumes();
        filter_->prepare(bench, *job_.image);

        const Selection selection = job_.selection();
        StagedSource image(*job_.image, attempt.scratch);
        std::optional<Store> own;
        attempt.for_each_volume([&](const VolumeTask& task) -> Attempt::Outcome {
            // A preview is not worth decoding a whole volume for.
            if (2 * voxels(result.shape) > voxels(image.info().shape))
                image.stage(selection.source(task.id), [&] { task.monitor.check(); }, task.threads);
            bench.on_tile = [&, done = 0.0](Index more) mutable {
                done = std::min(done + static_cast<double>(more) / static_cast<double>(voxels(result.shape)), 1.0);
                attempt.progress.report(task.id, find_filter(job_.filter->name).label, done, 1 - done);
            };
            const std::optional<Store> in_sink = sink.place_of(task.id);
            if (!in_sink && !own) own.emplace(result.shape, task.scratch, sample_bytes(result.type));
            const Index earlier_tiles = use.tasks;
            filter_->apply(bench, image, selection.source(task.id), selection.box, in_sink ? *in_sink : *own);
            record->chunks = std::max(record->chunks, use.tasks - earlier_tiles);
            record->transformed = bench.transformed;
            if (!in_sink) sink.write_stored(task.id, *own, task.monitor);
            return {{{}, task.id}};
        });
    }

private:
    Job job_;
    std::unique_ptr<Filter> filter_;
};

}  // namespace

std::unique_ptr<Operation> make_filtering(const Job& job) { return std::make_unique<Filtering>(job); }

}  // namespace parfocal
