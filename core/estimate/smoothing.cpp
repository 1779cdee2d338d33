#include "core/estimate/smoothing.h"

#include <algorithm>
#include <cmath>

#include "core/estimate/crops.h"
#include "core/estimate/planes.h"
#include "core/estimate/settling.h"
#include "core/estimate/trial.h"

namespace parfocal {
namespace {

/// The trial takes the PSF as this much narrower. Voxels are predicted best by a result that is a little sharper than
/// the truest one, and by far too sharp a one if the PSF is too wide. The narrower PSF makes up for both.
constexpr double kNarrowing = 0.85;
/// This weight is for a PSF whose standard deviation is one voxel.
constexpr double kUsualWeight = 0.01;

/// Gives the iteration to take in place of the `best` of `narrow`, a run with the narrower PSF. If the model cannot fit
/// the data, the last gains in prediction only make up for that, by sharpening too much. So the first iteration is
/// taken whose error is within a tolerance of the best, and that grows with the misfit.
Index cautious_best(Trial& trial, Trial::Run plan, const Trial::Errors& narrow, Index best,
                    const std::optional<double>& gain) {
    plan.psf_scale = 1;
    plan.with_residual = true;
    plan.enough = [&](const Trial::Errors& errors) { return std::ssize(errors) > best; };
    const Trial::Outcome given = trial.run(plan);
    // A PSF that is right lags behind the narrower one by up to 1.4 %. One that is too wide lags further.
    const double too_wide = std::max(std::log(given.errors.back() / narrow[best]) - 0.014, 0.0);
    // Any other fault of the model leaves a residual above the noise.
    const double beyond_noise = gain ? std::max(1 - 1.2 * *gain / given.residual, 0.0) : 0;
    const double enough = narrow[best] * (1 + std::max(3 * too_wide, 0.4 * beyond_noise * beyond_noise));
    return std::ranges::find_if(narrow, [&](double error) { return error <= enough; }) - narrow.begin();
}

Index count_for(double weight, const Settling& settling, Method method) {
    const double accelerated = settling.iterations(weight);
    // Momentum does in n iterations what takes half the square of n without it.
    const double count =
        method == Method::Accelerated ? accelerated : std::max(accelerated * accelerated / 2, accelerated);
    return std::min(static_cast<Index>(std::ceil(count)), most_iterations(method));
}

/// How much a volume differs from the time point before, from 0 to 1. It is 1 if there is none, or if its mean or its
/// peak has changed by two and a half times.
double change_of(const TrialInput& input) {
    if (!input.earlier || input.earlier->deviances.empty()) return 1;
    const Estimates& earlier = *input.earlier;
    const auto apart = [](double now, double before) {
        return now > 0 && before > 0 ? std::abs(std::log(now / before)) : 1.0;
    };
    const double most =
        std::max(apart(input.data.mean - input.parameters.background, earlier.mean - earlier.background),
                 apart(input.data.peak - input.data.mean, earlier.peak - earlier.mean));
    return std::min(std::pow(most / std::log(2.5), 3), 1.0);
}

/// One run lowers the weight step by step, and the weight at which it predicts best is taken. Each other choice costs
/// one more such run.
class WeightSearch {
public:
    WeightSearch(Trial& trial, const TrialInput& input, const Settling& settling)
        : trial_(trial), input_(input), weights_(settling.falling_weights()) {
        // The estimate lags behind the falling weight, so of weights that predict alike the stronger is the truer.
        // A model of a PSF is also never quite the microscope's, and the weakest weights only fit the difference.
        rule_ = {std::ssize(weights_) - 1, input.modelled_psf ? 3e-4 : 8e-5};
    }

    Smoothing run() {
        found_.glow = input_.parameters.glow;
        found_.deviances = trial_.run(falling(found_.glow)).errors;
        if (found_.glow > 0) test_glow();
        const Index best = rule_.best(found_.deviances);
        // Caution stops short of a weight that would leave the result more blurred than the image.
        const double cautious =
            weights_[cautious_best(trial_, falling(found_.glow), found_.deviances, best, input_.gain)];
        found_.weight = std::max(weights_[best], std::min(cautious, 0.1 * weights_.front()));
        found_.caution = found_.weight / weights_[best];
        // Sparing makes the smoothing depend on the brightness, so it is left out when peaks are to be compared.
        if (!input_.settings.same_smoothing && found_.caution < 2) test_sparing(best);
        return found_;
    }

private:
    Trial::Run falling(double glow, double factor = 1, double sparing = 0) const {
        const auto prior = [this, factor, sparing](Index iteration) {
            return Prior{kRoughness, factor * weights_.at(iteration), sparing};
        };
        return {
            .psf_scale = kNarrowing, .glow = glow, .prior = prior, .enough = rule_, .friction = Settling::kFriction};
    }

    /// With a glow, the object is empty between the structures, which keeps noise and dark rings out. But haze looks
    /// like a glow too, so it must predict better. A series keeps its choice unless the other is clearly better.
    void test_glow() {
        Trial::Errors without = trial_.run(falling(0)).errors;
        const double margin = change_of(input_) == 1 ? 0.001 : input_.earlier->glow > 0 ? -0.02 : 0.02;
        if (std::ranges::min(without) < (1 + margin) * std::ranges::min(found_.deviances))
            found_ = {.deviances = std::move(without)};
    }

