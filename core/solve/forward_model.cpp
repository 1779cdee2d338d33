#include "core/solve/forward_model.h"

#include <cmath>

namespace parfocal {

ForwardModel::ForwardModel(const Psf& psf, const Problem& problem) {
    Psf own = problem.periodic() ? fold_psf(psf, problem.shape(Space::Image)) : psf;
    if (problem.scheme == Scheme::Unmatched) back_projector.push_back({std::move(own.back_projector)});
    if (own.layers.empty()) terms.push_back({std::move(own.values)});
    // Each plane of the object is shared out linearly between the two layers that are nearest in depth.
    const Axis& axis = problem.axes.z;
    for (Volume& layer : own.layers) {
        const auto place = static_cast<double>(terms.size());
        std::vector<float>& weights = terms.emplace_back(Term{std::move(layer)}).plane_weights;
        for (Index z = -axis.before; z < axis.image + axis.after; ++z) {
            const double depth = static_cast<double>(z) / static_cast<double>(std::max<Index>(axis.image - 1, 1));
            const double distance = std::abs(std::clamp(depth, 0.0, 1.0) * (problem.terms - 1) - place);
            weights.push_back(static_cast<float>(std::max(1 - distance, 0.0)));
        }
    }
    for (Term& term : terms) term.passband = psf.passband;
}

Volume ForwardModel::psf_of_plane(Index z) const {
    Volume sum(terms.front().psf.shape());
    for (const Term& term : terms)
        for_each_point(sum.shape(), [&](const Point& at) { sum[at] += term.plane_weights[z] * term.psf[at]; });
    return sum;
}

}  // namespace parfocal
