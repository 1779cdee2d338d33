#include "ui/model/viewer/viewer.h"

#include <QStringList>
#include <algorithm>

#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

constexpr Shape kPreviewShape{32, 128, 128};

}  // namespace

Viewer::Viewer(Services& services, Document& document, Runs& runs)
    : document_(document),
      runs_(runs),
      projections_(services, [this] { emit changed(); }),
      pager_(services, [this] { emit changed(); }) {
    state_.channels.resize(1);
    connect(&document, &Document::image_opened, this, &Viewer::start_over);
    connect(&document, &Document::job_changed, this, &Viewer::changed);
    connect(&runs, &Runs::changed, this, &Viewer::settle);
    connect(&runs, &Runs::began, this, &Viewer::show_layer);
}

void Viewer::start_over() {
    state_ = {.cursor = document_.focus(),
              .arrangement = state_.arrangement,
              .projection = state_.projection,
              .comparison = state_.comparison};
    // A scan along X and Z is a mere line from above.
    if (const Shape& shape = document_.raw().box.shape; shape.y == 1 && shape.z > 1)
        state_.arrangement = Arrangement::Orthogonal;
    for (const Lut lut : default_luts(document_.info())) state_.channels.push_back({lut});
    hover_.reset();
    reset_camera();
}

void Viewer::show_layer(int id) {
    const Selection part = runs_.find(id)->job.selection();
    const Box box = runs_.find(id)->latest.box;
    edit([&](ViewState& state) {
        // A preview that is redone must not move the view.
        if (state.right == id && id == kPreviewLayer) return;
        state.right = id;
        if (state.left == id) state.left = kRawLayer;
        std::erase_if(state.ranges, [&](const auto& entry) { return entry.first.first == id; });
        if (!std::ranges::binary_search(part.times, state.time)) state.time = part.times.front();
        if (!std::ranges::binary_search(part.channels, state.channel)) state.channel = part.channels.front();
        for (int axis = 0; axis < 3; ++axis) {
            if (!box.holds(axis, state.cursor[axis])) state.cursor[axis] = box.origin[axis] + box.shape[axis] / 2;
        }
    });
}

void Viewer::edit(const std::function<void(ViewState&)>& change) {
    const Index time = state_.time;
    change(state_);
    settle();
    if (state_.time != time) runs_.set_preview(runs_.preview_box(), state_.time);
}

void Viewer::settle() {
    const ImageInfo& info = document_.info();
    const Shape& shape = document_.raw().box.shape;
    for (int axis = 0; axis < 3; ++axis) {
        state_.cursor[axis] = std::max<Index>(std::min(state_.cursor[axis], shape[axis] - 1), 0);
        state_.centre[axis] = std::clamp(state_.centre[axis], 0.0, static_cast<double>(shape[axis]));
    }
    state_.channels.resize(info.channels);
    state_.channel = std::clamp<Index>(state_.channel, 0, info.channels - 1);
    state_.time = std::clamp<Index>(state_.time, 0, info.times - 1);
    state_.wipe = std::clamp(state_.wipe, 0.0, 1.0);
    state_.zoom = std::clamp(state_.zoom, 0.25, std::max(static_cast<double>(std::max(shape.x, shape.y)) / 8, 1.0));
    if (runs_.find(state_.left) == nullptr) state_.left = kRawLayer;
    if (state_.right != kRawLayer && runs_.find(state_.right) == nullptr)
        state_.right = runs_.results().empty() ? kRawLayer : runs_.results().rbegin()->first;
    emit changed();
}

void Viewer::reset_camera() {
    edit([&](ViewState& state) {
        state.zoom = 1;
        for (int axis = 0; axis < 3; ++axis)
            state.centre[axis] = static_cast<double>(document_.raw().box.shape[axis]) / 2;
    });
}

