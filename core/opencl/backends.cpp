#include "core/opencl/backends.h"

#include <fmt/format.h>

#include <utility>

#include "core/compute/grid.h"
#include "core/image/error.h"
#include "core/opencl/clfft_workspace.h"
#include "core/opencl/fused_workspace.h"

namespace parfocal::opencl {
namespace {

class FusedBackend final : public Backend {
public:
    explicit FusedBackend(const Target& target)
        : queue_(target.api, target.device, target.profile), programs_(queue_, target.cache) {}

    std::optional<Problem> fit(const Problem& problem) const override {
        return choose_grid(problem, [&](int axis, Index length) {
            const std::vector<LinePlan> plans = line_plans(axis, length, problem.periodic(), queue_.device().limits);
            return plans.empty() ? std::nullopt : std::optional(plans.front().cost);
        });
    }

    MemoryNeed memory(const Problem& fitted) const override {
        return FusedWorkspace::memory(fitted, plan(fitted, queue_.device().limits));
    }

    std::unique_ptr<Workspace> create(const Problem& fitted) override {
        // Only the compiler knows how many registers a kernel takes, and so how large its groups may be.
        for (GroupLimits limits = queue_.device().limits;;) {
            const FusedPlan chosen = plan(fitted, limits);
            auto workspace = std::make_unique<FusedWorkspace>(queue_, programs_, fitted, chosen);
            if (workspace->groups_fit(programs_)) return workspace;
            limits.work_items = static_cast<int>(std::max({chosen.z.group(), chosen.y.group(), chosen.x.group()}) / 2);
        }
    }

private:
    FusedPlan plan(const Problem& fitted, const GroupLimits& limits) const {
        if (const std::optional<FusedPlan> found = plan_fused(fitted, limits)) return *found;
        throw Error(
            Fault::Resource,
            fmt::format("The fused kernels do not fit the work-groups of {}.", queue_.device().description.name),
            "Choose another engine or device.");
    }

    Queue queue_;
    Programs programs_;
};

class ClFftBackend final : public Backend {
public:
    ClFftBackend(const Target& target, std::shared_ptr<const ClFftApi> clfft)
        : queue_(target.api, target.device, target.profile),
          programs_(queue_, target.cache),
          clfft_(std::move(clfft)) {}

    std::optional<Problem> fit(const Problem& problem) const override {
        const std::optional<Problem> fitted = choose_grid(problem, [](int, Index length) -> std::optional<double> {
            // clFFT has fast kernels for these factors. Each pass through local memory takes about one of them.
            double cost = 8;
            for (const auto& [factor, passes] : {std::pair{2, 0.35}, {3, 0.9}, {5, 1.0}, {7, 1.3}}) {
                for (; length % factor == 0; length /= factor) cost += passes;
            }
            return length == 1 ? std::optional(cost) : std::nullopt;
        });
        // Its kernels index with 32 bits.
        return fitted && voxels(fitted->grid()) < (Index{1} << 32) ? fitted : std::nullopt;
    }

    MemoryNeed memory(const Problem& fitted) const override { return ClFftWorkspace::memory(fitted); }

    std::unique_ptr<Workspace> create(const Problem& fitted) override {
        return std::make_unique<ClFftWorkspace>(queue_, programs_, *clfft_, fitted);
    }

private:
    Queue queue_;
    Programs programs_;
    std::shared_ptr<const ClFftApi> clfft_;
};

}  // namespace

std::unique_ptr<Backend> make_fused_backend(const Target& target) { return std::make_unique<FusedBackend>(target); }

std::unique_ptr<Backend> make_clfft_backend(const Target& target, std::shared_ptr<const ClFftApi> clfft) {
    return std::make_unique<ClFftBackend>(target, std::move(clfft));
}

}  // namespace parfocal::opencl
