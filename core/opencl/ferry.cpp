#include "core/opencl/ferry.h"

namespace parfocal::opencl {

// More threads than these add nothing to a copy.
Ferry::Ferry(const Queue& first)
    : queue_(&first),
      buffers_{queue_.pin(kFloats), queue_.pin(kFloats)},
      workers_(std::min(Workers::available_cores(), 16)) {}

void Ferry::share_out(Index trip, const Box& box, const Reader& move) {
    const Blocks runs = Blocks::runs(box.shape);
    workers_.run(runs.count(), [&](Index i, int) {
        move(box.origin + runs[i].origin, load(trip, box.shape).crop(runs[i].origin, runs[i].shape));
    });
}

void Ferry::put(const DeviceArray& array, const Reader& values) {
    const Blocks trips = Blocks::runs(array.shape, kFloats);
    queue_.finish();
    for (Index trip = 0; trip < trips.count(); ++trip) {
        share_out(trip, trips[trip], values);
        queue_.finish();
        queue_.write(array, trips[trip].origin, load(trip, trips[trip].shape), false);
    }
    queue_.finish();
}

void Ferry::take(const DeviceArray& array, const Box& box, const Writer& out) {
    const Blocks trips = Blocks::runs(box.shape, kFloats);
    for (Index trip = 0; trip <= trips.count(); ++trip) {
        queue_.finish();
        if (trip < trips.count())
            queue_.read(array, box.origin + trips[trip].origin, load(trip, trips[trip].shape), false);
        if (trip > 0) share_out(trip - 1, trips[trip - 1], out);
    }
}

}  // namespace parfocal::opencl