void Viewer::auto_contrast() {
    edit([&](ViewState& state) {
        for (const int id : shown_layers()) {
            for (const Index channel : shown_channels()) {
                if (const std::optional<Sheet> shown = sheet(id, channel, kXY))
                    state.ranges[{id, channel}] = shown->automatic_range();
            }
        }
    });
}

void Viewer::set_hover(const std::optional<Hover>& hover) {
    hover_ = hover;
    emit hovered();
}

QString Viewer::readout() const {
    if (!document_.has_image()) return {};
    Hover at = hover_.value_or(Hover{kXY, state_.cursor});
    at.voxel[at.plane.normal] = state_.cursor[at.plane.normal];
    const VoxelSize size = document_.voxel_um();
    QStringList parts;
    for (const int axis : {kAxisX, kAxisY, kAxisZ}) {
        if (state_.projection && axis == at.plane.normal) continue;
        QString part = QString("%1 %2").arg(QChar("ZYX"[axis])).arg(at.voxel[axis] + 1);
        const double voxels = static_cast<double>(at.voxel[axis]) - document_.shown_origin()[axis];
        if (size[axis]) part += " (" + number_text(voxels * *size[axis]) + " µm)";
        parts << part;
    }
    std::vector<int> layers = shown_layers();
    if (std::ranges::count(layers, kRawLayer) == 0) layers.insert(layers.begin(), kRawLayer);
    for (const int id : layers) {
        const std::optional<Sheet> shown = sheet(id, state_.channel, at.plane);
        if (const std::optional<double> value = shown ? shown->at(at.voxel) : std::nullopt)
            parts << value_name(id) + (shown->stack->coarse() ? ": near " : ": ") + number_text(*value, 5);
    }
    const std::optional<Sheet> map = cut(overlay_of(state_.right), layer(state_.right).box, at.plane);
    if (const std::optional<double> value = map ? map->at(at.voxel) : std::nullopt)
        parts << (state_.overlay == Overlay::Noise ? "Noise: ±" : "Residual: ") + number_text(*value, 3);
    return parts.join("    ");
}

std::vector<int> Viewer::shown_layers() const {
    if (state_.comparison == Comparison::Single || state_.left == state_.right) return {state_.right};
    return {state_.left, state_.right};
}

std::vector<Index> Viewer::shown_channels() const {
    if (!state_.composite) return {state_.channel};
    std::vector<Index> shown;
    for (Index c = 0; c < std::ssize(state_.channels); ++c) {
        if (state_.channels[c].visible) shown.push_back(c);
    }
    return shown;
}

const Layer& Viewer::layer(int id) const {
    const Result* result = runs_.find(id);
    return result != nullptr ? result->shown() : document_.raw();
}

StackPtr Viewer::stack(int id, Index channel) const {
    const Layer& shown = layer(id);
    const VolumeId volume{state_.time, channel};
    if (StackPtr held = shown.find(volume); held || !shown.has(volume)) return held;
    return pager_.overview(shown.file, shown.in_file.at(volume));
}

std::optional<Sheet> Viewer::detail(int id, Index channel) const {
    constexpr Index kSide = 4096, kSnap = 512;
    const Layer& shown = layer(id);
    const Shape& whole = document_.raw().box.shape;
    const bool in_reach = std::max(shown.box.shape.y, shown.box.shape.x) <= kSide ||
                          static_cast<double>(std::max(whole.y, whole.x)) / state_.zoom <= kSide / 3.0;
    if (state_.projection || !in_reach) return std::nullopt;
    const auto snapped = [](double at) { return std::llround(at / kSnap) * kSnap; };
    const Point centre{state_.cursor.z, snapped(state_.centre.y), snapped(state_.centre.x)};
    const Box box = box_around(centre - shown.box.origin, {1, kSide, kSide}, shown.box.shape);
    const StackPtr plane = pager_.detail(shown.file, shown.in_file.at({state_.time, channel}), box);
    return plane ? std::optional(Sheet{plane, kXY, shown.box.origin + box.origin}) : std::nullopt;
}

