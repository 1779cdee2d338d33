#pragma once

#include "core/opencl/cl_workspace.h"
#include "core/opencl/fused_plan.h"

namespace parfocal::opencl {

/// Our own transforms, fused with the pointwise steps: eight passes an iteration.
class FusedWorkspace final : public ClWorkspace {
public:
    FusedWorkspace(Context& context, const Problem& problem, const FusedPlan& plan);

    static MemoryNeed memory(const Problem& problem, const FusedPlan& plan);

    /// Whether the compiled kernels can run in the groups of the plan.
    bool groups_fit(const Programs& programs) const;

private:
    /// Of the spectrum, in complex points: [plane][tile][row][column of the tile].
    struct Layout {
        Layout(const Problem& problem, const FusedPlan& plan);
        std::uint64_t bytes(Index planes) const { return planes * plane_stride * sizeof(std::complex<float>); }

        Index tile, width, plane_stride;
    };

    void run_step(Step step, Space space, Index pitch, const StepArguments& arguments) override;
    void filter_into(Space to) override;
    void run_y(const Kernel& kernel, const Buffer& planes, Index count, const Window& rows);
    std::string source(int axis, Defines defines) const;

    FusedPlan plan_;
    Layout layout_;
    Buffer spectrum_, otf_;
    Zyx<Buffer> twiddles_;
    std::vector<Kernel> kernels_;
};

}  // namespace parfocal::opencl
