#include "ui/views/tile.h"

#include <algorithm>

#include "ui/views/marks.h"

namespace parfocal::ui {

Tile::Tile(const QString& caption, const Plane& plane) : caption_(caption), plane_(plane) {
    setAccessibleName(caption);
    setMinimumSize(80, 80);
}

void Tile::set(const StackPtr& stack, const Look& look, const Zyx<double>& aspect) {
    std::vector<Sheet> sheets;
    if (stack) sheets.push_back({.stack = stack, .plane = plane_, .look = look});
    set(std::move(sheets), aspect);
}

void Tile::set(std::vector<Sheet> sheets, const Zyx<double>& aspect) {
    sheets_ = std::move(sheets);
    aspect_ = aspect;
    update();
}

void Tile::paintEvent(QPaintEvent* /*event*/) {
    QImage picture(size() * devicePixelRatioF(), QImage::Format_RGB32);
    picture.setDevicePixelRatio(devicePixelRatioF());
    picture.fill(kBackground);
    double voxel_pixels = 0;
    if (!sheets_.empty()) {
        const auto [across, down, normal] = plane_;
        const auto columns = static_cast<double>(sheets_.front().stack->shape()[across]);
        const auto rows = static_cast<double>(sheets_.front().stack->shape()[down]);
        const double fit =
            std::min(picture.width() / (columns * aspect_[across]), picture.height() / (rows * aspect_[down]));
        Raster raster{picture.width(), picture.height(), 0, 0, 1 / (fit * aspect_[across]), 1 / (fit * aspect_[down])};
        voxel_pixels = 1 / (raster.step_across * devicePixelRatioF());
        raster.left = (columns - picture.width() * raster.step_across) / 2;
        raster.top = (rows - picture.height() * raster.step_down) / 2;
        paint(sheets_, raster, 1,
              std::span(reinterpret_cast<std::uint32_t*>(picture.bits()), raster.width * raster.height));
    }
    QPainter painter(this);
    painter.drawImage(0, 0, picture);
    if (!caption_.isEmpty()) draw_tag(painter, rect(), Qt::AlignLeft | Qt::AlignTop, caption_);
    if (voxel_um_ && !sheets_.empty()) draw_scale_bar(painter, rect(), voxel_pixels, voxel_um_);
}

}  // namespace parfocal::ui