QString Viewer::layer_name(int id) const {
    const Result* result = runs_.find(id);
    return result != nullptr ? result->name() : document_.is_result() ? "Result" : "Raw";
}

QString Viewer::caption(int id) const {
    const Result* result = runs_.find(id);
    if (result == nullptr) return layer_name(id);
    if (id == kPreviewLayer && runs_.previewing()) return result->name() + ", updating…";
    if (overlay_of(id))
        return result->name() +
               (state_.overlay == Overlay::Noise ? " in cyan, 3 × its noise in red" : ", residual from −5 to 5 σ");
    QStringList counts;
    for (const Index channel : shown_channels()) {
        if (layer(id).has({state_.time, channel}))
            counts << (result->finished() ? QString::number(result->shown_iteration({state_.time, channel})) : "");
    }
    if (!result->finished()) return result->name() + (counts.isEmpty() ? ", on its way…" : ", live");
    if (counts.count("0") == counts.size()) return result->name() + ", not deconvolved here";
    const bool alike = counts.count(counts.front()) == counts.size();
    return result->name() + ", " +
           (alike ? counted(counts.front().toLongLong(), "iteration") : counts.join(" / ") + " iterations");
}

QString Viewer::value_name(int id) const {
    const Result* result = runs_.find(id);
    const QString name = result != nullptr ? result->shown_name() : layer_name(id);
    return state_.channels.size() > 1 ? QString("%1 (channel %2)").arg(name).arg(state_.channel + 1) : name;
}

Look Viewer::look(int id, Index channel) const {
    if (state_.same_contrast && stack(state_.right, channel)) id = state_.right;
    Look look{.gamma = state_.channels[channel].gamma, .lut = state_.channels[channel].lut};
    if (const auto set = state_.ranges.find({id, channel}); set != state_.ranges.end()) {
        look.range = set->second;
    } else if (StackPtr shown = stack(id, channel)) {
        const StackPtr projected = state_.projection ? projections_.find(shown, kAxisZ) : nullptr;
        look.range = (projected ? projected : shown)->range();
    }
    return look;
}

std::optional<Sheet> Viewer::cut(StackPtr stack, const Box& box, const Plane& plane) const {
    if (stack && state_.projection) stack = projections_.find(stack, plane.normal);
    const Index at = state_.cursor[plane.normal];
    if (!stack || (!state_.projection && !box.holds(plane.normal, at))) return std::nullopt;
    return Sheet{stack, plane, box.origin,
                 state_.projection ? 0
                                   : std::min((at - box.origin[plane.normal]) / stack->step()[plane.normal],
                                              stack->shape()[plane.normal] - 1)};
}

std::optional<Sheet> Viewer::sheet(int id, Index channel, const Plane& plane) const {
    std::optional<Sheet> found = cut(stack(id, channel), layer(id).box, plane);
    if (const auto fine = found && found->stack->coarse() && plane == kXY ? detail(id, channel) : std::nullopt)
        found = fine;
    if (found) found->look = look(id, channel);
    return found;
}

StackPtr Viewer::overlay_of(int id) const {
    const Result* result = runs_.find(id);
    if (result == nullptr || result->scrubbed || state_.overlay == Overlay::None ||
        state_.arrangement == Arrangement::Volume)
        return nullptr;
    return (state_.overlay == Overlay::Noise ? result->trust : result->residual).find({state_.time, state_.channel});
}

std::vector<Sheet> Viewer::sheets(int id, const Plane& plane) const {
    std::optional<Sheet> overlay = cut(overlay_of(id), layer(id).box, plane);
    if (overlay && state_.overlay == Overlay::Residual) {
        overlay->look.range = {-5, 5};
        return {*overlay};
    }
    std::vector<Sheet> found;
    for (const Index channel : overlay ? std::vector{state_.channel} : shown_channels()) {
        if (std::optional<Sheet> one = sheet(id, channel, plane)) found.push_back(std::move(*one));
    }
    if (!overlay || found.empty()) return found;
    // Cyan and red add up to white where the noise is a third of the value. Redder than that is mostly noise.
    const DisplayRange range = found.front().look.range;
    overlay->look = {{range.low / 3, range.high / 3}, found.front().look.gamma, Lut::Red};
    found.front().look.lut = Lut::Cyan;
    found.push_back(*overlay);
    return found;
}

