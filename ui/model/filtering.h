// Holds the filter that is being tried on the open image: its options, its preview of the plane in view, and its run.
#pragma once

#include "core/pipeline/to_file.h"
#include "ui/model/viewer/viewer.h"

namespace parfocal::ui {

class Filtering : public QObject {
    Q_OBJECT

public:
    struct Preview {
        StackPtr before, after;  ///< The second is null if the step cannot be run.
        QString problem;         ///< This says why it cannot be run, or else holds the warnings.
        bool keeps_units = false;
    };

    Filtering(Services& services, Document& document, const Viewer& viewer);

    /// Starts trying the filter of that name, with the options that it last had.
    void begin(const std::string& name);
    /// Stops trying the filter, and cancels its run.
    void end();
    const FilterStep& step() const { return step_; }
    /// Returns false if the option cannot have that value. Empty text takes it away.
    bool set(const std::string& option, const std::string& text);

    const Preview& preview() const { return preview_; }
    bool previewing() const { return preview_task_.running(); }
    /// Tells whether the preview has shown that the step can be run.
    bool ready() const { return preview_.after != nullptr && previewed_step_ == step_ && !save_task_.running(); }

    /// Filters the document's crop, channels and time points into a file whose name the user has confirmed.
    void save(const std::filesystem::path& path);
    /// Saves the raw image in the geometry that it is shown in.
    void save_deskewed(const std::filesystem::path& path);
    const Task& save_task() const { return save_task_; }
    void cancel() { save_task_.cancel(); }
    /// Makes the filter a step before deconvolution, in place of an earlier step of the same kind.
    void use_before_deconvolution();

    Notices notices;  ///< These are the errors of the filter in hand, which its dialog shows.

signals:
    void changed();
    void saved(const std::filesystem::path& path);

private:
    Job job() const;
    /// Starts a new preview, unless nothing that it shows has changed.
    void start_preview();

    Services& services_;
    Document& document_;
    const Viewer& viewer_;
    FilterStep step_, previewed_step_;
    std::map<std::string, FilterStep> earlier_;
    std::optional<std::pair<FilterStep, Settings>> asked_;
    Preview preview_;
    Task preview_task_, save_task_;
};

}  // namespace parfocal::ui
