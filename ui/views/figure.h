// Lays out panels of the views as a figure for a paper, in which every voxel has whole pixels of its own.
#pragma once

#include <QImage>
#include <QPainter>

#include "ui/model/viewer/picture.h"

namespace parfocal::ui {

std::string png_of(const QImage& picture);

/// It owns what it shows, so any thread may draw it.
struct Figure {
    struct Panel {
        std::vector<Sheet> sheets;
        QString label;
    };
    struct Row {
        Plane plane;
        std::vector<Panel> panels;
    };

    QSize size() const;
    /// With a `scale` below 1, this is a quick preview.
    QImage image(double scale = 1) const;
    std::string png() const;
    /// The pictures stay pixels and lose nothing. The labels and the scale bar stay text and lines.
    std::string pdf() const;

    std::vector<Row> rows;
    Box box;
    Zyx<double> aspect{1, 1, 1};
    Index magnification = 1;
    std::optional<double> scale_bar_voxel_um;  ///< Without it there is no scale bar.

private:
    QSize panel_size(const Plane& plane) const;
    int gap() const;
    void draw(QPainter& painter, double scale) const;
    void annotate(QPainter& painter, const QRect& panel, const QString& label, bool with_bar) const;
};

}  // namespace parfocal::ui
