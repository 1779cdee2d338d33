#include "core/opencl/cl_toolbox.h"

#include <cstring>

namespace parfocal::opencl {
namespace {

// Places in kernels_.
constexpr std::size_t kCorrelate = 0, kDivide = 1, kFindNearest = 2;

cl_int4 xyz(const Shape& shape) {
    return {{static_cast<cl_int>(shape.x), static_cast<cl_int>(shape.y), static_cast<cl_int>(shape.z), 0}};
}

}  // namespace

ClToolbox::ClToolbox(Context& context, const ToolboxSize& size)
    : context_(context), queue_(context.queue), stencil_{context_.allocate(size.stencil * sizeof(float))} {
    for (const Index floats : size.arrays) arrays_.push_back({context_.allocate(floats * sizeof(float))});
    const std::string source = assemble_source({}, {"toolbox.cl"});
    kernels_ = context.programs->build(
        {{source, "correlate", "correlate"}, {source, "divide", "divide"}, {source, "find_nearest", "find nearest"}});
}

DeviceArray& ClToolbox::reshape(int array, const Shape& shape) {
    DeviceArray& changed = arrays_.at(array);
    changed.shape = shape;
    changed.pitch = shape.x;
    return changed;
}

void ClToolbox::launch(const Kernel& kernel, const Shape& shape, Index reads) {
    queue_.launch(kernel, shape, queue_.voxel_group(context_.programs->group_limit(kernel)),
                  voxels(shape) * divide_up(reads, 32));
}

void ClToolbox::put(int array, const Shape& shape, const Reader& values) {
    queue_.finish();
    context_.transfers.put(0, reshape(array, shape), values);
}

void ClToolbox::take(int array, const Box& box, const Writer& out) {
    queue_.finish();
    context_.transfers.take(0, arrays_.at(array), box, out);
}

void ClToolbox::correlate(int from, int to, const TapPass& stencil) {
    const Index taps = voxels(stencil.taps.shape);
    Volume table({1, 1, taps + std::ssize(stencil.planes) + std::ssize(stencil.rows)});
    float* values = table.values().data();
    parfocal::copy(stencil.taps, View::dense(values, stencil.taps.shape));
    std::memcpy(values + taps, stencil.planes.data(), std::span(stencil.planes).size_bytes());
    std::memcpy(values + taps + stencil.planes.size(), stencil.rows.data(), std::span(stencil.rows).size_bytes());
    stencil_.shape = table.shape();
    stencil_.pitch = table.shape().x;
    queue_.write(stencil_, {}, table.view());

    const DeviceArray& in = arrays_.at(from);
    const DeviceArray& out = reshape(to, stencil.result(in.shape));
    queue_.set_arguments(kernels_[kCorrelate], 0, in.buffer, out.buffer, stencil_.buffer, xyz(in.shape), xyz(out.shape),
                         xyz(stencil.taps.shape));
    launch(kernels_[kCorrelate], out.shape, taps);
}

void ClToolbox::divide(float gain, float fill) {
    const DeviceArray &image = arrays_.at(0), &dark = arrays_.at(1), &flat = arrays_.at(2);
    queue_.set_arguments(kernels_[kDivide], 0, image.buffer, dark.buffer, flat.buffer, xyz(image.shape),
                         static_cast<cl_int>(dark.shape.z), static_cast<cl_int>(flat.shape.z), gain, fill);
    launch(kernels_[kDivide], image.shape, 3);
}

void ClToolbox::find_nearest(int from, int to, const NearestPass& search) {
    const Shape shape = arrays_.at(from).shape;
    queue_.set_arguments(kernels_[kFindNearest], 0, arrays_[from].buffer, arrays_.at(from + 1).buffer,
                         reshape(to, shape).buffer, reshape(to + 1, shape).buffer, xyz(shape), cl_int{search.axis},
                         static_cast<cl_int>(search.reach), search.weight, search.limit);
    launch(kernels_[kFindNearest], shape, 2 * search.reach + 1);
}

}  // namespace parfocal::opencl
