// Volumes that may be larger than the memory, and passes over them that use several threads.
#pragma once

#include <filesystem>
#include <memory>

#include "core/base/monitor.h"
#include "core/base/workers.h"
#include "core/image/regions.h"

namespace parfocal {

class File;

/// A dense volume in memory or in a scratch file. Copies share the voxels. Threads may use it at once, as long as none
/// writes where another is at work. The functions that take or give a View are for a volume of floats.
class Store {
public:
    Store() = default;
    /// Starts as zeros: in a file in `folder`, or without one in memory.
    explicit Store(const Shape& shape, const std::filesystem::path& folder = {}, Index sample_bytes = sizeof(float));
    explicit Store(Volume volume);
    /// Lies in the caller's memory, which must outlive it.
    Store(const Shape& shape, std::span<std::byte> memory);

    const Shape& shape() const { return view_.shape; }
    /// Only a store in memory has a view.
    View view() const { return view_; }

    void read(const Box& box, std::span<std::byte> samples) const;
    void write(const Box& box, std::span<const std::byte> samples) const;
    void read(const Point& origin, View out) const;
    void write(const Point& origin, ConstView values) const;
    Reader reader() const;
    Writer writer() const;

    /// The voxels of `box`: where they are if that is memory, or else a copy in `spare`.
    View open(const Box& box, Spare& spare) const;
    /// Works as open() does, for voxels that will all be overwritten.
    View open_blank(const Box& box, Spare& spare) const {
        return file_ ? spare.view(box.shape) : view_.crop(box.origin, box.shape);
    }
    /// Keeps the changes to a view that was opened.
    void close(const Box& box, ConstView opened) const;

private:
    /// Calls `move(offset in the store, offset in the box, bytes)` for each piece of `box`.
    void for_each_piece(const Box& box, const std::function<void(Index, Index, Index)>& move) const;

    Index sample_bytes_ = sizeof(float);
    View view_;
    std::shared_ptr<void> memory_;
    std::shared_ptr<File> file_;
};

/// A band of a store with the voxels around it. Positions are those of the store.
struct Band {
    Index number = 0;
    Box box;
    Point corner;  ///< Where `view` begins.
    View view;

    float& operator[](const Point& at) const { return view[at - corner]; }
    /// Calls `visit(first voxel, values)` for each row of `box`.
    template <class Visit>
    void for_each_row(Visit&& visit) const {
        for_each_point({box.shape.z, box.shape.y, 1}, [&](const Point& row) {
            const Point at = box.origin + row;
            visit(at, std::span(&(*this)[at], static_cast<std::size_t>(box.shape.x)));
        });
    }
};

/// Passes over stores, band by band, on several threads. For one caller at a time.
class Sweeper {
public:
    /// Zero takes every core. `monitor` is asked between bands whether to go on.
    explicit Sweeper(int threads = 0, Monitor monitor = {});

    /// Calls `task(i, worker)` for each i below `count`.
    void run(Index count, const std::function<void(Index, int)>& task);
    /// Each thread has five buffers, of which look() and edit() use the first.
    Spare& spare(int worker, int number = 0) { return spares_[kSpares * worker + number]; }

    /// Each band comes with up to `halo` voxels on every side.
    void look(const Store& store, Index halo, const std::function<void(const Band&)>& visit);
    void edit(const Store& store, const std::function<void(const Band&)>& visit);

    /// What `visit` makes of each band, in their order.
    template <class Visit>
    auto gather(const Store& store, Index halo, Visit&& visit) {
        std::vector<std::invoke_result_t<Visit, const Band&>> found(Blocks::bands(store.shape()).count());
        look(store, halo, [&](const Band& band) { found[band.number] = visit(band); });
        return found;
    }

    /// The most that one thread holds for stores of that shape.
    static std::uint64_t bytes_per_thread(const Shape& shape);

private:
    static constexpr int kSpares = 5;

    Workers workers_;
    Monitor monitor_;
    std::vector<Spare> spares_;
};

}  // namespace parfocal
