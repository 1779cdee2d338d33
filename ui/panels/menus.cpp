#include "ui/panels/menus.h"

#include <QApplication>

#include <QClipboard>
#include <QMenu>

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/io/imagej_plugin/plugin.h"
#include "ui/model/support/words.h"
#include "ui/model/viewer/line_profile.h"
#include "ui/panels/dialogs/help.h"
#include "ui/views/figure.h"
#include "ui/views/theme.h"

namespace parfocal::ui {
namespace {

using Entries = std::vector<Actions::Entry>;
using Path = Dialogs::Path;

constexpr const char* kMouseHelp = R"(<h3>In a view</h3><table width='100%' cellpadding='2'>
<tr><td width='45%'>Wheel, Left, Right</td><td>Step through Z, as in Fiji</td></tr>
<tr><td>Ctrl+wheel</td><td>Zoom at the mouse</td></tr>
<tr><td>Up, Down</td><td>Step through the channels</td></tr>
<tr><td>Right or middle drag, Ctrl+arrows</td><td>Pan</td></tr>
<tr><td>Click, Shift+arrows</td><td>Move the crosshair</td></tr>
<tr><td>Alt+Left, Alt+Right</td><td>Move the wipe</td></tr>
<tr><td>Shift while drawing a line</td><td>Keep it level or upright</td></tr>
<tr><td>Drag or arrows in 3D</td><td>Turn; the wheel zooms</td></tr></table><h3>Anywhere</h3>)";

Entries file_entries(Session& session, Dialogs& dialogs, const WindowHooks& window) {
    Document& document = session.document;
    const auto open = [&] {
        dialogs.open_file("Open an image", Dialogs::image_filter(),
                          [&](const Path& path) { dialogs.open_image(path); });
    };
    const auto open_psf = [&] {
        dialogs.open_file("Open a PSF", Dialogs::image_filter(), [&](const Path& path) { document.open_psf(path); });
    };
    const auto picture = [&, window] {
        if (window.showing_image() && session.viewer.state().arrangement != Arrangement::Volume)
            return dialogs.show_figure();
        dialogs.save_file("Save a picture", dialogs.beside_image("_view.png"),
                          [&, image = window.picture()->grab().toImage()](const Path& path) {
                              session.save_file(path, [image] { return png_of(image); });
                          });
    };
    const auto profile = [&] {
        dialogs.save_file("Save the profile", dialogs.beside_image("_profile.csv"),
                          [&, csv = LineProfile(session.viewer, document.voxel_um()).csv()](const Path& path) {
                              session.save_file(path, [csv] { return csv; });
                          });
    };
    const auto measurement = [&] {
        dialogs.save_file("Save the measurement", dialogs.beside_image("_box.csv"),
                          [&, csv = session.measurement.csv(document.info().calibration)](const Path& path) {
                              session.save_file(path, [csv] { return csv; });
                          });
    };
    return {
        {"open", "Open image…", "Ctrl+O", "Open a stack to deconvolve.", open},
        {"open-zarr", "Open folder as image…", "",
         "Open an OME-Zarr, or a folder of planes. It can also be dropped on the window.",
         [&] {
             dialogs.choose_folder("Open an OME-Zarr or a folder of planes",
                                   [&](const Path& path) { dialogs.open_image(path); });
         }},
        {"locate-fiji", "Locate Fiji…", "",
         "Show Parfocal where Fiji is, to read Olympus's and many other formats through it.",
         [&] { dialogs.locate_fiji(); }},
        {"open-psf", "Open PSF…", "Ctrl+Shift+O", "Open the PSF for all channels.", open_psf},
        {"open-microscope", "Open microscope…", "",
         "Take the optics, the PSFs and the channel shifts from a saved microscope.",
         [&] { dialogs.open_microscope([&](const Path& path) { document.open_microscope(path); }); },
         [&] { return document.has_image(); }},
        {"save-microscope", "Save microscope…", "",
         "Save this image's optics, PSFs and channel shifts as one file, for other images and other users.",
         [&] { dialogs.save_microscope(); }, [&] { return document.complete(); }},
        {"demo", "Open the demo", "Ctrl+D", "A simulated cell with its PSF, ready to deconvolve.",
         [&] { dialogs.unless_losing(false, [&] { document.open_demo(); }); }},
        {},
        {"save", "Save result…", "Ctrl+S",
         "Save the result as a TIFF or an OME-Zarr, with a record of how it was made.", [&] { dialogs.save_result(); },
         [&] {
             const Result* result = session.result_to_save();
             return result != nullptr && result->file.empty() && !session.runs.save_task().running();
         }},
        {"camera", "Save picture…", "Ctrl+Shift+S", "Make a figure of the views, as PNG or PDF.", picture,
         [window] { return window.picture() != nullptr; }},
        {"save-profile", "Save profile…", "", "Save the line profile as CSV, for a spreadsheet.", profile,
         [&] { return session.viewer.state().line.has_value(); }},
        {"save-measurement", "Save measurement…", "", "Save the light in the measuring box at each time point as CSV.",
         measurement, [&] { return !session.measurement.series().empty() && !session.measurement.working(); }},
        {},
        {"quit", "Quit", "Ctrl+Q", "Close Parfocal.", window.quit},
    };
}

void install_plugin(Session& session, Dialogs& dialogs) {
    dialogs.choose_folder("Choose the folder of Fiji or ImageJ", [&](const Path& folder) {
        try {
            imagej::install_plugin(folder);
        } catch (const Error& error) {
            return session.services.notices.report(error);
        }
        dialogs.show_page("The plugin is installed", "Restart Fiji, and look under <b>Plugins &gt; Parfocal</b>.");
    });
}

Entries run_entries(Session& session, Dialogs& dialogs, const WindowHooks& window) {
    Runs& runs = session.runs;
    const auto running = [&] { return runs.run_task().running(); };
    const auto can_start = [&, running, window] {
        return session.document.complete() && !running() && window.showing_image();
    };
    const auto toggle_preview = [&] {
        runs.preview_box() ? runs.set_preview({}, 0) : session.viewer.preview_at_cursor();
    };
    const auto load = [&] {
        dialogs.open_file("Load a preset", Dialogs::kPresets, [&](const Path& path) { session.load_preset(path); });
    };
    const auto save = [&] {
        dialogs.save_file("Save a preset", "preset.json", [&](const Path& path) { session.save_preset(path); });
    };
    const auto copy = [&] {
        QApplication::clipboard()->setText(session.command());
        emit session.services.notices.told("Copied the command.");
    };
    return {
        {"run", "Deconvolve", "Ctrl+Return; F5", "Deconvolve the image with these settings.",
         [&] { runs.needs_file() ? dialogs.run_to_file() : runs.start(); }, can_start},
        {"run-to-file", "Deconvolve to a file…", "",
         "Write the result as it is made, so that the run can be paused and resumed.", [&] { dialogs.run_to_file(); },
         can_start},
        {"all-series", "Deconvolve all series…", "", "Put every series of the open file on the batch page.",
         [&, window] {
             session.batch.add({to_path(session.document.info().name)});
             window.show_page(kBatchPage);
         },
         [&] { return session.document.info().series > 1; }},
        {"resume", "Resume", "", "Go on with the run that was interrupted, with the settings that it had.",
         [&] { dialogs.resume(); }, [&, running] { return session.resumable.found() && !running(); }},
        {"toggle-preview", "Preview", "Ctrl+P",
         "Deconvolve a small box around the crosshair, again whenever a setting changes.", toggle_preview, can_start,
         [&] { return runs.preview_box().has_value(); }},
        {"stop", "Stop", "Ctrl+.", "End the run now and keep the estimate.", [&] { runs.stop(); },
         [&, running] { return running() && !runs.stopping() && runs.current()->file.empty(); }},
        {"cancel", "Cancel", "Shift+Esc", "End the run. One that writes to a file can be resumed.",
         [&] { runs.cancel(); }, running},
        {},
        {"load-preset", "Load preset…", "", "Take the settings from a preset, or from the record beside a result.",
         load},
        {"save-preset", "Save preset…", "", "Save the settings, to use again or to share.", save},
        {"defaults", "Restore the defaults", "", "Put every setting back, but for those of the image.",
         [&] { session.document.set_settings(with_group({}, &Setting::of_image, session.document.settings())); }},
        {"copy-command", "Copy as command", "Ctrl+Shift+C", "Copy the command line that does the same job.", copy,
         [&] { return session.document.complete(); }},
    };
}

Entries process_entries(Session& session, Dialogs& dialogs, const WindowHooks& window) {
    const auto enabled = [&session, window] {
        return window.showing_image() && !session.filtering.save_task().running();
    };
    Entries entries{{"align", "Align channels…", "",
                     "Measure how far the channels lie from each other, and correct that before deconvolution.",
                     [&] { dialogs.show_alignment(); },
                     [&session, enabled] { return enabled() && session.document.info().channels > 1; }},
                    {}};
    for (bool corrections = false; const FilterKind& kind : all_filters()) {
        if (std::exchange(corrections, kind.correction) != kind.correction) entries.emplace_back();
        entries.push_back({"filter-" + qt(kind.name), qt(kind.label) + "…", "", qt(kind.help) + '.',
                           [&] { dialogs.show_filter(kind); }, enabled});
        if (kind.name != kDeskew) continue;
        entries.back().enabled = [&session, enabled] {
            return enabled() && !session.document.is_demo() && session.document.info().shape.z > 1;
        };
        entries.push_back({"save-deskewed", "Save the deskewed image…", "",
                           "Save the raw image as it is shown, without deconvolving it.",
                           [&] {
                               dialogs.save_image("Save the deskewed image", dialogs.beside_image("_deskewed.tif"),
                                                  [&](const Path& path) { session.filtering.save_deskewed(path); });
                           },
                           [&session, enabled] { return enabled() && session.document.shown_deskewed(); }});
    }
    return entries;
}

Entries view_entries(Viewer& viewer, const WindowHooks& window) {
    const auto pick = [&]<class T>(Actions::Entry entry, T ViewState::* member, T value) {
        entry.run = [&viewer, member, value] { viewer.edit([&](ViewState& state) { state.*member = value; }); };
        entry.checked = [&viewer, member, value] { return viewer.state().*member == value; };
        return entry;
    };
    const auto edit = [&viewer](void (*change)(ViewState&)) { return [&viewer, change] { viewer.edit(change); }; };
    Entries entries{
        pick({"slice", "Slice", "Ctrl+1", "Show one XY plane."}, &ViewState::arrangement, Arrangement::Slice),
        pick({"orthogonal", "Orthogonal views", "Ctrl+2", "Show XY, XZ and YZ through one crosshair."},
             &ViewState::arrangement, Arrangement::Orthogonal),
        pick({"volume", "3D", "Ctrl+3; Ctrl+Y", "Show the volume in 3D."}, &ViewState::arrangement,
             Arrangement::Volume),
        {"projection",
         "Maximum projection",
         "M",
         "Show the brightest value along the line of sight, not one slice.",
         edit([](ViewState& state) { state.projection = !state.projection; }),
         {},
         [&] { return viewer.state().projection; }},
        {},
        pick({"single", "One image", "1", "Show only the result."}, &ViewState::comparison, Comparison::Single),
        pick({"side-by-side", "Side by side", "2", "Show before and after beside each other."}, &ViewState::comparison,
             Comparison::SideBySide),
        pick({"wipe", "Wipe", "3", "Show before and after in one view, with an edge to drag."}, &ViewState::comparison,
             Comparison::Wipe),
        {},
        pick({"navigate", "Navigate", "N", "Click to place the crosshair, and drag to move."}, &ViewState::tool,
             Tool::Navigate),
        pick({"preview", "Preview box", "P", "Drag a box to deconvolve just that, again whenever a setting changes."},
             &ViewState::tool, Tool::Preview),
        pick({"crop", "Crop box", "C", "Drag a box around the part to deconvolve."}, &ViewState::tool, Tool::Crop),
        pick({"profile", "Line profile", "L", "Drag a line to plot the intensity along it and measure a width."},
             &ViewState::tool, Tool::Profile),
        pick({"measure", "Measuring box", "B", "Drag a box to measure the light in it, before and after."},
             &ViewState::tool, Tool::Measure),
        {"line-at-cursor", "Profile at the crosshair", "Shift+L", "Plot 40 voxels along X through the crosshair.",
         [&] { viewer.profile_at_cursor(); }},
        {},
        {"contrast", "Auto contrast", "A", "Fit the brightness to this plane. The data are not changed.",
         [&] { viewer.auto_contrast(); }},
        {"fit", "Reset the view", "Ctrl+R", "Show the whole image again.", window.reset_view},
        {"zoom-in", "Zoom in", "+; =", "Enlarge the view.", edit([](ViewState& state) { state.zoom *= 1.5; })},
        {"zoom-out", "Zoom out", "-", "Shrink the view.", edit([](ViewState& state) { state.zoom /= 1.5; })},
        {"next-z", "Next slice", ">; .", "Step forward through Z.", edit([](ViewState& state) { ++state.cursor.z; })},
        {"previous-z", "Previous slice", "<; ,", "Step back through Z.",
         edit([](ViewState& state) { --state.cursor.z; })},
        {"next-time", "Next time point", "]", "Step forward in time.", edit([](ViewState& state) { ++state.time; })},
        {"previous-time", "Previous time point", "[", "Step back in time.",
         edit([](ViewState& state) { --state.time; })},
    };
    for (Actions::Entry& entry : entries) entry.enabled = window.showing_image;
    return entries;
}

Entries window_entries(Preferences& preferences, const WindowHooks& window) {
    const auto theme = [&](const QString& name, const QString& text) -> Actions::Entry {
        const auto choose = [&preferences, name] {
            preferences.set_window("theme", name);
            apply_theme(name);
        };
        return {name, text, "", "Choose the window's colours.", choose, {}, [&preferences, name] {
                    return preferences.window("theme", "system") == name;
                }};
    };
    return {
        {"page-deconvolve", "Deconvolve page", "F2", "Work on one image.",
         [window] { window.show_page(kDeconvolvePage); }},
        {"page-batch", "Batch page", "F3", "Apply the settings to many files.",
         [window] { window.show_page(kBatchPage); }},
        {"page-simulate", "Simulate page", "F4", "Learn on a specimen whose truth is known.",
         [window] { window.show_page(kLessonPage); }},
        {},
        theme("system", "Theme of the system"),
        theme("dark", "Dark theme"),
        theme("light", "Light theme"),
    };
}

}  // namespace

