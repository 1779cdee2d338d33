#include "core/deconv/stopping.h"

#include <algorithm>
#include <cmath>

#include "core/compute/hidden.h"

namespace parfocal {
namespace {

/// Hides the voxels for as long as it lives.
class Hiding {
public:
    explicit Hiding(Volume& values) {
        const Shape& shape = values.shape();
        for_each_point({shape.z, shape.y, divide_up(shape.x, kHiddenRun)}, [&](Point at) {
            at.x = hidden_column(at.z, at.y, at.x);
            if (at.x >= shape.x || values[at] < 0) return;
            hidden_.emplace_back(&values[at], values[at]);
        });
        // Only now, when nothing more can throw.
        for (const auto& [voxel, value] : hidden_) *voxel = kHiddenZero - value;
    }
    ~Hiding() {
        for (const auto& [voxel, value] : hidden_) *voxel = value;
    }
    Hiding(const Hiding&) = delete;
    Hiding& operator=(const Hiding&) = delete;

    double count() const { return static_cast<double>(hidden_.size()); }

private:
    std::vector<std::pair<float*, float>> hidden_;
};

}  // namespace

std::vector<double> search_for_stop(Workspace& workspace, const Problem& problem, const Psf& psf, Measurement& data,
                                    const Parameters& parameters, Index most, double toll,
                                    const std::function<bool(RichardsonLucy&, double)>& go_on) {
    const Hiding hiding(data.values);
    RichardsonLucy solver(workspace, problem, psf, data, parameters);
    solver.step();
    std::vector<double> deviances;
    Index best = 0;
    // Momentum makes the curve swing, so a rise has to last.
    do {
        solver.step();
        deviances.push_back(2 * workspace.hidden_misfit() / std::max(hiding.count(), 1.0) / data.scale);
        best = best_iteration(deviances, toll);
    } while (go_on(solver, deviances.back()) && std::ssize(deviances) < std::min(best + 3 + best / 6, most));
    return deviances;
}

Index best_iteration(const std::vector<double>& deviances, double toll) {
    const auto cost = [&](const double& deviance) {
        return deviance * (1 + toll * static_cast<double>(&deviance - deviances.data()));
    };
    return std::ranges::min_element(deviances, {}, cost) - deviances.begin() + 1;
}

Index count_to_run(Index best, double psf_width) {
    // Fitted on phantoms of nuclei and of filaments, with widths from 1 to 2.7.
    return static_cast<Index>(
        std::ceil(static_cast<double>(best) * std::clamp(0.6 + 0.8 * (psf_width - 1.2), 0.6, 1.0)));
}

}  // namespace parfocal
