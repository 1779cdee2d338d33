#pragma once

#include <QWidget>
#include <stdexcept>

#include "tests/ui/rig/rig.h"
#include "ui/panels/main_window.h"
#include "ui/views/slice_view.h"

namespace parfocal::test {

/// Works the real window with Qt Test's mouse and keyboard, finding controls by the names that a screen reader gets.
class Driver : public Rig {
public:
    Driver();
    explicit Driver(Drivers drivers);

    /// The visible ones of that name, in any of the application's windows.
    static std::vector<QWidget*> all(const QString& name);
    template <class T = QWidget>
    static T& find(const QString& name, std::size_t which = 0) {
        const std::vector<QWidget*> found = all(name);
        T* widget = which < found.size() ? dynamic_cast<T*>(found[which]) : nullptr;
        if (widget == nullptr) throw std::runtime_error("nothing visible is named " + name.toStdString());
        return *widget;
    }
    static std::string text(const QString& label);
    static ui::SliceView& view(const QString& plane = "XY", std::size_t pane = 0);

    /// Throws if it is disabled.
    static void click(const QString& name);
    static void type(const QString& name, const QString& text, bool enter = true);
    static void choose(const QString& name, const QString& item);
    /// Picks an entry from the open list, without passing the others.
    static void select(const QString& name, const QString& item);
    /// Clicks the button, and then that entry of its menu.
    static void click_in_menu(const QString& button, const QString& entry);
    /// Between two places of the image.
    static void drag(ui::SliceView& view, const ui::Position& from, const ui::Position& to);
    void trigger(const QString& action) const;
    void press(const QString& keys);
    void drop(const std::vector<std::filesystem::path>& paths);
    /// Answers the file dialog that is open.
    void pick(const std::filesystem::path& path) const;
    /// Answers the question that is open, and returns it.
    std::string answer(const QString& button) const;

    ui::MainWindow window{session};
};

}  // namespace parfocal::test