void add_menus(Actions& actions, Session& session, Dialogs& dialogs, const WindowHooks& window) {
    QMenu* file = actions.add_menu("&File", file_entries(session, dialogs, window));
    auto* recent = new QMenu("Open recent", file);
    file->insertMenu(actions["demo"], recent);
    QObject::connect(file, &QMenu::aboutToShow, recent, [recent, &session, &dialogs] {
        recent->clear();
        for (const QString& name : session.preferences.recent_files())
            recent->addAction(QString(name).replace('&', "&&"), recent,
                              [&dialogs, name] { dialogs.open_image(path_of(name)); });
        recent->setEnabled(!recent->isEmpty());
    });
    actions.add_menu("&Run", run_entries(session, dialogs, window));
    QMenu* process = actions.add_menu("&Process", process_entries(session, dialogs, window));
    QMenu* others = process->addMenu("X-ray images and labels");
    others->setToolTipsVisible(true);
    for (const char* id : {"filter-double-flat-field", "filter-ctf", "filter-dilate-labels"}) {
        process->removeAction(actions[id]);
        others->addAction(actions[id]);
    }
    actions.add_menu("&View", view_entries(session.viewer, window));
    actions.add_menu("&Window", window_entries(session.preferences, window));
    const QString about =
        QString(
            "<h2>Parfocal %1</h2><p>Deconvolution of 3D microscope stacks, under the BSD 3-Clause licence.</p>"
            "<p>Built with Qt %2 (LGPL 3), VTK, Highway, libtiff, HDF5 and clFFT.</p>")
            .arg(qt(version()), qVersion());
    actions.add_menu(
        "&Help",
        {{"manual", "Manual", "Shift+F1", "Read the manual, which needs no network.", [&] { show_manual(dialogs); }},
         {"keys", "Mouse and keys", "F1", "List every shortcut.",
          [&] { dialogs.show_page("Mouse and keys", with_own_keys(kMouseHelp) + actions.keys_html()); }},
         {"diagnostics", "Diagnostics", "", "Test the devices, and make a report to paste into a bug.",
          [&] { show_diagnostics(session, dialogs); }},
         {"install-plugin", "Install the Fiji plugin…", "", "Add Parfocal to the Plugins menu of Fiji or ImageJ.",
          [&] { install_plugin(session, dialogs); }},
         {"about", "About Parfocal", "", "The version and the licence.",
          [&dialogs, about] { dialogs.show_page("About Parfocal", about); }}});
}

}  // namespace parfocal::ui
