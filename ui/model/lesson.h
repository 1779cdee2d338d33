// Simulates an acquisition and restores it, for teaching. The true error is known at every iteration.
#pragma once

#include <QObject>
#include <QTimer>

#include "core/psf/simulate.h"
#include "core/settings/settings.h"
#include "ui/model/support/services.h"
#include "ui/model/support/stack.h"

namespace parfocal::ui {

class Lesson : public QObject {
    Q_OBJECT

public:
    static constexpr Index kMostIterations = 500;

    struct Setup {
        SimulationOptions microscope{.shape = {32, 128, 128}, .peak_photons = 500};
        /// Says how much larger the aperture of the PSF that restores the image is than the microscope's.
        double aperture_error = 0;
        /// The camera's pixels are so many of the simulation's wide.
        Index binning = 1;
        bool knows_aberration = false;  ///< The PSF that restores the image has the microscope's spherical aberration.
        Settings settings{.iterations = 60, .background = 0, .saturation = kNeverSaturated, .psf_as_is = true};
    };

    /// A topic gives the values to start from, and says what to try.
    struct Topic {
        QString title, task;
        Setup setup;
    };
    static std::vector<Topic> topics();

    /// Holds a volume seen from above and from the side.
    struct Views {
        StackPtr xy, xz;
    };

    struct Scene {
        Views object, psf, image;
        StackPtr otf;
        double image_error = 0;
    };

    struct Step {
        Views restored;
        double error = 0;  ///< This is the norm of the difference from the object, divided by the object's norm.
    };

    explicit Lesson(Services& services);

    const Setup& setup() const { return setup_; }
    /// Simulates and restores anew.
    void set_setup(const Setup& setup);
    bool working() const { return pause_.isActive() || task_.running(); }

    const std::optional<Scene>& scene() const { return scene_; }
    /// There is a step for each iteration, starting with iteration 1.
    const std::vector<Step>& steps() const { return steps_; }
    /// Returns the iteration with the least error, or 0 if there is none yet.
    Index best() const;

signals:
    void changed();

private:
    void start();

    Services& services_;
    Setup setup_;
    std::optional<Scene> scene_;
    std::vector<Step> steps_;
    QTimer pause_;
    Task task_;
};

}  // namespace parfocal::ui
