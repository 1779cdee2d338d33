// Shows a small, whole plane with a caption, such as a view of a PSF or of a lesson.
#pragma once

#include <QWidget>

#include "ui/model/viewer/picture.h"

namespace parfocal::ui {

class Tile : public QWidget {
public:
    Tile(const QString& caption, const Plane& plane);

    /// `stack` is one voxel thick along the normal, or null.
    void set(const StackPtr& stack, const Look& look, const Zyx<double>& aspect);
    /// Adds up the colours of sheets of one size.
    void set(std::vector<Sheet> sheets, const Zyx<double>& aspect);
    void add_scale_bar(double voxel_um) { voxel_um_ = voxel_um; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString caption_;
    Plane plane_;
    std::vector<Sheet> sheets_;
    std::optional<double> voxel_um_;
    Zyx<double> aspect_{1, 1, 1};
};

}  // namespace parfocal::ui
