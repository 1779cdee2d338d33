#include "ui/views/volume_view.h"

#include <QKeyEvent>
#include <algorithm>

#include "ui/model/support/words.h"
#include "ui/views/marks.h"

namespace parfocal::ui {

VolumeView::VolumeView(Session& session)
    : session_(session), overlay_(new QWidget(this)), task_(session.services.analysis) {
    overlay_->setAttribute(Qt::WA_TransparentForMouseEvents);
    overlay_->installEventFilter(this);
    connect(&session.viewer, &Viewer::changed, this, &VolumeView::refresh);
}

void VolumeView::showEvent(QShowEvent* /*event*/) {
    // Later, because the first OpenGL widget makes Qt replace the native window, which may be being shown.
    QMetaObject::invokeMethod(
        this,
        [this] {
            if (const auto limits = std::exchange(probed_, true) ? std::nullopt : VolumeScene::probe()) {
                limits_ = *limits;
                scene_ = std::make_unique<VolumeScene>(this);
                scene_->widget()->setAccessibleName("3D view");
                scene_->widget()->setGeometry(rect());
                scene_->widget()->installEventFilter(this);
                scene_->widget()->show();
                scene_->widget()->setFocus();
                overlay_->raise();
            }
            refresh();
        },
        Qt::QueuedConnection);
}

void VolumeView::resizeEvent(QResizeEvent* /*event*/) {
    overlay_->setGeometry(rect());
    if (scene_) scene_->widget()->setGeometry(rect());
}

bool VolumeView::eventFilter(QObject* watched, QEvent* event) {
    if (watched == overlay_) {
        if (event->type() == QEvent::Paint) draw_captions();
        return false;
    }
    if (event->type() == QEvent::Wheel || event->type() == QEvent::MouseMove) overlay_->update();
    if (event->type() != QEvent::KeyPress) return false;
    // VTK's own keys, which switch on stereo and wireframes, get nothing.
    const int key = static_cast<QKeyEvent*>(event)->key();
    const auto way = [key](Qt::Key more, Qt::Key less) { return key == more ? 10 : key == less ? -10 : 0; };
    scene_->turn(way(Qt::Key_Left, Qt::Key_Right), way(Qt::Key_Down, Qt::Key_Up));
    return key != Qt::Key_Tab && key != Qt::Key_Backtab;
}

void VolumeView::reset_camera() {
    if (scene_ && isVisible()) scene_->reset_camera();
    overlay_->update();
}

QString VolumeView::excuse() const {
    if (probed_ && !scene_)
        return "The 3D view needs OpenGL 3.2, which this display does not offer.\nThe slices and the maximum "
               "projection work without it.";
    if (std::ranges::min({session_.document.raw().box.shape.z, session_.document.raw().box.shape.y,
                          session_.document.raw().box.shape.x}) < 2)
        return "This image is a single plane, so it has no 3D view.";
    return {};
}

std::vector<Index> VolumeView::channels_of(int id) const {
    std::vector<Index> channels = session_.viewer.shown_channels();
    std::erase_if(channels, [&](Index channel) { return !session_.viewer.stack(id, channel); });
    channels.resize(std::min(channels.size(), Texture::kMostChannels));
    return channels;
}

void VolumeView::refresh() {
    overlay_->update();
    if (!scene_ || !isVisible() || !excuse().isEmpty()) return;
    const Viewer& viewer = session_.viewer;
    std::vector<VolumeScene::Content> sides;
    for (const int id : viewer.shown_layers()) {
        VolumeScene::Content content{.origin = viewer.layer(id).box.origin};
        std::vector<StackPtr> stacks;
        for (const Index channel : channels_of(id)) {
            const DisplayRange extremes = stacks.emplace_back(viewer.stack(id, channel))->extremes();
            DisplayRange& range = content.looks.emplace_back(viewer.look(id, channel)).range;
            const float gain = 65535 / (extremes.high - extremes.low);
            range = {(range.low - extremes.low) * gain, (range.high - extremes.low) * gain};
        }
        const Loaded& loaded = loaded_.at(sides.size());
        const bool current = std::ranges::equal(loaded.stacks, stacks, {}, &std::weak_ptr<const Stack>::lock);
        // The last picture stays until every texture is there.
        if (!stacks.empty() && !current) return load(sides.size(), stacks);
        if (!stacks.empty()) content.texture = loaded.texture;
        sides.push_back(content);
    }
    scene_->show(sides, session_.document.raw().box.shape, viewer.aspect(), viewer.state());
}

void VolumeView::load(std::size_t side, const std::vector<StackPtr>& stacks) {
    if (task_.running()) return;
    task_.start(
        [this, side, stacks, limits = limits_, aspect = session_.viewer.aspect()](const Task::Link& link) -> Call {
            const Loaded loaded{{stacks.begin(), stacks.end()},
                                std::make_shared<Texture>(stacks, aspect, limits.values, limits.side, link.monitor)};
            return [this, side, loaded] {
                loaded_.at(side) = loaded;
                refresh();
            };
        },
        session_.services.notices.reporter());
}

void VolumeView::draw_captions() {
    QPainter painter(overlay_);
    if (!scene_ || !excuse().isEmpty()) {
        painter.fillRect(rect(), QColor(kBackground));
        painter.setPen(Qt::white);
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, excuse());
        return;
    }
    const Viewer& viewer = session_.viewer;
    const std::vector<int> layers = viewer.shown_layers();
    QRectF area(0, 0, width() / static_cast<double>(layers.size()), height());
    for (std::size_t side = 0; side < layers.size(); ++side, area.translate(area.width(), 0)) {
        QStringList words{viewer.caption(layers[side])};
        const auto& texture = loaded_.at(side).texture;
        if (texture && voxels(texture->block) > 1) words << "at reduced resolution";
        if (viewer.shown_channels().size() > Texture::kMostChannels) words << "first 4 channels";
        if (task_.running()) words << "updating…";
        draw_tag(painter, area, Qt::AlignLeft | Qt::AlignTop, words.join(", "));
    }
    draw_scale_bar(painter, rect(), scene_->voxel_pixels(), session_.document.voxel_um().x);
}

}  // namespace parfocal::ui
