// Holds the state of the views, such as the slice, the camera, the contrast and the layers that are compared. The
// widgets only present it.
#pragma once

#include <QObject>

#include "ui/model/runs/runs.h"
#include "ui/model/viewer/pager.h"
#include "ui/model/viewer/picture.h"
#include "ui/model/viewer/projections.h"

namespace parfocal::ui {

enum class Arrangement : std::uint8_t { Slice, Orthogonal, Volume };
enum class Comparison : std::uint8_t { Single, SideBySide, Wipe };
/// Says what the check of a result adds to its picture, or shows in its place.
enum class Overlay : std::uint8_t { None, Noise, Residual };
enum class Tool : std::uint8_t { Navigate, Preview, Crop, Profile, Measure };

struct ChannelStyle {
    Lut lut = Lut::Grey;
    double gamma = 1;
    bool visible = true;
};

struct Line {
    Plane plane;
    Position from, to;
};

/// A box that was drawn in a plane. Along the normal it takes the plane in view, or all.
struct Rectangle {
    Plane plane;
    Box box;
};

/// Holds everything about what is on the screen. None of it touches the data.
struct ViewState {
    Point cursor;
    Index channel = 0, time = 0;
    Arrangement arrangement = Arrangement::Slice;
    bool projection = false;
    Comparison comparison = Comparison::SideBySide;
    int left = kRawLayer, right = kRawLayer;  ///< A single view shows the right one.
    double wipe = 0.5;                        ///< The wipe lies at this share of the view's width.
    Tool tool = Tool::Navigate;
    Position centre;
    double zoom = 1;        ///< 1 fits the image in the view.
    bool composite = true;  ///< If set, every visible channel is shown, and otherwise only the current one.
    std::vector<ChannelStyle> channels;
    /// These are the limits that the user set, by layer and channel.
    std::map<std::pair<int, Index>, DisplayRange> ranges;
    bool same_contrast = false;  ///< The left layer takes the right one's limits.
    std::optional<Line> line;
    Index line_width = 1;      ///< The profile is the mean of so many voxels across the line.
    bool peaks_alike = false;  ///< Each profile is scaled to run from 0 to 1.
    std::optional<Rectangle> measured;
    bool measures_all_planes = true;
    Overlay overlay = Overlay::None;

    /// These three apply to the 3D view.
    bool translucent = false;
    std::optional<int> cut_axis;
    double cut = 0.5;
};

/// Says where the mouse is, which every view marks.
struct Hover {
    Plane plane;
    Point voxel;
};

class Viewer : public QObject {
    Q_OBJECT

public:
    Viewer(Services& services, Document& document, Runs& runs);

    const ViewState& state() const { return state_; }
    /// What `change` leaves out of range is brought back into it.
    void edit(const std::function<void(ViewState&)>& change);
    void reset_camera();
    /// Fits the limits of each shown layer to its current plane.
    void auto_contrast();

    const std::optional<Hover>& hover() const { return hover_; }
    void set_hover(const std::optional<Hover>& hover);
    /// Describes the place and the values under the mouse, or else at the crosshair.
    QString readout() const;

    /// Returns the one layer that is shown, or the two that are compared.
    std::vector<int> shown_layers() const;
    std::vector<Index> shown_channels() const;
    const Layer& layer(int id) const;
    QString layer_name(int id) const;
    /// Returns the layer's name, with how far the shown channels have come.
    QString caption(int id) const;
    /// Names what a value that is read from the layer belongs to: "Run 1 at iteration 5 (channel 2)".
    QString value_name(int id) const;
    /// Returns null if the layer lacks the channel at the current time, or it is still being read. A large layer gives
    /// an overview.
    StackPtr stack(int id, Index channel) const;
    Look look(int id, Index channel) const;
    /// Returns the slice or projection, or nothing if the layer is not there or its projection has not arrived.
    std::optional<Sheet> sheet(int id, Index channel, const Plane& plane) const;
    std::vector<Sheet> sheets(int id, const Plane& plane) const;
    bool awaits_projection(int id) const;
    /// Whether anything that is to be shown has not arrived yet.
    bool awaits_frame() const;
    /// Returns a note for the caption if the layer is being read, or is shown coarsely.
    QString sheet_note(int id, const Plane& plane) const;

    Zyx<double> aspect() const { return voxel_aspect(document_.voxel_um()); }
    /// Finishes a drag with the preview, the crop or the measuring tool.
    void select_box(const Plane& plane, const Point& from, const Point& to);
    /// Gives the part of the measuring box that all shown layers cover, if there is any.
    std::optional<Box> measured_box() const;
    /// Previews a box of the usual size around the crosshair.
    void preview_at_cursor();
    void profile_at_cursor();

signals:
    void changed();
    void hovered();

private:
    bool awaits_stack(int id) const;
    void start_over();
    void show_layer(int id);
    void settle();
    Box box_around_cursor() const;
    std::optional<Sheet> cut(StackPtr stack, const Box& box, const Plane& plane) const;
    /// Returns the plane in view at full resolution, if the layer's stack is an overview and the plane has arrived.
    std::optional<Sheet> detail(int id, Index channel) const;
    /// Returns null unless the overlay applies to the layer.
    StackPtr overlay_of(int id) const;

    Document& document_;
    Runs& runs_;
    ViewState state_;
    std::optional<Hover> hover_;
    mutable Projections projections_;
    mutable Pager pager_;
};

}  // namespace parfocal::ui
