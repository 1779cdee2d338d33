#include "core/solve/self_test.h"

#include <fmt/format.h>

#include <cmath>
#include <random>

namespace parfocal {

KnownAnswer::KnownAnswer()
    : image({17, 37, 70}),
      mask(image.shape(), 1),
      psf{Volume({4, 6, 11}), {2, 3, 5}},
      parameters{.accelerated = true, .background = 5, .prior = {kRoughness, 0.02, 0.01}, .spacing = {2.5, 1, 1}},
      digest{45634.06842, 31336.70357, -7009.955078, 32965.93908, -20224.6672, -4743.934507} {
    // The engine's raw numbers are the same in every standard library; its distributions are not.
    std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
    for (float& value : image.values()) value = static_cast<float>(random() % 100 == 0 ? 900 : 20 + random() % 40);
    for (float& value : mask.values()) value = random() % 50 == 0 ? 0 : 1;
    for (float& value : psf.values.values()) value = static_cast<float>(1 + random() % 8);
    psf.values[psf.origin] = 600;
    double sum = 0;
    for (const float value : psf.values.values()) sum += value;
    for (float& value : psf.values.values()) value = static_cast<float>(value / sum);
}

KnownAnswer::Digest KnownAnswer::digest_of(const Volume& result) {
    std::minstd_rand random(2);  // NOLINT(bugprone-random-generator-seed)
    Digest sums{};
    for (const float value : result.values()) {
        const auto signs = random() >> 8;
        sums[0] += static_cast<double>(value) * value;
        for (std::size_t i = 1; i < sums.size(); ++i) sums.at(i) += (signs >> i & 1) != 0 ? value : -value;
    }
    sums[0] = std::sqrt(sums[0]);
    return sums;
}

std::optional<std::string> self_test(Backend& backend) {
    const KnownAnswer known;
    Problem posed = pose(known.image.shape(), known.psf, known.parameters, Coverage::Masked);
    // The kernels of the test then serve the trials too.
    posed.brief = true;
    const std::optional<Problem> problem = backend.fit(posed);
    if (!problem) return "it cannot transform even a small image";
    const std::unique_ptr<Workspace> workspace = backend.create(*problem);
    Volume image = known.image;
    std::ranges::transform(image.values(), known.mask.values(), image.values().begin(),
                           [](float value, float keep) { return keep > 0 ? value : std::nanf(""); });
    RichardsonLucy solver(*workspace, *problem, known.psf, measure(image), known.parameters);
    try {
        while (solver.iterations() < known.iterations) solver.step(solver.iterations() + 1 == known.iterations);
        solver.read(image.view());
    } catch (const WrongResult& wrong) {
        return wrong.details();
    }
    const KnownAnswer::Digest digest = KnownAnswer::digest_of(image);
    for (std::size_t i = 0; i < digest.size(); ++i) {
        const double error = std::abs(digest.at(i) - known.digest.at(i)) / known.digest[0];
        if (!(error < 1e-4)) return fmt::format("its answer is off by {:.2g} of the norm", error);
    }
    return std::nullopt;
}

}  // namespace parfocal
