#include <QKeyEvent>
#include <QMouseEvent>
#include <algorithm>
#include <cmath>

#include "ui/views/slice_view.h"

namespace parfocal::ui {
namespace {

/// A press and a release that are closer than this are a click.
constexpr double kClickPixels = 4;

}  // namespace

Point SliceView::voxel_at(const QPointF& point) const {
    const Position position = to_image(point);
    Point voxel;
    for (int axis = 0; axis < 3; ++axis) voxel[axis] = static_cast<Index>(std::floor(position[axis]));
    return voxel;
}

bool SliceView::on_wipe(const QPointF& point) const {
    return layers_.size() == 2 && std::abs(point.x() - state().wipe * width()) < 8;
}

SliceView::Drag SliceView::drag_for(const QMouseEvent& event) const {
    if (event.button() != Qt::LeftButton) return Drag::Pan;
    if (on_wipe(event.position())) return Drag::Wipe;
    if (state().tool == Tool::Profile) return Drag::Line;
    if (state().tool != Tool::Navigate) return Drag::Box;
    return state().arrangement == Arrangement::Orthogonal ? Drag::Crosshair : Drag::Pan;
}

void SliceView::move_crosshair(const QPointF& point) {
    session_.viewer.edit([&](ViewState& view) { view.cursor = voxel_at(point); });
}

void SliceView::mousePressEvent(QMouseEvent* event) {
    drag_ = drag_for(*event);
    pressed_ = pointer_ = event->position();
    if (drag_ == Drag::Crosshair) move_crosshair(pointer_);
}

void SliceView::mouseMoveEvent(QMouseEvent* event) {
    Viewer& viewer = session_.viewer;
    const QPointF moved = event->position() - std::exchange(pointer_, event->position());
    if (drag_ == Drag::Pan) {
        viewer.edit([&](ViewState& view) {
            view.centre[plane_.across] -= moved.x() / pixels(plane_.across);
            view.centre[plane_.down] -= moved.y() / pixels(plane_.down);
        });
    } else if (drag_ == Drag::Crosshair) {
        move_crosshair(pointer_);
    } else if (drag_ == Drag::Wipe) {
        viewer.edit([&](ViewState& view) { view.wipe = pointer_.x() / width(); });
    } else if (drag_ == Drag::Line) {
        QPointF end = pointer_;
        if (event->modifiers().testFlag(Qt::ShiftModifier)) {
            const QPointF span = end - pressed_;
            end = std::abs(span.x()) > std::abs(span.y()) ? QPointF(end.x(), pressed_.y())
                                                          : QPointF(pressed_.x(), end.y());
        }
        viewer.edit([&](ViewState& view) { view.line = Line{plane_, to_image(pressed_), to_image(end)}; });
    } else if (drag_ == Drag::None) {
        setCursor(on_wipe(pointer_)                ? Qt::SplitHCursor
                  : state().tool == Tool::Navigate ? Qt::ArrowCursor
                                                   : Qt::CrossCursor);
    }
    const Point voxel = voxel_at(pointer_);
    viewer.set_hover(session_.document.raw().box.contains(voxel) ? std::optional(Hover{plane_, voxel}) : std::nullopt);
}

void SliceView::mouseReleaseEvent(QMouseEvent* event) {
    const Drag drag = std::exchange(drag_, Drag::None);
    const bool click = (event->position() - pressed_).manhattanLength() < kClickPixels;
    Viewer& viewer = session_.viewer;
    if (click && event->button() == Qt::LeftButton) {
        move_crosshair(pressed_);
        if (drag == Drag::Box && state().tool == Tool::Preview) viewer.preview_at_cursor();
        if (drag == Drag::Line) viewer.edit([](ViewState& view) { view.line.reset(); });
    } else if (drag == Drag::Box) {
        viewer.select_box(plane_, voxel_at(pressed_), voxel_at(event->position()));
    }
    update();
}

void SliceView::leaveEvent(QEvent* /*event*/) { session_.viewer.set_hover({}); }

void SliceView::zoom_at(const QPointF& point, double factor) {
    const Position before = to_image(point);
    session_.viewer.edit([&](ViewState& view) { view.zoom *= factor; });
    const Position after = to_image(point);
    session_.viewer.edit([&](ViewState& view) {
        for (const int axis : {plane_.across, plane_.down}) view.centre[axis] += before[axis] - after[axis];
    });
}

void SliceView::wheelEvent(QWheelEvent* event) {
    constexpr int kNotch = QWheelEvent::DefaultDeltasPerStep;
    if (event->modifiers().testFlag(Qt::ControlModifier))
        return zoom_at(event->position(), std::pow(1.25, static_cast<double>(event->angleDelta().y()) / kNotch));
    // A touchpad sends parts of a notch.
    wheel_rest_ += event->angleDelta().y();
    session_.viewer.edit([&](ViewState& view) { view.cursor[plane_.normal] -= wheel_rest_ / kNotch; });
    wheel_rest_ %= kNotch;
}

void SliceView::keyPressEvent(QKeyEvent* event) {
    const int across = (event->key() == Qt::Key_Right ? 1 : 0) - (event->key() == Qt::Key_Left ? 1 : 0);
    const int down = (event->key() == Qt::Key_Down ? 1 : 0) - (event->key() == Qt::Key_Up ? 1 : 0);
    if (across == 0 && down == 0) return QWidget::keyPressEvent(event);
    session_.viewer.edit([&](ViewState& view) {
        if (event->modifiers().testFlag(Qt::ShiftModifier)) {
            view.cursor[plane_.across] += across;
            view.cursor[plane_.down] += down;
        } else if (event->modifiers().testFlag(Qt::ControlModifier)) {
            view.centre[plane_.across] += across * 40 / pixels(plane_.across);
            view.centre[plane_.down] += down * 40 / pixels(plane_.down);
        } else if (event->modifiers().testFlag(Qt::AltModifier)) {
            view.wipe += across * 0.05;
        } else {
            view.cursor[plane_.normal] += across;
            view.channel += down;
        }
    });
}

}  // namespace parfocal::ui
