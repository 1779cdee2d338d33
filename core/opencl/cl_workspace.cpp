#include "core/opencl/cl_workspace.h"

#include <fmt/format.h>

#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "core/compute/hidden.h"
#include "core/image/rows.h"

namespace parfocal::opencl {
namespace {

/// Rows start on a 32-byte boundary, the unit in which GPUs write memory.
Index pitch_of(const Shape& shape) { return round_up(shape.x, 8); }

/// Planes that a work-item of kernels/damping.cl walks through.
constexpr Index kDampedDepth = 16;

std::uint64_t hidden_runs(const Problem& problem) {
    const Shape shape = problem.shape(Space::Image);
    return shape.z * shape.y * divide_up(shape.x, kHiddenRun);
}

Shape sums_for(const Problem& problem) {
    return {1, 1, std::min(static_cast<Index>(hidden_runs(problem) / 256 + 1), Index{2048})};
}

cl_int2 argument_of(const SharedPlanes& shared) {
    return {{static_cast<cl_int>(shared.first), static_cast<cl_int>(shared.last)}};
}

}  // namespace

ClWorkspace::ClWorkspace(Context& context, const Problem& problem)
    : DeviceWorkspace(problem),
      context_(context),
      queue_(context.queue),
      data_{allocate(problem.shape(Space::Image)),
            problem.trays > 1 ? allocate(problem.shape(Space::Image)) : DeviceArray()},
      psf_(allocate(problem.shape(Space::Psf))),
      weight_(allocate(problem.weight_shape())),
      estimate_(allocate(problem.shape(Space::Object))),
      other_(problem.object_arrays() > 1 ? allocate(estimate_.shape) : DeviceArray()),
      damped_(problem.object_arrays() > 2 ? allocate(estimate_.shape) : DeviceArray()),
      misfits_(problem.judged ? allocate(hidden_runs(problem) * sizeof(cl_float2)) : Buffer()),
      sums_(problem.judged ? allocate(sums_for(problem)) : DeviceArray()) {}

MemoryNeed ClWorkspace::memory(const Problem& problem) {
    MemoryNeed need;
    for (const Shape& shape : {problem.shape(Space::Psf), problem.weight_shape()}) need.add(bytes_of(shape));
    for (int i = 0; i < problem.trays; ++i) need.add(bytes_of(problem.shape(Space::Image)));
    for (int i = 0; i < problem.object_arrays(); ++i) need.add(bytes_of(problem.shape(Space::Object)));
    if (problem.judged) need.add(hidden_runs(problem) * sizeof(cl_float2) + bytes_of(sums_for(problem)));
    return need;
}

std::uint64_t ClWorkspace::bytes_of(const Shape& shape) { return shape.z * shape.y * pitch_of(shape) * sizeof(float); }

cl_int4 ClWorkspace::argument(const Window& window) {
    return {
        {static_cast<cl_int>(window.shift), static_cast<cl_int>(window.count), static_cast<cl_int>(window.period), 0}};
}

Buffer ClWorkspace::allocate(std::uint64_t bytes) {
    Buffer buffer = queue_.allocate(bytes);
    bytes_ += bytes;
    return buffer;
}

DeviceArray ClWorkspace::allocate(const Shape& shape) { return {allocate(bytes_of(shape)), shape, pitch_of(shape)}; }

Buffer ClWorkspace::upload(std::span<const std::complex<float>> table) {
    Buffer buffer = queue_.upload(table);
    bytes_ += table.size_bytes();
    return buffer;
}

Defines ClWorkspace::defines() const { return {{"PERIODIC", problem().periodic() ? 1 : 0}}; }

Defines ClWorkspace::defines(Step step) const {
    Defines all = defines();
    all["TEXTBOOK"] = problem().textbook ? 1 : 0;
    all["UPDATE"] = step == Step::Update ? 1 : 0;
    if (step == Step::Update) {
        all["ACCELERATED"] = problem().accelerated ? 1 : 0;
        all["UNMATCHED"] = problem().unmatched ? 1 : 0;
        all["REGULARIZED"] = problem().regularized ? 1 : 0;
    } else {
        all["JUDGED"] = problem().judged ? 1 : 0;
    }
    return all;
}

std::vector<Kernel> ClWorkspace::build(std::vector<Programs::Request> requests) {
    Programs& programs = context_.programs;
    if (problem().regularized)
        requests.push_back(
            {assemble_source({{"PERIODIC", problem().periodic() ? 1 : 0}, {"DEPTH", kDampedDepth}}, {"damping.cl"}),
             "damp", "total variation"});
    if (problem().judged) requests.push_back({assemble_source({}, {"sums.cl"}), "add_up", "sum"});
    std::vector<Kernel> kernels = programs.build(requests);
    const auto take_last = [&](Kernel& kernel) {
        kernel = std::move(kernels.back());
        kernels.pop_back();
        return voxel_group(programs.group_limit(kernel));
    };
    if (problem().judged) add_up_group_ = {1, 1, take_last(add_up_).x};
    if (problem().regularized) damp_group_ = take_last(damp_);
    // The ferries' queues must not overtake the filling of the new buffers.
    queue_.finish();
    return kernels;
}

void ClWorkspace::run_on(Step step, Space space, const DeviceArray& array, cl_float4 numbers,
                         const SharedPlanes& shared) {
    const Buffer none;
    const bool stores = step == Step::Weigh;
    run_step(step, space, array.pitch,
             with(static_cast<cl_int>(step), numbers, stores ? none : array.buffer, stores ? array.buffer : none,
                  argument_of(shared), misfits_));
}

void ClWorkspace::load(Space space, const DeviceArray& source, const Scaling& scaling) {
    run_on(Step::Load, space, source, {{scaling.gain, scaling.bias, scaling.lowest}});
}

void ClWorkspace::set_psf(ConstView psf) {
    bool same = psf_values_.shape() == psf.shape;
    for_each_row(psf.shape, [&](Index z, Index y) {
        same = same && std::memcmp(psf.row(z, y), psf_values_.view().row(z, y), psf.span(z, y).size_bytes()) == 0;
    });
    if (same) return;
    psf_values_ = Volume(psf.shape);
    parfocal::copy(psf, psf_values_.view());
    queue_.finish();
    queue_.write(psf_, {}, psf);
    load(Space::Psf, psf_, {problem().otf_gain(), 0, std::numeric_limits<float>::lowest()});
}

const DeviceArray& ClWorkspace::array(int tray, Space space) const {
    return space == Space::Image ? data_.at(tray) : tray == 0 ? estimate_ : other_;
}

void ClWorkspace::put(int tray, Space space, const Reader& values) {
    context_.ferries[tray].put(array(tray, space), values);
}

void ClWorkspace::take(int tray, Space space, const Box& box, const Writer& out) {
    context_.ferries[tray].take(array(tray, space), box, out);
}

const DeviceArray& ClWorkspace::array(Role role) const {
    return role == Role::Data ? data() : role == Role::Guess ? current() : weight_;
}

void ClWorkspace::give(Role role, const Reader& values) {
    queue_.finish();
    context_.ferries[0].put(array(role), values);
    if (role == Role::Guess && problem().regularized) queue_.copy(other_, {}, estimate_);
}

void ClWorkspace::copy_in(Role role, const DeviceArray& from) {
    queue_.copy(from, {}, array(role));
    if (role == Role::Guess && problem().regularized) queue_.copy(from, {}, estimate_);
}

float ClWorkspace::first_voxel() {
    float value = 0;
    queue_.read(current(), {}, View::dense(&value, {1, 1, 1}));
    return value;
}

void ClWorkspace::check_psf() {
    const DeviceArray& object = array(tray(), Space::Object);
    queue_.fill(object.buffer, bytes_of(object.shape), 0);
    queue_.write(object, problem().field(), Volume({1, 1, 1}, 1).view());
    load_guess();
    store(Space::Image);
    const Zyx<Axis>& axes = problem().axes;
    const Point origin{axes.z.origin, axes.y.origin, axes.x.origin};
    Volume found(overlap({{}, psf_.shape - origin}, overlap({{}, data().shape}, {{}, {16, 64, 64}})).shape);
    queue_.read(data(), {}, found.view());
    const RowSummary taps = summarize(psf_values_.values());
    for_each_point(found.shape(), [&](const Point& at) {
        if (std::abs(found[at] - psf_values_[origin + at]) <= 1e-3F * std::max(taps.max, -taps.min) + 1e-30F) return;
        throw DeviceFailure(
            {Fault::Resource,
             fmt::format("{} computed a wrong convolution, which was discarded.", queue_.device().description.name),
             "Update the graphics driver, or choose another device or engine."},
            false);
    });
}

void ClWorkspace::shelve() { queue_.copy(current(), problem().field(), data()); }

void ClWorkspace::load_guess() {
    clear_misfits();
    load(Space::Object, array(tray(), Space::Object),
         {1, 0, problem().keeps_sign ? std::numeric_limits<float>::lowest() : 0});
}

void ClWorkspace::load_data(float gain, float bias) { load(Space::Image, data(), {gain, bias, 0}); }

void ClWorkspace::store(Space to) {
    const DeviceArray& target = array(tray(), to);
    filter_into(to);
    run_on(Step::Weigh, to, target, {{-1}});
}

void ClWorkspace::clear_misfits() {
    if (problem().judged) queue_.fill(misfits_, hidden_runs(problem()) * sizeof(cl_float2), 0);
}

void ClWorkspace::weigh() {
    clear_misfits();
    filter_into(Space::Object);
    run_on(Step::Weigh, Space::Object, weight_, {{kLeastSeen}}, problem().shared_planes());
}

void ClWorkspace::start(float level, float model) {
    for (const DeviceArray* each : {&estimate_, &other_}) {
        if (each->buffer) queue_.fill(each->buffer, bytes_of(each->shape), level);
    }
    load_data(1 / model, -1);
}

void ClWorkspace::compare(float background, float floor) {
    filter_into(Space::Image);
    run_on(Step::Ratio, Space::Image, data(), {{background, floor}});
    if (!problem().judged) return;
    // Now, so that it needs no wait of its own.
    queue_.set_arguments(add_up_, 0, misfits_, static_cast<cl_ulong>(hidden_runs(problem())), sums_.buffer);
    queue_.launch(add_up_, {1, 1, sums_.shape.x * add_up_group_.x}, add_up_group_, 1);
}

void ClWorkspace::update(const UpdateStep& step) {
    if (problem().regularized) {
        const Shape& shape = other_.shape;
        const cl_float4 spacing{{step.inverse_spacing.z, step.inverse_spacing.y, step.inverse_spacing.x, 0}};
        queue_.set_arguments(damp_, 0, other_.buffer, damped_.buffer, static_cast<cl_int>(shape.z),
                             static_cast<cl_int>(shape.y), static_cast<cl_int>(shape.x),
                             static_cast<cl_int>(other_.pitch), spacing, step.tv);
        launch(damp_, {divide_up(shape.z, kDampedDepth), shape.y, shape.x}, damp_group_);
    }
    filter_into(Space::Object);
    run_step(Step::Update, Space::Object, estimate_.pitch,
             with(estimate_.buffer, other_.buffer, damped_.buffer, weight_.buffer,
                  argument_of(problem().shared_planes()), step.momentum, step.next_momentum, cl_int{step.bounded}));
    if (problem().swaps_estimates()) std::swap(estimate_, other_);
}

void ClWorkspace::read(const Box& box, const Writer& out) {
    queue_.finish();
    context_.ferries[tray()].take(current(), box, out);
}

double ClWorkspace::hidden_misfit() {
    Volume sums(sums_.shape);
    queue_.read(sums_, {}, sums.view());
    return std::accumulate(sums.values().begin(), sums.values().end(), 0.0);
}

}  // namespace parfocal::opencl
