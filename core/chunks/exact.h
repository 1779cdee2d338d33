#pragma once

#include "core/chunks/site.h"

namespace parfocal {

/// A workspace whose arrays stay on the host. In each iteration every chunk visits a device once: its surroundings are
/// blurred, compared with its data and back-projected, and the host adds that up and makes the update.
class ExactWorkspace final : public Workspace {
public:
    /// `on_chunk` hears how many chunks of a pass are done.
    ExactWorkspace(const Site& site, const Problem& whole, std::function<void(Index done)> on_chunk);

    void set_psf(ConstView psf) override;
    void set_data(const Reader& data) override;
    void start(float level, float model) override;
    void compare(float background, float floor) override;
    void update(const UpdateStep& step) override;
    void read(const Box& box, const Writer& out) override;
    double hidden_misfit() override { return misfit_; }
    void read_blurred(const Writer& out) override;
    void wait() override {}

    /// All that one iteration hands to the next.
    std::vector<Store> state() const;

private:
    using Steps = std::function<void(DeviceWorkspace&, Index chunk)>;

    /// Takes each chunk through `steps`. What they leave in the object is added to the correction, unless `blurred`
    /// is there to take what they leave in the image.
    void visit_chunks(bool with_guess, const Steps& steps, const Writer& blurred = {});
    /// The region of the guess at `origin`, which may lie partly past its ends.
    void read_guess(const Point& origin, View out, float outside) const;
    void add_to_correction(const Point& origin, ConstView values);
    void damp(const UpdateStep& step);

    const Site& site_;
    Problem whole_;
    std::function<void(Index)> on_chunk_;
    Sweeper sweeper_;
    Store weight_, correction_, guess_, estimate_, damped_;
    Reader data_;
    std::shared_ptr<const Volume> psf_;
    /// Makes the ratio. That waits for update(), so that a chunk needs only one visit.
    Steps ratio_;
    bool ratio_needs_guess_ = false;
    std::vector<double> misfits_;
    double misfit_ = 0;
    std::mutex wrapping_;
};

}  // namespace parfocal
