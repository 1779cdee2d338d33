// The workspace of the fused engine: our own transforms, fused with the pointwise steps into eight passes an
// iteration.
#pragma once

#include "core/opencl/cl_workspace.h"
#include "core/opencl/fused_plan.h"

namespace parfocal::opencl {

class FusedWorkspace final : public ClWorkspace {
public:
    FusedWorkspace(Context& context, const Problem& problem, const FusedPlan& plan);

    /// Lists the buffers of this engine: the spectrum, the sum of several terms, the twiddles along each axis, the
    /// groups that are passed along Y and Z, and the OTF of each term.
    static std::vector<Shape> buffers(const Problem& problem, const FusedPlan& plan);

    /// Whether the compiled kernels can run in the groups of the plan.
    bool groups_fit(const Programs& programs) const;

private:
    /// The spectrum is stored as [plane][tile][row][column of the tile]. Sizes count complex points.
    struct Layout {
        Layout(const Problem& problem, const FusedPlan& plan);

        Index tile, width, plane_stride;
    };

    void run_step(Step step, Space space, Index pitch, const StepArguments& arguments) override;
    void filter_into(Space to) override;
    void set_passband(double passband) override;
    void run_y(const Kernel& kernel, const Buffer& planes, Index count, const Window& rows);
    Defines defines_along(int axis) const;
    const Buffer& otf(std::size_t term) const { return engine_buffer(7 + term).buffer; }

    FusedPlan plan_;
    Layout layout_;
    const Buffer *spectrum_ = &engine_buffer(0).buffer, *sum_ = &engine_buffer(1).buffer;
    const Zyx<const DeviceArray*> twiddles_{&engine_buffer(2), &engine_buffer(3), &engine_buffer(4)};
    const DeviceArray &y_passed_ = engine_buffer(5), &z_passed_ = engine_buffer(6);
    Index y_groups_ = layout_.width / plan_.y.lines, z_groups_ = layout_.plane_stride / plan_.z.lines;
    cl_uint left_out_ = 0;
    std::vector<Kernel> kernels_;
};

}  // namespace parfocal::opencl
