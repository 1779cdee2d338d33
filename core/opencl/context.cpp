#include "core/opencl/context.h"

namespace parfocal::opencl {

Buffer Context::allocate(std::uint64_t bytes) {
    Buffer buffer = queue.create_buffer(bytes);
    fill(buffer, bytes, 0);
    return buffer;
}

Buffer Context::upload(std::span<const std::complex<float>> table) {
    const auto floats = static_cast<Index>(2 * table.size());
    DeviceArray row{queue.create_buffer(table.size_bytes()), {1, 1, floats}, floats};
    queue.write(row, {}, ConstView::dense(reinterpret_cast<const float*>(table.data()), row.shape));
    return std::move(row.buffer);
}

void Context::fill(const Buffer& buffer, std::uint64_t bytes, float value) {
    if (!fill_.handle) {
        fill_ = std::move(programs->build({{assemble_source({}, {"fill.cl"}), "fill", "fill"}}).front());
        fill_group_ = voxels(queue.voxel_group(programs->group_limit(fill_)));
    }
    const auto count = static_cast<Index>(bytes / sizeof(float));
    queue.set_arguments(fill_, 0, buffer, static_cast<cl_ulong>(count), value);
    queue.launch(fill_, {1, 1, count}, {1, 1, fill_group_}, count);
}

}  // namespace parfocal::opencl
