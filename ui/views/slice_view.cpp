#include "ui/views/slice_view.h"

#include <algorithm>
#include <cmath>

#include "ui/model/support/words.h"
#include "ui/views/marks.h"

namespace parfocal::ui {
namespace {

constexpr QRgb kPreviewColour = 0xFF5CB8F2, kCropColour = 0xFFF0A24A, kPointerColour = 0xFFF5E663;

QString plane_name(const Plane& plane) { return plane == kXY ? "XY" : plane == kXZ ? "XZ" : "YZ"; }

}  // namespace

SliceView::SliceView(Session& session, const Plane& plane, QWidget* parent)
    : QWidget(parent), session_(session), plane_(plane) {
    setAccessibleName(plane_name(plane) + " view");
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    connect(&session.viewer, &Viewer::hovered, this, qOverload<>(&QWidget::update));
    connect(&session.hardware, &Hardware::changed, this, qOverload<>(&QWidget::update));
}

void SliceView::present(const std::vector<int>& layers, double fit) {
    if (layers != layers_) pictures_.clear();
    layers_ = layers;
    fit_ = fit;
    stale_ = true;
    update();
}

double SliceView::pixels(int axis) const { return fit_ * state().zoom * session_.viewer.aspect()[axis]; }

QPointF SliceView::to_screen(const Position& position) const {
    const auto offset = [&](int axis) { return (position[axis] - state().centre[axis]) * pixels(axis); };
    return QRectF(rect()).center() + QPointF(offset(plane_.across), offset(plane_.down));
}

Position SliceView::to_image(const QPointF& point) const {
    const QPointF offset = point - QRectF(rect()).center();
    Position position = centre_of(state().cursor);
    position[plane_.across] = state().centre[plane_.across] + offset.x() / pixels(plane_.across);
    position[plane_.down] = state().centre[plane_.down] + offset.y() / pixels(plane_.down);
    return position;
}

QRectF SliceView::outline_of(const Box& box) const {
    Position first, last;
    for (int axis = 0; axis < 3; ++axis) {
        first[axis] = static_cast<double>(box.origin[axis]);
        last[axis] = static_cast<double>(box.origin[axis] + box.shape[axis]);
    }
    return {to_screen(first), to_screen(last)};
}

QImage SliceView::render_layer(int id) const {
    const double ratio = devicePixelRatioF();
    QImage picture(size() * ratio, QImage::Format_RGB32);
    picture.setDevicePixelRatio(ratio);
    picture.fill(kBackground);
    const Position corner = to_image({0, 0});
    const Raster raster{picture.width(),
                        picture.height(),
                        corner[plane_.across],
                        corner[plane_.down],
                        1 / (ratio * pixels(plane_.across)),
                        1 / (ratio * pixels(plane_.down))};
    const std::span out(reinterpret_cast<std::uint32_t*>(picture.bits()), raster.width * raster.height);
    const Viewer& viewer = session_.viewer;
    const std::vector<Sheet> sheets = viewer.sheets(id, plane_);
    // Where a layer does not reach, the raw image is dimmed so that nobody takes it for a result.
    if (sheets.empty() || viewer.layer(id).box != viewer.layer(kRawLayer).box)
        paint(viewer.sheets(kRawLayer, plane_), raster, 0.45, out);
    paint(sheets, raster, 1, out);
    return picture;
}

void SliceView::paintEvent(QPaintEvent* /*event*/) {
    pictures_.resize(layers_.size());
    for (std::size_t i = 0; i < layers_.size(); ++i) {
        const bool fits = pictures_[i].size() == size() * devicePixelRatioF();
        // While a projection is on its way the last picture stays, or a live run would flicker.
        if (!fits || (stale_ && !session_.viewer.awaits_projection(layers_[i])))
            pictures_[i] = render_layer(layers_[i]);
    }
    stale_ = false;

    QPainter painter(this);
    painter.drawImage(0, 0, pictures_.back());
    if (layers_.size() == 2) {
        const double edge = state().wipe * width();
        painter.setClipRect(QRectF(0, 0, edge, height()));
        painter.drawImage(0, 0, pictures_.front());
        painter.setClipping(false);
        painter.fillRect(QRectF(edge - 1, 0, 2, height()), Qt::white);
        painter.fillRect(QRectF(edge - 4, height() / 2.0 - 14, 8, 28), Qt::white);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    draw_boxes(painter);
    draw_pointers(painter);
    draw_captions(painter);
}

void SliceView::draw_boxes(QPainter& painter) const {
    const auto outline = [&](const Box& box, QRgb colour) {
        const bool within = state().projection || box.holds(plane_.normal, state().cursor[plane_.normal]);
        painter.setPen(QPen(QColor(colour), 1.2, within ? Qt::SolidLine : Qt::DotLine));
        painter.drawRect(outline_of(box));
    };
    if (const std::optional<Forecast>& plan = session_.hardware.plan();
        plan && layers_.front() == kRawLayer && !session_.document.shown_deskewed()) {
        const Point corner = session_.document.has_image() ? session_.document.job().selection().box.origin : Point();
        // More would hide the image.
        for (Index chunk = 0; plan->layout.tiling.count() <= 2000 && chunk < plan->layout.tiling.count(); ++chunk) {
            const Box core{plan->layout.tiling.core(chunk).origin + corner, plan->layout.tiling.core(chunk).shape};
            if (plan->layout.tiling.count() == 1 || core.holds(plane_.normal, state().cursor[plane_.normal]))
                outline(core, 0xFF6C737D);
        }
    }
    if (session_.document.settings().crop != Crop()) outline(session_.document.job().result_box(), kCropColour);
    if (const std::optional<Box>& box = session_.runs.preview_box())
        outline(session_.document.to_shown(*box), kPreviewColour);
    if (const std::optional<Box> box = session_.viewer.measured_box()) outline(*box, kPointerColour);
    if (drag_ == Drag::Box) {
        painter.setPen(QPen(QColor(state().tool == Tool::Crop ? kCropColour : kPreviewColour), 1.2, Qt::DashLine));
        painter.drawRect(QRectF(pressed_, pointer_).normalized());
    }
}

void SliceView::draw_pointers(QPainter& painter) const {
    const auto cross = [&](const Point& voxel, double gap, double reach) {
        const QPointF at = to_screen(centre_of(voxel));
        for (const QPointF& way : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)})
            painter.drawLine(at + gap * way, at + reach * way);
    };
    QColor colour(kPointerColour);
    painter.setPen(QPen(colour, 1.5));
    if (state().line && state().line->plane == plane_) {
        painter.drawLine(to_screen(state().line->from), to_screen(state().line->to));
        painter.drawEllipse(to_screen(state().line->from), 3, 3);
        painter.setPen(QPen(QColor(colour.red(), colour.green(), colour.blue(), 60),
                            static_cast<double>(state().line_width) * pixels(plane_.across), Qt::SolidLine,
                            Qt::FlatCap));
        if (state().line_width > 1) painter.drawLine(to_screen(state().line->from), to_screen(state().line->to));
        painter.setPen(QPen(colour, 1.5));
    }
    if (const std::optional<Hover>& hover = session_.viewer.hover(); hover && hover->plane == plane_ && !underMouse())
        cross(hover->voxel, 3, 10);
    if (state().arrangement == Arrangement::Orthogonal) {
        colour.setAlpha(130);
        painter.setPen(QPen(colour, 1));
        painter.save();
        painter.setClipRect(outline_of(session_.document.raw().box));
        cross(state().cursor, 8, 1e5);
        painter.restore();
    }
}

