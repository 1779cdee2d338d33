#include "core/cpu/cpu_workspace.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/cpu/flush_denormals.h"
#include "core/cpu/simd_steps.h"

namespace parfocal::cpu {
namespace {

constexpr Index kAlignment = 16;  // floats

Index pitch_of(const Shape& shape) { return round_up(shape.x, kAlignment); }

void announce(ConstView array, Index z, Index y, Index rows, Lookahead& ahead) {
    if (array.data != nullptr) ahead.add(array.row(z, y), rows * array.row_stride);
}

}  // namespace

std::vector<Index> CpuWorkspace::buffer_sizes(const Problem& problem, int threads) {
    std::vector<Index> sizes;
    for (const Shape& shape : problem.arrays()) sizes.push_back(shape.z * shape.y * pitch_of(shape));
    std::ranges::copy(Spectrum::buffer_sizes(problem, threads), std::back_inserter(sizes));
    return sizes;
}

CpuWorkspace::CpuWorkspace(const Problem& problem, Workers& workers,
                           std::function<void(std::uint64_t)> before_allocation)
    : DeviceWorkspace(problem), workers_(workers), arena_(std::move(before_allocation)) {
    std::vector<float*> buffers;
    for (const Index floats : buffer_sizes(problem, workers.count()))
        buffers.push_back(floats > 0 ? arena_.allocate(floats) : nullptr);
    for (int i = 0; i < kArrayCount; ++i) {
        const Shape shape = problem.arrays().at(i);
        if (buffers[i] != nullptr) arrays_.at(i) = {buffers[i], shape, pitch_of(shape), shape.y * pitch_of(shape)};
    }
    spectrum_ = std::make_unique<Spectrum>(problem, std::span(buffers).subspan(kArrayCount), workers);
}

void CpuWorkspace::upload(int /*slot*/, Array array, const Reader& values) {
    move_runs(workers_, arrays_[array], values);
}

void CpuWorkspace::download(int /*slot*/, Array array, const Box& box, const Writer& out) {
    move_runs(workers_, arrays_[array].crop(box.origin, box.shape), out);
}

void CpuWorkspace::load_guess(float lowest) {
    spectrum_->load(Space::Object, {[lowest, guess = arrays_[problem().array(0, Space::Object)]](Index z, Index y,
                                                                                                 std::span<float> row) {
                        std::ranges::transform(guess.span(z, y), row.begin(),
                                               [lowest](float value) { return value < lowest ? 0 : value; });
                    }});
}

void CpuWorkspace::load_data(float gain, float bias) {
    spectrum_->load(Space::Image,
                    {[&](Index z, Index y, std::span<float> row) { scale_row(row, data_.row(z, y), gain, bias); }});
}

void CpuWorkspace::store(Space to) {
    spectrum_->filter_into(to);
    spectrum_->unload(to, {[out = arrays_[problem().array(0, to)]](Index z, Index y, std::span<float> row) {
                          std::ranges::copy(row, out.row(z, y));
                      }});
}

void CpuWorkspace::weigh() {
    spectrum_->filter_into(Space::Object);
    spectrum_->unload(Space::Object, {[&, shared = problem().shared_planes()](Index z, Index y, std::span<float> row) {
                          if (!shared.repeats(z)) weigh_row(row, weights_.row(shared.stored(z), y));
                      }});
}

void CpuWorkspace::start(float level, float model) {
    workers_.run(arrays_[kEstimate].shape.z, [&](Index z, int) {
        for (const Array each : {kEstimate, kOther}) {
            const View& array = arrays_[each];
            if (array.data == nullptr) continue;
            std::fill_n(array.row(z, 0), array.plane_stride, problem().stored(each, level));
        }
    });
    load_data(1 / model, -1);
}

void CpuWorkspace::take_ratio(float background, float floor, bool sampling) {
    spectrum_->filter_into(Space::Image);
    spectrum_->exchange(Space::Image, {[&](Index z, Index y, std::span<float> row) {
                                           if (problem().custom != nullptr)
                                               return problem().custom->ratio(row, data_.row(z, y));
                                           if (problem().hazy)
                                               std::ranges::transform(row, haze_.span(z, y), row.begin(), std::plus());
                                           for (Index x = first_sample(z, y); sampling && x < data_.shape.x;
                                                x += kSampleSpacing)
                                               arrays_[kSamples].row(z, y)[x / kSampleSpacing] = row[x];
                                           ratio_row(row, data_.row(z, y), background, floor);
                                       },
                                       [&](Index z, Index y, Index rows, Lookahead& ahead) {
                                           announce(data_, z, y, rows, ahead);
                                           announce(haze_, z, y, rows, ahead);
                                       }});
}

void CpuWorkspace::update(const UpdateStep& step) {
    spectrum_->filter_into(Space::Object);
    const SharedPlanes shared = problem().shared_planes();
    const bool regularized = problem().regularized(), periodic = problem().periodic();
    const std::vector<float> unseen(arrays_[kEstimate].shape.x, -1.0F);
    // A prior reads the guess while its neighbours are updated, so the next guess goes into the third array.
    const View guess = arrays_[kOther], other = arrays_[regularized ? kRegularized : kOther];
    const auto apply = [&](Index z, Index y, std::span<float> row) {
        const ObjectRows object{
            weights_.row(shared.stored(z), y),
            arrays_[kEstimate].row(z, y),
            other.data != nullptr ? other.row(z, y) : nullptr,
            problem().accelerated(),
            problem().prior,
            regularized ? neighbours_of(guess, z, y, periodic ? nullptr : unseen.data()) : Neighbours(),
            periodic};
        if (problem().custom == nullptr) {
            update_row(row, object, step);
        } else {
            if (regularized) regularize_row(std::ssize(row), object, step);
            float* estimate = regularized ? object.other : object.estimate;
            problem().custom->update(row, estimate, object.weight, estimate);
        }
    };
    const auto announce_all = [&](Index z, Index y, Index rows, Lookahead& ahead) {
        announce(weights_, shared.stored(z), y, rows, ahead);
        announce(arrays_[kEstimate], z, y, rows, ahead);
        announce(other, z, y, rows, ahead);
        for (Index plane = z - 1; regularized && plane <= z + 1; ++plane)
            announce(guess, std::clamp<Index>(plane, 0, guess.shape.z - 1), y, rows, ahead);
    };
    spectrum_->exchange(Space::Object, {apply, announce_all});
    if (regularized) std::swap(arrays_[kOther], arrays_[kRegularized]);
    if (problem().swaps_estimates()) std::swap(arrays_[kEstimate], arrays_[kOther]);
}

}  // namespace parfocal::cpu
