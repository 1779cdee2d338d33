// Decides, on the solver's thread, which estimates are copied to be shown and which to be kept.
#pragma once

#include <functional>
#include <set>

#include "core/base/system.h"
#include "core/settings/job.h"
#include "ui/model/support/stack.h"

namespace parfocal::ui {

/// Holds what is seen of a run after an iteration.
struct Glimpse {
    VolumeId id;  ///< This names the volume as the image counts it, not the result.
    Index iteration = 0;
    Index count = 0;  ///< The volume gets this many iterations. It is zero while that is still being sought.
    /// This is the relative change per iteration, in the plane of the brightest voxel and within 128 voxels of it.
    std::optional<double> change;
    StackPtr estimate;  ///< It is null if there was no time to copy it.
    bool keep = false;  ///< If set, the estimate is kept for the iteration slider.
};

class Watcher {
public:
    /// This share of a run's time may go into watching it.
    static constexpr double kTimeShare = 0.03;
    /// Drawing an estimate takes this long away from the solver, where the two share the cores.
    static constexpr double kDrawingSeconds = 0.015;

    /// With `thorough`, time is no object, and every iteration is kept that fits in `budget_bytes`. With no
    /// budget, no estimate is copied at all.
    Watcher(const Job& job, std::uint64_t budget_bytes, bool thorough);

    /// Returns nothing if there is no time even for a look.
    std::optional<Glimpse> look(const Iteration& iteration);

private:
    void plan_keeping(Index count);
    bool affordable(double seconds) const;
    std::optional<double> measure_change(const Iteration& iteration);

    Selection selection_;
    std::optional<Deskewing> deskewing_;
    Index room_;  ///< The budget holds this many iterations of the whole result.
    bool thorough_, copies_;
    std::set<Index> kept_;  ///< The first volume adds to these as time allows, and the others follow.
    Index stride_ = 0;      ///< The iterations that may be added lie this far apart. It is zero if there is no room.
    Stopwatch since_start_;
    double spent_ = 0, copy_seconds_;
    Volume last_patch_;
    VolumeId patch_id_;
    Index patch_iteration_ = 0;
};

}  // namespace parfocal::ui
