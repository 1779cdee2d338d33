#include "core/image/smooth.h"

#include <utility>

namespace parfocal {

Volume smoothed(Volume volume, int passes) {
    const Shape shape = volume.shape();
    Volume next(shape);
    for (int pass = 0; pass < 3 * passes; ++pass) {
        const int axis = pass % 3;
        for_each_point(shape, [&](const Point& at) {
            Point before = at, after = at;
            before[axis] = std::max<Index>(at[axis] - 1, 0);
            after[axis] = std::min(at[axis] + 1, shape[axis] - 1);
            next[at] = 0.5F * volume[at] + 0.25F * (volume[before] + volume[after]);
        });
        std::swap(volume, next);
    }
    return volume;
}

}  // namespace parfocal
