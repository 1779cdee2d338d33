#include "core/opencl/backends.h"

#include <fmt/format.h>

#include <bit>
#include <tuple>
#include <utility>

#include "core/base/system.h"
#include "core/compute/grid.h"
#include "core/opencl/cl_toolbox.h"
#include "core/opencl/clfft_workspace.h"
#include "core/opencl/fused_workspace.h"

namespace parfocal::opencl {
namespace {

class ClBackend : public Backend {
public:
    bool sound() const final { return !context_.queue.abandoned(); }

    double copy_speed() final {
        constexpr int kCopies = 10;
        Queue& queue = context_.queue;
        // Far larger than any cache.
        const std::uint64_t bytes =
            std::min<std::uint64_t>(queue.device().description.memory_bytes / 16, 1 << 30) / 4 * 4;
        const Buffer from = context_.allocate(bytes), to = context_.allocate(bytes);
        queue.finish();
        const Stopwatch stopwatch;
        for (int i = 0; i < kCopies; ++i) queue.copy(from, to, bytes);
        queue.finish();
        return 2.0 * kCopies * static_cast<double>(bytes) / stopwatch.seconds();
    }

    std::unique_ptr<Toolbox> create_toolbox(const ToolboxSize& size) final {
        return std::make_unique<ClToolbox>(context_, size);
    }

protected:
    explicit ClBackend(const Target& target) : context_(target) {}
    explicit ClBackend(const ClBackend* first) : context_(&first->context_) {}

    Context& context() { return context_; }
    const Context& context() const { return context_; }

private:
    Context context_;
};

class FusedBackend final : public ClBackend {
public:
    explicit FusedBackend(const Target& target) : ClBackend(target) {}
    explicit FusedBackend(const FusedBackend* first) : ClBackend(first) {}

    std::unique_ptr<Backend> sibling() override { return std::make_unique<FusedBackend>(this); }

    std::optional<Problem> fit(const Problem& problem) const override {
        if (problem.brief) return on_common_grid(problem);
        return choose_grid(problem, [&](int axis, Index length) {
            const std::optional<LinePlan> line = cheapest(axis, length, problem);
            return line ? std::optional(line->cost) : std::nullopt;
        });
    }

    MemoryNeed memory(const Problem& fitted) const override {
        const auto line = [&](int axis) {
            return cheapest(axis, transform_length(fitted.grid(), axis), fitted).value();
        };
        return ClWorkspace::memory(fitted, FusedWorkspace::buffers(fitted, {line(kAxisZ), line(kAxisY), line(kAxisX)}));
    }

    std::unique_ptr<DeviceWorkspace> create(const Problem& fitted) override {
        // Only the compiler knows how many registers a kernel takes, and so how large its groups may be.
        for (GroupLimits limits = context().queue.device().limits;;) {
            const FusedPlan chosen = plan(fitted, limits);
            auto workspace = std::make_unique<FusedWorkspace>(context(), fitted, chosen);
            if (workspace->groups_fit(*context().programs)) return workspace;
            limits.work_items = static_cast<int>(std::max({chosen.z.group(), chosen.y.group(), chosen.x.group()}) / 2);
        }
    }

private:
    /// A few lengths serve all brief problems, so their kernels are compiled only once on a computer.
    std::optional<Problem> on_common_grid(Problem problem) const {
        constexpr Shape kShortest{64, 128, 128};
        for (int axis = 0; axis < 3; ++axis) {
            Axis& own = problem.axes[axis];
            own.grid = static_cast<Index>(std::bit_ceil<std::uint64_t>(std::max(own.least_grid(), kShortest[axis])));
            if (!cheapest(axis, transform_length(problem.grid(), axis), problem)) return std::nullopt;
        }
        return problem;
    }

    /// Remembered, since the planner asks for thousands.
    std::optional<LinePlan> cheapest(int axis, Index length, const Problem& problem) const {
        const auto [entry, added] = lines_.try_emplace({axis, length, problem.periodic(), problem.brief});
        if (added) entry->second = plan_line(axis, length, problem, context().queue.device().limits);
        return entry->second;
    }

    FusedPlan plan(const Problem& fitted, const GroupLimits& limits) const {
        if (const std::optional<FusedPlan> found = plan_fused(fitted, limits)) return *found;
        throw DeviceFailure({Fault::Resource,
                             fmt::format("The fused kernels do not fit the work-groups of {}.",
                                         context().queue.device().description.name),
                             "Choose another engine or device."},
                            false);
    }

    mutable std::map<std::tuple<int, Index, bool, bool>, std::optional<LinePlan>> lines_;
};

class ClFftBackend final : public ClBackend {
public:
    ClFftBackend(const Target& target, std::shared_ptr<const ClFftApi> clfft)
        : ClBackend(target), clfft_(std::move(clfft)) {}

    std::optional<Problem> fit(const Problem& problem) const override {
        return choose_grid(problem, [](int, Index length) -> std::optional<double> {
            // clFFT has fast kernels for these factors. Each pass through local memory takes about one of them.
            double cost = 8;
            for (const auto& [factor, passes] : {std::pair{2, 0.35}, {3, 0.9}, {5, 1.0}, {7, 1.3}}) {
                for (; length % factor == 0; length /= factor) cost += passes;
            }
            return length == 1 ? std::optional(cost) : std::nullopt;
        });
    }

    bool takes(const Shape& grid) const override {
        // Its kernels index with 32 bits, and its launches cannot be cut short for a card that drives a display.
        const bool card = context().queue.device().description.kind == DeviceKind::Gpu;
        return voxels(grid) < std::min(Index{1} << 32, context().queue.voxels_per_launch() << (card ? 2 : 12));
    }

    MemoryNeed memory(const Problem& fitted) const override { return ClFftWorkspace::memory(fitted); }

    std::unique_ptr<DeviceWorkspace> create(const Problem& fitted) override {
        return std::make_unique<ClFftWorkspace>(context(), *clfft_, fitted);
    }

private:
    std::shared_ptr<const ClFftApi> clfft_;
};

}  // namespace

std::unique_ptr<Backend> make_fused_backend(const Target& target) { return std::make_unique<FusedBackend>(target); }

std::unique_ptr<Backend> make_clfft_backend(const Target& target, std::shared_ptr<const ClFftApi> clfft) {
    return std::make_unique<ClFftBackend>(target, std::move(clfft));
}

}  // namespace parfocal::opencl
