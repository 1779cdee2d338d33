#include "ui/panels/main_window.h"

#include <QCloseEvent>
#include <QFileOpenEvent>
#include <QMimeData>
#include <QScreen>
#include <QStatusBar>
#include <QStyleHints>
#include <QTimer>

#include "ui/model/document/drop.h"
#include "ui/model/support/words.h"
#include "ui/panels/controls/step_controls.h"
#include "ui/panels/menus.h"
#include "ui/panels/pages.h"
#include "ui/panels/side_panels.h"
#include "ui/panels/view_area.h"
#include "ui/views/tile.h"

namespace parfocal::ui {
namespace {

std::vector<std::filesystem::path> local_files(const QMimeData& data) {
    std::vector<std::filesystem::path> paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) paths.push_back(path_of(url.toLocalFile()));
    }
    return paths;
}

}  // namespace

MainWindow::MainWindow(Session& session) : session_(session), dialogs_(session, this), actions_(this) {
    const auto follow_theme = [this] { apply_theme(session_.preferences.window("theme", "system").toString()); };
    follow_theme();
    connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this, follow_theme);
    setWindowTitle("Parfocal");
    setWindowIcon(QIcon(":/parfocal.svg"));
    setAcceptDrops(true);
    QCoreApplication::instance()->installEventFilter(this);

    WindowHooks hooks;
    hooks.showing_image = [this] { return pages_->currentIndex() == kDeconvolvePage && session_.document.has_image(); };
    hooks.picture = [this, showing = hooks.showing_image]() -> QWidget* {
        if (pages_->currentIndex() == kLessonPage) return pages_->currentWidget();
        return showing() ? views_->picture() : nullptr;
    };
    hooks.show_page = [this](int page) { pages_->setCurrentIndex(page); };
    hooks.reset_view = [this] { views_->reset_view(); };
    hooks.quit = [this] { close(); };
    add_menus(actions_, session, dialogs_, hooks);

    pages_->setAccessibleName("Pages");
    pages_->addTab(make_deconvolve_page(), "Deconvolve");
    pages_->addTab(make_batch_page(session, dialogs_), "Batch");
    pages_->addTab(make_lesson_page(session), "Simulate");
    setCentralWidget(make_column({pages_, make_banner(session.services.notices, dialogs_)}));
    qobject_cast<QBoxLayout*>(centralWidget()->layout())->setStretch(0, 1);
    centralWidget()->layout()->setSpacing(0);
    make_status_bar();

    connect(&session, &Session::changed, this, [this] { actions_.refresh(); });
    connect(pages_, &QTabWidget::currentChanged, this, [this] { actions_.refresh(); });
    actions_.refresh();
    if (!restoreGeometry(session.preferences.window("geometry").toByteArray()))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize() - QSize(0, 30)));
    splitter_->restoreState(session.preferences.window("panels").toByteArray());
}

// The widgets use the dialogs and the actions, which as members would go first.
MainWindow::~MainWindow() {
    disconnect(pages_, nullptr, this, nullptr);
    delete takeCentralWidget();
}

QWidget* MainWindow::make_deconvolve_page() {
    splitter_->addWidget(make_steps_panel(session_, actions_, dialogs_));
    auto* middle = new QStackedWidget;
    views_ = new ViewArea(session_, actions_);
    middle->addWidget(make_welcome(session_, actions_, dialogs_));
    middle->addWidget(views_);
    auto* glimpse = new Tile("The first plane, while the rest is read", kXY);
    middle->addWidget(glimpse);
    connect(&session_.document, &Document::progressed, middle, [this, middle, glimpse] {
        const StackPtr plane = session_.document.glimpse();
        glimpse->set(plane, {plane ? plane->range() : DisplayRange()}, {1, 1, 1});
        middle->setCurrentIndex(plane                           ? middle->indexOf(glimpse)
                                : session_.document.has_image() ? middle->indexOf(views_)
                                                                : 0);
    });
    QWidget* centre = make_column({middle, make_message_list(session_, actions_, dialogs_)});
    centre->layout()->setSpacing(0);
    splitter_->addWidget(centre);
    QWidget* right = make_scrolling(
        make_column({make_display_panel(session_), make_label(), make_runs_panel(session_, dialogs_), nullptr}, 10));
    right->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 37);
    splitter_->addWidget(right);
    right->hide();
    splitter_->setHandleWidth(1);
    splitter_->setChildrenCollapsible(false);
    splitter_->setStretchFactor(1, 1);
    splitter_->setSizes({1, 1000, 1});

    connect(&session_.document, &Document::image_opened, this, [this, middle, right] {
        middle->setCurrentWidget(views_);
        right->show();
        pages_->setCurrentIndex(kDeconvolvePage);
        views_->take_focus();
        // "[*]" in a title would be taken as the place for a mark.
        setWindowTitle(
            (session_.document.is_demo() ? "Demo" : file_name(session_.document.info().name).replace("[*]", "[*][*]")) +
            " – Parfocal");
        if (session_.document.info().series > 1 && !session_.document.settings().series &&
            !session_.document.saved_run() && !session_.document.settings().skew_deg)
            dialogs_.choose_series();
    });
    return splitter_;
}

