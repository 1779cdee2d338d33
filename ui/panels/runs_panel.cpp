#include <QListWidget>
#include <algorithm>

#include "core/image/text.h"
#include "ui/model/words.h"
#include "ui/panels/side_panels.h"
#include "ui/panels/widgets.h"
#include "ui/views/plot.h"

namespace parfocal::ui {
namespace {

QString run_details(const Result& result) {
    QStringList lines{result.summary()};
    for (const auto& psf : result.job.psfs) lines << "PSF: " + qt(psf->info().name);
    if (result.finished())
        lines << qt(result.record.device.name + ", " + engine_name(result.record.engine) + " engine");
    for (const Warning& warning : result.record.warnings) lines << qt(warning.message);
    return lines.join('\n');
}

class RunsPanel final : public QWidget {
public:
    RunsPanel(Session& session, Dialogs& dialogs) : session_(session) {
        Viewer& viewer = session.viewer;
        describe(list_, "Runs", "Every run on this image. Pick one to show it.");
        list_->setFixedHeight(fontMetrics().height() * 6 + 12);
        list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        connect(list_, &QListWidget::currentRowChanged, this, [this, &viewer](int row) {
            if (row >= 0) viewer.edit([&](ViewState& state) { state.right = ids_.at(row + 1); });
        });
        left_ = make_choice("Left image", "What is shown on the left.", {}, [this, &viewer](int index) {
            viewer.edit([&](ViewState& state) { state.left = ids_.at(index); });
        });
        right_ = make_choice("Right image", "What is shown on the right, or alone.", {}, [this, &viewer](int index) {
            viewer.edit([&](ViewState& state) { state.right = ids_.at(index); });
        });
        reuse_ =
            make_button("Use its settings", "Go back to the settings, the PSF and the mask of the run on the right.",
                        [this] { session_.document.restore(shown()->recipe); });
        remove_ = make_button("Discard", "Take the run on the right off the list, and free its memory.",
                              [this, &dialogs] { dialogs.discard_result(*shown()); });
        describe(plot_, "Convergence",
                 "How much each iteration still changes the image around its brightest point. Where the curve "
                 "flattens, more iterations add little.");
        details_ = make_column(
            {list_, make_row({left_, make_label("against", "muted"), right_}), make_row({reuse_, remove_}), plot_});
        set_note(empty_, "Each run appears here, to compare with the raw image or with another.");
        make_form(this)->addRow(make_column({make_label("Runs", "heading"), empty_, details_}));
        connect(&viewer, &Viewer::changed, this, &RunsPanel::refresh);
        connect(&session.runs, &Runs::progressed, this, &RunsPanel::refresh_plot);
    }

private:
    const Result* shown() const { return session_.runs.find(session_.viewer.state().right); }

    void refresh() {
        const ViewState& state = session_.viewer.state();
        const auto& results = session_.runs.results();
        empty_->setVisible(results.empty());
        details_->setHidden(results.empty());
        const QSignalBlocker quiet(list_);
        while (list_->count() > std::ssize(results)) delete list_->takeItem(0);
        while (list_->count() < std::ssize(results)) list_->addItem(QString());
        const bool psfs_differ = std::ranges::any_of(
            results, [&](const auto& entry) { return entry.second.recipe.psfs != session_.document.psfs(); });
        ids_ = {kRawLayer};
        QStringList names{session_.viewer.layer_name(kRawLayer)};
        for (const auto& [id, result] : results) {
            QListWidgetItem* item = list_->item(static_cast<int>(ids_.size()) - 1);
            const QString time = result.finished() ? local(format_duration(result.record.seconds)) : "running";
            item->setText(result.name() + ", " + time + (result.saved.empty() ? "" : ", saved") +
                          (psfs_differ ? ", " + psf_names(result.job) : "") + '\n' + result.summary());
            item->setToolTip(plain_tip(run_details(result)));
            ids_.push_back(id);
            names << result.name();
        }
        const auto place = [&](int id) { return static_cast<int>(std::ranges::find(ids_, id) - ids_.begin()); };
        list_->setCurrentRow(place(state.right) - 1);
        set_choices(left_, names, place(state.left));
        set_choices(right_, names, place(state.right));
        reuse_->setEnabled(shown() != nullptr && shown()->id != kPreviewLayer &&
                           shown()->recipe != session_.document.recipe());
        remove_->setEnabled(shown() != nullptr);
        refresh_plot();
    }

    void refresh_plot() {
        Plot::Content content{"Change per iteration", "iteration", {}, true};
        const ViewState& state = session_.viewer.state();
        for (const int id : session_.viewer.shown_layers()) {
            const Result* result = session_.runs.find(id);
            if (result == nullptr) continue;
            content.x_end = std::max(content.x_end.value_or(0), static_cast<double>(result->job.settings.iterations));
            if (result->scrubbed) content.marker = static_cast<double>(*result->scrubbed);
            const auto changes = result->changes.find({state.time, state.channel});
            if (changes == result->changes.end()) continue;
            Plot::Series& series = content.series.emplace_back();
            if (id != state.right) series.tone = &Tones::first_trace;
            for (const auto& [iteration, change] : changes->second)
                series.points << QPointF(static_cast<double>(iteration), change);
        }
        plot_->set(content);
    }

    Session& session_;
    std::vector<int> ids_;  ///< Raw, and then those of the list.
    QListWidget* list_ = new QListWidget;
    QLabel* empty_ = make_note("muted");
    QWidget* details_;
    QComboBox *left_, *right_;
    QPushButton *reuse_, *remove_;
    Plot* plot_ = new Plot({});
};

}  // namespace

QWidget* make_runs_panel(Session& session, Dialogs& dialogs) { return new RunsPanel(session, dialogs); }

}  // namespace parfocal::ui
