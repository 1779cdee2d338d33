#include <QMenu>

#include "ui/model/support/words.h"
#include "ui/panels/controls/settings_form.h"
#include "ui/panels/controls/step_controls.h"
#include "ui/panels/widgets.h"
#include "ui/views/theme.h"

namespace parfocal::ui {

namespace {

/// Shown only while there are some. The Process menu adds them.
QWidget* make_corrections(Document& document) {
    QLabel* note = make_note("caution");
    QWidget* box =
        make_column({note, make_button("Remove the corrections", "Deconvolve the image as it is.", [&document] {
                         Settings settings = document.settings();
                         settings.before.clear();
                         document.set_settings(settings);
                     })});
    box->hide();
    QObject::connect(&document, &Document::job_changed, box, [box, note, &document] {
        const std::vector<FilterStep>& steps = document.settings().before;
        set_note(note, "Corrected first: " + step_names(steps) + '.');

        box->setVisible(!steps.empty());
    });
    return box;
}

}  // namespace

QWidget* make_settings_controls(Session& session, const Actions& actions) {
    std::vector<std::string> plain, advanced;
    for (const Setting& setting : all_settings()) {
        const bool elsewhere = setting.name == "device" || setting.name == "before";
        if (!setting.of_image && !setting.of_optics && !elsewhere)
            (setting.advanced ? advanced : plain).push_back(setting.name);
    }
    auto* more = new SettingsForm(advanced, session.services.notices, session.document);
    QPushButton* fold = make_button("Advanced", "Show or hide the settings that few images need.", [] {});
    fold->setFlat(true);
    const auto show_more = [fold, more, &session](bool unfolded) {
        more->setVisible(unfolded);
        fold->setIcon(icon(unfolded ? "unfolded" : "folded", &Tones::muted));
        session.preferences.set_window("unfolded-advanced", unfolded);
    };
    QObject::connect(fold, &QPushButton::clicked, more, [more, show_more] { show_more(more->isHidden()); });

    QPushButton* presets = make_button("Presets", "Save the settings, load them, or copy them as a command.", [] {});
    auto* menu = new QMenu(presets);
    menu->addActions({actions["load-preset"], actions["save-preset"], actions["defaults"], actions["copy-command"]});
    presets->setMenu(menu);

    QWidget* controls = make_column({make_corrections(session.document),
                                     new SettingsForm(plain, session.services.notices, session.document),
                                     make_row({fold, nullptr, presets}), more});
    show_more(session.preferences.window("unfolded-advanced", false).toBool());
    return controls;
}

}  // namespace parfocal::ui
