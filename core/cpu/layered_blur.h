#pragma once

#include "core/cpu/spectrum.h"

namespace parfocal::cpu {

/// A blur that changes with depth: the sum over the layers of each one's PSF applied to its share of the object.
/// Back-projection takes the same shares after the same PSFs, so it is the exact adjoint.
class LayeredBlur final : public Blur {
public:
    LayeredBlur(const Problem& problem, Arena& arena, Workers& workers);

    static void count(const Problem& problem, int threads, MemoryNeed& need);

    /// The PSFs come as one array, one below the other.
    void load(Space space, const RowStep& step) override;
    void filter_into(Space to) override;
    void exchange(Space space, const RowStep& step) override { unload(space, step); }
    void unload(Space space, const RowStep& step) override;

private:
    View array(Space space) const {
        return View::dense(space == Space::Image ? image_ : object_, problem_.shape(space));
    }
    /// How much of plane `z` the layer takes. Those of the image go to each layer whole.
    float share(Space space, int layer, Index z) const;

    Problem problem_;
    Workers& workers_;
    Spectrum spectrum_;
    float *image_, *object_;
};

}  // namespace parfocal::cpu
