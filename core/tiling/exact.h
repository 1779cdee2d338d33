// Exact chunks, which give the result of the whole volume. The object's arrays stay on the host. In each iteration
// every chunk visits a device once: its surroundings are blurred, compared with its data and back-projected, and the
// host adds that up and makes the update.
#pragma once

#include "core/tiling/volume_task.h"

namespace parfocal {

class ExactWorkspace final : public Workspace {
public:
    /// `on_chunk` hears how many chunks of a pass are done.
    ExactWorkspace(const VolumeTask& task, const Problem& whole, std::function<void(Index done)> on_chunk);

    void set_terms(std::span<const Term> terms) override { terms_ = terms; }
    void set_data(const Reader& data) override;
    void set_haze(const Reader& haze) override { haze_ = haze; }
    void start(float level, float model) override;
    void compare(float background, float floor, const SampleSink& samples) override;
    void update(const UpdateStep& step) override;
    void read(const Box& box, const Writer& out) override;
    void read_blurred(const Writer& out) override;
    void wait() override {}

    /// Gives all that the last iteration hands to the next.
    std::vector<Store> state() const;

private:
    using Steps = std::function<void(DeviceWorkspace&, Index chunk)>;

    /// Takes each chunk through `steps`. What they leave in the object is added to the correction, unless `blurred`
    /// is there to take what they leave in the image.
    void visit_chunks(bool with_guess, const Steps& steps, const Writer& blurred = {});
    /// The region of the guess at `origin`, which may lie partly past its ends.
    void read_guess(const Point& origin, View out) const;
    void add_to_correction(const Point& origin, ConstView values);
    void update_band(const Box& box, const UpdateStep& step, int worker);

    const VolumeTask& task_;
    Problem whole_;
    std::function<void(Index)> on_chunk_;
    Sweeper sweeper_;
    /// The guess is in the form that the prior reads. Without a prior, the next one takes its place.
    Store weight_, correction_, guess_, next_guess_, estimate_;
    Reader data_, haze_;
    std::span<const Term> terms_;
    /// Makes the ratio. That waits for update(), so that a chunk needs only one visit.
    Steps ratio_;
    bool ratio_needs_guess_ = false;
    std::mutex wrapping_;
};

}  // namespace parfocal
