#include "ui/views/slice_panes.h"

#include <algorithm>

namespace parfocal::ui {
namespace {

constexpr int kGap = 3;

/// How the views of one pane share its room.
struct PaneSizes {
    /// `extent` is the image's size in widths of a voxel.
    PaneSizes(const QSize& room, const Zyx<double>& extent, bool orthogonal) : main(room) {
        if (orthogonal) {
            const double whole =
                std::min((room.width() - kGap) / (extent.x + extent.z), (room.height() - kGap) / (extent.y + extent.z));
            side = std::max(static_cast<int>(whole * extent.z), 48);
            main -= QSize(side + kGap, side + kGap);
        }
        fit = std::max(std::min(main.width() / extent.x, main.height() / extent.y), 1e-6);
    }

    QSize main;
    int side = 0;  ///< The depth of the side views.
    double fit = 1;
};

}  // namespace

SlicePanes::SlicePanes(Session& session) : session_(session) {
    for (auto& pane : views_) {
        for (const Plane& plane : {kXY, kXZ, kYZ}) pane[plane.normal] = new SliceView(session, plane, this);
    }
    setMinimumSize(240, 160);
    connect(&session.viewer, &Viewer::changed, this, &SlicePanes::arrange);
}

void SlicePanes::resizeEvent(QResizeEvent* /*event*/) { arrange(); }

void SlicePanes::arrange() {
    if (!session_.document.has_image()) return;
    const ViewState& state = session_.viewer.state();
    const std::vector<int> layers = session_.viewer.shown_layers();
    const bool orthogonal = state.arrangement == Arrangement::Orthogonal;
    const bool two = layers.size() == 2 && state.comparison == Comparison::SideBySide;
    Zyx<double> extent = session_.viewer.aspect();
    for (int axis = 0; axis < 3; ++axis) extent[axis] *= static_cast<double>(session_.document.raw().box.shape[axis]);

    // Two panes go one above the other only where that shows them much larger.
    const QSize beside((width() - 2 * kGap) / 2, height());
    const QSize above(width(), (height() - 2 * kGap) / 2);
    const bool stacked = PaneSizes(above, extent, orthogonal).fit > 1.25 * PaneSizes(beside, extent, orthogonal).fit;
    const QSize room = !two ? size() : stacked ? above : beside;
    const PaneSizes sizes(room, extent, orthogonal);

    for (const int pane : {0, 1}) {
        const QPoint corner =
            pane * (stacked ? QPoint(0, room.height() + 2 * kGap) : QPoint(room.width() + 2 * kGap, 0));
        const QRect main(corner, sizes.main);
        view(pane, kXY).setGeometry(main);
        view(pane, kXZ).setGeometry(main.left(), main.bottom() + 1 + kGap, main.width(), sizes.side);
        view(pane, kYZ).setGeometry(main.right() + 1 + kGap, main.top(), sizes.side, main.height());
        for (const Plane& plane : {kXY, kXZ, kYZ}) {
            view(pane, plane).setVisible((pane == 0 || two) && (orthogonal || plane == kXY));
            view(pane, plane).present(two ? std::vector{layers[pane]} : layers, sizes.fit);
        }
    }
}

}  // namespace parfocal::ui
