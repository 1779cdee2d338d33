// The workspace of the native engine. It has one slot, since nothing is transferred.
#pragma once

#include "core/cpu/arena.h"
#include "core/cpu/spectrum.h"

namespace parfocal::cpu {

class CpuWorkspace final : public DeviceWorkspace {
public:
    /// Lists the floats of each buffer that the constructor allocates: every Array, and then those of the spectrum.
    static std::vector<Index> buffer_sizes(const Problem& problem, int threads);
    CpuWorkspace(const Problem& problem, Workers& workers, std::function<void(std::uint64_t)> before_allocation);

    void set_terms(std::span<const Term> terms) override { spectrum_->set_terms(terms); }
    void start(float level, float model) override;
    void update(const UpdateStep& step) override;
    void upload(int slot, Array array, const Reader& values) override;
    void download(int slot, Array array, const Box& box, const Writer& out) override;
    void copy_estimate_to_data() override { read({problem().field(), data_.shape}, writer_to(data_)); }
    void load_guess(float lowest) override;
    void load_data(float gain, float bias) override;
    void store(Space to) override;
    void wait() override {}
    std::uint64_t bytes() const override { return arena_.bytes(); }

private:
    void weigh() override;
    void take_ratio(float background, float floor, bool sampling) override;

    Workers& workers_;
    Arena arena_;
    std::unique_ptr<Spectrum> spectrum_;
    std::array<View, kArrayCount> arrays_;
    const View &data_ = arrays_[kData], &haze_ = arrays_[kHaze], &weights_ = arrays_[kWeights];
};

}  // namespace parfocal::cpu
