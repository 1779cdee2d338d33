#include "core/opencl/transfer.h"

namespace parfocal::opencl {

namespace {

/// Up to this many floats, pinning memory and waking threads takes longer than it saves.
constexpr Index kMostDirect = Index{1} << 18;

}  // namespace

// More threads than these add nothing to a copy.
Transfer::Transfer(const Queue& first)
    : queue_(&first),
      buffers_{queue_.pin(kFloats), queue_.pin(kFloats)},
      workers_(std::min(Workers::available_cores(), 16)) {}

void Transfer::share_out(Index round, const Box& box, const Reader& move) {
    move_runs(workers_, load(round, box.shape), [&](const Point& origin, View run) { move(box.origin + origin, run); });
}

void Transfer::put(const DeviceArray& array, const Reader& values) {
    const Blocks trips = Blocks::runs(array.shape, kFloats);
    queue_.finish();
    for (Index round = 0; round < trips.count(); ++round) {
        share_out(round, trips[round], values);
        queue_.finish();
        queue_.write(array, trips[round].origin, load(round, trips[round].shape), false);
    }
    queue_.finish();
}

void Transfer::take(const DeviceArray& array, const Box& box, const Writer& out) {
    const Blocks trips = Blocks::runs(box.shape, kFloats);
    for (Index round = 0; round <= trips.count(); ++round) {
        queue_.finish();
        if (round < trips.count())
            queue_.read(array, box.origin + trips[round].origin, load(round, trips[round].shape), false);
        if (round > 0) share_out(round - 1, trips[round - 1], out);
    }
}

Transfer& Transfers::pinned(int slot) {
    if (!transfers_.at(slot)) transfers_[slot] = std::make_unique<Transfer>(first_);
    return *transfers_[slot];
}

Queue& Transfers::direct(int slot) {
    if (!direct_.at(slot)) direct_[slot] = std::make_unique<Queue>(&first_);
    return *direct_[slot];
}

void Transfers::put(int slot, const DeviceArray& array, const Reader& values) {
    if (voxels(array.shape) > kMostDirect) return pinned(slot).put(array, values);
    Volume all(array.shape);
    values({}, all.view());
    direct(slot).write(array, {}, all.view());
    direct(slot).finish();
}

void Transfers::take(int slot, const DeviceArray& array, const Box& box, const Writer& out) {
    if (voxels(box.shape) > kMostDirect) return pinned(slot).take(array, box, out);
    Volume all(box.shape);
    direct(slot).read(array, box.origin, all.view());
    direct(slot).finish();
    out({}, all.view());
}

}  // namespace parfocal::opencl
