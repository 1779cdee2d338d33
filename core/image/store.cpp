#include "core/image/store.h"

#include <utility>

#include "core/base/file.h"
#include "core/base/host_memory.h"
#include "core/base/text.h"

namespace parfocal {
namespace {

/// Calls `move(offset, floats)` for the longest runs that lie in one piece both in the file and in `part`.
template <class T, class Move>
void for_each_run(const Shape& whole, const Point& origin, BasicView<T> part, const Move& move) {
    const Index rows = part.shape.x == whole.x && part.row_stride == whole.x ? part.shape.y : 1;
    for (Index z = 0; z < part.shape.z; ++z) {
        for (Index y = 0; y < part.shape.y; y += rows) {
            move(number_at(origin + Point{z, y, 0}, whole) * sizeof(float),
                 std::span(part.row(z, y), static_cast<std::size_t>(rows * part.shape.x)));
        }
    }
}

}  // namespace

Store::Store(const Shape& shape, const std::filesystem::path& folder, Index sample_bytes)
    : sample_bytes_(sample_bytes) {
    const std::uint64_t bytes = voxels(shape) * sample_bytes;
    if (folder.empty()) {
        memory_ = allocate_zeros(bytes);
    } else {
        file_ =
            std::make_shared<File>(temporary_name(folder), File::Mode::Scratch, "a scratch file in " + to_utf8(folder));
        file_->resize(bytes);
    }
    view_ = View::dense(static_cast<float*>(memory_.get()), shape);
}

Store::Store(Volume volume) {
    const auto held = std::make_shared<Volume>(std::move(volume));
    view_ = held->view();
    memory_ = held;
}

Store::Store(const Shape& shape, std::span<std::byte> memory)
    : sample_bytes_(std::ssize(memory) / voxels(shape)),
      view_(View::dense(reinterpret_cast<float*>(memory.data()), shape)) {}

void Store::for_each_piece(const Box& box, const std::function<void(Index, Index, Index)>& move) const {
    const Index rows = box.shape.x == shape().x ? box.shape.y : 1;
    for_each_row({box.shape.z, box.shape.y / rows}, [&](Index z, Index y) {
        move(number_at(box.origin + Point{z, y, 0}, shape()) * sample_bytes_,
             number_at({z, y, 0}, box.shape) * sample_bytes_, rows * box.shape.x * sample_bytes_);
    });
}

void Store::read(const Box& box, std::span<std::byte> samples) const {
    for_each_piece(box, [&](Index stored, Index own, Index bytes) {
        if (file_) return file_->read(stored, samples.subspan(own, bytes));
        std::copy_n(reinterpret_cast<const std::byte*>(view_.data) + stored, bytes, &samples[own]);
    });
}

void Store::write(const Box& box, std::span<const std::byte> samples) const {
    for_each_piece(box, [&](Index stored, Index own, Index bytes) {
        if (file_) return file_->write(stored, samples.subspan(own, bytes));
        std::copy_n(&samples[own], bytes, reinterpret_cast<std::byte*>(view_.data) + stored);
    });
}

void Store::read(const Point& origin, View out) const {
    if (!file_) return copy(view_.crop(origin, out.shape), out);
    for_each_run(shape(), origin, out,
                 [&](std::uint64_t offset, std::span<float> run) { file_->read(offset, std::as_writable_bytes(run)); });
}

void Store::write(const Point& origin, ConstView values) const {
    if (!file_) return copy(values, view_.crop(origin, values.shape));
    for_each_run(shape(), origin, values,
                 [&](std::uint64_t offset, std::span<const float> run) { file_->write(offset, std::as_bytes(run)); });
}

Reader Store::reader() const {
    return [store = *this](const Point& origin, View out) { store.read(origin, out); };
}

Writer Store::writer() const {
    return [store = *this](const Point& origin, ConstView values) { store.write(origin, values); };
}

View Store::open(const Box& box, Spare& spare) const {
    if (!file_) return view_.crop(box.origin, box.shape);
    const View out = spare.view(box.shape);
    read(box.origin, out);
    return out;
}

void Store::close(const Box& box, ConstView opened) const {
    if (file_) write(box.origin, opened);
}

Sweeper::Sweeper(int threads, Monitor monitor)
    : workers_(threads), monitor_(std::move(monitor)), spares_(kSpares * static_cast<std::size_t>(workers_.count())) {}

void Sweeper::run(Index count, const std::function<void(Index, int)>& task) {
    workers_.run(count, [&](Index i, int worker) {
        // Worker 0 is the caller's own thread.
        if (worker == 0) monitor_.check();
        task(i, worker);
    });
}

void Sweeper::look(const Store& store, Index halo, const std::function<void(const Band&)>& visit) {
    const Blocks bands = Blocks::bands(store.shape());
    run(bands.count(), [&](Index i, int worker) {
        const Box around = overlap(grown(bands[i], halo), {{}, store.shape()});
        visit({i, bands[i], around.origin, store.open(around, spare(worker))});
    });
}

void Sweeper::edit(const Store& store, const std::function<void(const Band&)>& visit) {
    look(store, 0, [&](const Band& band) {
        visit(band);
        store.close(band.box, band.view);
    });
}

std::uint64_t Sweeper::bytes_per_thread(const Shape& shape) {
    const Box band = Blocks::bands(shape)[0];
    return (voxels(grown(band, 2).shape) + 4 * voxels(band.shape)) * sizeof(float);
}

}  // namespace parfocal
