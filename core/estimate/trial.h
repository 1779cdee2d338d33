// Restores a few crops of a volume with some of their voxels held out, and tells how well those are predicted.
#pragma once

#include <condition_variable>

#include "core/devices/executor.h"
#include "core/estimate/resources.h"
#include "core/solve/richardson_lucy.h"

namespace parfocal {

/// The most voxels that the grids of a trial have together.
Index trial_voxels(const Psf& psf, const Shape& image);

/// Finds the least of a trial's errors, where each iteration adds the share `penalty`: the curve's floor is wide and
/// flat, and the true error is least at its near end.
struct StopRule {
    Index most;
    double penalty;

    /// It is counted from 0.
    Index best(const std::vector<double>& errors) const {
        const auto cost = [&](const double& error) {
            return error * (1 + penalty * static_cast<double>(&error - errors.data()));
        };
        return std::ranges::min_element(errors, {}, cost) - errors.begin();
    }
    /// Momentum makes the curve swing, so a rise has to last.
    bool operator()(const std::vector<double>& errors) const {
        return std::ssize(errors) >= std::min(best(errors) + 6 + best(errors) / 6, most);
    }
};

class Trial {
public:
    /// These are the errors at the held-out voxels after iteration 1, 2 and so on.
    using Errors = std::vector<double>;

    struct Run {
        double psf_scale = 1;  ///< The PSF is taken as this many times as wide.
        double glow = 0;
        std::function<Prior(Index iteration)> prior;
        std::function<bool(const Errors&)> enough;
        /// Each squared error is divided by the light around its voxel, which sets its noise.
        bool over_light = false;
        bool with_residual = false;
        double friction = Parameters().friction;
    };

    struct Outcome {
        Errors errors;
        /// If it was asked for: at the end, the mean squared residual of the voxels that were not held out, over the
        /// mean of their model. For a model that fits, that is about the gain.
        double residual = 0;
    };

    /// Voxels within `shared_noise` of a held-out one are hidden too, since they would give its noise away. A run ends
    /// early once `stops` says so. The arguments must outlive this.
    Trial(const Measurement& data, const std::vector<Box>& boxes, const Psf& psf, const Parameters& parameters,
          const Shape& shared_noise, Resources& resources, const Monitor& monitor, const std::function<bool()>& stops);

    /// Whether enough voxels could be held out to judge by.
    bool possible() const { return !crops_.empty(); }
    Outcome run(const Run& plan);
    /// Runs a trial of one crop with another PSF. Several threads may call this at once.
    Errors errors_under(const Psf& psf, const Run& plan);

private:
    struct HeldOut {
        Point at;
        float value, weight = 1, light = 1;
    };
    struct Crop {
        Measurement data;
        std::vector<HeldOut> held_out;
    };

    static Crop hold_out(const Measurement& whole, const Box& box, const Shape& shared_noise);
    static void weigh(Crop& crop);
    Problem problem_of(const Crop& crop, const Psf& psf) const;
    double error_of(const Crop& crop, const Volume& blurred, const Run& plan) const;
    /// Waits for an executor that no other call of errors_under() holds.
    std::shared_ptr<Executor> borrow(const Psf& psf);
    /// Each crop has its own of the `executors`.
    Outcome run_on(std::span<const std::shared_ptr<Executor>> executors, const Psf& psf, const Run& plan,
                   const std::function<void()>& on_step) const;

    const Psf& psf_;
    const Monitor& monitor_;
    const std::function<bool()>& stops_;
    Parameters parameters_;
    Resources& resources_;
    std::vector<Crop> crops_;
    std::vector<std::shared_ptr<Executor>> executors_, idle_;
    int lent_ = 0;
    bool lends_card_ = false;
    std::mutex lending_;
    std::condition_variable returned_;
    Index steps_ = 0;
};

}  // namespace parfocal