void MainWindow::make_status_bar() {
    QLabel* readout = make_label();
    readout->setAccessibleName("Position and value");
    readout->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    readout->setIndent(6);
    QLabel* news = make_label({}, "muted");
    news->setAccessibleName("News");
    QProgressBar* opening = make_progress("Progress of opening");
    opening->setFixedWidth(160);
    QPushButton* cancel = make_button("Cancel opening", "Stop reading the image, and keep what is open.",
                                      [this] { session_.document.cancel_opening(); });
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addWidget(readout, 1);
    for (QWidget* part : std::initializer_list<QWidget*>{news, opening, cancel}) statusBar()->addPermanentWidget(part);

    const auto refresh = [this, readout, opening, cancel] {
        readout->setText(pages_->currentIndex() == kDeconvolvePage ? session_.viewer.readout() : QString());
        const Task& task = session_.document.image_task();
        set_progress(opening, task.running(), task.progress().fraction);
        cancel->setVisible(task.running());
    };
    connect(&session_, &Session::changed, readout, refresh);
    connect(&session_.viewer, &Viewer::hovered, readout, refresh);
    connect(pages_, &QTabWidget::currentChanged, this, refresh);
    refresh();

    auto* fade = new QTimer(news);
    fade->setSingleShot(true);
    connect(fade, &QTimer::timeout, news, &QLabel::clear);
    connect(&session_.services.notices, &Notices::told, news, [this, news, fade](const QString& text) {
        news->setText(fontMetrics().elidedText(text, Qt::ElideMiddle, width() / 2));
        fade->start(10'000);
    });
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!discarding_ && !session_.at_stake(true).isEmpty()) {
        event->ignore();
        dialogs_.unless_losing(true, [this] {
            discarding_ = true;
            close();
        });
        return;
    }
    session_.preferences.set_window("geometry", saveGeometry());
    session_.preferences.set_window("panels", splitter_->saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (local_files(*event->mimeData()).empty()) return;
    // Never a move, after which a file manager might delete the original.
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::FileOpen) return QMainWindow::eventFilter(watched, event);
    // Finder and the Dock send their files one by one, and an image and its PSF belong together.
    opened_.push_back(path_of(static_cast<QFileOpenEvent*>(event)->file()));
    if (opened_.size() == 1) QTimer::singleShot(0, this, [this] { take_drop(std::exchange(opened_, {})); });
    return true;
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    take_drop(local_files(*event->mimeData()));
}

void MainWindow::take_drop(const std::vector<std::filesystem::path>& paths) {
    Document& document = session_.document;
    const Drop drop(paths, pages_->currentIndex() == kBatchPage);
    if (drop.preset) session_.load_preset(*drop.preset);
    if (!drop.batch.empty()) {
        session_.batch.add(drop.batch);
        pages_->setCurrentIndex(kBatchPage);
    }
    const auto open = [&document, drop] {
        drop.image ? document.open_image(*drop.image, drop.psfs) : document.open_psfs(drop.psfs);
        if (drop.microscope) document.open_microscope(*drop.microscope);
    };
    drop.image ? dialogs_.unless_losing(false, open) : open();
}

}  // namespace parfocal::ui
