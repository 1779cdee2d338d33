#include "core/compute/fourier.h"

#include <unsupported/Eigen/FFT>

namespace parfocal {
namespace {

Index quick_length(Index least) {
    for (;; ++least) {
        Index rest = least;
        for (const Index factor : {2, 3, 5}) {
            while (rest % factor == 0) rest /= factor;
        }
        if (rest == 1) return least;
    }
}

void transform_all_axes(Fourier& volume, bool forward) {
    Eigen::FFT<float> fft;
    for (int axis = 0; axis < 3; ++axis) {
        const Index length = volume.grid[axis];
        if (length == 1) continue;
        std::vector<std::complex<float>> in(length), out(length);
        Shape lines = volume.grid;
        lines[axis] = 1;
        for_each_point(lines, [&](Point at) {
            for (at[axis] = 0; at[axis] < length; ++at[axis]) in[at[axis]] = volume[at];
            forward ? fft.fwd(out.data(), in.data(), length) : fft.inv(out.data(), in.data(), length);
            for (at[axis] = 0; at[axis] < length; ++at[axis]) volume[at] = out[at[axis]];
        });
    }
}

Point wrapped(const Point& at, const Point& origin, const Shape& grid) {
    return {wrap(at.z - origin.z, grid.z), wrap(at.y - origin.y, grid.y), wrap(at.x - origin.x, grid.x)};
}

}  // namespace

Fourier::Fourier(ConstView values, const Shape& least, const Point& origin)
    : grid{quick_length(least.z), quick_length(least.y), quick_length(least.x)}, points(voxels(grid)) {
    for_each_point(values.shape, [&](const Point& at) { (*this)[wrapped(at, origin, grid)] = values[at]; });
    transform_all_axes(*this, true);
}

Volume Fourier::inverse(const Shape& size, const Point& origin) const {
    Fourier back = *this;
    transform_all_axes(back, false);
    Volume values(size);
    for_each_point(size, [&](const Point& at) { values[at] = back[wrapped(at, origin, grid)].real(); });
    return values;
}

Zyx<double> Fourier::frequency(const Point& at) const {
    Zyx<double> cycles;
    for (int axis = 0; axis < 3; ++axis) {
        const Index signed_index = 2 * at[axis] > grid[axis] ? at[axis] - grid[axis] : at[axis];
        cycles[axis] = static_cast<double>(signed_index) / static_cast<double>(grid[axis]);
    }
    return cycles;
}

}  // namespace parfocal
