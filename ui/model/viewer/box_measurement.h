// Sums the current channel of each shown layer within the measuring box, at every time point, in the background.
#pragma once

#include "ui/model/viewer/viewer.h"

namespace parfocal::ui {

class BoxMeasurement : public QObject {
    Q_OBJECT

public:
    struct Figures {
        double sum = 0;
        Index voxels = 0;  ///< Voxels that are not numbers do not count.

        double mean() const { return sum / static_cast<double>(voxels); }
    };

    struct Series {
        QString name;
        std::map<Index, Figures> by_time;
    };

    BoxMeasurement(Services& services, const Runs& runs, const Viewer& viewer);

    /// Beside a run, the raw image is measured less what that run has subtracted, so that the two can be compared.
    const std::vector<Series>& series() const { return series_; }
    bool working() const { return task_.running(); }
    /// Writes a row for each time point, with commas between the columns and points in the numbers.
    std::string csv(const Calibration& calibration) const;

signals:
    void changed();

private:
    struct Subject {
        Layer layer;
        std::map<Index, double> offsets;  ///< There is one for each time point that is measured.
    };

    Subject subject(int id) const;
    void measure();

    const Runs& runs_;
    const Viewer& viewer_;
    /// This tells what was last asked for: the box, the channel and the volumes.
    std::tuple<std::optional<Box>, Index, std::vector<const void*>> asked_;
    std::vector<Series> series_;
    Task task_;
};

}  // namespace parfocal::ui
