#pragma once

#include <functional>

#include "core/image/volume.h"

// Volumes that are handled piece by piece, so that none has to fit in memory.
namespace parfocal {

/// Fills `out` with the region at `origin`. May be called from several threads at once.
using Reader = std::function<void(const Point& origin, View out)>;
/// Takes the region at `origin`. May be called from several threads at once, for regions that do not overlap.
using Writer = std::function<void(const Point& origin, ConstView values)>;

inline Reader reader_of(ConstView from) {
    return [from](const Point& origin, View out) { copy(from.crop(origin, out.shape), out); };
}

inline Writer writer_to(View to) {
    return [to](const Point& origin, ConstView values) { copy(values, to.crop(origin, values.shape)); };
}

class Workers;

/// The voxels of a run, unless a caller says otherwise.
constexpr Index kRunVoxels = Index{1} << 16;

/// Calls `move` side by side for runs of `array`, with their positions in it.
void move_runs(Workers& workers, View array, const Reader& move, Index most = kRunVoxels);
/// Fills all of `out`, on several threads if it is large.
void read_side_by_side(const Reader& from, View out);

/// A volume cut into boxes of one size, but for those at its far ends. They are numbered with X running fastest.
struct Blocks {
    Shape whole, block;

    /// Boxes of about `most` voxels, as long as possible along X and then Y, so that each lies in few pieces of a file.
    static Blocks runs(const Shape& whole, Index most = kRunVoxels);
    /// Slabs of whole rows, thick enough that a halo adds little. They depend on nothing but the shape, so that sums
    /// over them come out the same on every computer.
    static Blocks bands(const Shape& whole);

    Shape counts() const {
        return {divide_up(whole.z, block.z), divide_up(whole.y, block.y), divide_up(whole.x, block.x)};
    }
    Index count() const { return voxels(counts()); }
    Box operator[](Index number) const;
};

/// Memory for one region after another.
class Spare {
public:
    /// Holds whatever was there, and is valid until the next call.
    View view(const Shape& shape) {
        if (voxels(shape) > std::ssize(values_)) values_.resize(voxels(shape));
        return View::dense(values_.data(), shape);
    }

private:
    std::vector<float> values_;
};

}  // namespace parfocal
