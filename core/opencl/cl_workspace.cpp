#include "core/opencl/cl_workspace.h"

#include <bit>
#include <limits>
#include <numeric>
#include <utility>

#include "core/compute/hidden.h"

namespace parfocal::opencl {
namespace {

/// Rows start on a 32-byte boundary, the unit in which GPUs write memory.
Index pitch_of(const Shape& shape) { return round_up(shape.x, 8); }

constexpr Shape kSums{1, 1, 4096};

std::uint64_t hidden_runs(const Problem& problem) {
    const Shape shape = problem.shape(Space::Image);
    return shape.z * shape.y * divide_up(shape.x, kHiddenRun);
}

cl_int2 argument_of(const SharedPlanes& shared) {
    return {{static_cast<cl_int>(shared.first), static_cast<cl_int>(shared.last)}};
}

}  // namespace

ClWorkspace::ClWorkspace(Queue& queue, const Problem& problem)
    : queue_(queue),
      problem_(problem),
      psf_(allocate(problem.shape(Space::Psf))),
      data_(allocate(problem.shape(Space::Image))),
      weight_(allocate(problem.weight_shape())),
      estimate_(allocate(problem.shape(Space::Object))),
      other_(problem.object_arrays() > 1 ? allocate(estimate_.shape) : DeviceArray()),
      damped_(problem.object_arrays() > 2 ? allocate(estimate_.shape) : DeviceArray()),
      misfits_(problem.judged ? allocate(hidden_runs(problem) * sizeof(float)) : Buffer()),
      sums_(problem.judged ? allocate(kSums) : DeviceArray()) {}

MemoryNeed ClWorkspace::memory(const Problem& problem) {
    MemoryNeed need;
    for (const Shape& shape : {problem.shape(Space::Psf), problem.shape(Space::Image), problem.weight_shape()})
        need.add(bytes_of(shape));
    for (int i = 0; i < problem.object_arrays(); ++i) need.add(bytes_of(problem.shape(Space::Object)));
    if (problem.judged) need.add(hidden_runs(problem) * sizeof(float) + bytes_of(kSums));
    return need;
}

std::uint64_t ClWorkspace::bytes_of(const Shape& shape) { return shape.z * shape.y * pitch_of(shape) * sizeof(float); }

cl_int4 ClWorkspace::argument(const Window& window) {
    return {
        {static_cast<cl_int>(window.shift), static_cast<cl_int>(window.count), static_cast<cl_int>(window.period), 0}};
}

Shape ClWorkspace::voxel_group(Index limit) {
    const auto items = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(std::clamp<Index>(limit, 1, 256))));
    const Index columns = std::min<Index>(items, 32);
    return {1, items / columns, columns};
}

Buffer ClWorkspace::allocate(std::uint64_t bytes) {
    Buffer buffer = queue_.allocate(bytes);
    bytes_ += bytes;
    return buffer;
}

DeviceArray ClWorkspace::allocate(const Shape& shape) { return {allocate(bytes_of(shape)), shape, pitch_of(shape)}; }

Buffer ClWorkspace::upload(std::span<const std::complex<float>> table) {
    Buffer buffer = allocate(table.size_bytes());
    const auto floats = static_cast<Index>(2 * table.size());
    queue_.write(buffer, floats, ConstView::dense(reinterpret_cast<const float*>(table.data()), {1, 1, floats}));
    return buffer;
}

Defines ClWorkspace::defines() const { return {{"PERIODIC", problem_.periodic() ? 1 : 0}}; }

Defines ClWorkspace::defines(Step step) const {
    Defines all = defines();
    all["STEP"] = static_cast<Index>(step);
    if (step == Step::Ratio) all["JUDGED"] = problem_.judged ? 1 : 0;
    if (step == Step::Update) {
        all["ACCELERATED"] = problem_.accelerated ? 1 : 0;
        all["UNMATCHED"] = problem_.unmatched ? 1 : 0;
        all["REGULARIZED"] = problem_.regularized ? 1 : 0;
    }
    return all;
}