QString SliceView::caption(int id) const {
    const Viewer& viewer = session_.viewer;
    const Result* result = session_.runs.find(id);
    if (result == nullptr || result->finished()) {
        if (viewer.awaits_projection(id)) return viewer.layer_name(id) + ", projecting…";
        if (result != nullptr && viewer.sheets(id, plane_).empty())
            return viewer.layer_name(id) + " does not reach here";
    }
    return viewer.caption(id) + viewer.sheet_note(id, plane_);
}

void SliceView::draw_captions(QPainter& painter) const {
    if (plane_ != kXY) return draw_tag(painter, rect(), Qt::AlignLeft | Qt::AlignTop, plane_name(plane_));
    draw_tag(painter, rect(), Qt::AlignLeft | Qt::AlignTop, caption(layers_.front()));
    if (layers_.size() == 2) draw_tag(painter, rect(), Qt::AlignRight | Qt::AlignTop, caption(layers_.back()));
    draw_scale_bar(painter, rect(), pixels(kAxisX), session_.document.voxel_um().x);
    if (width() > 300)
        draw_tag(painter, rect(), Qt::AlignLeft | Qt::AlignBottom,
                 state().projection ? "Maximum" : QString("Z %1").arg(state().cursor.z + 1));
}

}  // namespace parfocal::ui
