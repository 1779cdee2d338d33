#pragma once

#include <complex>
#include <span>

#include "core/compute/backend.h"
#include "core/opencl/context.h"

namespace parfocal::opencl {

/// The pointwise steps, numbered as in kernels/voxels.cl.
enum class Step : std::uint8_t { Load, Weigh, Ratio, Update };

/// How an array is scaled on its way into a transform: value x gain + bias, or zero below `lowest`.
struct Scaling {
    float gain, bias, lowest;
};

/// What the fused and the clFFT engines share: the real arrays, and the order of the passes over them.
class ClWorkspace : public DeviceWorkspace {
public:
    void set_psf(ConstView psf) final;
    void start(float level, float model) final;
    void compare(float background, float floor) final;
    void update(const UpdateStep& step) final;
    void read(const Box& box, const Writer& out) final;
    double hidden_misfit() final;
    void put(int tray, Space space, const Reader& values) final;
    void take(int tray, Space space, const Box& box, const Writer& out) final;
    void shelve() final;
    void load_guess() final;
    void load_data(float gain, float bias) final;
    void store(Space to) final;
    void wait() final { queue_.finish(); }
    std::uint64_t bytes() const final { return bytes_; }

    void give(Role role, const Reader& values) final;
    float first_voxel() final;
    void check_psf() final;
    /// As give(), from an array of the same context.
    void copy_in(Role role, const DeviceArray& from);
    void copy_out(Role role, const DeviceArray& to) { queue_.copy(array(role), {}, to); }

    /// What this class allocates; an engine adds its own buffers.
    static MemoryNeed memory(const Problem& problem);

protected:
    ClWorkspace(Context& context, const Problem& problem);

    /// Sets the step's own arguments of a kernel, from argument number `first` on.
    using StepArguments = std::function<void(const Kernel& kernel, cl_uint first)>;

    /// Applies `step` to the array of `space`: after an inverse transform unless it loads, and before a forward one
    /// unless it weighs. A loaded PSF becomes the OTF.
    virtual void run_step(Step step, Space space, Index pitch, const StepArguments& arguments) = 0;
    /// Blurs the object into the image, or back-projects the image into the object.
    virtual void filter_into(Space to) = 0;

    /// Builds the engine's kernels, side by side with those of this class.
    std::vector<Kernel> build(std::vector<Programs::Request> requests);
    Defines defines() const;
    Defines defines(Step step) const;

    Buffer allocate(std::uint64_t bytes);
    DeviceArray allocate(const Shape& shape);
    Buffer upload(std::span<const std::complex<float>> table);
    void load(Space space, const DeviceArray& source, const Scaling& scaling);

    static std::uint64_t bytes_of(const Shape& shape);
    static cl_int4 argument(const Window& window);

    Queue& queue() const { return queue_; }
    void launch(const Kernel& kernel, const Shape& global, const Shape& group) const {
        queue_.launch(kernel, global, group, voxels(problem().grid()));
    }

private:
    /// The arguments must outlive the result.
    template <class... Arguments>
    StepArguments with(const Arguments&... arguments) {
        return [&, this](const Kernel& kernel, cl_uint first) { queue_.set_arguments(kernel, first, arguments...); };
    }

    /// Any step but the update. kernels/voxels.cl says what the numbers are.
    void run_on(Step step, Space space, const DeviceArray& array, cl_float4 numbers, const SharedPlanes& shared = {});
    void weigh() final;
    void clear_misfits();
    const DeviceArray& array(int tray, Space space) const;
    const DeviceArray& array(Role role) const;
    const DeviceArray& data() const { return data_[tray()]; }
    const DeviceArray& current() const { return problem().guess_is_estimate() ? other_ : estimate_; }

    Context& context_;
    Queue& queue_;
    std::uint64_t bytes_ = 0;
    Volume psf_values_;  ///< Of which the OTF was made.
    std::array<DeviceArray, 2> data_;
    DeviceArray psf_, weight_, estimate_, other_, damped_;
    Buffer misfits_;
    DeviceArray sums_;
    Kernel damp_, add_up_;
    Shape damp_group_, add_up_group_;
};

}  // namespace parfocal::opencl
