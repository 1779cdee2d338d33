#pragma once

#include <QAction>
#include <QMainWindow>
#include <map>

#include "ui/model/session.h"

namespace parfocal::ui {

/// The one table of commands, from which the menus, the shortcuts, the buttons and the help are made.
class Actions {
public:
    struct Entry {
        QString id;  ///< Also the name of its icon, if there is one. Empty for a separator.
        QString text;
        QString keys;  ///< Alternatives apart by "; ".
        QString help;
        Call run;
        std::function<bool()> enabled;  ///< Optional.
        std::function<bool()> checked;  ///< Optional.
    };

    explicit Actions(QMainWindow* window) : window_(window) {}

    QMenu* add_menu(const QString& title, const std::vector<Entry>& entries);
    QAction* operator[](const QString& id) const { return actions_.at(id); }
    void refresh() const;
    /// A table of every shortcut.
    QString keys_html() const;

private:
    QMainWindow* window_;
    std::vector<Entry> entries_;
    std::map<QString, QAction*> actions_;
};

/// Takes a value that is typed but not yet entered. False if it was refused.
bool finish_typing();

}  // namespace parfocal::ui
