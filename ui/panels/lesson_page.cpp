#include <QGridLayout>
#include <algorithm>

#include "ui/model/support/words.h"
#include "ui/panels/controls/settings_form.h"
#include "ui/panels/controls/value_box.h"
#include "ui/panels/pages.h"
#include "ui/panels/widgets.h"
#include "ui/views/plot.h"
#include "ui/views/tile.h"

namespace parfocal::ui {
namespace {

using Setup = Lesson::Setup;

/// A volume from above and from the side.
struct TilePair {
    TilePair(const QString& name, const QString& help) : xy(new Tile(name, kXY)), xz(new Tile("XZ", kXZ)) {
        xy->add_scale_bar(kSimulatedVoxelUm.x);
        describe(xy, name + " from above", help);
        describe(xz, name + " from the side", help);
    }

    void set(const Lesson::Views& views, const std::optional<Look>& look = {}) const {
        const Look shown = look.value_or(Look{{0, views.xy ? views.xy->range().high : 1}});
        xy->set(views.xy, shown, kSimulatedVoxelUm);
        xz->set(views.xz, shown, kSimulatedVoxelUm);
    }

    Tile *xy, *xz;
};

class LessonPage final : public QWidget {
public:
    explicit LessonPage(Session& session) : lesson_(session.lesson), notices_(session.services.notices) {
        describe(otf_, "OTF",
                 "How much of each spatial frequency the lens passes: lateral across, axial up and down, on a log "
                 "scale. The dark wedges above and below the middle are the missing cone.");
        describe(plot_, "True error",
                 "The distance from the object, relative to the object. Only a simulation can know it.");
        iteration_ =
            make_slider("Shown iteration", "Move through the iterations of the restoration.", [this](int iteration) {
                picked_ = iteration;
                refresh();
            });
        verdict_->setAccessibleName("Errors");
        auto* grid = new QGridLayout;
        grid->setSpacing(4);
        int column = 0;
        for (const TilePair* pair : {&object_, &psf_, &image_, &restored_}) {
            grid->addWidget(pair->xy, 0, column);
            grid->addWidget(pair->xz, 1, column);
            grid->setColumnStretch(column++, 1);
        }
        grid->addWidget(otf_, 2, 0);
        grid->addWidget(make_column({plot_, make_row({make_label("Iteration"), iteration_}), verdict_}, 6), 2, 1, 1, 3);
        plot_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
        for (const auto& [row, share] : {std::pair{0, 8}, {1, 5}, {2, 8}}) grid->setRowStretch(row, share);
        auto* layout = new QHBoxLayout(this);
        layout->addWidget(make_controls());
        layout->addLayout(grid, 1);
        connect(&lesson_, &Lesson::changed, this, &LessonPage::refresh);
        refresh();
    }

protected:
    void showEvent(QShowEvent* /*event*/) override {
        if (!lesson_.scene() && !lesson_.working()) lesson_.set_setup(lesson_.setup());
    }

private:
    void change(const std::function<void(Setup&)>& edit) {
        Setup setup = lesson_.setup();
        edit(setup);
        picked_.reset();
        lesson_.set_setup(setup);
    }

    void add_number(QFormLayout* form, const QString& name, const QString& help, std::array<double, 3> least_most_step,
                    double& (*field)(Setup&)) {
        const auto [least, most, step] = least_most_step;
        ValueBox* box = make_number_box(name, help, least, most, notices_, [this, field](double value) {
            change([&](Setup& setup) { field(setup) = value; });
        });
        box->set_steps(step, least, most);
        add_row(form, name, box);
        showers_.emplace_back([box, field](Setup& setup) { box->show_value(number_text(field(setup))); });
    }

    template <class Values, class Field>
    void add_choice(QFormLayout* form, const QString& name, const QString& help, const QStringList& labels,
                    const Values& values, Field field) {
        QComboBox* box = make_choice(name, help, labels, [=, this](int index) {
            change([&](Setup& setup) { field(setup) = values.at(index); });
        });
        add_row(form, name, box);
        showers_.emplace_back([=](Setup& setup) {
            box->setCurrentIndex(static_cast<int>(std::ranges::find(values, field(setup)) - values.begin()));
        });
    }

    QWidget* make_topics() {
        QStringList titles;
        for (const Lesson::Topic& topic : Lesson::topics()) titles << topic.title;
        const auto begin = [this] {
            change([this](Setup& setup) { setup = Lesson::topics().at(topic_->currentIndex()).setup; });
        };
        topic_ = make_choice("Lesson", "Each lesson sets the values to start from, and says what to try.", titles,
                             [begin](int) { begin(); });
        task_->setAccessibleName("Task");
        task_->setFixedHeight(4 * fontMetrics().lineSpacing());
        task_->setAlignment(Qt::AlignTop);
        return make_column(
            {make_row({topic_, make_button("Reset", "Put every value back to where this lesson starts.", begin)}),
             task_});
    }

