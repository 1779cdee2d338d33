// Edits settings in a form whose labels, limits, choices and tooltips come from the settings' declarations.
#pragma once

#include <QFormLayout>
#include <QLabel>
#include <map>

#include "core/settings/settings.h"
#include "ui/model/document/document.h"

namespace parfocal::ui {

class SettingsForm : public QWidget {
public:
    using Get = std::function<Settings()>;
    using Set = std::function<void(const Settings&)>;

    SettingsForm(const std::vector<std::string>& names, Notices& notices, Get get, Set set);
    /// Edits the document's settings, and follows them.
    SettingsForm(const std::vector<std::string>& names, Notices& notices, Document& document);

    void refresh();
    void show_row(const std::string& name, bool visible);
    /// Sets what an empty box says in place of "auto", from the next refresh on.
    void set_hint(const std::string& name, const QString& hint) { hints_[name] = hint; }
    /// Says beside an optical value where it came from.
    void set_origin(const std::string& name, const QString& origin) { origins_.at(name)->setText(origin); }

private:
    bool assign(const Setting& setting, const std::string& value);
    QWidget* make_slider_field(const Setting& setting);
    QWidget* make_names(const Setting& setting);
    QWidget* make_field(const Setting& setting, Notices& notices);

    QFormLayout* form_;
    std::vector<std::string> names_;
    std::map<std::string, QString> hints_;
    std::map<std::string, QLabel*> origins_;
    Get get_;
    Set set_;
    std::vector<std::function<void(const Settings&)>> showers_;
};

}  // namespace parfocal::ui
