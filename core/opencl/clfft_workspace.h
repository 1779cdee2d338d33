#pragma once

#include "core/opencl/cl_workspace.h"
#include "core/opencl/clfft_api.h"

namespace parfocal::opencl {

/// clFFT's complex transforms of the whole grid, between kernels of our own.
class ClFftWorkspace final : public ClWorkspace {
public:
    ClFftWorkspace(Context& context, const ClFftApi& clfft, const Problem& problem);

    /// An upper bound: whether clFFT wants a scratch buffer is known only once it has compiled.
    static MemoryNeed memory(const Problem& problem);

private:
    class Plan {
    public:
        Plan(Queue& queue, const ClFftApi& clfft, const Shape& points);
        ~Plan();
        Plan(const Plan&) = delete;
        Plan& operator=(const Plan&) = delete;

        /// Compiles, and gives the bytes of scratch that a transform needs.
        std::size_t bake();
        /// In place and unscaled.
        void run(clfftDirection direction, const Buffer& buffer, const Buffer& scratch);

    private:
        Queue& queue_;
        const ClFftApi& clfft_;
        std::optional<clfftPlanHandle> handle_;  ///< None for a grid of one point.
    };

    void run_step(Step step, Space space, Index pitch, const StepArguments& arguments) override;
    void filter_into(Space to) override;
    /// Sets the arguments that say where an array lies on the grid, and gives the number of the next.
    cl_uint locate(const Kernel& kernel, const Buffer& grid, Space space, Index pitch, bool placed);

    Shape points_;
    Buffer work_, otf_, twists_, scratch_;
    DeviceArray unfolded_;  ///< Only with a periodic boundary.
    Plan plan_;
    std::vector<Kernel> kernels_;
    Shape group_;
};

}  // namespace parfocal::opencl
