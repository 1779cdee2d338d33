#include "ui/panels/view_area.h"

#include <QTimer>
#include <QToolButton>
#include <algorithm>

#include "core/base/text.h"
#include "ui/model/support/words.h"
#include "ui/panels/measure_panels.h"

namespace parfocal::ui {
namespace {

QWidget* make_toolbar(const Actions& actions, QLabel* hint) {
    QWidget* bar = make_row({});
    auto* layout = qobject_cast<QBoxLayout*>(bar->layout());
    layout->setSpacing(1);
    for (const QStringList& group : {QStringList{"slice", "orthogonal", "volume", "projection"},
                                     {"single", "side-by-side", "wipe"},
                                     {"navigate", "preview", "crop", "profile", "measure"},
                                     {"contrast", "fit", "camera"}}) {
        for (const QString& id : group) layout->addWidget(make_tool(actions[id]));
        layout->addSpacing(12);
    }
    hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    layout->addWidget(hint, 1);
    return bar;
}

QString tool_hint(const ViewState& state) {
    if (state.arrangement == Arrangement::Volume) return "Drag to turn, wheel to zoom";
    if (state.tool == Tool::Preview) return "Drag a box to preview";
    if (state.tool == Tool::Measure) return "Drag a box to measure";
    if (state.tool == Tool::Crop) return "Drag a box to crop to";
    return state.tool == Tool::Profile ? "Drag a line" : with_own_keys("Wheel for Z, Ctrl+wheel to zoom");
}

}  // namespace

ViewArea::ViewArea(Session& session, const Actions& actions)
    : session_(session), slices_(new SlicePanes(session)), volume_(new VolumeView(session)) {
    Viewer& viewer = session.viewer;
    views_->addWidget(slices_);
    views_->addWidget(volume_);
    views_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    z_ = make_slider_row("Z", "The slice. The wheel, the arrow keys, < and > step through it too.",
                         [&](int z) { viewer.edit([z](ViewState& state) { state.cursor.z = z; }); });
    channel_ = make_slider_row("Channel", "The channel whose contrast, value and profile are shown.",
                               [&](int c) { viewer.edit([c](ViewState& state) { state.channel = c; }); });
    time_ = make_slider_row("Time", "The time point.",
                            [&](int t) { viewer.edit([t](ViewState& state) { state.time = t; }); });
    iteration_ =
        make_slider_row("Iteration",
                        "Look back at earlier iterations. Up to " + local(format_bytes(Runs::scrubber_budget())) +
                            " of them are kept; a preview keeps more than a run.",
                        [this](int stop) { session_.runs.scrub(session_.viewer.state().right, stops().at(stop)); });
    use_count_ = make_button("Use this count", "Make the iteration that is shown the number of iterations.", [this] {
        Settings settings = session_.document.settings();
        const ViewState& state = session_.viewer.state();
        const Result& result = *session_.runs.find(state.right);
        find_setting("iterations").set(settings, std::to_string(result.shown_iteration()));
        // A count turns the automatic smoothing off, so the weight that is shown is entered with it.
        if (const Record::Solved* solved = result.solved({state.time, state.channel});
            solved != nullptr && solved->weight > 0 && !settings.smoothing)
            settings.smoothing = solved->weight;
        session_.document.set_settings(settings);
    });
    iteration_.row->layout()->addWidget(use_count_);
    volume_controls_ = make_volume_controls();
    add_player(z_, "Play through Z", [](ViewState& state) -> Index& { return state.cursor.z; });
    add_player(time_, "Play through time", [](ViewState& state) -> Index& { return state.time; });

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 4, 6, 4);
    layout->setSpacing(4);
    for (QWidget* part : std::initializer_list<QWidget*>{
             make_toolbar(actions, hint_), views_, volume_controls_, z_.row, channel_.row, time_.row, iteration_.row,
             make_profile_panel(session, actions), make_box_panel(session, actions)})
        layout->addWidget(part, part == views_ ? 1 : 0);
    connect(&viewer, &Viewer::changed, this, &ViewArea::refresh);
}

ViewArea::SliderRow ViewArea::make_slider_row(const QString& name, const QString& help,
                                              const std::function<void(int)>& moved) {
    SliderRow made{make_slider(name, help, moved), make_label({}, "muted")};
    made.value->setAccessibleName(name + " position");
    QLabel* label = make_label(name);
    label->setFixedWidth(fontMetrics().horizontalAdvance("Iteration  "));
    made.value->setFixedWidth(fontMetrics().horizontalAdvance("0000 of 0000"));
    made.row = make_row({label, made.slider, made.value});
    return made;
}

