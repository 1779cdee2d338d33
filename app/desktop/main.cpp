#include <QApplication>
#include <QCommandLineParser>
#include <QTimer>
#include <algorithm>
#include <array>
#include <iostream>
#include <string_view>

#include "core/base/system.h"
#include "core/devices/test_process.h"
#include "ui/model/support/words.h"
#include "ui/panels/main_window.h"
#include "ui/views/volume_scene.h"

namespace parfocal::ui {
namespace {

void parse(QCommandLineParser& parser) {
    QApplication::setApplicationName("Parfocal");
    QApplication::setApplicationVersion(qt(version()));
    parser.setApplicationDescription("Deconvolves 3D microscope stacks.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("IMAGE", "The stack to open.", "[IMAGE]");
    parser.addOptions({{"psf", "The PSF: one for all channels, or repeated for each.", "FILE"},
                       {"demo", "Open a simulated specimen with its PSF."},
                       {"run", "Deconvolve as soon as the files are open."},
                       {"screenshot", "When all is done, save a picture of the window and quit.", "PNG"}});
    QString problem = parser.parse(QApplication::arguments()) ? QString() : parser.errorText();
    if (parser.positionalArguments().size() + (parser.isSet("demo") ? 1 : 0) > 1)
        problem = "Give one image, or --demo.";
    if (!problem.isEmpty()) throw Error(Fault::Usage, problem.toStdString(), "See parfocal-gui --help.");
    parser.process(QApplication::arguments());
}

/// Without one, as over SSH, Qt would abort and advise reinstalling. Help and version still work.
void require_display([[maybe_unused]] int argc, [[maybe_unused]] char** argv) {
#ifdef __linux__
    const auto names_platform = [](std::string_view argument) { return argument.ends_with("-platform"); };
    if (std::any_of(argv, argv + argc, names_platform)) return;
    if (!std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty))
        return;
    const QCoreApplication application(argc, argv);
    QCommandLineParser parser;
    parse(parser);
    throw Error(Fault::Resource, "There is no display for the window.",
                "Start it on a desktop, or use the command line: parfocal deconvolve IMAGE");
#endif
}

/// Returns the exit status.
int take_screenshot(MainWindow& window, const Session& session, const QString& path) {
    const std::optional<Error>& shown = session.services.notices.error();
    if (shown) std::cerr << shown->what() << '\n';
    if (window.grab().save(path, "PNG")) return shown ? exit_status(shown->fault()) : 0;
    std::cerr << path.toStdString() << " cannot be written. Check that its folder exists.\n";
    return exit_status(Fault::File);
}

int run_application() {
    QCommandLineParser parser;
    parse(parser);
    Session session(Preferences::default_path(), {.tester = own_program()});
    MainWindow window(session);
    window.show();

    Document::Paths psfs;
    for (const QString& psf : parser.values("psf")) psfs.push_back(path_of(psf));
    if (parser.isSet("demo")) session.document.open_demo();
    if (parser.positionalArguments().isEmpty()) {
        session.document.open_psfs(psfs);
    } else {
        session.document.open_image(path_of(parser.positionalArguments().front()), psfs);
    }

    // What the flags ask for follows each time that the work before it is done.
    bool to_run = parser.isSet("run");
    bool was_idle = false;
    QTimer script;
    QObject::connect(&script, &QTimer::timeout, &window, [&] {
        if (session.document.opening()) return;
        if (std::exchange(to_run, false) && !session.services.notices.error()) session.runs.start();
        if (!parser.isSet("screenshot")) return script.stop();
        // Twice in a row, so that the window has laid out what came last.
        const bool idle = session.idle();
        if (!std::exchange(was_idle, idle) || !idle) return;
        script.stop();
        QApplication::exit(take_screenshot(window, session, parser.value("screenshot")));
    });
    script.start(100);
    return QApplication::exec();
}

}  // namespace
}  // namespace parfocal::ui

int main(int argc, char** argv) try {
    if (parfocal::answer_test_request({argv, argv + argc})) return 0;
    parfocal::ui::require_display(argc, argv);
    parfocal::ui::VolumeScene::choose_format();
    const QApplication application(argc, argv);
    QApplication::setDesktopFileName("parfocal");
    return parfocal::ui::run_application();
} catch (...) {
    const parfocal::Error error = parfocal::as_error(std::current_exception());
    std::cerr << error.what() << '\n';
    return parfocal::exit_status(error.fault());
}
