// Transforms between a real volume of any shape and the half of its spectrum that numpy.fft.rfftn gives. Both are
// dense, and the input is only read. It takes up to 16 bytes a voxel beside them.
#pragma once

#include "core/opencl/context.h"

namespace parfocal::opencl {

class NaturalFft {
public:
    /// Throws if the device gets a known answer wrong.
    explicit NaturalFft(Context& context);

    void forward(const Shape& shape, const Buffer& values, const Buffer& spectrum) { run(shape, values, spectrum, -1); }
    /// Divides by the number of voxels.
    void inverse(const Shape& shape, const Buffer& spectrum, const Buffer& values) { run(shape, spectrum, values, 1); }

private:
    void run(const Shape& shape, const Buffer& in, const Buffer& out, float sign);
    void test();

    Context& context_;
    Queue& queue_;
    Kernel stage_;
    Index group_;
};

}  // namespace parfocal::opencl
