#include "ui/model/document/optics_origin.h"

#include "core/estimate/psfs.h"
#include "core/io/metadata/annotation.h"
#include "core/settings/names.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

/// Gives the value under the setting's key as the window writes it, or empty text.
QString value_in(const Optics& optics, const Setting& setting) {
    const nlohmann::ordered_json value = json_of(optics).value(setting.key(), nlohmann::ordered_json());
    if (value.is_string()) return qt(setting.choices.at(setting.choice(value.get<std::string>())).label);
    return value.is_number() ? number_text(value.get<double>(), setting.name.ends_with("-index") ? 4 : 3) : QString();
}

QString stated_in_file(const ImageInfo& image, const Settings& settings, const Setting& setting, Index channel) {
    // A pinhole in micrometres is converted with the optics that were entered.
    Settings others = setting.name == "pinhole-au" ? settings : Settings();
    others.pinhole_au.reset();
    if (setting.type != Option::Type::Numbers) return value_in(optics_of(image, others, channel), setting);
    QStringList all;
    for (Index c = 0; c < std::min<Index>(image.channels, 16); ++c) {
        const QString value = value_in(optics_of(image, others, c), setting);
        all << (value.isEmpty() ? "?" : value);
    }
    return all.count("?") == all.size() ? QString() : all.join(',');
}

void enter(std::vector<double>& list, Index channels, Index channel, double value) {
    list.resize(channels, list.size() == 1 ? list.front() : 0);
    list[channel] = value;
    if (std::ranges::max(list) == 0) list.clear();
}

}  // namespace

OpticalValue optical_value(const Document& document, const Setting& setting, Index channel,
                           const std::optional<PsfParameters>& fitted) {
    const Settings& settings = document.settings();
    const QString stated = stated_in_file(document.info(), settings, setting, channel);
    const bool needed = std::ranges::count(document.missing_optics(), &setting) > 0;
    const QString unstated = setting.name == "modality"             ? "Not stated"
                             : setting.type == Option::Type::Choice ? qt(setting.choices.front().label)
                                                                    : "";
    const QString shown = stated.isEmpty() ? unstated : stated;
    if (needed) return {shown, "needed"};
    if (const std::string entered = setting.format(settings); entered != setting.usual)
        return {shown,
                document.microscope() && entered == setting.format(document.microscope()->settings) ? "saved" : "you"};
    if (!stated.isEmpty()) return {stated, "file"};
    if (setting.type != Option::Type::Number || setting.name == "depth-psfs") return {shown};
    if (fitted) return {value_in(fitted->optics, setting), "fit"};
    return settings.fits_model() ? OpticalValue{"to be fitted", "fit"} : OpticalValue{"usual"};
}

std::string dye_of(const Settings& settings, Index channel) {
    const std::vector<double>& entered = settings.emission_nm;
    for (const std::string& dye : names_for("emission-nm")) {
        if (!entered.empty() &&
            value_named("emission-nm", dye) == entered.at(std::min<std::size_t>(channel, entered.size() - 1)))
            return dye;
    }
    return {};
}

Settings with_dye(Settings settings, const ImageInfo& image, Index channel, const std::string& dye) {
    enter(settings.emission_nm, image.channels, channel, value_named("emission-nm", dye).value_or(0));
    if (optics_of(image, settings, channel).modality != Modality::TwoPhoton)
        enter(settings.excitation_nm, image.channels, channel, 0);
    return with_lasers(settings, image);
}

Settings with_lasers(Settings settings, const ImageInfo& image) {
    const auto fits = [&](const std::vector<double>& list) {
        return list.size() <= 1 || std::ssize(list) == image.channels;
    };
    for (Index c = 0; c < image.channels && fits(settings.emission_nm) && fits(settings.excitation_nm); ++c) {
        const Optics optics = optics_of(image, settings, c);
        const std::optional<double> laser = value_named("excitation-nm", dye_of(settings, c));
        if (laser && !optics.excitation_nm && is_scanned(optics.modality) && optics.modality != Modality::TwoPhoton)
            enter(settings.excitation_nm, image.channels, c, *laser);
    }
    return settings;
}

}  // namespace parfocal::ui