    QWidget* make_controls() {
        auto* microscope = new QWidget;
        QFormLayout* form = make_form(microscope);
        add_choice(form, "Specimen", "What lies under the microscope.",
                   {"Cell", "Beads", "Filaments", "Resolution chart"},
                   std::array{Specimen::Cell, Specimen::Beads, Specimen::Filaments, Specimen::Chart},
                   [](Setup& setup) -> Specimen& { return setup.microscope.specimen; });
        add_choice(form, "Microscope",
                   "A confocal pinhole keeps out the light from other planes. A light sheet lights only one, and is "
                   "scanned at an angle, so its image is skewed.",
                   {"Widefield", "Confocal", "Light sheet, skewed"},
                   std::array{Modality::Widefield, Modality::Confocal, Modality::LightSheet},
                   [](Setup& setup) -> Modality& { return setup.microscope.modality; });
        add_choice(form, "Pixels",
                   "The size of the camera's pixels in the specimen. Larger ones gather more photons, and lose detail.",
                   {"80 nm", "160 nm", "320 nm"}, std::array<Index, 3>{1, 2, 4},
                   [](Setup& setup) -> Index& { return setup.binning; });
        add_number(form, "Aperture (NA)", "The lens's numerical aperture. A larger one resolves finer detail.",
                   {0.6, 1.45, 0.05}, [](Setup& setup) -> double& { return setup.microscope.numerical_aperture; });
        add_number(form, "Aberration",
                   "Spherical aberration in waves, as a mismatch of the refractive indices causes it.",
                   {-0.4, 0.4, 0.05}, [](Setup& setup) -> double& { return setup.microscope.spherical_waves; });
        add_number(form, "Photons", "Counted in the brightest voxel. Fewer photons mean more noise.", {1, 1e6, 100},
                   [](Setup& setup) -> double& { return setup.microscope.peak_photons; });
        add_number(form, "Stray light", "Background photons that are added to every voxel.", {0, 1e6, 10},
                   [](Setup& setup) -> double& { return setup.microscope.background; });

        auto* assumed = new QWidget;
        add_number(make_form(assumed), "Error in the NA",
                   "Restore with a wrong PSF: that of an aperture this much larger or, if negative, smaller.",
                   {-0.5, 0.5, 0.1}, [](Setup& setup) -> double& { return setup.aperture_error; });
        QCheckBox* knows =
            make_check("PSF has the aberration", "Restore with the true PSF. Otherwise it is that of a perfect lens.",
                       [this](bool on) { change([on](Setup& setup) { setup.knows_aberration = on; }); });
        showers_.emplace_back([knows](Setup& setup) { knows->setChecked(setup.knows_aberration); });
        settings_ = new SettingsForm(
            {"method", "iterations", "smoothing", "tv", "background", "boundary"}, notices_,
            [this] { return lesson_.setup().settings; },
            [this](const Settings& settings) { change([&](Setup& setup) { setup.settings = settings; }); });
        QWidget* controls =
            make_scrolling(make_column({make_topics(), make_label("Acquisition", "heading"), microscope,
                                        make_label("Restoration", "heading"), settings_, assumed, knows, nullptr},
                                       4));
        controls->setFixedWidth(fontMetrics().horizontalAdvance('0') * 40);
        return controls;
    }

    void refresh() {
        Setup setup = lesson_.setup();
        for (const auto& show : showers_) show(setup);
        set_note(task_, Lesson::topics().at(topic_->currentIndex()).task);
        settings_->set_hint("smoothing", setup.settings.iterations ? "0" : "auto");
        settings_->refresh();
        if (!lesson_.scene()) return set_note(verdict_, "Simulating…");
        const Lesson::Scene& scene = *lesson_.scene();
        const std::vector<Lesson::Step>& steps = lesson_.steps();
        const Index shown = std::min<Index>(picked_.value_or(std::ssize(steps)), std::ssize(steps));
        object_.set(scene.object);
        psf_.set(scene.psf, Look{.lut = Lut::Fire});
        image_.set(scene.image);
        restored_.set(shown > 0 ? steps[shown - 1].restored : Lesson::Views());
        // Frequencies are spaced inversely to the voxels.
        otf_->set(scene.otf, {.lut = Lut::Fire}, {1, 1 / kSimulatedVoxelUm.z, 1 / kSimulatedVoxelUm.x});
        set_slider(iteration_, 1, std::ssize(steps), shown);

        const auto last = static_cast<double>(setup.settings.iterations.value_or(std::ssize(steps)));
        Plot::Series restored{"Restoration"};
        for (const Lesson::Step& step : steps)
            restored.points << QPointF(static_cast<double>(restored.points.size() + 1), step.error);
        plot_->set(
            {"True error",
             "iteration",
             {{"Image", QList<QPointF>{{0, scene.image_error}, {last, scene.image_error}}, &Tones::first_trace, true},
              restored},
             false,
             last,
             static_cast<double>(shown)});
        if (shown == 0) return set_note(verdict_, "Restoring…");
        set_note(verdict_, QString("Error %1 at iteration %2. The least is %3, at iteration %4. The image's is %5.")
                               .arg(number_text(steps[shown - 1].error, 3))
                               .arg(shown)
                               .arg(number_text(steps[lesson_.best() - 1].error, 3))
                               .arg(lesson_.best())
                               .arg(number_text(scene.image_error, 3)));
    }

    Lesson& lesson_;
    Notices& notices_;
    std::optional<Index> picked_;  ///< Otherwise the newest iteration is shown.
    std::vector<std::function<void(Setup&)>> showers_;
    QComboBox* topic_ = nullptr;
    QLabel* task_ = make_note();
    SettingsForm* settings_ = nullptr;
    TilePair object_{"Object", "The specimen as it really is, in maximum projection."};
    TilePair psf_{"PSF", "What the microscope makes of one point, on a log scale."};
    TilePair image_{"Image", "What the camera records: blurred, with shot noise."};
    TilePair restored_{"Restoration", "The image after deconvolution."};
    Tile* otf_ = new Tile("OTF", kXY);
    Plot* plot_ = new Plot({});
    QSlider* iteration_;
    QLabel* verdict_ = make_note();
};

}  // namespace

QWidget* make_lesson_page(Session& session) { return new LessonPage(session); }

}  // namespace parfocal::ui
