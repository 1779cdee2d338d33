#include "ui/model/lesson.h"

#include <algorithm>
#include <cmath>

#include "core/psf/measure.h"
#include "core/psf/prepare.h"
#include "core/psf/shear.h"
#include "core/settings/job.h"
#include "ui/model/document/psf_file.h"

namespace parfocal::ui {
namespace {

/// Just below the index of the oil.
constexpr double kLargestAperture = 1.5;

Lesson::Views views_of(Volume volume) {
    const std::array<StackPtr, 3> along = project(Stack(std::move(volume)));
    return {along[kAxisZ], along[kAxisY]};
}

double true_error(const Volume& estimate, const Volume& truth) {
    double difference = 0, norm = 0;
    for (std::size_t i = 0; i < truth.values().size(); ++i) {
        const double wanted = truth.values()[i];
        difference += (estimate.values()[i] - wanted) * (estimate.values()[i] - wanted);
        norm += wanted * wanted;
    }
    return std::sqrt(difference / norm);
}

Lesson::Scene scene_of(const Simulation& simulation, const Volume& upright_image) {
    const PsfPortrait psf(simulation.psf, "of the simulation");
    return {views_of(simulation.truth),
            {psf.xy, psf.xz},
            views_of(simulation.image),
            on_log_scale(axial_otf(simulation.psf, 128).view(), 1),
            true_error(upright_image, simulation.truth)};
}

}  // namespace

Lesson::Lesson(Services& services) : services_(services), task_(services.compute, [this] { emit changed(); }) {
    pause_.setSingleShot(true);
    pause_.setInterval(150);
    connect(&pause_, &QTimer::timeout, this, &Lesson::start);
}

void Lesson::set_setup(const Setup& setup) {
    setup_ = setup;
    if (setup.settings.iterations > kMostIterations) setup_.settings.iterations = kMostIterations;
    const double aperture = setup.microscope.numerical_aperture;
    setup_.aperture_error = std::clamp(aperture + setup.aperture_error, 0.3, kLargestAperture) - aperture;
    task_.cancel();
    pause_.start();
    emit changed();
}

void Lesson::start() {
    task_.start(
        [this, setup = setup_, &machine = services_.machine](const Task::Link& link) -> Call {
            const Simulation simulation = simulate(setup.microscope, link.monitor);
            Job job{.image = std::make_shared<Image>("The simulated image", simulation.image, simulation.scanned_voxel_um), .settings = setup.settings};
            job.settings.device = "cpu";
            if (simulation.skew) job.settings.skew_deg = simulation.skew->degrees;
            Psf psf = prepare_psf(simulated_psf(setup.microscope.modality, setup.microscope.numerical_aperture + setup.aperture_error), true, "of the simulation");
            if (const std::optional<Shear> shear = job.shear()) psf = sheared(std::move(psf), *shear);
            job.psfs = {std::make_shared<Image>("of the simulation", psf.values, simulation.scanned_voxel_um)};
            const auto upright = [deskewing = job.deskewing()](const Volume& scanned) { return deskewing ? deskewing->apply(scanned) : scanned; };
            link.send([this, scene = scene_of(simulation, upright(simulation.image))] {
                scene_ = scene;
                steps_.clear();
                emit changed();
            });
            const auto watch = [&](const Iteration& iteration) {
                if (iteration.count == 0) return;
                Volume estimate(simulation.image.shape());
 iteration.read({}, estimate.view());
 estimate = upright(estimate);
                const double error = true_error(estimate, simulation.truth);
                link.send([this, step = Step{views_of(std::move(estimate)), error}] {
                    steps_.push_back(step);
                    emit changed();
                });
            };
            Image result(job.result_info());
            run(job, machine, result, link.monitor, {watch});
            return [] {};
        },
        services_.notices.reporter());
}

Index Lesson::best() const {
    return steps_.empty() ? 0 : std::ranges::min_element(steps_, {}, &Step::error) - steps_.begin() + 1;
}

}  // namespace parfocal::ui
