#include "ui/model/runs/watcher.h"

#include <algorithm>
#include <cmath>

namespace parfocal::ui {

Watcher::Watcher(const Job& job, std::uint64_t budget_bytes, bool thorough)
    : selection_(job.selection()),
      deskewing_(job.deskewing()),
      room_(static_cast<Index>(budget_bytes / job.result_info().bytes())),
      thorough_(thorough),
      copies_(budget_bytes > 0),
      // A guess on the slow side, until the first copy has been timed.
      copy_seconds_(kDrawingSeconds + 4e-9 * static_cast<double>(voxels(selection_.box.shape))) {}

void Watcher::plan_keeping(Index count) {
    // However fast the device, the scrubber gets an estimate at a half and at a quarter of the way.
    if (room_ < count - 1 || !thorough_) {
        for (const Index part : {2, 4}) {
            if (room_ > 0 && count >= part && kept_.insert(count / part).second) --room_;
        }
    }
    if (room_ > 0) stride_ = std::max<Index>(divide_up(count - 1, room_), 1);
}

bool Watcher::affordable(double seconds) const {
    return thorough_ || spent_ + seconds <= kTimeShare * since_start_.seconds();
}

std::optional<Glimpse> Watcher::look(const Iteration& iteration) {
    const Stopwatch whole;
    const Index number = iteration.number;
    // The last estimate arrives as the result.
    const bool unfinished = number < iteration.count;
    if (iteration.id == VolumeId{} && number == 1) plan_keeping(iteration.count);
    const bool affords_copy = copies_ && unfinished && affordable(copy_seconds_);
    if (affords_copy && iteration.id == VolumeId{} && stride_ > 0 && number % stride_ == 0) kept_.insert(number);

    Glimpse glimpse{selection_.source(iteration.id), number, iteration.count};
    glimpse.keep = unfinished && kept_.contains(number);
    // The plot is cheap and needs points, so it does not wait for copies to be paid off.
    const bool plotted = number <= 32 || number % (number / 16) == 0 || !unfinished;
    if (!plotted && !glimpse.keep && !affords_copy) return std::nullopt;
    glimpse.change = measure_change(iteration);
    if (glimpse.keep || (affords_copy && !thorough_)) {
        const Stopwatch copying;
        Volume estimate(selection_.box.shape);
        iteration.read({}, estimate.view());
        glimpse.estimate = std::make_shared<Stack>(deskewing_ ? deskewing_->apply(estimate) : std::move(estimate));
        copy_seconds_ = copying.seconds() + kDrawingSeconds;
        spent_ += kDrawingSeconds;
    }
    spent_ += whole.seconds();
    return glimpse;
}

std::optional<double> Watcher::measure_change(const Iteration& iteration) {
    const Box box = box_around(iteration.brightest, {1, 256, 256}, selection_.box.shape);
    Volume patch(box.shape);
    iteration.read(box.origin, patch.view());

    std::optional<double> change;
    if (patch_iteration_ > 0 && patch_id_ == iteration.id) {
        double difference = 0, norm = 0;
        for (std::size_t i = 0; i < patch.values().size(); ++i) {
            const double now = patch.values()[i];
            difference += (now - last_patch_.values()[i]) * (now - last_patch_.values()[i]);
            norm += now * now;
        }
        if (norm > 0) change = std::sqrt(difference / norm) / static_cast<double>(iteration.number - patch_iteration_);
    }
    last_patch_ = std::move(patch);
    patch_id_ = iteration.id;
    patch_iteration_ = iteration.number;
    return change;
}

}  // namespace parfocal::ui
