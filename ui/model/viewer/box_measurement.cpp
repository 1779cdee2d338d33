#include "ui/model/viewer/box_measurement.h"

#include <fmt/format.h>

#include <ranges>
#include <set>

#include "core/io/metadata/spellings.h"

namespace parfocal::ui {
namespace {

BoxMeasurement::Figures sum_of(const Layer& layer, const VolumeId& id, const Box& box, const Monitor& monitor) {
    const StackPtr held = layer.find(id);
    const Blocks runs = Blocks::runs(box.shape, Index{1} << 20);
    Statistics found;
    Spare spare;
    for (Index i = 0; i < runs.count(); ++i) {
        monitor.check();
        const Point origin = box.origin + runs[i].origin - layer.box.origin;
        const View part = spare.view(runs[i].shape);
        if (held && !held->coarse()) {
            held->visit([&](auto view) {
                for_each_point(part.shape, [&](const Point& at) { part[at] = static_cast<float>(view[origin + at]); });
            });
        } else {
            layer.file->read(layer.in_file.at(id), origin, part);
        }
        found.add(std::span<const float>(part.data, voxels(part.shape)));
    }
    return {found.sum, found.finite};
}

}  // namespace

BoxMeasurement::BoxMeasurement(Services& services, const Runs& runs, const Viewer& viewer)
    : runs_(runs), viewer_(viewer), task_(services.analysis, [this] { emit changed(); }) {
    connect(&viewer, &Viewer::changed, this, &BoxMeasurement::measure);
}

BoxMeasurement::Subject BoxMeasurement::subject(int id) const {
    Subject made{viewer_.layer(id)};
    const std::vector<int> shown = viewer_.shown_layers();
    const Result* beside = id == kRawLayer ? runs_.find(shown.front() == id ? shown.back() : shown.front()) : nullptr;
    const auto take = [&](const VolumeId& volume) {
        const Record::Solved* solved = beside != nullptr ? beside->solved(volume) : nullptr;
        if (volume.c != viewer_.state().channel || (beside != nullptr && beside->finished() && solved == nullptr))
            return;
        made.offsets[volume.t] = solved != nullptr ? solved->offset + solved->background : 0;
    };
    std::ranges::for_each(std::views::keys(made.layer.volumes), take);
    std::ranges::for_each(std::views::keys(made.layer.in_file), take);
    return made;
}

void BoxMeasurement::measure() {
    const std::optional<Box> box = viewer_.measured_box();
    const Index channel = viewer_.state().channel;
    std::vector<const void*> volumes;
    for (const int id : box ? viewer_.shown_layers() : std::vector<int>()) {
        const Result* result = runs_.find(id);
        volumes.insert(volumes.end(),
                       {viewer_.layer(id).file.get(), result != nullptr ? result->image.get() : nullptr});
        for (const auto& [volume, stack] : viewer_.layer(id).volumes) volumes.push_back(stack.get());
    }
    if (std::exchange(asked_, {box, channel, volumes}) == asked_) return;
    task_.cancel();
    series_.clear();
    if (!box) {
        emit changed();
        return;
    }
    std::vector<Subject> subjects;
    for (const int id : viewer_.shown_layers()) {
        const bool less = std::ranges::any_of(subjects.emplace_back(subject(id)).offsets,
                                              [](const auto& entry) { return entry.second != 0; });
        series_.push_back({viewer_.value_name(id) + (less ? " less its offset" : "")});
    }
    task_.start(
        [this, subjects, box = *box, channel, now = viewer_.state().time](const Task::Link& link) -> Call {
            for (const bool in_view : {true, false}) {
                for (std::size_t i = 0; i < subjects.size(); ++i) {
                    std::map<Index, Figures> found;
                    for (const auto& [time, offset] : subjects[i].offsets) {
                        if ((time == now) != in_view) continue;
                        Figures& figures = found[time] = sum_of(subjects[i].layer, {time, channel}, box, link.monitor);
                        figures.sum -= offset * static_cast<double>(figures.voxels);
                    }
                    link.send([this, i, found] {
                        series_.at(i).by_time.insert(found.begin(), found.end());
                        emit changed();
                    });
                }
            }
            return [] {};
        },
        [this](const Error& error) { series_ = {{error.what()}}; });
}

std::string BoxMeasurement::csv(const Calibration& calibration) const {
    const std::optional<double> seconds = frame_seconds(calibration);
    std::string text = seconds ? "Time point,Time (s)" : "Time point";
    std::set<Index> times;
    for (const Series& one : series_) {
        // The names are our own, so none needs quoting.
        text += fmt::format(",{0}: mean,{0}: sum,{0}: voxels", one.name.toStdString());
        for (const auto& [time, figures] : one.by_time) times.insert(time);
    }
    for (const Index time : times) {
        text += fmt::format("\r\n{}", time + 1) +
                (seconds ? fmt::format(",{:.7g}", *seconds * static_cast<double>(time)) : "");
        for (const Series& one : series_) {
            const auto found = one.by_time.find(time);
            text +=
                found == one.by_time.end() || found->second.voxels == 0
                    ? ",,,"
                    : fmt::format(",{:.8g},{:.10g},{}", found->second.mean(), found->second.sum, found->second.voxels);
        }
    }
    return text + "\r\n";
}

}  // namespace parfocal::ui
