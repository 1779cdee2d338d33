#include "ui/views/histogram.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/views/theme.h"

namespace parfocal::ui {
namespace {

constexpr int kInset = 4, kRamp = 7;

}  // namespace

Histogram::Histogram(std::function<void(const DisplayRange&)> dragged) : dragged_(std::move(dragged)) {
    setAccessibleName("Histogram");
    setFixedHeight(62);
    setCursor(Qt::SizeHorCursor);
}

void Histogram::set(const StackPtr& stack, const Look& look) {
    look_ = look;
    update();
    if (stack && stack == stack_.lock()) return;
    stack_ = stack;
    counts_ = {};
    if (!stack) return;
    extremes_ = stack->extremes();
    for (const double value : stack->sample()) {
        const double share = (value - extremes_.low) / (static_cast<double>(extremes_.high) - extremes_.low);
        ++counts_[std::min(static_cast<std::size_t>(share * static_cast<double>(counts_.size())), counts_.size() - 1)];
    }
}

double Histogram::x_of(double value) const {
    return kInset +
           std::clamp((value - extremes_.low) / (extremes_.high - extremes_.low), 0.0, 1.0) * (width() - 2 * kInset);
}

void Histogram::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QRectF frame(kInset, 0, width() - 2 * kInset, height() - kRamp - 1);
    painter.fillRect(frame, palette().base());
    if (stack_.expired()) return;
    const double tallest = std::log(2.0 + std::ranges::max(counts_));
    const double bar = frame.width() / static_cast<double>(counts_.size());
    const QColor ink = Tones().muted;
    for (int bin = 0; bin < std::ssize(counts_); ++bin) {
        const double tall = frame.height() * std::log(1.0 + counts_[bin]) / tallest;
        painter.fillRect(QRectF(frame.left() + bin * bar, frame.bottom() - tall, bar, tall), ink);
    }
    for (int x = kInset; x < width() - kInset; ++x) {
        const double value = extremes_.low + (x - kInset) / frame.width() * (extremes_.high - extremes_.low);
        painter.fillRect(x, height() - kRamp, 1, kRamp,
                         QColor(look_.colour((value - look_.range.low) / (look_.range.high - look_.range.low))));
    }
    for (const float limit : {look_.range.low, look_.range.high}) {
        painter.fillRect(QRectF(x_of(limit) - 1, 0, 2, frame.height()), palette().link());
        painter.fillRect(QRectF(x_of(limit) - 4, 0, 8, 9), palette().link());
    }
}

void Histogram::mousePressEvent(QMouseEvent* event) {
    dragging_low_ = event->position().x() < (x_of(look_.range.low) + x_of(look_.range.high)) / 2;
    mouseMoveEvent(event);
}

void Histogram::mouseMoveEvent(QMouseEvent* event) {
    const double share = std::clamp((event->position().x() - kInset) / (width() - 2 * kInset), 0.0, 1.0);
    DisplayRange range = look_.range;
    (dragging_low_ ? range.low : range.high) = std::lerp(extremes_.low, extremes_.high, static_cast<float>(share));
    if (range.low < range.high) dragged_(range);
}

}  // namespace parfocal::ui
