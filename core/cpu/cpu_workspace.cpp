#include "core/cpu/cpu_workspace.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/cpu/flush_denormals.h"
#include "core/cpu/layered_blur.h"
#include "core/cpu/simd_steps.h"

namespace parfocal::cpu {
namespace {

constexpr Index kAlignment = 16;  // floats

/// Rows are aligned, and each has a spare voxel before and after it, in which total variation finds its neighbours.
Index pitch_of(const Shape& shape) { return round_up(shape.x + 2, kAlignment); }
Index floats_of(const Shape& shape) { return kAlignment + shape.z * shape.y * pitch_of(shape); }

void announce(ConstView array, Index z, Index y, Index rows, Lookahead& ahead) {
    if (array.data != nullptr) ahead.add(array.row(z, y), rows * array.row_stride);
}

std::unique_ptr<Blur> make_blur(const Problem& problem, Arena& arena, Workers& workers) {
    if (problem.layers > 1) return std::make_unique<LayeredBlur>(problem, arena, workers);
    return std::make_unique<Spectrum>(problem, arena, workers);
}

}  // namespace

CpuWorkspace::CpuWorkspace(const Problem& problem, Workers& workers,
                           std::function<void(std::uint64_t)> before_allocation)
    : DeviceWorkspace(problem),
      workers_(workers),
      arena_(std::move(before_allocation)),
      blur_(make_blur(problem, arena_, workers)),
      data_(allocate(problem.shape(Space::Image))),
      weight_(allocate(problem.weight_shape())),
      estimate_(allocate(problem.shape(Space::Object))),
      other_(problem.object_arrays() > 1 ? allocate(estimate_.shape) : View()),
      damped_(problem.object_arrays() > 2 ? allocate(estimate_.shape) : View()),
      row_misfits_(problem.judged ? data_.shape.z * data_.shape.y : 0),
      unseen_row_(estimate_.shape.x + 2, -1.0F) {}

MemoryNeed CpuWorkspace::memory(const Problem& problem, int threads) {
    MemoryNeed need;
    (problem.layers > 1 ? LayeredBlur::count : Spectrum::count)(problem, threads, need);
    need.add(floats_of(problem.shape(Space::Image)) * sizeof(float));
    need.add(floats_of(problem.weight_shape()) * sizeof(float));
    for (int i = 0; i < problem.object_arrays(); ++i) need.add(floats_of(problem.shape(Space::Object)) * sizeof(float));
    return need;
}

View CpuWorkspace::allocate(const Shape& shape) {
    return {arena_.allocate(floats_of(shape)) + kAlignment, shape, pitch_of(shape), shape.y * pitch_of(shape)};
}

void CpuWorkspace::put(int /*tray*/, Space space, const Reader& values) { move_runs(workers_, array(space), values); }

void CpuWorkspace::give(Role role, const Reader& values) {
    move_runs(workers_, role == Role::Data ? data_ : role == Role::Guess ? estimate_ : weight_, values);
    if (role != Role::Guess || !problem().regularized) return;
    move_runs(workers_, other_, reader_of(estimate_));
    for_each_row(other_.shape, [&](Index z, Index y) { close_row(other_.row(z, y)); });
}

void CpuWorkspace::close_row(float* guess) const {
    const Index last = other_.shape.x - 1;
    guess[-1] = problem().periodic() ? guess[last] : -1;
    guess[last + 1] = problem().periodic() ? guess[0] : -1;
}

void CpuWorkspace::take(int /*tray*/, Space space, const Box& box, const Writer& out) {
    move_runs(workers_, array(space).crop(box.origin, box.shape), out);
}

void CpuWorkspace::shelve() { read({problem().field(), data_.shape}, writer_to(data_)); }

void CpuWorkspace::set_psf(ConstView psf) {
    blur_->load(Space::Psf, {[psf, gain = problem().otf_gain()](Index z, Index y, std::span<float> row) {
                    std::transform(psf.row(z, y), psf.row(z, y) + row.size(), row.begin(),
                                   [gain](float value) { return value * gain; });
                }});
}

void CpuWorkspace::load_guess() {
    const float least = problem().keeps_sign ? -INFINITY : 0.0F;
    blur_->load(Space::Object, {[&](Index z, Index y, std::span<float> row) {
                    std::ranges::transform(estimate_.span(z, y), row.begin(),
                                           [least](float value) { return std::max(value, least); });
                }});
}

void CpuWorkspace::load_data(float gain, float bias) {
    blur_->load(Space::Image,
                {[&](Index z, Index y, std::span<float> row) { scale_row(row, data_.row(z, y), gain, bias); }});
}

void CpuWorkspace::store(Space to) {
    blur_->filter_into(to);
    blur_->unload(
        to, {[out = array(to)](Index z, Index y, std::span<float> row) { std::ranges::copy(row, out.row(z, y)); }});
}

void CpuWorkspace::weigh() {
    blur_->filter_into(Space::Object);
    blur_->unload(Space::Object, {[&, shared = problem().shared_planes()](Index z, Index y, std::span<float> row) {
                      if (!shared.repeats(z)) weigh_row(row, weight_.row(shared.stored(z), y));
                  }});
}

void CpuWorkspace::start(float level, float model) {
    workers_.run(estimate_.shape.z, [&](Index z, int) {
        for (const View& array : {estimate_, other_}) {
            if (array.data != nullptr) std::fill_n(array.row(z, 0) - 1, array.plane_stride, level);
        }
    });
    load_data(1 / model, -1);
}

void CpuWorkspace::compare(float background, float floor) {
    blur_->filter_into(Space::Image);
    blur_->exchange(Space::Image,
                    {[&](Index z, Index y, std::span<float> row) {
                         if (problem().textbook) return plain_ratio_row(row, data_.row(z, y));
                         if (problem().judged)
                             row_misfits_[z * data_.shape.y + y] = misfit_row(row, data_.row(z, y), background, floor);
                         ratio_row(row, data_.row(z, y), background, floor);
                     },
                     [&](Index z, Index y, Index rows, Lookahead& ahead) { announce(data_, z, y, rows, ahead); }});
}

void CpuWorkspace::update(const UpdateStep& step) {
    if (problem().regularized) damp(step);
    blur_->filter_into(Space::Object);
    const SharedPlanes shared = problem().shared_planes();
    const auto apply = [&](Index z, Index y, std::span<float> row) {
        const auto row_of = [&](const View& array) { return array.data != nullptr ? array.row(z, y) : nullptr; };
        const ObjectRows object{weight_.row(shared.stored(z), y), row_of(estimate_), row_of(other_), row_of(damped_),
                                problem().accelerated};
        problem().textbook ? plain_update_row(row, object) : update_row(row, object, step);
        if (problem().regularized) close_row(object.other);
    };
    const auto announce_all = [&](Index z, Index y, Index rows, Lookahead& ahead) {
        announce(weight_, shared.stored(z), y, rows, ahead);
        for (const View& array : {estimate_, other_, damped_}) announce(array, z, y, rows, ahead);
    };
    blur_->exchange(Space::Object, {apply, announce_all});
    if (problem().swaps_estimates()) std::swap(estimate_, other_);
}

void CpuWorkspace::damp(const UpdateStep& step) {
    const Shape shape = other_.shape;
    const auto guess_row = [&](Index z, Index y) -> const float* {
        if (z >= 0 && z < shape.z && y >= 0 && y < shape.y) return other_.row(z, y);
        return problem().periodic() ? other_.row(wrap(z, shape.z), wrap(y, shape.y)) : unseen_row_.data() + 1;
    };
    workers_.run(shape.z, [&](Index z, int) {
        const FlushDenormals flush;
        for (Index y = 0; y < shape.y; ++y) {
            Neighbours rows{};
            for (int i = 0; i < 9; ++i) rows.at(i / 3).at(i % 3) = guess_row(z + i / 3 - 1, y + i % 3 - 1);
            damp_row({damped_.row(z, y), static_cast<std::size_t>(shape.x)}, rows, step);
        }
    });
}

void CpuWorkspace::read(const Box& box, const Writer& out) {
    move_runs(workers_, (problem().guess_is_estimate() ? other_ : estimate_).crop(box.origin, box.shape), out);
}

double CpuWorkspace::hidden_misfit() { return std::accumulate(row_misfits_.begin(), row_misfits_.end(), 0.0); }

}  // namespace parfocal::cpu
