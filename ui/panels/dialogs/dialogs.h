// Asks the window's questions. No dialog runs an event loop of its own: each calls back when it is answered.
#pragma once

#include <QWidget>
#include <array>
#include <filesystem>
#include <functional>
#include <vector>

#include "ui/model/session.h"

namespace parfocal::ui {

class Dialogs {
public:
    using Path = std::filesystem::path;
    using Chosen = std::function<void(const Path&)>;

    static QString image_filter();
    static constexpr std::array<std::pair<const char*, const char*>, 4> kFormats{
        {{"ImageJ TIFF", ".tif"}, {"OME-TIFF", ".ome.tif"}, {"BigTIFF", ".btf"}, {"OME-Zarr", ".ome.zarr"}}};
    static constexpr const char* kPresets = "Presets and records (*.json);;All files (*)";

    Dialogs(Session& session, QWidget* window) : session_(session), window_(window) {}

    void open_file(const QString& title, const QString& filter, const Chosen& chosen);
    void open_images(const QString& title, const std::function<void(const std::vector<Path>&)>& chosen);
    void choose_folder(const QString& title, const Chosen& chosen);
    /// The suggestion's extension is added to a name that has none.
    void save_file(const QString& title, const Path& suggestion, const Chosen& chosen);
    /// Offers every format, and puts the ending of the chosen one on a name that has none.
    void save_image(const QString& title, const Path& suggestion, const Chosen& chosen);
    /// Returns a name beside the open image, with `ending` in place of its extension.
    Path beside_image(const std::string& ending) const;

    /// Asks first if something would be lost.
    void unless_losing(bool closing, const Call& go_on);
    void open_image(const Path& path);
    void locate_fiji();
    void open_microscope(const Chosen& chosen);
    void save_microscope();
    void choose_series();
    /// Opens the open file again, as another of its images or in another geometry.
    void reopen(const Settings& reading);
    void show_filter(const FilterKind& kind);
    void show_alignment();
    void show_figure();
    void save_result();
    void run_to_file();
    /// Resumes the interrupted run, but asks first if a file has the name of its result.
    void resume();
    /// Discards a result, but asks first if it was never saved.
    void discard_result(const Result& result);
    void show_widget(const QString& title, QWidget* content);
    void show_page(const QString& title, const QString& html);

private:
    void confirm(const QString& loss, const QString& question, const QString& answer, const Call& go_on);

    Session& session_;
    QWidget* window_;
};

}  // namespace parfocal::ui
