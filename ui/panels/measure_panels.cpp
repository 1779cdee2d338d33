#include "ui/panels/measure_panels.h"

#include "ui/model/support/words.h"
#include "ui/model/viewer/line_profile.h"
#include "ui/panels/controls/value_box.h"
#include "ui/panels/widgets.h"
#include "ui/views/plot.h"

namespace parfocal::ui {
namespace {

constexpr int kStripHeight = 140;

Plot* make_plot(const QString& name) {
    auto* plot = new Plot(name);
    plot->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    plot->setFixedHeight(kStripHeight);
    return plot;
}

Plot::Content content_of(const LineProfile& profile) {
    Plot::Content content{profile.traces.empty() ? "Drag a line across a structure" : "", profile.unit};
    for (const LineProfile::Trace& trace : profile.traces) {
        Plot::Series series{
            trace.name + (trace.width ? ": FWHM " + number_text(*trace.width, 3) + ' ' + profile.unit : ": no peak")};
        if (profile.traces.size() == 2 && content.series.empty()) series.tone = &Tones::first_trace;
        for (const double value : trace.values)
            series.points << QPointF(profile.step * static_cast<double>(series.points.size()), value);
        content.series.push_back(series);
    }
    return content;
}

Plot::Content content_of(const BoxMeasurement& measurement, Index now) {
    Plot::Content content{.title = "Mean", .x_label = "time point", .marker = static_cast<double>(now + 1)};
    for (const BoxMeasurement::Series& one : measurement.series()) {
        Plot::Series series{one.name.section(' ', 0, one.name.startsWith("Run") ? 1 : 0)};
        if (measurement.series().size() == 2 && content.series.empty()) series.tone = &Tones::first_trace;
        for (const auto& [time, figures] : one.by_time)
            series.points << QPointF(static_cast<double>(time + 1), figures.mean());
        content.series.push_back(series);
    }
    return content;
}

QString figures_text(const Session& session) {
    const std::optional<Box> box = session.viewer.measured_box();
    if (!box)
        return session.viewer.state().measured ? "The result does not reach into this box."
                                               : "Drag a box around a structure.";
    QStringList lines{QString("%1 × %2 × %3 voxels").arg(box->shape.x).arg(box->shape.y).arg(box->shape.z)};
    for (const BoxMeasurement::Series& one : session.measurement.series()) {
        const auto found = one.by_time.find(session.viewer.state().time);
        lines << one.name + ": " +
                     (found != one.by_time.end()      ? "mean " + number_text(found->second.mean(), 5) + ", sum " +
                                                            number_text(found->second.sum, 5)
                      : session.measurement.working() ? "measuring…"
                                                      : "not at this time point");
    }
    return lines.join('\n');
}

}  // namespace

QWidget* make_profile_panel(Session& session, const Actions& actions) {
    Viewer& viewer = session.viewer;
    Plot* plot = make_plot("Line profile plot");
    ValueBox* width = make_number_box(
        "Line width", "The profile is the mean of so many voxels across the line, which lowers its noise.", 1, 99,
        session.services.notices,
        [&](double voxels) { viewer.edit([voxels](ViewState& state) { state.line_width = std::llround(voxels); }); });
    width->set_steps(2, 1, 99);
    QCheckBox* alike = make_check(
        "Same height",
        "Scale each profile to run from 0 to 1, to compare their shapes. Otherwise both are on one scale of counts.",
        [&](bool on) { viewer.edit([on](ViewState& state) { state.peaks_alike = on; }); });
    QPushButton* close = make_button("Remove", "Remove the line and its profile.",
                                     [&] { viewer.edit([](ViewState& state) { state.line.reset(); }); });
    close->setAccessibleName("Remove the line");
    QWidget* panel = make_row({plot, make_column({make_row({make_label("Width"), width}), alike,
                                                  make_button(actions["save-profile"], "Save CSV…"), close})});
    QObject::connect(&viewer, &Viewer::changed, panel, [=, &session] {
        const ViewState& state = session.viewer.state();
        // It is shown with the tool, not with the line: the views must not change their size in the middle of a drag.
        panel->setVisible((state.tool == Tool::Profile || (state.line && state.tool != Tool::Measure)) &&
                          state.arrangement != Arrangement::Volume);
        width->show_value(QString::number(state.line_width));
        alike->setChecked(state.peaks_alike);
        plot->set(content_of(LineProfile(session.viewer, session.document.voxel_um())));
    });
    panel->hide();
    return panel;
}

QWidget* make_box_panel(Session& session, const Actions& actions) {
    Viewer& viewer = session.viewer;
    Plot* plot = make_plot("Mean over time");
    QLabel* figures = make_note();
    figures->setAccessibleName("Light in the box");
    figures->setTextInteractionFlags(Qt::TextSelectableByMouse);
    figures->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    QCheckBox* all = make_check(
        "All planes",
        "Measure through the whole stack. Deconvolution moves light between planes, so only then do the sums agree.",
        [&](bool on) { viewer.edit([on](ViewState& state) { state.measures_all_planes = on; }); });
    QPushButton* close = make_button("Remove", "Remove the box.",
                                     [&] { viewer.edit([](ViewState& state) { state.measured.reset(); }); });
    close->setAccessibleName("Remove the box");
    QWidget* panel =
        make_row({figures, plot, make_column({all, make_button(actions["save-measurement"], "Save CSV…"), close})});
    const auto refresh = [=, &session] {
        const ViewState& state = session.viewer.state();
        panel->setVisible(
            (state.tool == Tool::Measure || (state.measured && state.tool != Tool::Profile && !state.line)) &&
            state.arrangement != Arrangement::Volume);
        all->setChecked(state.measures_all_planes);
        figures->setText(figures_text(session));
        plot->setVisible(session.document.info().times > 1);
        plot->set(content_of(session.measurement, state.time));
    };
    QObject::connect(&viewer, &Viewer::changed, panel, refresh);
    QObject::connect(&session.measurement, &BoxMeasurement::changed, panel, refresh);
    panel->hide();
    return panel;
}

}  // namespace parfocal::ui
