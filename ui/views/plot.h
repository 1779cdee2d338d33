#pragma once

#include <QPolygonF>
#include <QWidget>
#include <optional>
#include <vector>

#include "ui/views/theme.h"

namespace parfocal::ui {

/// Lines over two axes.
class Plot : public QWidget {
public:
    struct Series {
        QString name;      ///< For the legend; may be empty.
        QPolygonF points;  ///< A NaN breaks the line.
        QColor Tones::* tone = &Tones::second_trace;
        bool dashed = false;
    };

    struct Content {
        QString title, x_label;
        std::vector<Series> series;
        bool logarithmic = false;
        std::optional<double> x_end;   ///< For a plot that grows.
        std::optional<double> marker;  ///< A vertical line.
    };

    explicit Plot(const QString& name);

    void set(Content content);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    double level(double value) const;
    /// With levels, not values, along Y.
    QRectF bounds() const;
    void draw_axes(QPainter& painter, const QRectF& frame, const QRectF& bounds, const QTransform& to_screen) const;
    void draw_legend(QPainter& painter) const;

    Content content_;
};

}  // namespace parfocal::ui
