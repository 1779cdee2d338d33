#include "ui/model/support/preferences.h"

#include <QStandardPaths>

#include "core/settings/preset.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

constexpr int kPreferencesFormat = 1;
constexpr qsizetype kMostRecentFiles = 8, kMostMicroscopes = 20;

/// A newer Parfocal's file is left alone, and this one keeps its own beside it.
QString own_file(const QString& path) {
    const bool newer = QSettings(path, QSettings::IniFormat).value("format").toInt() > kPreferencesFormat;
    return newer ? path + '.' + QString::number(kPreferencesFormat) : path;
}

}  // namespace

QString Preferences::default_path() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/parfocal/preferences.ini";
}

Preferences::Preferences(const QString& path) : store_(own_file(path), QSettings::IniFormat) {
    if (!store_.contains("format")) store_.setValue("format", kPreferencesFormat);
}

Settings Preferences::settings() const {
    try {
        const std::string text = store_.value("settings").toString().toStdString();
        const Settings stored = parse_preset(text, {}, "The preferences", true);
        return Json::parse(text, nullptr, false)["format"] == 1 ? without_former_defaults(stored) : stored;
    } catch (const std::exception&) {
        return {};
    }
}

void Preferences::set_settings(const Settings& settings) {
    // Another day's flat would spoil an image without a word.
    Settings lasting = settings;
    lasting.before.clear();
    store_.setValue("settings", qt(preset_text(lasting, true)).simplified());
}

QStringList Preferences::recent_files() const { return store_.value("recent").toStringList(); }

void Preferences::add_recent_file(const QString& path) {
    QStringList files = recent_files();
    files.removeAll(path);
    files.prepend(path);
    store_.setValue("recent", files.mid(0, kMostRecentFiles));
}

QStringList Preferences::microscopes() const { return store_.value("microscopes").toStringList(); }

void Preferences::add_microscope(const QString& path) {
    QStringList paths = microscopes();
    if (paths.contains(path)) return;
    paths.prepend(path);
    store_.setValue("microscopes", paths.mid(0, kMostMicroscopes));
}

QVariant Preferences::window(const QString& key, const QVariant& otherwise) const {
    return store_.value("window/" + key, otherwise);
}

void Preferences::set_window(const QString& key, const QVariant& value) { store_.setValue("window/" + key, value); }

}  // namespace parfocal::ui
