// What an engine must be able to do. core/solve makes an iteration of these steps, and core/cpu and core/opencl
// implement them.
#pragma once

#include <memory>
#include <optional>

#include "core/base/error.h"
#include "core/compute/problem.h"
#include "core/compute/samples.h"
#include "core/compute/toolbox.h"
#include "core/image/regions.h"

namespace parfocal {

/// This value stands in the data for a voxel that holds no measurement.
constexpr float kUnmeasured = -1;
/// A saturated voxel stands in the data as its ceiling times this factor. The data have a mean near 1, so only such
/// voxels are above kLeastSaturated. kernels/steps.h has the same two numbers.
constexpr float kSaturatedFactor = 0x1p80F, kLeastSaturated = 0x1p60F;

/// What a voxel of the data says, which for a saturated one is its ceiling.
constexpr float reading(float data) { return data < kLeastSaturated ? data : data / kSaturatedFactor; }

/// A device, not the job, is at fault, so the job may succeed on another, or with less memory.
class DeviceFailure : public Error {
public:
    DeviceFailure(const Error& error, bool memory) : Error(error), out_of_memory(memory) {}

    bool out_of_memory;
    std::string device_id;  ///< The id of the device that failed, if several were at work and that is known.
};

/// One term of a forward model: a PSF, and the share of each plane of the object that it blurs.
struct Term {
    Volume psf;
    std::vector<float> plane_weights;  ///< A term that is alone has none, and takes every plane whole.

    std::optional<double> passband;  ///< Psf explains this. A problem that is banded may leave out all above it.

    /// Gives the share at each of `grid` places along Z, on which the object lies in `window`.
    std::vector<float> shares(const Window& window, Index grid) const;
};

/// What changes from one iteration to the next, or from one run to the next without new kernels.
struct UpdateStep {
    float momentum = 0;       ///< The guess that has just been compared was made with this.
    float next_momentum = 0;  ///< The next guess is made with this.
    float repeats = 0;        ///< With a prior, the next guess also repeats the step this many times.
    bool bounded = false;     ///< In an unmatched scheme, no voxel may then change by over four times.
    float size = 1;           ///< With a prior, the data move the guess by this share of a full step.
    float prior_weight = 0, prior_sparing = 0;
    Zyx<float> inverse_spacing{1, 1, 1};
};

/// The buffers and kernels of one Problem. Steps may still be running when they return, until wait() or read().
/// After an exception, discard the workspace.
class Workspace {
public:
    virtual ~Workspace() = default;

    /// The terms may be changed between the steps of an iteration, and must live as long as they are in use.
    virtual void set_terms(std::span<const Term> terms) = 0;
    /// Values are negative where there is no measurement. This also weighs each object voxel by the inverse of the
    /// share of its light that reaches measured voxels, so the terms must be set first.
    virtual void set_data(const Reader& data) = 0;
    /// In a hazy problem, this gives the light that the model adds to the blur at each voxel of the image.
    virtual void set_haze(const Reader& haze) = 0;
    /// Sets the estimate to `level` everywhere, and the ratio to data / `model`, since a flat guess blurs to itself.
    virtual void start(float level, float model) = 0;
    /// Computes ratio = data / max(blur(guess) + haze + background, floor).
    /// If there is a sink for `samples`, it gets them by the end of the next update().
    virtual void compare(float background, float floor, const SampleSink& samples) = 0;
    /// Computes estimate = prior(guess) * back_project(ratio) * weight, and makes the next guess from that.
    virtual void update(const UpdateStep& step) = 0;
    /// Hands over the estimate in a box of the object, at positions in that box. A voxel that is not seen may come out
    /// negative.
    virtual void read(const Box& box, const Writer& out) = 0;
    /// Hands over the blur of the guess. That ends the run: set_data() must come next.
    virtual void read_blurred(const Writer& out) = 0;
    virtual void wait() = 0;
};

/// A workspace that lies on one device, with the further steps that chunks and filters need.
///
/// A slot holds what goes to and from the device for one chunk: an image, and in the BlurOnly scheme an object. While
/// one thread computes with one slot, another may fill or empty the other.
class DeviceWorkspace : public Workspace {
public:
    /// These transfers return when they are done. The steps that used the slot must have been waited for.
    virtual void upload(int slot, Array array, const Reader& values) = 0;
    virtual void download(int slot, Array array, const Box& box, const Writer& out) = 0;
    void put(int slot, Space space, const Reader& values) { upload(slot, problem_.array(slot, space), values); }
    void take(int slot, Space space, const Box& box, const Writer& out) {
        download(slot, problem_.array(slot, space), box, out);
    }
    /// Chooses the slot for the steps that follow.
    void use(int slot) { slot_ = slot; }

    /// If `data` is empty, the slot holds them already.
    void set_data(const Reader& data) final;
    void set_haze(const Reader& haze) final;
    void compare(float background, float floor, const SampleSink& samples) final;
    void read(const Box& box, const Writer& out) final;
    void read_blurred(const Writer& out) final;
    /// Copies only what lies within the field of view. The slot can then be emptied while the other one computes.
    virtual void copy_estimate_to_data() = 0;
    /// Makes the slot's object the guess. Values below `lowest` count as zero.
    virtual void load_guess(float lowest) = 0;
    /// What is back-projected next is data x `gain` + `bias` where there is a measurement.
    virtual void load_data(float gain, float bias) = 0;
    /// Blurs the guess into the slot's image, or back-projects into its object.
    virtual void store(Space to) = 0;
    /// Throws unless a point blurs to the PSF, since kernels are compiled anew for each length. It spoils the slot.
    virtual void check_psf() {}
    /// Counts the allocations that were made.
    virtual std::uint64_t bytes() const = 0;

protected:
    explicit DeviceWorkspace(const Problem& problem) : problem_(problem) {}

    /// Back-projects into the weights.
    virtual void weigh() = 0;
    /// Does the work of compare(). With `sampling`, it also fills the array kSamples.
    virtual void take_ratio(float background, float floor, bool sampling) = 0;
    const Problem& problem() const { return problem_; }
    int slot() const { return slot_; }

private:
    Problem problem_;
    int slot_ = 0;
};

struct MemoryNeed {
    std::uint64_t total = 0, largest = 0;

    void add(std::uint64_t bytes) {
        total += bytes;
        largest = std::max(largest, bytes);
    }
};

/// One engine on one device. It must outlive the workspaces and toolboxes that it creates.
class Backend {
public:
    virtual ~Backend() = default;

    /// Puts `problem` on this backend's best grid, or gives nothing if it cannot transform one of its lengths. Each
    /// axis is fitted by itself.
    virtual std::optional<Problem> fit(const Problem& problem) const = 0;
    /// Whether a grid of lengths that fit is not too large as a whole.
    virtual bool takes(const Shape& /*grid*/) const { return true; }
    virtual MemoryNeed memory(const Problem& fitted) const = 0;
    /// Measures the bytes a second that a large copy reads and writes, which is the limit for an iteration.
    virtual double copy_speed() = 0;
    /// This is false once the device has stalled and the wait for it was cancelled.
    virtual bool sound() const { return true; }
    virtual std::unique_ptr<DeviceWorkspace> create(const Problem& fitted) = 0;
    /// Gives a further backend on this device, with which another thread may solve brief problems meanwhile. It must
    /// not outlive this one. Most engines have none.
    virtual std::unique_ptr<Backend> sibling() { return nullptr; }
    virtual std::unique_ptr<Toolbox> create_toolbox(const ToolboxSize& size) = 0;
};

}  // namespace parfocal
