// Lets the preview follow the sharpness slider at once. While the user looks at a preview, its box is also restored a
// few steps smoother and sharper. A blend of the two nearest results then stands in until the exact one is done.
#pragma once

#include "core/settings/job.h"
#include "ui/model/support/services.h"
#include "ui/model/support/stack.h"

namespace parfocal::ui {

class SharpnessSamples {
public:
    explicit SharpnessSamples(Services& services) : services_(services), task_(services.compute) {}

    /// Takes a finished preview, and begins with the samples on both sides of it that are still missing.
    void add(const Job& job, const Layer& result);
    /// Leaves the processor to other work. The samples so far are kept.
    void pause() { task_.cancel(); }
    void clear();
    /// Gives nothing unless there is a sample at or on each side of that sharpness.
    std::optional<Layer> blend(double sharpness) const;

private:
    void sample_around(const Job& job);

    Services& services_;
    std::map<double, Layer> samples_;
    Task task_;
};

}  // namespace parfocal::ui
