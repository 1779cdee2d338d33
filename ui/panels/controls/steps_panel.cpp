#include "ui/panels/controls/image_controls.h"
#include "ui/panels/controls/step_box.h"
#include "ui/panels/controls/step_controls.h"
#include "ui/views/chunk_grid.h"
#include "ui/views/theme.h"

namespace parfocal::ui {
namespace {

QWidget* make_run_controls(Session& session, const Actions& actions) {
    QPushButton* run = make_button(actions["run"], "Deconvolve");
    QPushButton* preview = make_button(actions["toggle-preview"], "Preview");
    QPushButton* stop = make_button(actions["stop"], "Stop and keep");
    QPushButton* cancel = make_button(actions["cancel"], "Cancel");
    QPushButton* resume = make_button(actions["resume"], "Resume");
    run->setProperty("primary", true);
    run->setIcon(accent_icon("run"));
    stop->setIcon(icon("stop"));
    for (QPushButton* button : {run, resume, preview, stop, cancel}) button->setProperty("large", true);
    QProgressBar* progress = make_progress("Progress of the run");
    auto* grid = new ChunkGrid;
    QWidget* controls = make_column({grid, progress, make_row({resume, run, preview, stop, cancel})});
    const auto refresh = [=, &session] {
        const Task& task = session.runs.run_task();
        set_progress(progress, task.running(), task.progress().fraction);
        for (QPushButton* button : {run, preview}) button->setHidden(task.running());
        const bool to_file = task.running() && !session.runs.current()->file.empty();
        stop->setVisible(task.running() && !to_file);
        cancel->setVisible(task.running());
        cancel->setText(to_file ? "Pause" : "Cancel");
        run->setText(session.runs.needs_file() ? "Deconvolve…" : "Deconvolve");
        resume->setVisible(!task.running() && session.resumable.found());
        const std::optional<Forecast>& plan = session.hardware.plan();
        if (task.running() && session.runs.activity()) {
            grid->set(*session.runs.activity());
        } else if (plan) {
            grid->set({plan->layout.tiling, {}, plan->layout.devices});
        }
        grid->setVisible(task.running() ? session.runs.activity() || plan
                                        : plan && (plan->layout.tiling.count() > 1 || plan->layout.devices.size() > 1));
        preview->setText(session.runs.preview_box() ? "End preview" : "Preview");
    };
    QObject::connect(&session, &Session::changed, controls, refresh);
    refresh();
    return controls;
}

QWidget* tight_column(std::initializer_list<QWidget*> widgets) {
    QWidget* column = make_column(widgets);
    column->layout()->setSpacing(0);
    return column;
}

}  // namespace

QWidget* make_steps_panel(Session& session, const Actions& actions, Dialogs& dialogs) {
    QWidget* scrolling = make_scrolling(tight_column({
        new StepBox(session, "Image", image_status, new ImageControls(session, actions, dialogs), false, 1),
        new StepBox(session, "PSF", psf_status, make_psf_controls(session, dialogs), false, 2),
        new StepBox(session, "Settings", settings_status, make_settings_controls(session, actions), true, 1),
        new StepBox(session, "Device", device_status, make_device_controls(session), false),
        nullptr,
    }));
    auto* rule = new QFrame;
    rule->setObjectName("pinned");
    rule->setFixedHeight(1);
    QPushButton* save = make_button(actions["save"], "Save result…");
    save->setIcon(icon("save"));
    QWidget* panel =
        tight_column({scrolling, rule, new StepBox(session, "Run", run_status, make_run_controls(session, actions)),
                      new StepBox(session, "Save", save_status, make_row({save}))});
    qobject_cast<QBoxLayout*>(panel->layout())->setStretch(0, 1);
    panel->setMinimumWidth(panel->fontMetrics().horizontalAdvance('0') * 40);
    return panel;
}

}  // namespace parfocal::ui
