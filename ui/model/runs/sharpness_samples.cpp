#include "ui/model/runs/sharpness_samples.h"

#include <algorithm>
#include <cmath>

#include "core/pipeline/run.h"

namespace parfocal::ui {
namespace {

/// Samples lie at multiples of this sharpness.
constexpr double kSampleStep = 2;

}  // namespace

void SharpnessSamples::add(const Job& job, const Layer& result) {
    if (!job.settings.chooses_smoothing() || job.settings.by_channel.contains("sharpness")) return;
    samples_[job.settings.sharpness] = result;
    sample_around(job);
}

void SharpnessSamples::clear() {
    pause();
    services_.analysis.discard(std::exchange(samples_, {}));
}

void SharpnessSamples::sample_around(const Job& job) {
    const double now = job.settings.sharpness, farthest = find_setting("sharpness").max;
    // The smoother one comes first, since it takes fewer iterations.
    for (const double sharpness : {std::ceil(now / kSampleStep - 1), std::floor(now / kSampleStep + 1)}) {
        Job sample = job;
        sample.settings.sharpness = sharpness * kSampleStep;
        if (std::abs(sample.settings.sharpness) > farthest || samples_.contains(sample.settings.sharpness)) continue;
        const auto work = [this, job, sample, &machine = services_.machine](const Task::Link& link) -> Call {
            const auto image = std::make_shared<Image>(sample.result_info());
            run(sample, machine, *image, link.monitor);
            Layer layer{sample.result_box()};
            for (Index number = 0; number < image->info().volumes(); ++number) {
                const VolumeId id = image->info().volume(number);
                layer.volumes[sample.selection().source(id)] = std::make_shared<Stack>(image, id);
            }
            return [this, job, layer, at = sample.settings.sharpness] {
                samples_[at] = layer;
                sample_around(job);
            };
        };
        // The preview itself will report a failure if the user goes there.
        return task_.start(work, [](const Error&) {});
    }
}

std::optional<Layer> SharpnessSamples::blend(double sharpness) const {
    const auto above = samples_.lower_bound(sharpness);
    if (above != samples_.end() && above->first == sharpness) return above->second;
    if (above == samples_.end() || above == samples_.begin()) return std::nullopt;
    const auto below = std::prev(above);
    const auto share = static_cast<float>((sharpness - below->first) / (above->first - below->first));
    Layer mixed{below->second.box};
    for (const auto& [id, smoother] : below->second.volumes) {
        const ConstView low = smoother->floats(), high = above->second.volumes.at(id)->floats();
        Volume volume(low.shape);
        for_each_row(low.shape, [&](Index z, Index y) {
            std::ranges::transform(low.span(z, y), high.span(z, y), volume.view().row(z, y),
                                   [share](float from, float to) { return from + share * (to - from); });
        });
        mixed.volumes[id] = std::make_shared<Stack>(std::move(volume));
    }
    return mixed;
}

}  // namespace parfocal::ui
