// What the fused and the clFFT engines share: the buffers, and the order of the passes over them.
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

class ClWorkspace : public DeviceWorkspace {
public:
    /// Counts what the constructor allocates, given the same arguments.
    static MemoryNeed memory(const Problem& problem, const std::vector<Shape>& of_engine);

    void set_terms(std::span<const Term> terms) final;
    void start(float level, float model) final;
    void update(const UpdateStep& step) final;
    void upload(int slot, Array which, const Reader& values) final {
        context_.transfers.put(slot, array(which), values);
    }
    void download(int slot, Array which, const Box& box, const Writer& out) final {
        context_.transfers.take(slot, array(which), box, out);
    }
    void copy_estimate_to_data() final {
        queue_.copy(array(problem().estimate()), problem().field(), array(Space::Image));
    }
    void load_guess(float lowest) final;
    void load_data(float gain, float bias) final { load(Space::Image, array(Space::Image), {gain, bias, 0}); }
    void store(Space to) final;
    void check_psf() final;
    void wait() final { queue_.finish(); }
    std::uint64_t bytes() const final { return bytes_; }

    /// With these two, a caller can copy between the workspace and its own buffers in the same context.
    const DeviceArray& array(Array which) const { return buffers_[which]; }
    Queue& queue() const { return queue_; }

protected:
    /// `of_engine` lists, in floats, the further buffers that the engine needs. engine_buffer() gives them by number.
    ClWorkspace(Context& context, const Problem& problem, const std::vector<Shape>& of_engine);

    /// Sets the step's own arguments of a kernel, from argument number `first` on.
    using StepArguments = std::function<void(const Kernel& kernel, cl_uint first)>;

    /// Applies `step` to the array of `space`: after an inverse transform unless it loads, and before a forward one
    /// unless it weighs. A loaded PSF becomes the OTF of loading_term().
    virtual void run_step(Step step, Space space, Index pitch, const StepArguments& arguments) = 0;
    /// Blurs the object into the image, or back-projects the image into the object.
    virtual void filter_into(Space to) = 0;

    /// Is told before the OTFs are made what they pass. Psf explains that.
    virtual void set_passband(double /*passband*/) {}

    std::size_t loading_term() const { return terms_.size(); }
    /// With several terms, this holds each one's share of the object at every place of the grid along Z.
    const Buffer& shares() const { return buffers_[kShares].buffer; }
    /// Where the shares of a term begin that filter_into(`to`) takes: before the blur, or after the back projection.
    cl_int shares_at(int term, Space to) const;

    /// Builds the engine's kernels, side by side with those of this class.
    std::vector<Kernel> build(std::vector<Programs::Request> requests);
    Defines defines() const { return {{"PERIODIC", problem().periodic() ? 1 : 0}}; }
    /// The program of a kernel that applies `step`: kernels/voxels.cl, followed by the engine's `files`.
    std::string step_source(Step step, Defines all, std::vector<std::string_view> files) const;
    const DeviceArray& engine_buffer(std::size_t number) const { return buffers_.at(kOwnBuffers + number); }
    DeviceArray allocate(const Shape& shape);
    void write_table(const DeviceArray& to, std::span<const std::complex<float>> table);
    void load(Space space, const DeviceArray& source, const Scaling& scaling);
    static cl_int4 argument(const Window& window);

    void launch(const Kernel& kernel, const Shape& global, const Shape& group) const {
        queue_.launch(kernel, global, group, voxels(problem().grid()));
    }

private:
    /// These follow the buffers of the Arrays.
    enum : std::uint8_t { kPsf = kArrayCount, kShares, kOwnBuffers };

    /// The arguments must outlive the result.
    template <class... Arguments>
    StepArguments with(const Arguments&... arguments) {
        return [&, this](const Kernel& kernel, cl_uint first) { queue_.set_arguments(kernel, first, arguments...); };
    }

    /// Runs any step but the update. kernels/voxels.cl says what the numbers are.
    void run_on(Step step, Space space, const DeviceArray& array, cl_float4 numbers, const SharedPlanes& shared = {});
    void weigh() final;
    void take_ratio(float background, float floor, bool sampling) final;
    const DeviceArray& array(Space space) const { return array(problem().array(slot(), space)); }

    Context& context_;
    Queue& queue_;
    std::uint64_t bytes_ = 0;
    std::vector<Term> terms_;  ///< The OTFs were made of these.
    std::vector<DeviceArray> buffers_;
    Kernel regularize_;
    Shape regularize_group_;
};

}  // namespace parfocal::opencl
