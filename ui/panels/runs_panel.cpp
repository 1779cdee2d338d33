#include <QApplication>
#include <QClipboard>
#include <QListWidget>
#include <algorithm>

#include "core/base/text.h"
#include "core/record/report.h"
#include "ui/model/runs/shown_result.h"
#include "ui/model/support/words.h"
#include "ui/panels/side_panels.h"
#include "ui/panels/widgets.h"
#include "ui/views/plot.h"

namespace parfocal::ui {
namespace {

QString run_details(const Result& result) {
    QStringList lines{result.summary()};
    for (const auto& psf : result.job.psfs) lines << "PSF: " + qt(psf->info().name);
    if (const Record& record = result.record; !record.devices.empty())
        lines << qt(device_names(record.devices) + ", " + engine_name(record.engine()) + " engine, " +
                    chunks_text(record.tiling));
    for (const Warning& warning : result.record.warnings) lines << window_words(warning.message);
    return lines.join('\n');
}

class RunsPanel final : public QWidget {
public:
    RunsPanel(Session& session, Dialogs& dialogs) : session_(session) {
        Viewer& viewer = session.viewer;
        describe(list_, "Runs", "Every run on this image. Pick one to show it.");
        list_->setFixedHeight(fontMetrics().height() * 4 + 12);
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
        reuse_ = make_button("Reuse", "Go back to the settings, the PSF and the mask of the run on the right.",
                             [this] { session_.document.restore(shown()->recipe); });
        remove_ = make_button("Discard", "Take the run on the right off the list, and free its memory.",
                              [this, &dialogs] { dialogs.discard_result(*shown()); });
        describe(plot_, "Convergence",
                 "How much each iteration still changes the image around its brightest point. Where the curve "
                 "flattens, more iterations add little.");
        describe(misfit_, "Trial",
                 "How badly each iteration of the trial predicted voxels that were hidden from it, above the best. The "
                 "trial smooths less and less as it goes on, and the run takes the smoothing at which this is least.");
        overlay_ =
            make_choice("Check",
                        "The noise map shows how much of each voxel is noise. The residual shows what the result does "
                        "not explain, and should look like plain noise.",
                        {"Show the result", "Show the noise map", "Show the residual"}, [&viewer](int index) {
                            viewer.edit([index](ViewState& state) { state.overlay = static_cast<Overlay>(index); });
                        });
        methods_ =
            make_button("Methods", "Copy a paragraph on this run for a paper, with its references.", [this, &dialogs] {
                const QString text = qt(methods_text(ShownResult(*shown(), session_.document.settings()).record()));
                QApplication::clipboard()->setText(text);
                dialogs.show_page("Methods, copied to the clipboard", plain_tip(text));
            });
        findings_->setAccessibleName("Findings");
        details_ = make_column({list_, make_row({left_, make_label("against", "muted"), right_}),
                                make_row({reuse_, methods_, remove_}), overlay_, findings_, misfit_, plot_});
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
            const QString time = !result.finished()          ? "running"
                                 : result.record.seconds > 0 ? local(format_duration(result.record.seconds))
                                                             : "opened";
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
        reuse_->setEnabled(shown() != nullptr && shown()->id != kPreviewLayer && !shown()->resumed &&
                           shown()->recipe != session_.document.recipe());
        remove_->setEnabled(shown() != nullptr);
        methods_->setEnabled(shown() != nullptr && !shown()->record.psfs.empty() && shown()->id != kPreviewLayer);
        overlay_->setVisible(shown() != nullptr && !shown()->trust.volumes.empty());
        overlay_->setCurrentIndex(static_cast<int>(state.overlay));
        set_note(findings_, findings());
        refresh_plot();
    }

    /// What the automatic settings came to, for the volume in view.
    QString findings() const {
        const ViewState& state = session_.viewer.state();
        const Record::Solved* solved = shown() != nullptr ? shown()->solved({state.time, state.channel}) : nullptr;
        if (solved == nullptr) return {};
        QString text = solved->verdict ? qt(solved->verdict_words) + '\n' : "";
        const double dark = solved->offset + solved->background;
        text += dark > 0 ? number_text(dark, 3) + " counts subtracted" : "Nothing subtracted";
        if (solved->weight > 0) text += ", smoothing " + number_text(solved->weight, 2);
        if (!solved->plane_gains.empty()) text += ", planes evened out";
        if (solved->hot_pixels > 0) text += ", " + counted(solved->hot_pixels, "hot pixel");
        if (solved->mismatch)
            text += "\nThe chunks differ by " + number_text(100 * *solved->mismatch, 2) + " % where they overlap";
        if (solved->resolution) text += "\nResolution: " + local(resolution_text(*solved, shown()->record.voxel_um));
        return text;
    }

    void refresh_misfit() {
        const ViewState& state = session_.viewer.state();
        const Record::Solved* solved = shown() != nullptr ? shown()->solved({state.time, state.channel}) : nullptr;
        misfit_->setVisible(solved != nullptr && !solved->deviances.empty());
        if (misfit_->isHidden()) return;
        const auto least = std::ranges::min_element(solved->deviances);
        Plot::Content content{
            "Trial: % worse than its best", "iteration", {{}}, true, static_cast<double>(solved->deviances.size())};
        for (const double error : solved->deviances) {
            auto& points = content.series[0].points;
            points << QPointF(static_cast<double>(points.size() + 1), std::max(100 * (error / *least - 1), 0.01));
        }
        misfit_->set(content);
    }

    void refresh_plot() {
        refresh_misfit();
        Plot::Content content{"Change per iteration", "iteration", {}, true};
        const ViewState& state = session_.viewer.state();
        for (const int id : session_.viewer.shown_layers()) {
            const Result* result = session_.runs.find(id);
            if (result == nullptr) continue;
            content.x_end =
                std::max(content.x_end.value_or(0),
                         static_cast<double>(result->finished() ? result->iterations() : result->last_seen.count));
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
    QComboBox *left_, *right_, *overlay_;
    QPushButton *reuse_, *methods_, *remove_;
    QLabel* findings_ = make_note("muted");
    Plot* misfit_ = new Plot({});
    Plot* plot_ = new Plot({});
};

}  // namespace

QWidget* make_runs_panel(Session& session, Dialogs& dialogs) { return new RunsPanel(session, dialogs); }

}  // namespace parfocal::ui
