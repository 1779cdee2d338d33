#include "ui/views/figure.h"

#include <QBuffer>
#include <QPdfWriter>
#include <cmath>

#include "ui/model/support/words.h"
#include "ui/views/marks.h"

namespace parfocal::ui {
namespace {

constexpr int kDotsPerInch = 300;

}  // namespace

std::string png_of(const QImage& picture) {
    QBuffer buffer;
    if (!picture.save(&buffer, "PNG"))
        throw Error(Fault::Resource, "The picture could not be made into a PNG.", "Make it smaller.");
    return buffer.data().toStdString();
}

QSize Figure::panel_size(const Plane& plane) const {
    const auto pixels = [&](int axis) {
        return std::max(qRound(static_cast<double>(box.shape[axis] * magnification) * aspect[axis]), 1);
    };
    return {pixels(plane.across), pixels(plane.down)};
}

int Figure::gap() const { return std::max(panel_size(kXY).width() / 100, 2); }

QSize Figure::size() const {
    QSize whole(0, -gap());
    for (const Row& row : rows) {
        const QSize step = panel_size(row.plane) + QSize(gap(), gap());
        whole = {std::max(whole.width(), static_cast<int>(row.panels.size()) * step.width() - gap()),
                 whole.height() + step.height()};
    }
    return whole.expandedTo({1, 1});
}

void Figure::annotate(QPainter& painter, const QRect& panel, const QString& label, bool with_bar) const {
    QFont font = painter.font();
    const int height = std::max(panel_size(kXY).width() / 22, 9);
    font.setPixelSize(height);
    painter.setFont(font);
    painter.setPen(Qt::white);
    const QRect inside = panel.adjusted(height / 2, height / 3, -height / 2, -height / 2);
    painter.drawText(inside, Qt::AlignLeft | Qt::AlignTop, label);
    if (!with_bar || !scale_bar_voxel_um) return;
    const double um_pixels = static_cast<double>(magnification) / *scale_bar_voxel_um,
                 um = round_step(panel.width() / 3.5 / um_pixels);
    QRectF bar(0, 0, um * um_pixels, std::max(height / 4, 2));
    bar.moveBottomRight(inside.bottomRight());
    painter.fillRect(bar, Qt::white);
    painter.drawText(QRectF(inside.topLeft(), bar.topRight() - QPointF(0, height / 6.0)),
                     Qt::AlignRight | Qt::AlignBottom, number_text(um) + " µm");
}

void Figure::draw(QPainter& painter, double scale) const {
    int top = 0;
    for (const Row& row : rows) {
        const auto [across, down, normal] = row.plane;
        QRect place({0, top}, panel_size(row.plane));
        for (const Panel& panel : row.panels) {
            QImage picture((place.size() * scale).expandedTo({1, 1}), QImage::Format_RGB32);
            if (picture.isNull()) throw std::bad_alloc();
            picture.fill(Qt::black);
            const Raster raster{picture.width(),
                                picture.height(),
                                static_cast<double>(box.origin[across]),
                                static_cast<double>(box.origin[down]),
                                static_cast<double>(box.shape[across]) / picture.width(),
                                static_cast<double>(box.shape[down]) / picture.height()};
            paint(panel.sheets, raster, 1,
                  std::span(reinterpret_cast<std::uint32_t*>(picture.bits()), raster.width * raster.height));
            painter.drawImage(place, picture);
            annotate(painter, place, panel.label, &row == rows.data() && &panel == &row.panels.back());
            place.translate(place.width() + gap(), 0);
        }
        top += place.height() + gap();
    }
}

QImage Figure::image(double scale) const {
    QImage whole((size() * scale).expandedTo({1, 1}), QImage::Format_RGB32);
    if (whole.isNull()) throw std::bad_alloc();
    whole.fill(Qt::white);
    QPainter painter(&whole);
    painter.scale(scale, scale);
    draw(painter, scale);
    return whole;
}

std::string Figure::png() const { return png_of(image()); }

std::string Figure::pdf() const {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        QPdfWriter writer(&buffer);
        writer.setResolution(kDotsPerInch);
        writer.setPageSize(QPageSize(QSizeF(size()) / kDotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        writer.setPageMargins({});
        QPainter painter(&writer);
        painter.setRenderHint(QPainter::LosslessImageRendering);
        // A page is measured in whole points, which the figure must fill.
        const double fit = std::min(static_cast<double>(writer.width()) / size().width(),
                                    static_cast<double>(writer.height()) / size().height());
        painter.scale(fit, fit);
        draw(painter, 1);
    }
    return buffer.data().toStdString();
}

}  // namespace parfocal::ui
