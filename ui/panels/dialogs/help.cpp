#include "ui/panels/dialogs/help.h"

#include <QApplication>
#include <QClipboard>
#include <QFile>
#include <QImage>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>

#include "core/record/diagnostics.h"
#include "ui/model/support/words.h"
#include "ui/panels/widgets.h"
#include "ui/views/volume_scene.h"

namespace parfocal::ui {
namespace {

constexpr const char* kIndex = "qrc:/docs/README.md";
constexpr int kManualWidth = 900;

class ManualView final : public QTextBrowser {
public:
    ManualView() {
        setAccessibleName("Manual");
        setOpenLinks(false);
        setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
        document()->setDocumentMargin(16);
        connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
            const QUrl page = source().resolved(link);
            // Some lead to source code, which is not built in.
            if (QFile::exists(':' + page.path())) setSource(page);
        });
        setSource(QUrl(kIndex));
    }

    QVariant loadResource(int type, const QUrl& name) override {
        if (type != QTextDocument::ImageResource) return QTextBrowser::loadResource(type, name);
        const QImage picture(":/docs/images/" + name.fileName());
        QImage fitted = picture.scaledToWidth(
            qRound(std::min(kManualWidth - 100, picture.width()) * devicePixelRatioF()), Qt::SmoothTransformation);
        fitted.setDevicePixelRatio(devicePixelRatioF());
        return fitted;
    }

private:
    /// Qt's Markdown leaves no room above a heading, and sets commands like any other text.
    void set_apart_headings_and_code() {
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
            QTextBlockFormat format = block.blockFormat();
            if (format.headingLevel() > 1) {
                format.setTopMargin(fontMetrics().height());
                format.setBottomMargin(fontMetrics().height() / 3.0);
            } else if (format.hasProperty(QTextFormat::BlockCodeFence)) {
                format.setBackground(palette().window());
            } else {
                continue;
            }
            QTextCursor(block).setBlockFormat(format);
        }
    }

    /// Qt's Markdown gives headings no anchors, so they get the names that GitHub would give them.
    void doSetSource(const QUrl& page, QTextDocument::ResourceType type) override {
        QTextBrowser::doSetSource(page, type);
        set_apart_headings_and_code();
        const QRegularExpression dropped("[^\\w -]", QRegularExpression::UseUnicodePropertiesOption);
        for (QTextBlock block = document()->begin(); page.hasFragment() && block.isValid(); block = block.next()) {
            if (block.blockFormat().headingLevel() == 0) continue;
            QTextCursor first_letter(block);
            first_letter.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
            QTextCharFormat anchor;
            anchor.setAnchor(true);
            anchor.setAnchorNames({block.text().toLower().remove(dropped).replace(' ', '-')});
            first_letter.mergeCharFormat(anchor);
        }
        // Long pages are laid out bit by bit, and tables move what follows them.
        document()->pageCount();
        scrollToAnchor(page.fragment());
    }
};

class DiagnosticsView final : public QPlainTextEdit {
public:
    explicit DiagnosticsView(Services& services) : task_(services.compute) {
        describe(this, "Diagnostics", "Paste this into a report of a fault.");
        setReadOnly(true);
        setPlaceholderText("Testing each device. The first time, that can take a minute.");
        task_.start(
            [this, &machine = services.machine](const Task::Link& link) -> Call {
                return [this, text = diagnose(machine, true, link.monitor).text] {
                    setPlainText(qt(text) +
                                 QString("Window: Qt %1 on %2; %3\n")
                                     .arg(qVersion(), QApplication::platformName(), VolumeScene::describe()));
                };
            },
            [this](const Error& error) { setPlainText(error_details(error)); });
    }

private:
    Task task_;
};

}  // namespace

void show_manual(Dialogs& dialogs) {
    auto* view = new ManualView;
    QPushButton* back = make_button("Back", "Show the page before.", [view] { view->backward(); });
    QPushButton* index = make_button("Index", "List the pages.", [view] { view->setSource(QUrl(kIndex)); });
    QWidget* content = make_column({make_row({back, index, nullptr}), view});
    dialogs.show_widget("Manual", content);
    content->window()->resize(kManualWidth, 640);
}

void show_diagnostics(Session& session, Dialogs& dialogs) {
    auto* view = new DiagnosticsView(session.services);
    QPushButton* copy = make_button("Copy the report", "Put it on the clipboard.",
                                    [view] { QApplication::clipboard()->setText(view->toPlainText()); });
    copy->setEnabled(false);
    QObject::connect(view, &QPlainTextEdit::textChanged, copy, [copy] { copy->setEnabled(true); });
    dialogs.show_widget("Diagnostics", make_column({view, make_row({copy, nullptr})}));
}

}  // namespace parfocal::ui
