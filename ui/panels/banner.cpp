#include <QAccessible>
#include <QApplication>
#include <QClipboard>

#include "core/io/bioformats/fiji.h"
#include "ui/model/support/words.h"
#include "ui/panels/pages.h"
#include "ui/panels/widgets.h"
#include "ui/views/theme.h"

namespace parfocal::ui {

QWidget* make_banner(Notices& notices, Dialogs& dialogs) {
    auto* banner = new QFrame;
    banner->setObjectName("banner");
    banner->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    auto* mark = new QLabel;
    QLabel* cause = make_note("heading");
    QLabel* remedy = make_note();
    cause->setObjectName("cause");
    remedy->setObjectName("remedy");
    auto* layout = new QHBoxLayout(banner);
    layout->addWidget(mark);
    layout->addWidget(make_column({cause, remedy}), 1);
    QWidget* locate = make_button("Locate Fiji…", "Choose the folder of Fiji, and open the file through it.",
                                  [&dialogs] { dialogs.locate_fiji(); });
    layout->addWidget(locate);
    layout->addWidget(
        make_button("Copy details", "Copy this message with the technical details, for a bug report.", [&notices] {
            QApplication::clipboard()->setText(error_details(*notices.error()));
            emit notices.told("Copied the details.");
        }));
    layout->addWidget(make_button("Dismiss", "Hide this message.", [&notices] { notices.dismiss(); }));

    banner->hide();
    QObject::connect(&notices, &Notices::changed, banner, [=, &notices] {
        banner->setVisible(notices.error().has_value());
        if (!notices.error()) return;
        locate->setVisible(has_fiji_advice(*notices.error()));
        mark->setPixmap(icon("blocked", &Tones::danger).pixmap(QSize(24, 24), banner->devicePixelRatioF()));
        set_note(cause, window_words(notices.error()->cause()).left(600));
        set_note(remedy, window_words(notices.error()->remedy()));
        banner->setAccessibleName(notices.error()->what());
        QAccessibleEvent alert(banner, QAccessible::Alert);
        QAccessible::updateAccessibility(&alert);
    });
    return banner;
}

}  // namespace parfocal::ui
