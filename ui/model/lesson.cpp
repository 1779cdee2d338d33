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

/// Adds up the photons of each square of pixels, as a camera with larger ones would.
Volume binned(const Volume& fine, Index binning) {
    const Shape& shape = fine.shape();
    Volume coarse({shape.z, shape.y / binning, shape.x / binning});
    for_each_point({shape.z, coarse.shape().y * binning, coarse.shape().x * binning}, [&](const Point& at) {
        coarse[{at.z, at.y / binning, at.x / binning}] += fine[at] / static_cast<float>(binning * binning);
    });
    return coarse;
}

Volume enlarged(const Volume& coarse, const Shape& shape, Index binning) {
    Volume fine(shape);
    for_each_point(shape, [&](const Point& at) {
        fine[at] = coarse[box_around({at.z, at.y / binning, at.x / binning}, {1, 1, 1}, coarse.shape()).origin];
    });
    return fine;
}

/// The job's image has the camera's pixels, and its PSF is ready to be used as it is.
Job job_for(const Simulation& simulation, const Lesson::Setup& setup) {
    const auto binning = static_cast<double>(setup.binning);
    const VoxelSize size{simulation.scanned_voxel_um.z, kSimulatedVoxelUm.y * binning, kSimulatedVoxelUm.x * binning};
    Job job{.image = std::make_shared<Image>("The simulated image", binned(simulation.image, setup.binning), size),
            .settings = setup.settings};
    job.settings.device = "cpu";
    if (simulation.skew) job.settings.skew_deg = simulation.skew->degrees;
    const SimulationOptions& microscope = setup.microscope;
    const Volume fine = simulated_psf(microscope.modality, microscope.numerical_aperture + setup.aperture_error,
                                      setup.knows_aberration ? microscope.spherical_waves : 0);
    const Point centre = middle(fine.shape()), reach{centre.z, centre.y / setup.binning, centre.x / setup.binning};
    Volume coarse =
        resample(fine, {static_cast<double>(centre.z), static_cast<double>(centre.y), static_cast<double>(centre.x)},
                 {1, binning, binning}, reach + reach + Shape{1, 1, 1}, reach);
    for (float& value : coarse.values()) value = std::max(value, 0.0F);
    Psf psf = prepare_psf(std::move(coarse), true, "of the simulation");
    if (const std::optional<Shear> shear = job.shear()) psf = sheared(std::move(psf), *shear);
    job.psfs = {std::make_shared<Image>("of the simulation", psf.values, size)};
    return job;
}

Lesson::Scene scene_of(const Simulation& simulation, const Volume& scanned, const Volume& upright_image) {
    const PsfPortrait psf(simulation.psf, "of the simulation");
    return {views_of(simulation.truth),
            {psf.xy, psf.xz},
            views_of(scanned),
            on_log_scale(axial_otf(simulation.psf, 128).view(), 1),
            true_error(upright_image, simulation.truth)};
}

}  // namespace

std::vector<Lesson::Topic> Lesson::topics() {
    Setup sampling, aberration, smoothing;
    sampling.microscope.specimen = Specimen::Chart;
    sampling.microscope.peak_photons = 2000;
    aberration.microscope.specimen = Specimen::Beads;
    aberration.microscope.spherical_waves = 0.15;
    smoothing.microscope.peak_photons = 30;
    smoothing.settings.iterations = 150;
    return {{"Free play", "Change one thing at a time, and watch the true error.", {}},
            {"Sampling",
             "This lens needs pixels of at most 100 nm. Choose 160 and 320 nm. Which bars are lost, and do more "
             "iterations bring them back?",
             sampling},
            {"Spherical aberration",
             "Deep in a specimen, the PSF has rings on one side of the focus. Look at the beads from the side. Then "
             "tick 'PSF has the aberration'.",
             aberration},
            {"Smoothing",
             "With so few photons, the error rises again as the iterations go on. Try a smoothing of 0.003, 0.03 and "
             "0.3. What does each cost?",
             smoothing}};
}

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
            const Job job = job_for(simulation, setup);
            const auto upright = [&, deskewing = job.deskewing()](const Volume& scanned) {
                return enlarged(deskewing ? deskewing->apply(scanned) : scanned, simulation.truth.shape(),
                                setup.binning);
            };
            const Volume image = job.image->read({});
            link.send([this, scene = scene_of(simulation, enlarged(image, simulation.image.shape(), setup.binning),
                                              upright(image))] {
                scene_ = scene;
                steps_.clear();
                emit changed();
            });
            const auto watch = [&](const Iteration& iteration) {
                if (iteration.count == 0) return;
                Volume estimate(image.shape());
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