    /// Points and solid bodies are predicted better if steep slopes are spared, and the rest is smoothed more. The
    /// sparing sets in gradually with the gain, so that it makes no step in a series. Under a modelled PSF the gain is
    /// a less sure guide, so it then sets in sooner and more slowly.
    void test_sparing(Index best) {
        constexpr double kStronger = 2.5;
        const double sparing =
            60 / std::max(input_.data.peak - input_.parameters.background - found_.glow, 1e-3 * input_.data.peak);
        const Trial::Errors errors = trial_.run(falling(found_.glow, kStronger, sparing)).errors;
        const double gain = std::log(found_.deviances[best] / errors[rule_.best(errors)]);
        const auto [none, full] = input_.modelled_psf ? std::pair(0.003, 0.019) : std::pair(0.008, 0.016);
        const double share = std::clamp((gain - none) / (full - none), 0.0, 1.0) * (2 - found_.caution);
        found_.sparing = share * share * sparing;
        found_.weight *= std::pow(kStronger * weights_[rule_.best(errors)] / weights_[best], share);
    }

    Trial& trial_;
    const TrialInput& input_;
    std::vector<double> weights_;  ///< There is one for each iteration of a run.
    StopRule rule_{};
    Smoothing found_;
};

/// Without the prior, the count is all that keeps the noise down.
Smoothing find_count(Trial& trial, const TrialInput& input, const Settling& settling) {
    const Method method = input.settings.method;
    const StopRule rule{most_iterations(method),
                        (method == Method::Accelerated ? 1e-4 : 1e-5) * (input.modelled_psf ? 12 : 1)};
    const Trial::Run plan{kNarrowing, 0, [&](Index) { return input.parameters.prior; }, rule};
    Smoothing found{.deviances = trial.run(plan).errors};
    const Index best = rule.best(found.deviances);
    const auto count = static_cast<double>(cautious_best(trial, plan, found.deviances, best, input.gain) + 1);
    found.caution = std::pow(static_cast<double>(best + 1) / count, 2);
    found.iterations = static_cast<Index>(std::ceil(count * settling.trusted()));
    return found;
}

/// Chance moves the choice of a trial, by much if the specimen is sparse, and that must make no steps in a series. So a
/// time point that is like the one before takes only a small step from that one's choice towards its own.
Smoothing steadied(Smoothing own, const TrialInput& input) {
    const double changed = change_of(input);
    if (own.deviances.empty() || changed == 1) return own;
    const Smoothing& earlier = *input.earlier;
    const auto count = [](const Smoothing& smoothing) { return static_cast<double>(smoothing.iterations); };
    // Without the prior, the square of the count stands for the weight.
    const double apart =
        own.weight > 0 ? std::log(own.weight / earlier.weight) : 2 * std::log(count(own) / count(earlier));
    const double share = std::max(changed, std::min(0.2, 0.15 / std::abs(apart)));
    own.followed = true;
    if (own.weight > 0) own.weight = earlier.weight * std::exp(share * apart);
    own.sparing = std::pow(std::lerp(std::sqrt(earlier.sparing), std::sqrt(own.sparing), std::max(changed, 0.05)), 2);
    own.iterations = std::llround(count(earlier) * std::pow(count(own) / count(earlier), share));
    return own;
}

}  // namespace

Index most_iterations(Method method) {
    return method == Method::Accelerated ? 200 : method == Method::RichardsonLucy ? 1000 : 6;
}

Index usual_iterations(Method method) {
    return method == Method::Accelerated ? 25 : method == Method::RichardsonLucy ? 80 : 5;
}

Smoothing choose_smoothing(const TrialInput& input, Resources& resources, const Monitor& monitor,
                           const std::function<bool()>& stops) {
    const Settings& settings = input.settings;
    const double given = settings.smoothing.value_or(0);
    if (settings.iterations) return {*settings.iterations, given};
    if (input.data.mean == 0) return {1, given};
    // Its overshoot spoils the prediction while the true error still falls.
    if (!settings.searches()) return {passes_haze(input.psf) ? usual_iterations(settings.method) : 3, given};
    const Settling settling(input.psf, input.parameters.spacing);
    if (given > 0) return {count_for(given, settling, settings.method), given};

    // The weight that a trial finds does not depend on how the iteration gets there.
    Parameters parameters = input.parameters;
    parameters.accelerated = parameters.accelerated || settings.chooses_smoothing();
    Sweeper sweeper(resources.threads, monitor);
    Trial trial(input.data, choose_crops(input.data, crop_shape(input.data.shape()), sweeper), input.psf, parameters,
                input.shared_noise, resources, monitor, stops);
    if (!settings.chooses_smoothing())
        return trial.possible() ? steadied(find_count(trial, input, settling), input)
                                : Smoothing{usual_iterations(settings.method)};
    Smoothing found = input.tried != nullptr ? *input.tried : Smoothing();
    if (found.weight == 0)
        found = trial.possible() ? WeightSearch(trial, input, settling).run()
                                 : Smoothing{.weight = settling.scaled(kUsualWeight)};
    if (input.tried != nullptr) *input.tried = found;
    found.weight *= std::exp2(-settings.sharpness) / std::pow(settling.trusted(), 2);
    found.iterations = count_for(found.weight, settling, settings.method);
    return steadied(found, input);
}

}  // namespace parfocal
