#include "app/clij2fft/natural_fft.h"

#include <fmt/format.h>

#include "core/compute/backend.h"
#include "core/compute/fourier.h"

namespace parfocal::opencl {
namespace {

// As in kernels/natural.cl.
constexpr cl_int kFromReal = 1, kFromHalf = 2, kToReal = 4;

struct Stage {
    int axis;
    Index radix, done;
};

/// A stage reads each point `radix` times, mostly from the cache.
Index next_radix(Index rest) {
    for (Index radix = 8; radix > 1; --radix) {
        if (rest % radix == 0) return radix;
    }
    for (Index radix = 11; radix * radix <= rest; radix += 2) {
        if (rest % radix == 0) return radix;
    }
    return rest;
}

/// X always has one, which turns real into complex or back.
std::vector<Stage> stages_for(const Shape& shape, bool forward) {
    std::vector<Stage> stages;
    for (const int axis : {forward ? kAxisX : kAxisZ, kAxisY, forward ? kAxisZ : kAxisX}) {
        if (axis == kAxisX && shape.x == 1) stages.push_back({axis, 1, 1});
        for (Index done = 1; done < shape[axis]; done *= stages.back().radix)
            stages.push_back({axis, next_radix(shape[axis] / done), done});
    }
    return stages;
}

std::vector<std::complex<float>> roots_of_unity(Index length) {
    std::vector<std::complex<float>> roots(length);
    for (Index i = 0; i < length; ++i) roots[i] = root_of_unity(i, length);
    return roots;
}

}  // namespace

NaturalFft::NaturalFft(Context& context)
    : context_(context),
      queue_(context.queue),
      stage_(std::move(context.programs->build({{assemble_source({}, {"natural.cl"}), "stage", "transform"}}).front())),
      group_(voxels(queue_.voxel_group(context.programs->group_limit(stage_)))) {
    test();
}

void NaturalFft::run(const Shape& shape, const Buffer& in, const Buffer& out, float sign) {
    const bool forward = sign < 0;
    const std::vector<Stage> stages = stages_for(shape, forward);
    const Index half = shape.x / 2 + 1, count = std::ssize(stages);
    std::array<Buffer, 2> spares;
    for (Index i = 0; i < std::min<Index>(count - 1, 2); ++i)
        spares.at(i) = context_.allocate(voxels(shape) * sizeof(cl_float2));
    Zyx<Buffer> roots;
    for (Index i = 0; i < count; ++i) {
        const auto [axis, radix, done] = stages[i];
        const Index length = shape[axis];
        if (done == 1) roots[axis] = context_.upload(roots_of_unity(length));
        const bool opens = axis == kAxisX && done == 1, closes = axis == kAxisX && done * radix == length;
        const Shape made{shape.z, shape.y, axis != kAxisX || (closes && forward) ? half : shape.x};
        const cl_int form = (opens ? (forward ? kFromReal : kFromHalf) : 0) | (closes && !forward ? kToReal : 0);
        const Index inner = axis == kAxisX ? 1 : axis == kAxisY ? half : half * shape.y;
        queue_.set_arguments(stage_, 0, i == 0 ? in : spares.at((i - 1) % 2), i + 1 == count ? out : spares.at(i % 2),
                             roots[axis], static_cast<cl_ulong>(voxels(made)), static_cast<cl_ulong>(inner),
                             static_cast<cl_int>(length), static_cast<cl_int>(opens && !forward ? half : length),
                             static_cast<cl_int>(made[axis]), static_cast<cl_int>(radix), static_cast<cl_int>(done),
                             form, sign, forward ? 1.0F : 1.0F / static_cast<float>(radix));
        queue_.launch(stage_, {1, 1, voxels(made)}, {1, 1, group_}, voxels(made) * divide_up(radix, 8));
    }
    queue_.finish();
}

void NaturalFft::test() {
    constexpr Shape kShape{2, 3, 10}, kSpectrum{2, 3, 12};
    const DeviceArray values{context_.allocate(voxels(kShape) * sizeof(float)), kShape, kShape.x};
    const DeviceArray spectrum{context_.allocate(voxels(kSpectrum) * sizeof(float)), kSpectrum, kSpectrum.x};
    queue_.write(values, {1, 1, 1}, Volume({1, 1, 1}, 1).view());
    forward(kShape, values.buffer, spectrum.buffer);
    Volume found(kSpectrum);
    queue_.read(spectrum, {}, found.view());
    for_each_point(kSpectrum, [&](const Point& at) {
        const std::complex<float> right = root_of_unity(-15 * at.z - 10 * at.y - 3 * (at.x / 2), 30);
        if (std::abs(found[at] - (at.x % 2 == 0 ? right.real() : right.imag())) < 1e-5F) return;
        throw DeviceFailure(
            {Fault::Resource, fmt::format("{} got a known transform wrong.", queue_.device().description.name),
             "Update the graphics driver, or choose another device."},
            false);
    });
}

}  // namespace parfocal::opencl
