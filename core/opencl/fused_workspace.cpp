#include "core/opencl/fused_workspace.h"

#include "core/compute/grid.h"
#include "core/opencl/passed_spectrum.h"

namespace parfocal::opencl {
namespace {

// Places in kernels_.
constexpr std::size_t kZFilter = 0, kXRatio = 1, kXUpdate = 2, kYForward = 3, kYInverse = 4;

}  // namespace

FusedWorkspace::Layout::Layout(const Problem& problem, const FusedPlan& plan)
    : tile(std::max(plan.y.lines, 4)),
      width(round_up(transform_length(problem.grid(), kAxisX), tile)),
      plane_stride(round_up(width * problem.grid().y, 64)) {}

FusedWorkspace::FusedWorkspace(Context& context, const Problem& problem, const FusedPlan& plan)
    : ClWorkspace(context, problem, buffers(problem, plan)), plan_(plan), layout_(problem, plan) {
    for (int axis = 0; axis < 3; ++axis) write_table(*twiddles_[axis], twiddle_table(plan[axis], axis == kAxisX));
    const auto columns = [&](int axis) { return assemble_source(defines_along(axis), {"line.cl", "columns.cl"}); };
    const auto rows = [&](Step step) { return step_source(step, defines_along(kAxisX), {"line.cl", "rows.cl"}); };
    kernels_ = build({{columns(kAxisZ), "z_filter", "Z filter"},
                      {rows(Step::Ratio), "x_pass", "X ratio"},
                      {rows(Step::Update), "x_pass", "X update"},
                      {columns(kAxisY), "y_forward", "Y forward"},
                      {columns(kAxisY), "y_inverse", "Y inverse"}});
}

std::vector<Shape> FusedWorkspace::buffers(const Problem& problem, const FusedPlan& plan) {
    const Layout layout(problem, plan);
    const Index plane = 2 * layout.plane_stride;
    const Shape spectrum{problem.shape(Space::Object).z, 1, plane};
    std::vector<Shape> shapes{spectrum, problem.terms > 1 ? spectrum : Shape()};
    for (int axis = 0; axis < 3; ++axis) shapes.push_back({1, 1, 2 * plan[axis].twiddles()});
    for (const Index groups : {layout.width / plan.y.lines, layout.plane_stride / plan.z.lines})
        shapes.push_back({problem.banded ? 1 : 0, 1, 2 * groups});
    shapes.insert(shapes.end(), problem.terms, {problem.shape(Space::Psf).z, 1, plane});
    return shapes;
}

bool FusedWorkspace::groups_fit(const Programs& programs) const {
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
        const int axis = i == kZFilter ? kAxisZ : i >= kYForward ? kAxisY : kAxisX;
        if (programs.group_limit(kernels_[i]) < plan_[axis].group()) return false;
    }
    return true;
}

Defines FusedWorkspace::defines_along(int axis) const {
    const LinePlan& line = plan_[axis];
    Defines all = defines();
    all.insert({{"AXIS", axis},
                {"BANDED", problem().banded},
                {"R0", line.radices[0]},
                {"R1", line.radices[1]},
                {"R2", line.radices[2]},
                {"THREADS", line.threads},
                {"LINES", line.lines},
                {"SLOT_STEP", axis == kAxisX ? 1 : line.lines}});
    // Past the depth of the PSF, the first butterflies of the OTF get only zeros, which the compiler folds away.
    if (axis == kAxisZ)
        all["OTF_POINTS"] =
            problem().brief ? line.radices[0] : divide_up(problem().axes.z.psf * line.radices[0], line.length());
    if (axis != kAxisZ) all["TILE"] = layout_.tile;
    if (axis != kAxisX) all["SUMS"] = axis == kAxisZ && problem().terms > 1 ? 1 : 0;
    return all;
}

void FusedWorkspace::set_passband(double passband) {
    const PassedSpectrum passed(plan_, layout_.tile, layout_.width, passband);
    const auto write = [&](const DeviceArray& table, const auto& groups) {
        queue().write(table, {},
                      ConstView::dense(reinterpret_cast<const float*>(groups.data()), {1, 1, 2 * std::ssize(groups)}));
        return std::ssize(groups);
    };
    y_groups_ = write(y_passed_, passed.y_groups);
    z_groups_ = write(z_passed_, passed.z_groups);
    left_out_ = passed.left_out;
}

void FusedWorkspace::run_y(const Kernel& kernel, const Buffer& planes, Index count, const Window& rows) {
    queue().set_arguments(kernel, 0, planes, twiddles_.y->buffer, y_passed_.buffer,
                          static_cast<cl_uint>(layout_.plane_stride), argument(rows));
    launch(kernel, {1, count, y_groups_ * plan_.y.group()}, {1, 1, plan_.y.group()});
}

void FusedWorkspace::run_step(Step step, Space space, Index pitch, const StepArguments& arguments) {
    const Zyx<Axis>& axes = problem().axes;
    const Shape shape = problem().shape(space);
    const Buffer& planes = space == Space::Psf ? otf(loading_term()) : *spectrum_;
    if (step != Step::Load) run_y(kernels_[kYInverse], planes, shape.z, axes.y.found(space));

    const Kernel& kernel = kernels_[step == Step::Update ? kXUpdate : kXRatio];
    arguments(kernel,
              queue().set_arguments(kernel, 0, planes, twiddles_.x->buffer, static_cast<cl_uint>(layout_.plane_stride),
                                    static_cast<cl_uint>(axes.y.grid * layout_.tile), static_cast<cl_int>(shape.y),
                                    static_cast<cl_int>(pitch), argument(axes.x.found(space)),
                                    argument(axes.x.placed(space)), left_out_));
    launch(kernel, {1, shape.z, shape.y * plan_.x.threads}, {1, 1, plan_.x.group()});

    if (step != Step::Weigh) run_y(kernels_[kYForward], planes, shape.z, axes.y.placed(space));
}

void FusedWorkspace::filter_into(Space to) {
    const Axis& z = problem().axes.z;
    const Space from = to == Space::Image ? Space::Object : Space::Image;
    const Kernel& kernel = kernels_[kZFilter];
    for (int term = 0; term < problem().terms; ++term) {
        const cl_uint next = queue().set_arguments(kernel, 0, *spectrum_, otf(term), twiddles_.z->buffer,
                                                   z_passed_.buffer, static_cast<cl_uint>(layout_.plane_stride),
                                                   argument(z.placed(from)), argument(z.placed(Space::Psf)),
                                                   argument(z.found(to)), to == Space::Image ? 1.0F : -1.0F);
        if (problem().terms > 1)
            queue().set_arguments(kernel, next, *sum_, shares(), shares_at(term, to), cl_int{term > 0});
        launch(kernel, {1, 1, z_groups_ * plan_.z.group()}, {1, 1, plan_.z.group()});
    }
    if (problem().terms > 1) std::swap(spectrum_, sum_);
}

}  // namespace parfocal::opencl
