#include "core/opencl/cl_workspace.h"

#include <fmt/format.h>

#include <cstring>
#include <limits>
#include <utility>

#include "core/image/statistics.h"

namespace parfocal::opencl {
namespace {

/// Rows start on a 32-byte boundary, the unit in which GPUs write memory.
Index pitch_of(const Shape& shape) { return round_up(shape.x, 8); }

std::uint64_t bytes_of(const Shape& shape) { return shape.z * shape.y * pitch_of(shape) * sizeof(float); }

/// How many planes a work-item of kernels/prior.cl walks through.
constexpr Index kPriorDepth = 16;

/// Every buffer of a workspace, in the order of their numbers.
std::vector<Shape> all_buffers(const Problem& problem, const std::vector<Shape>& of_engine) {
    std::vector<Shape> shapes;
    std::ranges::copy(problem.arrays(), std::back_inserter(shapes));
    shapes.push_back(problem.shape(Space::Psf));
    shapes.push_back({problem.terms > 1 ? problem.terms : 0, 2, problem.axes.z.grid});
    shapes.insert(shapes.end(), of_engine.begin(), of_engine.end());
    return shapes;
}

cl_int2 argument_of(const SharedPlanes& shared) {
    return {{static_cast<cl_int>(shared.first), static_cast<cl_int>(shared.last)}};
}

}  // namespace

ClWorkspace::ClWorkspace(Context& context, const Problem& problem, const std::vector<Shape>& of_engine)
    : DeviceWorkspace(problem), context_(context), queue_(context.queue) {
    for (const Shape& shape : all_buffers(problem, of_engine)) buffers_.push_back(allocate(shape));
}

MemoryNeed ClWorkspace::memory(const Problem& problem, const std::vector<Shape>& of_engine) {
    MemoryNeed need;
    for (const Shape& shape : all_buffers(problem, of_engine)) need.add(bytes_of(shape));
    return need;
}

cl_int4 ClWorkspace::argument(const Window& window) {
    return {
        {static_cast<cl_int>(window.shift), static_cast<cl_int>(window.count), static_cast<cl_int>(window.period), 0}};
}

DeviceArray ClWorkspace::allocate(const Shape& shape) {
    bytes_ += bytes_of(shape);
    return {voxels(shape) > 0 ? context_.allocate(bytes_of(shape)) : Buffer(), shape, pitch_of(shape)};
}

void ClWorkspace::write_table(const DeviceArray& to, std::span<const std::complex<float>> table) {
    queue_.write(to, {}, ConstView::dense(reinterpret_cast<const float*>(table.data()), to.shape));
}

std::string ClWorkspace::step_source(Step step, Defines all, std::vector<std::string_view> files) const {
    const Problem& own = problem();
    all.insert({{"CUSTOM", own.custom != nullptr}, {"UPDATE", step == Step::Update}});
    if (step == Step::Update) {
        all.insert(
            {{"ACCELERATED", own.accelerated()}, {"UNMATCHED", own.scheme == Scheme::Unmatched}, {"PRIOR", own.prior}});
    } else {
        all.insert({{"SAMPLED", own.sampled || own.brief}, {"HAZY", own.hazy || own.brief}});
    }
    files.insert(files.begin(), {"priors.h", "voxels.cl"});
    if (own.custom != nullptr) files.insert(files.begin(), own.custom->kernel_file);
    return assemble_source(all, files);
}

std::vector<Kernel> ClWorkspace::build(std::vector<Programs::Request> requests) {
    Programs& programs = *context_.programs;
    if (problem().regularized()) {
        Defines all = defines();
        all.insert({{"PRIOR", problem().prior}, {"DEPTH", kPriorDepth}});
        requests.push_back({assemble_source(all, {"priors.h", "prior.cl"}), "regularize", "prior"});
    }
    std::vector<Kernel> kernels = programs.build(requests);
    if (problem().regularized()) {
        regularize_ = std::move(kernels.back());
        kernels.pop_back();
        regularize_group_ = queue_.voxel_group(programs.group_limit(regularize_));
    }
    // The transfers' queues must not overtake the filling of the new buffers.
    queue_.finish();
    return kernels;
}

void ClWorkspace::run_on(Step step, Space space, const DeviceArray& array, cl_float4 numbers,
                         const SharedPlanes& shared) {
    const Buffer none;
    const bool stores = step == Step::Weigh;
    run_step(step, space, array.pitch,
             with(static_cast<cl_int>(step), numbers, stores ? none : array.buffer, stores ? array.buffer : none,
                  argument_of(shared), buffers_[kSamples].buffer, buffers_[kHaze].buffer));
}

void ClWorkspace::load(Space space, const DeviceArray& source, const Scaling& scaling) {
    run_on(Step::Load, space, source, {{scaling.gain, scaling.bias, scaling.lowest}});
}

void ClWorkspace::set_terms(std::span<const Term> terms) {
    const auto same = [](const Term& one, const Term& other) {
        return one.psf.shape() == other.psf.shape() && one.plane_weights == other.plane_weights &&
               std::memcmp(one.psf.values().data(), other.psf.values().data(), one.psf.values().size_bytes()) == 0;
    };
    if (std::ranges::equal(terms, terms_, same)) return;
    terms_.clear();
    queue_.finish();
    if (problem().banded) set_passband(terms.front().passband.value_or(1));
    const Axis& z = problem().axes.z;
    for (const Term& term : terms) {
        queue_.finish();
        queue_.write(buffers_[kPsf], {}, term.psf.view());
        load(Space::Psf, buffers_[kPsf], {problem().otf_gain(), 0, std::numeric_limits<float>::lowest()});
        for (Index row = 0; terms.size() > 1 && row < 2; ++row) {
            const std::vector<float> shares =
                term.shares(row == 0 ? z.placed(Space::Object) : z.found(Space::Object), z.grid);
            queue_.write(buffers_[kShares], {std::ssize(terms_), row, 0},
                         ConstView::dense(shares.data(), {1, 1, z.grid}));
        }
        terms_.push_back(term);
    }
}

cl_int ClWorkspace::shares_at(int term, Space to) const {
    return static_cast<cl_int>((2 * term + (to == Space::Image ? 0 : 1)) * buffers_[kShares].pitch);
}

void ClWorkspace::check_psf() {
    const DeviceArray &object = array(Space::Object), &image = array(Space::Image);
    context_.fill(object.buffer, bytes_of(object.shape), 0);
    queue_.write(object, problem().field(), Volume({1, 1, 1}, 1).view());
    load_guess(0);
    store(Space::Image);
    const Volume& psf = terms_.front().psf;
    const Zyx<Axis>& axes = problem().axes;
    const Point origin{axes.z.origin, axes.y.origin, axes.x.origin};
    Volume found(overlap({{}, psf.shape() - origin}, overlap({{}, image.shape}, {{}, {16, 64, 64}})).shape);
    queue_.read(image, {}, found.view());
    const RowSummary taps = summarize(psf.values());
    for_each_point(found.shape(), [&](const Point& at) {
        if (std::abs(found[at] - psf[origin + at]) <= 1e-3F * std::max(taps.max, -taps.min) + 1e-30F) return;
        throw DeviceFailure(
            {Fault::Resource,
             fmt::format("{} computed a wrong convolution, which was discarded.", queue_.device().description.name),
             "Update the graphics driver, or choose another device or engine."},
            false);
    });
}

void ClWorkspace::load_guess(float lowest) { load(Space::Object, array(Space::Object), {1, 0, lowest}); }

void ClWorkspace::store(Space to) {
    filter_into(to);
    run_on(Step::Weigh, to, array(to), {{-1}});
}

void ClWorkspace::weigh() {
    filter_into(Space::Object);
    run_on(Step::Weigh, Space::Object, array(kWeights), {{kLeastSeen}}, problem().shared_planes());
}

void ClWorkspace::start(float level, float model) {
    for (const Array each : {kEstimate, kOther}) {
        if (array(each).buffer)
            context_.fill(array(each).buffer, bytes_of(array(each).shape), problem().stored(each, level));
    }
    load_data(1 / model, -1);
}

void ClWorkspace::take_ratio(float background, float floor, bool sampling) {
    filter_into(Space::Image);
    run_on(Step::Ratio, Space::Image, array(Space::Image), {{background, floor, sampling ? 1.0F : 0.0F}});
}

void ClWorkspace::update(const UpdateStep& step) {
    const Shape shape = problem().shape(Space::Object);
    if (problem().regularized()) {
        const cl_float4 spacing{{step.inverse_spacing.z, step.inverse_spacing.y, step.inverse_spacing.x, 0}};
        queue_.set_arguments(regularize_, 0, array(kOther).buffer, array(kRegularized).buffer,
                             static_cast<cl_int>(shape.z), static_cast<cl_int>(shape.y), static_cast<cl_int>(shape.x),
                             static_cast<cl_int>(pitch_of(shape)), spacing, step.prior_weight, step.prior_sparing);
        launch(regularize_, {divide_up(shape.z, kPriorDepth), shape.y, shape.x}, regularize_group_);
    }
    filter_into(Space::Object);
    run_step(Step::Update, Space::Object, pitch_of(shape),
             with(array(kEstimate).buffer, array(kOther).buffer, array(kRegularized).buffer, array(kWeights).buffer,
                  argument_of(problem().shared_planes()), step.momentum, step.next_momentum, step.repeats, step.size,
                  cl_int{step.bounded}));
    if (problem().swaps_estimates()) std::swap(buffers_[kEstimate], buffers_[kOther]);
}

}  // namespace parfocal::opencl
