#include "ui/panels/controls/optics_controls.h"

#include "core/base/text.h"
#include "core/settings/names.h"
#include "ui/model/document/optics_origin.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

/// With more channels than this, the wavelengths are typed as a list.
constexpr Index kMostDyes = 6;

}  // namespace

std::vector<std::string> optics_names() {
    std::vector<std::string> names;
    for (const Setting& setting : all_settings()) {
        if (setting.of_optics) names.push_back(setting.name);
    }
    return names;
}

OpticsControls::OpticsControls(Session& session)
    : session_(session),
      document_(session.document),
      form_(new SettingsForm(
          optics_names(), session.services.notices, [this] { return document_.settings(); },
          [this](const Settings& settings) { document_.set_settings(with_lasers(settings, document_.info())); })) {
    auto* dyes = new QWidget;
    dye_rows_ = make_form(dyes);
    for (Index c = 0; c < kMostDyes; ++c) {
        const auto choose = [this, c](int index) {
            document_.set_settings(with_dye(document_.settings(), document_.info(), c,
                                            index > 0 ? names_for("emission-nm").at(index - 1) : ""));
        };
        add_row(dye_rows_, {},
                dyes_.emplace_back(make_choice(QString("Dye of channel %1").arg(c + 1),
                                               "Choose the dye in place of typing its wavelengths.", {}, choose)));
    }
    make_form(this)->addRow(make_column({dyes, form_}));
}

void OpticsControls::refresh_dyes() {
    const ImageInfo& info = document_.info();
    for (Index c = 0; c < kMostDyes; ++c) {
        const bool shown = document_.has_image() && c < info.channels && info.channels <= kMostDyes &&
                           !optics_of(info, {}, c).transmitted;
        dye_rows_->setRowVisible(static_cast<int>(c), shown);
        if (!shown) continue;
        qobject_cast<QLabel*>(dye_rows_->labelForField(dyes_[c]))
            ->setText(info.channels > 1 ? QString("Dye %1").arg(c + 1) : "Dye");
        const bool has_name = !info.channel_names.empty() && !info.channel_names[c].empty();
        const std::optional<double> own = optics_of(info, {}, c).emission_nm,
                                    used = optics_of(info, document_.settings(), c).emission_nm;
        const QString dye = qt(dye_of(document_.settings(), c));
        QStringList items{used != own && dye.isEmpty() ? "As typed"
                          : !own                       ? "Not stated"
                          : has_name                   ? channel_name(info, c) + " (file)"
                                                       : "As in the file"};
        for (const std::string& name : names_for("emission-nm")) items << qt(name);
        set_choices(dyes_[c], items, std::max<qsizetype>(items.indexOf(dye), 0));
    }
}

void OpticsControls::refresh(Index channel) {
    const Settings& settings = document_.settings();
    channel = std::min(channel, document_.info().channels - 1);
    const std::optional<Modality> modality =
        optics_of(document_.info(), document_.has_image() ? settings : Settings{.modality = settings.modality}, channel)
            .modality;
    const bool mismatch = settings.sample_index || settings.depth_um || settings.depth_psfs > 1;
    for (const auto& [name, shown] :
         {std::pair{"emission-nm", modality != Modality::TwoPhoton},
          {"excitation-nm", is_scanned(modality) || (!settings.modality && !settings.excitation_nm.empty())},
          {"pinhole-au", has_pinhole(modality)},
          {"sheet-um", modality == Modality::LightSheet || (!modality && document_.skew())},
          {"depth-um", mismatch},
          {"z-direction", mismatch || settings.z_direction != ZDirection::Auto},
          {"depth-psfs", mismatch}}) {
        form_->show_row(name, shown);
    }
    std::optional<PsfParameters> fitted;
    if (const Result* run = session_.runs.fitted_run(); run != nullptr && run->fitted.contains(channel))
        fitted = run->fitted.at(channel).parameters;
    for (const std::string& name : document_.has_image() ? optics_names() : std::vector<std::string>()) {
        const OpticalValue value = optical_value(document_, find_setting(name), channel, fitted);
        form_->set_hint(name, value.text);
        form_->set_origin(name, value.origin);
    }
    form_->refresh();
    refresh_dyes();
}

QWidget* make_microscope_choice(Session& session, Dialogs& dialogs) {
    Document& document = session.document;
    QComboBox* box = make_choice(
        "Saved microscope",
        "A saved microscope holds an objective's optics, its channels, their PSFs and their shifts.", {}, [](int) {});
    const auto refresh = [box, &session, &document] {
        const QStringList paths = session.preferences.microscopes();
        QStringList items{"No saved microscope"};
        for (const QString& path : paths) items << qt(microscope_name(path_of(path)));
        items << "Open a microscope…" << "Save as a microscope…";
        set_choices(box, items,
                    document.microscope() ? paths.indexOf(qt(to_utf8(document.microscope()->path))) + 1 : 0);
        box->setEnabled(document.has_image());
    };
    QObject::connect(box, &QComboBox::activated, box, [refresh, &session, &dialogs, &document](int index) {
        const QStringList paths = session.preferences.microscopes();
        // The list shows a choice once the document has it.
        refresh();
        if (index == 0) return document.remove_microscope();
        if (index <= paths.size()) return document.open_microscope(path_of(paths[index - 1]));
        if (index == paths.size() + 1)
            return dialogs.open_microscope([&document](const Dialogs::Path& path) { document.open_microscope(path); });
        dialogs.save_microscope();
    });
    QObject::connect(&document, &Document::job_changed, box, refresh);
    refresh();
    return box;
}

}  // namespace parfocal::ui
