#include "core/opencl/clfft_workspace.h"

#include <limits>

#include "core/compute/fourier.h"
#include "core/compute/grid.h"

namespace parfocal::opencl {
namespace {

// Places in kernels_.
constexpr std::size_t kMultiply = 0, kRatio = 1, kUpdate = 2, kUnfold = 3, kTakeShare = 4;

Shape points_of(const Problem& problem) {
    const Shape grid = problem.grid();
    return {grid.z, grid.y, transform_length(grid, kAxisX)};
}

/// With even strides, clFFT 2.12 generates kernels that convert between pointers without a cast, which recent
/// compilers refuse. So the rows lie an odd number of points apart, as in pointwise.cl.
Index odd(Index stride) { return stride | 1; }

/// The grid, two more for several terms, the twists, with a periodic boundary an array in which results are repeated,
/// and the OTF of each term.
std::vector<Shape> clfft_buffers(const Problem& problem) {
    const Shape points = points_of(problem);
    const Shape grid{1, 1, 2 * points.z * points.y * odd(points.x)}, more = problem.terms > 1 ? grid : Shape();
    std::vector<Shape> shapes{
        grid, more, more, {1, 1, problem.axes.x.grid}, problem.periodic() ? problem.shape(Space::Image) : Shape()};
    shapes.insert(shapes.end(), problem.terms, grid);
    return shapes;
}

}  // namespace

ClFftWorkspace::Plan::Plan(Queue& queue, const ClFftApi& clfft, const Shape& points) : queue_(queue), clfft_(clfft) {
    std::vector<std::size_t> lengths, strides;
    Index stride = 1;
    for (int axis = kAxisX; axis >= kAxisZ; --axis) {
        if (points[axis] > 1) {
            lengths.push_back(points[axis]);
            strides.push_back(stride);
        }
        stride *= axis == kAxisX ? odd(points.x) : points[axis];
    }
    if (lengths.empty()) return;
    // A default plan is single precision, interleaved complex and in place.
    clfftPlanHandle handle = 0;
    const auto axes = static_cast<clfftDim>(lengths.size());
    queue_.check(clfft_.clfftCreateDefaultPlan(&handle, queue_.context(), axes, lengths.data()),
                 "plan a clFFT transform");
    handle_ = handle;
    // These only store their arguments, so they cannot fail for a plan that exists.
    clfft_.clfftSetPlanInStride(handle, axes, strides.data());
    clfft_.clfftSetPlanOutStride(handle, axes, strides.data());
    clfft_.clfftSetPlanDistance(handle, odd(stride), odd(stride));
}

ClFftWorkspace::Plan::~Plan() {
    if (handle_) clfft_.clfftDestroyPlan(&*handle_);
}

std::size_t ClFftWorkspace::Plan::bake() {
    if (!handle_) return 0;
    cl_command_queue queue = queue_.handle();
    std::size_t scratch_bytes = 0;
    queue_.check(clfft_.clfftSetPlanScale(*handle_, CLFFT_BACKWARD, 1), "plan a clFFT transform");
    queue_.check(clfft_.clfftBakePlan(*handle_, 1, &queue, nullptr, nullptr), "compile clFFT's kernels");
    queue_.check(clfft_.clfftGetTmpBufSize(*handle_, &scratch_bytes), "plan a clFFT transform");
    return scratch_bytes;
}

void ClFftWorkspace::Plan::run(clfftDirection direction, const Buffer& buffer, const Buffer& scratch) {
    if (!handle_) return;
    cl_command_queue queue = queue_.handle();
    cl_mem memory = buffer.get();
    cl_event event = nullptr;
    queue_.check(clfft_.clfftEnqueueTransform(*handle_, direction, 1, &queue, 0, nullptr, &event, &memory, nullptr,
                                              scratch.get()),
                 "launch a clFFT transform");
    queue_.watch(event, "clFFT's last kernel");
}

ClFftWorkspace::ClFftWorkspace(Context& context, const ClFftApi& clfft, const Problem& problem)
    : ClWorkspace(context, problem, clfft_buffers(problem)),
      points_(points_of(problem)),
      plan_(context.queue, clfft, points_) {
    write_table(twists_, fold_twists(points_.x));
    scratch_ = allocate({1, 1, static_cast<Index>(plan_.bake() / sizeof(float))}).buffer;
    const std::string plain = assemble_source(defines(), {"voxels.cl", "pointwise.cl"});
    kernels_ = build({{plain, "multiply", "multiply"},
                      {step_source(Step::Ratio, defines(), {"pointwise.cl"}), "apply_step", "ratio"},
                      {step_source(Step::Update, defines(), {"pointwise.cl"}), "apply_step", "update"},
                      {plain, "unfold", "unfold"},
                      {plain, "take_share", "share"}});
    Index limit = std::numeric_limits<Index>::max();
    for (const Kernel& kernel : kernels_) limit = std::min(limit, context.programs->group_limit(kernel));
    group_ = context.queue.voxel_group(limit);
}

MemoryNeed ClFftWorkspace::memory(const Problem& problem) {
    std::vector<Shape> shapes = clfft_buffers(problem);
    shapes.push_back(shapes.front());
    return ClWorkspace::memory(problem, shapes);
}

cl_uint ClFftWorkspace::locate(const Kernel& kernel, const Buffer& grid, Space space, Index pitch, bool placed) {
    const auto window = [&](const Axis& axis) { return argument(placed ? axis.placed(space) : axis.found(space)); };
    const Zyx<Axis>& axes = problem().axes;
    return queue().set_arguments(kernel, 0, grid, twists_.buffer, static_cast<cl_int>(points_.x),
                                 static_cast<cl_int>(points_.y), static_cast<cl_int>(axes.y.size(space)),
                                 static_cast<cl_int>(pitch), window(axes.z), window(axes.y), window(axes.x));
}

void ClFftWorkspace::run_step(Step step, Space space, Index pitch, const StepArguments& arguments) {
    const Buffer& grid = space == Space::Psf ? otf(loading_term()) : *work_;
    const bool transforms = space == Space::Psf || problem().terms == 1;
    if (transforms && step != Step::Load) plan_.run(CLFFT_BACKWARD, grid, scratch_);
    const Kernel& kernel = kernels_[step == Step::Update ? kUpdate : kRatio];
    arguments(kernel, locate(kernel, grid, space, pitch, step == Step::Load));
    launch(kernel, points_, group_);
    if (step == Step::Weigh) return;
    if (step == Step::Load || !problem().periodic()) {
        if (transforms) plan_.run(CLFFT_FORWARD, grid, scratch_);
        return;
    }

    const Kernel& unfold = kernels_[kUnfold];
    queue().set_arguments(unfold, locate(unfold, grid, space, unfolded_.pitch, false), unfolded_.buffer);
    launch(unfold, points_, group_);
    load(space, unfolded_, {1, 0, std::numeric_limits<float>::lowest()});
}

void ClFftWorkspace::filter_into(Space to) {
    const bool blurs = to == Space::Image;
    const auto run = [&](std::size_t kernel, const Buffer& target, const Buffer& other, const auto&... more) {
        queue().set_arguments(kernels_[kernel], 0, target, other, static_cast<cl_int>(points_.x),
                              static_cast<cl_int>(points_.y), more...);
        launch(kernels_[kernel], points_, group_);
    };
    if (problem().terms == 1) return run(kMultiply, *work_, otf(0), blurs ? 1.0F : -1.0F);
    // All terms share the transform on the side of the image.
    if (!blurs) plan_.run(CLFFT_FORWARD, *work_, scratch_);
    for (int term = 0; term < problem().terms; ++term) {
        run(kTakeShare, one_term_, *work_, shares(), blurs ? shares_at(term, to) : -1, cl_int{0});
        if (blurs) plan_.run(CLFFT_FORWARD, one_term_, scratch_);
        run(kMultiply, one_term_, otf(term), blurs ? 1.0F : -1.0F);
        if (!blurs) plan_.run(CLFFT_BACKWARD, one_term_, scratch_);
        run(kTakeShare, *sum_, one_term_, shares(), blurs ? -1 : shares_at(term, to), cl_int{term > 0});
    }
    if (blurs) plan_.run(CLFFT_BACKWARD, *sum_, scratch_);
    std::swap(work_, sum_);
}

}  // namespace parfocal::opencl
