// Holds the whole state of one window, which tests can drive without the window itself.
#pragma once

#include "core/pipeline/beads.h"
#include "ui/model/batch/batch.h"
#include "ui/model/document/hardware.h"
#include "ui/model/filtering.h"
#include "ui/model/lesson.h"
#include "ui/model/runs/resumable.h"
#include "ui/model/support/preferences.h"
#include "ui/model/viewer/box_measurement.h"

namespace parfocal::ui {

class Session : public QObject {
    Q_OBJECT

public:
    explicit Session(const QString& preferences_path, Drivers drivers = {});

    /// Tells whether no work is under way or about to start.
    bool idle() const;
    /// Says what would be lost by closing the window, or without `closing` by opening another image. The text is empty
    /// if nothing would.
    QString at_stake(bool closing) const;
    /// Returns the finished run that Save would save, if any: the one on the right, on the left, or else the newest.
    const Result* result_to_save() const;
    /// Writes the document's job as a line for this system's shell.
    QString command() const;

    /// Saves a PSF made from beads, and opens it.
    void distil(const BeadJob& job);
    /// Saves the PSFs of Runs::fitted_run() as a file for other stacks.
    void save_fitted_psf(const std::filesystem::path& path);
    const Task& bead_task() const { return bead_task_; }

    void save_microscope(const std::filesystem::path& path);
    void load_preset(const std::filesystem::path& path);
    void save_preset(const std::filesystem::path& path);
    /// Calls `make` in the background, and saves what it returns. The user has confirmed the name.
    void save_file(const std::filesystem::path& path, std::function<std::string()> make);

    Services services;
    Preferences preferences;
    Document document{services};
    Hardware hardware{services, document};
    Runs runs{services, document, hardware};
    Resumable resumable{services, preferences, document, runs};
    Viewer viewer{services, document, runs};
    Filtering filtering{services, document, viewer};
    BoxMeasurement measurement{services, runs, viewer};
    Batch batch{services, document};
    Lesson lesson{services};

signals:
    /// This is sent when anything changes that a step of the workflow depends on.
    void changed();
    void distilled(const parfocal::BeadOutcome& outcome);

private:
    Index files_to_save_ = 0;
    Task bead_task_{services.files, [this] { emit changed(); }};
    Task preset_task_{services.files};
};

}  // namespace parfocal::ui
