#pragma once

#include <QPainter>
#include <optional>

// What is drawn over an image. Images lie on a dark ground in both themes, so these colours are fixed.
namespace parfocal::ui {

constexpr QRgb kGround = 0xFF101215;

/// The greatest of 1, 2 and 5 times a power of ten that is at most `limit`.
double round_step(double limit);

/// White on a dark plate, in a corner or at a side of `area`.
void draw_tag(QPainter& painter, const QRectF& area, Qt::Alignment where, const QString& text);

/// In the lower right corner. `voxel_pixels` is the width of a voxel on the screen.
void draw_scale_bar(QPainter& painter, const QRectF& area, double voxel_pixels, const std::optional<double>& voxel_um);

}  // namespace parfocal::ui
