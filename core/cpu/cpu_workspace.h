#pragma once

#include <memory>

#include "core/cpu/spectrum.h"

namespace parfocal::cpu {

class CpuWorkspace final : public Workspace {
public:
    CpuWorkspace(const Problem& problem, Workers& workers, std::function<void(std::uint64_t)> before_allocation);

    static MemoryNeed memory(const Problem& problem, int threads);

    void set_psf(ConstView psf) override;
    void set_data(ConstView data) override;
    void start(float level, float model) override;
    void compare(float background, float floor) override;
    void update(const UpdateStep& step) override;
    void read(const Point& origin, View out) override;
    double hidden_misfit() override;
    void read_blurred(View out) override;
    void wait() override {}
    std::uint64_t bytes() const override { return arena_.bytes(); }

private:
    View allocate(const Shape& shape);
    void copy_planes(ConstView from, View to);
    void damp(const UpdateStep& step);

    Problem problem_;
    Workers& workers_;
    Arena arena_;
    std::unique_ptr<Blur> blur_;
    View data_, weight_, estimate_, other_, damped_;
    std::vector<double> row_misfits_;
    std::vector<float> unseen_row_;  ///< What total variation finds past an open boundary.
};

}  // namespace parfocal::cpu
