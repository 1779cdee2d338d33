#include "app/clij2fft/textbook.h"

#include "kernels/textbook.h"

namespace parfocal {
namespace {

opencl::Kernel textbook_kernel(opencl::Context& context, const char* name) {
    return std::move(
        context.programs->build({{opencl::assemble_source({}, {"textbook.h", "textbook.cl"}), name, name}}).front());
}

}  // namespace

Psf unwrap_psf(ConstView wrapped) {
    const Shape& shape = wrapped.shape;
    std::vector<float> used(shape.z + shape.y + shape.x);
    for_each_row(shape, [&](Index z, Index y) {
        const float* row = wrapped.row(z, y);
        int any = 0;
        for (Index x = 0; x < shape.x; ++x) any |= row[x] != 0 ? 1 : 0;
        if (any == 0) return;
        used[z] = used[shape.z + y] = 1;
        for (Index x = 0; x < shape.x; ++x) used[shape.z + shape.y + x] += row[x] != 0 ? 1 : 0;
    });
    return unwrap_psf(reader_of(wrapped), shape, used);
}

Psf unwrap_psf(const Reader& wrapped, const Shape& shape, std::span<const float> used) {
    Shape size;
    Point origin;
    for (int axis = 0; axis < 3; used = used.subspan(shape[axis++])) {
        // The longest run of zeros, which never takes in the origin.
        Index longest = 0, end = shape[axis] - shape[axis] / 2;
        for (Index i = 1, run = 0; i < shape[axis]; ++i) {
            run = used[i] != 0 ? 0 : run + 1;
            if (run > longest) std::tie(longest, end) = std::pair(run, i + 1);
        }
        size[axis] = shape[axis] - longest;
        origin[axis] = shape[axis] - end;
    }
    Psf psf{Volume(size), origin};
    // Its eight corners.
    for_each_point({2, 2, 2}, [&](const Point& far) {
        Box part;
        Point from;
        for (int axis = 0; axis < 3; ++axis) {
            part.origin[axis] = far[axis] != 0 ? 0 : origin[axis];
            part.shape[axis] = far[axis] != 0 ? origin[axis] : size[axis] - origin[axis];
            from[axis] = far[axis] != 0 ? shape[axis] - origin[axis] : 0;
        }
        if (voxels(part.shape) == 0) return;
        Volume values(part.shape);
        wrapped(from, values.view());
        copy(values.view(), psf.values.view().crop(part.origin, part.shape));
    });
    return psf;
}

Problem pose_textbook(const Shape& image, const Psf& psf, bool normalized, bool regularized) {
    static constexpr CustomSteps kSteps{"textbook.h",
                                        [](std::span<float> row, const float* data) {
                                            for (std::size_t x = 0; x < row.size(); ++x)
                                                row[x] = custom_ratio(data[x], row[x]);
                                        },
                                        [](std::span<float> row, const float* guess, const float* normal, float* next) {
                                            for (std::size_t x = 0; x < row.size(); ++x)
                                                row[x] = custom_update(guess[x], row[x], normal[x]);
                                            std::ranges::copy(row, next);
                                        }};
    return {.axes = lay_out(image, psf, Boundary::Periodic),
            .coverage = normalized ? Coverage::Masked : Coverage::Complete,
            .prior = regularized ? kTotalVariation : kNoPrior,
            .custom = &kSteps};
}

Volume used_lines(opencl::Context& context, const opencl::DeviceArray& psf) {
    const Shape& shape = psf.shape;
    Volume used({1, 1, shape.z + shape.y + shape.x});
    const opencl::DeviceArray flags{context.allocate(used.values().size_bytes()), used.shape(), used.shape().x};
    const opencl::Kernel kernel = textbook_kernel(context, "mark_used");
    context.queue.set_arguments(kernel, 0, psf.buffer, flags.buffer, static_cast<cl_int>(shape.z),
                                static_cast<cl_int>(shape.y), static_cast<cl_int>(shape.x));
    context.queue.launch(kernel, shape, context.queue.voxel_group(context.programs->group_limit(kernel)),
                         voxels(shape));
    context.queue.read(flags, {}, used.view());
    return used;
}

void settle_normal(opencl::Context& context, const opencl::DeviceArray& normal) {
    const opencl::Kernel kernel = textbook_kernel(context, "settle_normal");
    const Index count = voxels(normal.shape);
    context.queue.set_arguments(kernel, 0, normal.buffer, static_cast<cl_ulong>(count));
    context.queue.launch(kernel, {1, 1, count},
                         {1, 1, voxels(context.queue.voxel_group(context.programs->group_limit(kernel)))}, count);
    context.queue.finish();
}

}  // namespace parfocal
