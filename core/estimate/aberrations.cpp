#include "core/estimate/aberrations.h"

#include "core/devices/choice.h"
#include "core/estimate/crops.h"
#include "core/estimate/haze.h"
#include "core/estimate/settling.h"
#include "core/estimate/trial.h"

namespace parfocal {
namespace {

/// The crop that has the most structure, and the haze that its surroundings give it.
class RichestCrop {
public:
    RichestCrop(const Measurement& data, const Parameters& parameters, Resources& resources, const Monitor& monitor)
        : whole_(data), parameters_(parameters), resources_(resources), monitor_(monitor) {
        Sweeper sweeper(resources.threads, monitor);
        box_ = choose_crops(data, crop_shape(data.shape(), 1), sweeper).front();
    }

    Measurement with(const Haze& haze) const {
        Measurement crop = whole_;
        crop.values = Store(box_.shape);
        crop.part = {{}, box_.shape};
        whole_.read(box_.origin, crop.values.view());
        std::tie(crop.haze, crop.mean_haze) = std::tie(haze.field, haze.mean);
        return crop;
    }

    Haze haze_under(const Psf& psf) const {
        if (!psf.coarse) return {};
        const Shape& core = psf.values.shape();
        const Box around = box_around(box_.origin + middle(box_.shape), box_.shape + core + core, whole_.shape());
        const auto read = [&](const Box& box) { return whole_.part_of({around.origin + box.origin, box.shape}); };
        return estimate_haze({with({}), box_.origin - around.origin, around.shape, read, *psf.coarse, parameters_},
                             resources_, monitor_);
    }

private:
    const Measurement& whole_;
    Parameters parameters_;
    Resources& resources_;
    const Monitor& monitor_;
    Box box_;
};

/// A real lens passes less at the rim of its pupil than its label says, and that shows first in the haze, which is then
/// narrower than the model's. This lowers the NA for as long as that clearly lessens an overshoot, and gives the haze.
Haze narrow_the_haze(const RichestCrop& crop, const ChannelPsf& psf, PsfParameters& parameters,
                     const Monitor& monitor) {
    constexpr double kSlight = 0.01;
    Haze haze = crop.haze_under(psf.psf);
    for (int step = 0; step < 5; ++step) {
        if (haze.overshoot < kSlight) break;
        PsfParameters narrower = parameters;
        *narrower.optics.numerical_aperture *= 0.94;
        Haze next = crop.haze_under(psf.model->psf(narrower, monitor));
        if (next.overshoot > 0.8 * haze.overshoot) break;
        std::tie(parameters, haze) = std::pair(narrower, std::move(next));
    }
    return haze;
}

/// Scores a PSF by how well it predicts the held-out voxels of a crop. A prior would favour the sharpest PSF, whose
/// object is the smoothest. So the prior is weaker than suits the crop, and each PSF is judged at its own best
/// iteration.
class Scorer {
public:
    Scorer(const Measurement& crop, const PsfModel& model, const PsfParameters& near, const Parameters& parameters,
           const Shape& shared_noise, Resources& resources, const Monitor& monitor, const std::function<bool()>& stops)
        : model_(model),
          near_(near),
          core_(model.core(near)),
          trial_(crop, {crop.part}, core_, parameters, shared_noise, resources, monitor, stops) {
        if (!trial_.possible()) return;
        const std::vector<double> weights = Settling(core_, parameters.spacing).falling_weights();
        const StopRule weakest{std::ssize(weights) - 1, 4.5e-4};
        const auto falling = [&](Index iteration) { return Prior{kRoughness, weights.at(iteration)}; };
        const Prior prior{
            kRoughness,
            0.4 * weights[weakest.best(
                      trial_.run({.prior = falling, .enough = weakest, .friction = Settling::kFriction}).errors)]};
        const StopRule rule{85, 8e-5};
        run_ = {.prior = [prior](Index) { return prior; },
                .enough = rule,
                .over_light = true,
                .friction = Settling::kFriction};
        of_near_ = std::ranges::min(trial_.run(run_).errors);
        // A wider PSF starts more slowly, but one that is far behind will not catch up.
        run_.enough = [rule, least = of_near_](const Trial::Errors& errors) {
            const auto count = static_cast<double>(errors.size());
            return rule(errors) || (count > 25 && errors.back() > least * (1 + std::pow(22 / count, 3)));
        };
    }

    double operator()(const PsfParameters& candidate) {
        if (candidate == near_ || !trial_.possible()) return of_near_;
        return std::ranges::min(trial_.errors_under(model_.core(candidate), run_));
    }

private:
    const PsfModel& model_;
    PsfParameters near_;
    Psf core_;
    Trial trial_;
    Trial::Run run_;
    double of_near_ = 1;
};

}  // namespace

int fitting_threads(const Settings& settings) {
    // A thread takes about 30 MiB, and no round of the search has more than ten PSFs to try.
    return static_cast<int>(std::clamp<std::uint64_t>(usable_host_bytes(settings) / (256 * kMebibyte), 1,
                                                      std::min(host_threads(settings), 10)));
}

PsfParameters fit_to_specimen(const Measurement& data, const ChannelPsf& psf, const Parameters& parameters,
                              const Shape& shared_noise, Resources& resources, int threads, const Monitor& monitor,
                              const std::function<bool()>& stops) {
    PsfParameters stated = psf.used.stated.value();
    if (data.mean == 0) return stated;
    Monitor unnamed = monitor;
    unnamed.on_progress = [&](const Progress&) { monitor.report({"Fitting the PSF"}); };
    const Parameters smoothed{true, Boundary::Open, parameters.background, {kRoughness}, parameters.spacing};
    const RichestCrop richest(data, smoothed, resources, unnamed);
    const Haze first_haze = narrow_the_haze(richest, psf, stated, monitor);
    const auto score_near = [&](const PsfParameters& near) -> PsfScore {
        const Measurement crop =
            richest.with(near == stated ? first_haze : richest.haze_under(psf.model->psf(near, monitor)));
        const auto scorer =
            std::make_shared<Scorer>(crop, *psf.model, near, smoothed, shared_noise, resources, unnamed, stops);
        return [scorer](const PsfParameters& candidate) { return (*scorer)(candidate); };
    };
    const PsfParameters fitted = fit_parameters(stated, *psf.unknowns, score_near, 1, threads, monitor);
    // A run that was cut short cannot be compared with the others.
    return stops() ? stated : fitted;
}

}  // namespace parfocal
