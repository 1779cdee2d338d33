#pragma once

#include <memory>

#include "core/cpu/spectrum.h"

namespace parfocal::cpu {

/// Has one tray, since nothing is transferred.
class CpuWorkspace final : public DeviceWorkspace {
public:
    CpuWorkspace(const Problem& problem, Workers& workers, std::function<void(std::uint64_t)> before_allocation);

    static MemoryNeed memory(const Problem& problem, int threads);

    void set_psf(ConstView psf) override;
    void start(float level, float model) override;
    void compare(float background, float floor) override;
    void update(const UpdateStep& step) override;
    void read(const Box& box, const Writer& out) override;
    double hidden_misfit() override;
    void put(int tray, Space space, const Reader& values) override;
    void take(int tray, Space space, const Box& box, const Writer& out) override;
    void shelve() override;
    void load_guess() override;
    void load_data(float gain, float bias) override;
    void store(Space to) override;
    void give(Role role, const Reader& values) override;
    void wait() override {}
    std::uint64_t bytes() const override { return arena_.bytes(); }

private:
    View allocate(const Shape& shape);
    void weigh() override;
    View array(Space space) const { return space == Space::Image ? data_ : estimate_; }
    /// Sets the voxels before and after a row of the guess.
    void close_row(float* guess) const;
    void damp(const UpdateStep& step);

    Workers& workers_;
    Arena arena_;
    std::unique_ptr<Blur> blur_;
    View data_, weight_, estimate_, other_, damped_;
    std::vector<double> row_misfits_;
    std::vector<float> unseen_row_;  ///< What total variation finds past an open boundary.
};

}  // namespace parfocal::cpu