QString Viewer::sheet_note(int id, const Plane& plane) const {
    if (awaits_stack(id)) return ", reading…";
    return std::ranges::any_of(sheets(id, plane), [](const Sheet& one) { return one.stack->coarse(); }) ? ", overview"
                                                                                                        : "";
}

bool Viewer::awaits_stack(int id) const {
    return std::ranges::any_of(
        shown_channels(), [&](Index channel) { return layer(id).has({state_.time, channel}) && !stack(id, channel); });
}

bool Viewer::awaits_frame() const {
    return std::ranges::any_of(shown_layers(), [this](int id) { return awaits_stack(id) || awaits_projection(id); });
}

bool Viewer::awaits_projection(int id) const {
    return state_.projection && std::ranges::any_of(shown_channels(), [&](Index channel) {
               return stack(id, channel) && !projections_.find(stack(id, channel), kAxisZ);
           });
}

Box Viewer::box_around_cursor() const { return document_.scanned_around(state_.cursor, kPreviewShape); }

std::optional<Box> Viewer::measured_box() const {
    if (!state_.measured) return std::nullopt;
    Box box = state_.measured->box;
    const int normal = state_.measured->plane.normal;
    box.origin[normal] = state_.measures_all_planes ? 0 : state_.cursor[normal];
    box.shape[normal] = state_.measures_all_planes ? document_.raw().box.shape[normal] : 1;
    for (const int id : shown_layers()) box = overlap(box, layer(id).box);
    return voxels(box.shape) > 0 ? std::optional(box) : std::nullopt;
}

void Viewer::preview_at_cursor() {
    if (document_.has_image()) runs_.set_preview(box_around_cursor(), state_.time);
}

void Viewer::profile_at_cursor() {
    edit([](ViewState& state) {
        Line line{kXY, centre_of(state.cursor), centre_of(state.cursor)};
        line.from.x -= 20;
        line.to.x += 20;
        state.line = line;
    });
}

void Viewer::select_box(const Plane& plane, const Point& from, const Point& to) {
    Box box = state_.tool == Tool::Crop ? document_.job().selection().box : box_around_cursor();
    Box drawn{state_.cursor, {1, 1, 1}};
    for (const int axis : {plane.across, plane.down}) {
        const auto inside = [&](Index at) { return std::clamp<Index>(at, 0, document_.raw().box.shape[axis] - 1); };
        drawn.origin[axis] = inside(std::min(from[axis], to[axis]));
        drawn.shape[axis] = inside(std::max(from[axis], to[axis])) + 1 - drawn.origin[axis];
    }
    if (state_.tool == Tool::Measure) return edit([&](ViewState& state) { state.measured = {plane, drawn}; });
    drawn = document_.to_scanned(drawn);
    if (voxels(drawn.shape) == 0) return;
    // Along the coverslip, the scan takes the place of the skew's axis.
    const bool turned = document_.shown_deskewed() && document_.settings().geometry == ResultGeometry::Coverslip;
    for (int axis : {plane.across, plane.down}) {
        if (turned && (axis == kAxisZ || axis == document_.skew()->axis)) axis = document_.skew()->axis - axis;
        std::tie(box.origin[axis], box.shape[axis]) = std::pair(drawn.origin[axis], drawn.shape[axis]);
    }
    if (state_.tool == Tool::Preview) return runs_.set_preview(box, state_.time);
    document_.set_crop(box);
}

}  // namespace parfocal::ui