std::vector<Kernel> ClWorkspace::build(Programs& programs, std::vector<Programs::Request> requests) {
    if (problem_.regularized)
        requests.push_back({assemble_source(defines(), {"damping.cl"}), "damp", "total variation"});
    if (problem_.judged) requests.push_back({assemble_source({}, {"sums.cl"}), "add_up", "sum"});
    std::vector<Kernel> kernels = programs.build(requests);
    const auto take_last = [&](Kernel& kernel) {
        kernel = std::move(kernels.back());
        kernels.pop_back();
        return voxel_group(programs.group_limit(kernel));
    };
    if (problem_.judged) add_up_group_ = {1, 1, take_last(add_up_).x};
    if (problem_.regularized) damp_group_ = take_last(damp_);
    return kernels;
}

void ClWorkspace::load(Space space, const DeviceArray& source, const Scaling& scaling) {
    run_step(Step::Load, space, source.pitch, with(source.buffer, scaling.gain, scaling.bias, scaling.lowest));
}

void ClWorkspace::set_psf(ConstView psf) {
    queue_.write(psf_.buffer, psf_.pitch, psf);
    load(Space::Psf, psf_, {problem_.otf_gain(), 0, std::numeric_limits<float>::lowest()});
}

void ClWorkspace::set_data(ConstView data) {
    queue_.write(data_.buffer, data_.pitch, data);
    if (problem_.judged) queue_.fill(misfits_, hidden_runs(problem_) * sizeof(float), 0);
    load(Space::Image, data_, {0, 1, 0});
    filter_into(Space::Object);
    run_step(Step::Weigh, Space::Object, weight_.pitch,
             with(weight_.buffer, argument_of(problem_.shared_planes()), kLeastSeen));
}

void ClWorkspace::start(float level, float model) {
    for (const DeviceArray* array : {&estimate_, &other_}) {
        if (array->buffer) queue_.fill(array->buffer, bytes_of(array->shape), level);
    }
    load(Space::Image, data_, {1 / model, -1, 0});
}

void ClWorkspace::compare(float background, float floor) {
    filter_into(Space::Image);
    run_step(Step::Ratio, Space::Image, data_.pitch, with(data_.buffer, background, floor, misfits_));
}

void ClWorkspace::update(const UpdateStep& step) {
    if (problem_.regularized) {
        const Shape& shape = other_.shape;
        const cl_float4 spacing{{step.inverse_spacing.z, step.inverse_spacing.y, step.inverse_spacing.x, 0}};
        queue_.set_arguments(damp_, 0, other_.buffer, damped_.buffer, static_cast<cl_int>(shape.z),
                             static_cast<cl_int>(shape.y), static_cast<cl_int>(shape.x),
                             static_cast<cl_int>(other_.pitch), spacing, step.tv);
        queue_.launch(damp_, shape, damp_group_);
    }
    filter_into(Space::Object);
    run_step(Step::Update, Space::Object, estimate_.pitch,
             with(estimate_.buffer, other_.buffer, damped_.buffer, weight_.buffer,
                  argument_of(problem_.shared_planes()), step.momentum, step.next_momentum, cl_int{step.bounded}));
    if (problem_.swaps_estimates()) std::swap(estimate_, other_);
}

void ClWorkspace::read(const Point& origin, View out) {
    queue_.read(problem_.guess_is_estimate() ? other_ : estimate_, origin, out);
}

double ClWorkspace::hidden_misfit() {
    queue_.set_arguments(add_up_, 0, misfits_, static_cast<cl_ulong>(hidden_runs(problem_)), sums_.buffer);
    queue_.launch(add_up_, kSums, add_up_group_);
    Volume sums(kSums);
    queue_.read(sums_, {}, sums.view());
    return std::accumulate(sums.values().begin(), sums.values().end(), 0.0);
}

// Through the step that weighs, which stores one over what it is given: a kernel of its own would have to be compiled.
void ClWorkspace::read_blurred(View out) {
    filter_into(Space::Image);
    run_step(Step::Weigh, Space::Image, data_.pitch, with(data_.buffer, argument_of({}), 1e-20F));
    queue_.read(data_, {}, out);
    for_each_point(out.shape, [&](const Point& at) { out[at] = out[at] > 0 ? 1 / out[at] : 0; });
}

}  // namespace parfocal::opencl
