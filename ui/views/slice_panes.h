#pragma once

#include <array>

#include "ui/views/slice_view.h"

namespace parfocal::ui {

/// Lays out the slice views: XY alone or with its side views, once or for each of two layers.
class SlicePanes : public QWidget {
public:
    explicit SlicePanes(Session& session);

    /// Of the first or the second pane.
    SliceView& view(int pane, const Plane& plane) const { return *views_.at(pane)[plane.normal]; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange();

    Session& session_;
    std::array<std::array<SliceView*, 3>, 2> views_{};  ///< By pane and normal.
};

}  // namespace parfocal::ui
