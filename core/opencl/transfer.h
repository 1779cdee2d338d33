// Moves arrays to and from a device, on a queue of its own so that the device can compute meanwhile. Threads fill or
// empty one pinned buffer while the other travels.
#pragma once

#include <array>

#include "core/base/workers.h"
#include "core/image/regions.h"
#include "core/opencl/queue.h"

namespace parfocal::opencl {

class Transfer {
public:
    /// Each of the two buffers holds this many floats.
    static constexpr Index kFloats = Index{1} << 21;

    explicit Transfer(const Queue& first);

    /// Both return when they are done.
    void put(const DeviceArray& array, const Reader& values);
    void take(const DeviceArray& array, const Box& box, const Writer& out);

private:
    View load(Index round, const Shape& shape) const { return View::dense(buffers_.at(round % 2).get(), shape); }
    /// Calls `move` side by side for parts of a round's load.
    void share_out(Index round, const Box& box, const Reader& move);

    Queue queue_;
    std::array<std::shared_ptr<float>, 2> buffers_;
    Workers workers_;
};

/// Holds a Transfer for each slot, which is made when it is first needed and kept, since pinning memory is slow.
class Transfers {
public:
    explicit Transfers(const Queue& first) : first_(first) {}

    /// These are those of the slot's Transfer, but a small array goes directly.
    void put(int slot, const DeviceArray& array, const Reader& values);
    void take(int slot, const DeviceArray& array, const Box& box, const Writer& out);

private:
    Transfer& pinned(int slot);
    Queue& direct(int slot);

    const Queue& first_;
    std::array<std::unique_ptr<Queue>, 2> direct_;
    std::array<std::unique_ptr<Transfer>, 2> transfers_;
};

}  // namespace parfocal::opencl
