#include "tests/ui/driver/driver.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QTest>
#include <algorithm>

#include "core/base/text.h"
#include "tests/support/faulty_driver.h"

namespace parfocal::test {
namespace {

template <class Dialog>
Dialog& open_dialog(const QWidget& window) {
    QTest::qWait(20);
    for (Dialog* dialog : window.findChildren<Dialog*>()) {
        if (dialog->isVisible()) return *dialog;
    }
    throw std::runtime_error("no such dialog is open");
}

}  // namespace

Driver::Driver() : Driver(drivers_without_opencl()) {}

Driver::Driver(Drivers drivers) : Rig(std::move(drivers)) {
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    // What a 1366 x 768 screen leaves beside a title bar and a task bar.
    window.resize(1366, 700);
    window.show();
    if (!QTest::qWaitForWindowExposed(&window)) throw std::runtime_error("the window did not open");
    window.activateWindow();
    settle();
}

std::vector<QWidget*> Driver::all(const QString& name) {
    QApplication::processEvents();
    std::vector<QWidget*> found;
    for (QWidget* widget : QApplication::allWidgets()) {
        if (widget->isVisible() && widget->accessibleName() == name) found.push_back(widget);
    }
    std::ranges::sort(found, {}, [](const QWidget* widget) {
        const QPoint corner = widget->mapToGlobal(QPoint());
        return std::pair(corner.x(), corner.y());
    });
    return found;
}

std::string Driver::text(const QString& label) {
    return find<QLabel>(label).text().remove(QChar(0x200B)).toStdString();
}

ui::SliceView& Driver::view(const QString& plane, std::size_t pane) {
    return find<ui::SliceView>(plane + " view", pane);
}

void Driver::click(const QString& name) {
    auto& button = find<QAbstractButton>(name);
    if (!button.isEnabled()) throw std::runtime_error(name.toStdString() + " is disabled");
    // A check box answers only on its mark and its words.
    QTest::mouseClick(&button, Qt::LeftButton, {}, {8, button.height() / 2});
}

void Driver::type(const QString& name, const QString& text, bool enter) {
    QWidget& box = find(name);
    box.setFocus();
    QTest::keyClick(&box, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&box, Qt::Key_Delete);
    QTest::keyClicks(&box, text);
    if (enter) QTest::keyClick(&box, Qt::Key_Return);
}

void Driver::choose(const QString& name, const QString& item) {
    auto& box = find<QComboBox>(name);
    const int wanted = box.findText(item, Qt::MatchStartsWith);
    if (wanted < 0) throw std::runtime_error("there is no choice " + item.toStdString());
    for (int tries = box.count(); tries > 0 && box.currentIndex() != wanted; --tries)
        QTest::keyClick(&box, box.currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
}

void Driver::select(const QString& name, const QString& item) {
    auto& box = find<QComboBox>(name);
    const int wanted = box.findText(item, Qt::MatchStartsWith);
    if (wanted < 0) throw std::runtime_error("there is no choice " + item.toStdString());
    box.showPopup();
    box.view()->setCurrentIndex(box.model()->index(wanted, 0));
    QTest::keyClick(box.view(), Qt::Key_Return);
}

void Driver::click_in_menu(const QString& button, const QString& entry) {
    auto* menu = find(button).findChild<QMenu*>();
    // A click would wait in the menu's own event loop.
    menu->popup(find(button).mapToGlobal(QPoint()));
    for (QAction* action : menu->actions()) {
        if (!action->text().startsWith(entry)) continue;
        return QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
    }
    throw std::runtime_error("there is no entry " + entry.toStdString());
}

void Driver::trigger(const QString& action) const {
    window.findChild<QAction*>(action)->trigger();
    settle();
}

void Driver::drag(ui::SliceView& view, const ui::Position& from, const ui::Position& to) {
    const QPoint start = view.to_screen(from).toPoint();
    const QPoint end = view.to_screen(to).toPoint();
    QTest::mousePress(&view, Qt::LeftButton, {}, start);
    QTest::mouseMove(&view, (start + end) / 2);
    QTest::mouseMove(&view, end);
    QTest::mouseRelease(&view, Qt::LeftButton, {}, end);
}

void Driver::press(const QString& keys) {
    // No window manager gives the focus back after a dialog.
    wait_until([this] {
        if (!window.isActiveWindow()) window.activateWindow();
        return window.isActiveWindow();
    });
    QTest::keySequence(window.windowHandle(), QKeySequence(keys));
}

void Driver::drop(const std::vector<std::filesystem::path>& paths) {
    QList<QUrl> urls;
    for (const auto& path : paths) urls << QUrl::fromLocalFile(ui::qt(to_utf8(path)));
    QMimeData data;
    data.setUrls(urls);
    const QPointF middle = window.rect().center();
    QDragEnterEvent enter(middle, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window.windowHandle(), &enter);
    QDropEvent release(middle, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window.windowHandle(), &release);
}

void Driver::pick(const std::filesystem::path& path) const {
    auto* name = open_dialog<QFileDialog>(window).findChild<QLineEdit*>("fileNameEdit");
    name->setText(ui::qt(to_utf8(path)));
    QTest::keyClick(name, Qt::Key_Return);
}

std::string Driver::answer(const QString& button) const {
    auto& box = open_dialog<QMessageBox>(window);
    const QList<QAbstractButton*> buttons = box.buttons();
    const auto found = std::ranges::find_if(
        buttons, [&](const QAbstractButton* each) { return each->text().remove('&').startsWith(button); });
    if (found == buttons.end()) throw std::runtime_error("there is no answer " + button.toStdString());
    const std::string question = box.text().toStdString();
    QTest::mouseClick(*found, Qt::LeftButton);
    QTest::qWait(20);
    return question;
}

}  // namespace parfocal::test
