#pragma once

#include <complex>
#include <span>

#include "core/compute/backend.h"
#include "core/opencl/programs.h"

namespace parfocal::opencl {

/// The pointwise steps, numbered as in kernels/voxels.cl.
enum class Step : std::uint8_t { Load = 1, Weigh, Ratio, Update };

/// How an array is scaled on its way into a transform: value x gain + bias, or zero below `lowest`.
struct Scaling {
    float gain, bias, lowest;
};

/// What the fused and the clFFT engines share: the real arrays, and the order of the passes over them.
class ClWorkspace : public Workspace {
public:
    void set_psf(ConstView psf) final;
    void set_data(ConstView data) final;
    void start(float level, float model) final;
    void compare(float background, float floor) final;
    void update(const UpdateStep& step) final;
    void read(const Point& origin, View out) final;
    double hidden_misfit() final;
    void read_blurred(View out) final;
    void wait() final { queue_.finish(); }
    std::uint64_t bytes() const final { return bytes_; }

    /// What this class allocates; an engine adds its own buffers.
    static MemoryNeed memory(const Problem& problem);

protected:
    ClWorkspace(Queue& queue, const Problem& problem);

    /// Sets the step's own arguments of a kernel, from argument number `first` on.
    using StepArguments = std::function<void(const Kernel& kernel, cl_uint first)>;

    /// Applies `step` to the array of `space`: after an inverse transform unless it loads, and before a forward one
    /// unless it weighs. A loaded PSF becomes the OTF.
    virtual void run_step(Step step, Space space, Index pitch, const StepArguments& arguments) = 0;
    /// Blurs the object into the image, or back-projects the image into the object.
    virtual void filter_into(Space to) = 0;

    /// Builds the engine's kernels, side by side with those of this class.
    std::vector<Kernel> build(Programs& programs, std::vector<Programs::Request> requests);
    Defines defines() const;
    Defines defines(Step step) const;

    Buffer allocate(std::uint64_t bytes);
    DeviceArray allocate(const Shape& shape);
    Buffer upload(std::span<const std::complex<float>> table);
    void load(Space space, const DeviceArray& source, const Scaling& scaling);
    /// The work-group for a kernel with one work-item a voxel.
    static Shape voxel_group(Index limit);

    static std::uint64_t bytes_of(const Shape& shape);
    static cl_int4 argument(const Window& window);

    Queue& queue() const { return queue_; }
    const Problem& problem() const { return problem_; }

private:
    /// The arguments must outlive the result.
    template <class... Arguments>
    StepArguments with(const Arguments&... arguments) {
        return [&, this](const Kernel& kernel, cl_uint first) { queue_.set_arguments(kernel, first, arguments...); };
    }

    Queue& queue_;
    Problem problem_;
    std::uint64_t bytes_ = 0;
    DeviceArray psf_, data_, weight_, estimate_, other_, damped_;
    Buffer misfits_;
    DeviceArray sums_;
    Kernel damp_, add_up_;
    Shape damp_group_, add_up_group_;
};

}  // namespace parfocal::opencl
