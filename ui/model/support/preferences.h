// Keeps what is remembered from one start to the next. docs/stored-files.md gives the format.
#pragma once

#include <QSettings>
#include <QStringList>

#include "core/settings/settings.h"

namespace parfocal::ui {

class Preferences {
public:
    static QString default_path();

    explicit Preferences(const QString& path);

    /// Returns the defaults if what is stored cannot be read.
    Settings settings() const;
    void set_settings(const Settings& settings);

    /// The newest file comes first.
    QStringList recent_files() const;
    void add_recent_file(const QString& path);

    /// Lists the files of the microscopes that were saved or used.
    QStringList microscopes() const;
    void add_microscope(const QString& path);

    /// These keep the window's own values, such as its layout, theme and last folder.
    QVariant window(const QString& key, const QVariant& otherwise = {}) const;
    void set_window(const QString& key, const QVariant& value);

private:
    QSettings store_;
};

}  // namespace parfocal::ui