QWidget* ViewArea::make_volume_controls() {
    Viewer& viewer = session_.viewer;
    rendering_ = make_choice(
        "Rendering",
        "Maximum intensity shows the brightest voxel on each ray. Composite lets what is near hide what is behind.",
        {"Maximum intensity", "Composite"},
        [&](int index) { viewer.edit([index](ViewState& state) { state.translucent = index == 1; }); });
    cut_axis_ = make_choice("Clipping", "Cut away a part, to look inside.",
                            {"No clipping", "Clip along Z", "Clip along Y", "Clip along X"}, [&](int index) {
                                viewer.edit([index](ViewState& state) {
                                    state.cut_axis = index > 0 ? std::optional(index - 1) : std::nullopt;
                                });
                            });
    cut_ = make_slider("Clipping plane", "How much is cut away.",
                       [&](int percent) { viewer.edit([percent](ViewState& state) { state.cut = percent / 100.0; }); });
    return make_row({rendering_, cut_axis_, cut_});
}

void ViewArea::add_player(const SliderRow& row, const QString& name, Index& (*position)(ViewState&)) {
    auto* button = new QToolButton;
    describe(button, name, "Step through it again and again, until you click here once more.");
    button->setCheckable(true);
    button->setIcon(icon("run"));
    row.row->layout()->addWidget(button);
    auto* timer = new QTimer(button);
    timer->setInterval(100);
    connect(button, &QToolButton::toggled, timer, [timer](bool on) { on ? timer->start() : timer->stop(); });
    connect(timer, &QTimer::timeout, this, [this, button, position, slider = row.slider] {
        if (!slider->isVisible() || !slider->isEnabled()) return button->setChecked(false);
        // A frame that is still being read would be skipped.
        if (session_.viewer.awaits_frame()) return;
        session_.viewer.edit(
            [&](ViewState& state) { position(state) = (position(state) + 1) % (slider->maximum() + 1); });
    });
    connect(&session_.document, &Document::image_opened, button, [button] { button->setChecked(false); });
}

void ViewArea::reset_view() {
    session_.viewer.reset_camera();
    volume_->reset_camera();
}

std::vector<Index> ViewArea::stops() const {
    const Result* result = session_.runs.find(session_.viewer.state().right);
    if (result == nullptr || !result->finished()) return {};
    std::vector<Index> iterations;
    iterations.reserve(result->kept.size() + 1);
    for (const auto& entry : result->kept) iterations.push_back(entry.first);
    iterations.push_back(result->iterations());
    return iterations;
}

void ViewArea::refresh() {
    const ViewState& state = session_.viewer.state();
    const ImageInfo& info = session_.document.info();
    const bool volume = state.arrangement == Arrangement::Volume;
    views_->setCurrentIndex(volume ? 1 : 0);
    hint_->setText(tool_hint(state));
    volume_controls_->setVisible(volume);
    rendering_->setCurrentIndex(state.translucent ? 1 : 0);
    cut_axis_->setCurrentIndex(state.cut_axis.value_or(-1) + 1);
    cut_->setEnabled(state.cut_axis.has_value());
    set_slider(cut_, 0, 99, qRound(100 * state.cut));

    const auto show = [](const SliderRow& row, Index value, Index count) {
        set_slider(row.slider, 0, count - 1, value);
        row.value->setText(QString("%1 of %2").arg(value + 1).arg(count));
        row.row->setVisible(count > 1);
    };
    show(z_, state.cursor.z, volume ? 1 : session_.document.raw().box.shape.z);
    show(channel_, state.channel, info.channels);
    show(time_, state.time, info.times);
    z_.row->setEnabled(!state.projection);
    refresh_scrubber();
}

void ViewArea::refresh_scrubber() {
    const Result* result = session_.runs.find(session_.viewer.state().right);
    // It stays while a result is on its way, so that the views do not jump.
    iteration_.row->setVisible(result != nullptr);
    if (result == nullptr) return;
    const std::vector<Index> iterations = stops();
    iteration_.slider->setEnabled(iterations.size() > 1);
    use_count_->setEnabled(result->finished() && result->shown_iteration() != session_.document.settings().iterations);
    set_slider(iteration_.slider, 0, std::ssize(iterations) - 1,
               std::ranges::find(iterations, result->shown_iteration()) - iterations.begin());
    iteration_.value->setText(!result->finished() && result->last_seen.count == 0
                                  ? "seeking"
                                  : QString("%1 of %2")
                                        .arg(result->shown_iteration())
                                        .arg(result->finished() ? result->iterations() : result->last_seen.count));
}

}  // namespace parfocal::ui
