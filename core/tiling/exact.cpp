#include "core/tiling/exact.h"

#include <numeric>

#include "core/base/workers.h"
#include "core/cpu/flush_denormals.h"
#include "core/cpu/simd_steps.h"

namespace parfocal {
namespace {

/// Calls `visit(piece, where it starts in the region)` for the pieces of a volume of `shape` that `region` covers.
template <class Visit>
void for_each_piece(const Box& region, const Shape& shape, bool periodic, const Visit& visit) {
    Point first;
    Shape periods{1, 1, 1};
    for (int axis = 0; periodic && axis < 3; ++axis) {
        first[axis] = region.origin[axis] - wrap(region.origin[axis], shape[axis]);
        periods[axis] = divide_up(region.origin[axis] + region.shape[axis] - first[axis], shape[axis]);
    }
    for_each_point(periods, [&](const Point& period) {
        const Point corner = first + Point{period.z * shape.z, period.y * shape.y, period.x * shape.x};
        const Box piece = overlap(region, {corner, shape});
        if (voxels(piece.shape) > 0) visit(Box{piece.origin - corner, piece.shape}, piece.origin - region.origin);
    });
}

void read_padded(const Reader& from, const Shape& shape, bool periodic, const Point& origin, View out, float outside) {
    if (overlap({origin, out.shape}, {{}, shape}).shape != out.shape) fill(out, outside);
    for_each_piece({origin, out.shape}, shape, periodic,
                   [&](const Box& piece, const Point& at) { from(piece.origin, out.crop(at, piece.shape)); });
}

}  // namespace

ExactWorkspace::ExactWorkspace(const VolumeTask& task, const Problem& whole, std::function<void(Index)> on_chunk)
    : task_(task),
      whole_(whole),
      on_chunk_(std::move(on_chunk)),
      sweeper_(task.threads, task.monitor),
      weight_(task.make_store(whole.shape(Space::Object))),
      correction_(task.make_store(weight_.shape())),
      guess_(task.make_store(weight_.shape())),
      next_guess_(whole.regularized() ? task.make_store(weight_.shape()) : guess_),
      estimate_(keeps_estimate(whole) ? task.make_store(weight_.shape()) : Store()) {}

std::vector<Store> ExactWorkspace::state() const {
    return whole_.accelerated() ? std::vector{guess_, estimate_} : std::vector{guess_};
}

void ExactWorkspace::read_guess(const Point& origin, View out) const {
    const Reader read = [&](const Point& from, View to) {
        if (whole_.prior != kRoughness) return guess_.read(from, to);
        Spare spare;
        const ConstView roots = guess_.open({from, to.shape}, spare);
        for_each_row(to.shape, [&](Index z, Index y) {
            std::ranges::transform(roots.span(z, y), to.row(z, y), [](float root) { return root * std::abs(root); });
        });
    };
    read_padded(read, guess_.shape(), whole_.periodic(), origin, out, 0);
}

void ExactWorkspace::add_to_correction(const Point& origin, ConstView values) {
    // The two ends of a periodic chunk may fall on the same voxels.
    const auto lock = whole_.periodic() ? std::unique_lock(wrapping_) : std::unique_lock<std::mutex>();
    Spare spare;
    for_each_piece({origin, values.shape}, correction_.shape(), whole_.periodic(),
                   [&](const Box& piece, const Point& at) {
                       const View sums = correction_.open(piece, spare);
                       const ConstView terms = values.crop(at, piece.shape);
                       for_each_row(piece.shape, [&](Index z, Index y) {
                           std::ranges::transform(sums.span(z, y), terms.span(z, y), sums.row(z, y), std::plus());
                       });
                       correction_.close(piece, sums);
                   });
}

void ExactWorkspace::visit_chunks(bool with_guess, const Steps& steps, const Writer& blurred) {
    const Tiling& tiling = task_.layout.tiling;
    std::vector<Index> all(tiling.count());
    std::iota(all.begin(), all.end(), 0);
    Turnstile adding(task_.sums_in_order());
    Index done = 0;
    task_.ticket.run({std::move(all), task_.work(1)}, [&](const DeviceQueue::Slot& slot) {
        task_.monitor.check();
        const Problem& problem = task_.problem(slot.device);
        const Box box = tiling.box(slot.chunk);
        const Point corner = box.origin + whole_.field() - problem.field();
        const auto workspace = slot.executor.lease(problem);
        workspace->put(slot.number, Space::Image, [&](const Point& origin, View out) {
            read_padded(data_, tiling.image, false, box.origin + origin, out, kUnmeasured);
        });
        if (with_guess)
            workspace->put(slot.number, Space::Object,
                           [&](const Point& origin, View out) { read_guess(corner + origin, out); });
        {
            const auto turn = slot.executor.take_turn(slot.number);
            steps(*workspace, slot.chunk);
            workspace->wait();
        }
        const auto turn = adding.enter(slot.task, task_.monitor);
        if (blurred) {
            workspace->take(slot.number, Space::Image, {{}, tiling.core(slot.chunk).shape},
                            [&](const Point& origin, ConstView values) { blurred(box.origin + origin, values); });
        } else {
            const Box region{corner, problem.shape(Space::Object)};
            const Box wanted = whole_.periodic() ? region : overlap(region, {{}, correction_.shape()});
            workspace->take(
                slot.number, Space::Object, {wanted.origin - corner, wanted.shape},
                [&](const Point& origin, ConstView values) { add_to_correction(wanted.origin + origin, values); });
        }
        on_chunk_(++done);
    });
}

void ExactWorkspace::set_data(const Reader& data) {
    data_ = data;
    visit_chunks(false, [&](DeviceWorkspace& workspace, Index) {
        workspace.set_terms(terms_);
        workspace.load_data(0, 1);
        workspace.store(Space::Object);
    });
    sweeper_.edit(correction_, [&](const Band& band) {
        for_each_row(band.box.shape,
                     [&](Index z, Index y) { cpu::weigh_row(band.view.span(z, y), band.view.row(z, y)); });
        weight_.write(band.box.origin, band.view);
        fill(band.view, 0);
    });
}

void ExactWorkspace::start(float level, float model) {
    sweeper_.edit(guess_, [&](const Band& band) { fill(band.view, whole_.stored(kOther, level)); });
    if (keeps_estimate(whole_)) sweeper_.edit(estimate_, [&](const Band& band) { fill(band.view, level); });
    ratio_needs_guess_ = false;
    ratio_ = [model](DeviceWorkspace& workspace, Index) { workspace.load_data(1 / model, -1); };
}

void ExactWorkspace::compare(float background, float floor, const SampleSink& samples) {
    ratio_needs_guess_ = true;
    ratio_ = [this, background, floor, samples, forward = terms_](DeviceWorkspace& workspace, Index chunk) {
        const auto of_chunk = [&](const Box&, const Volume& blurred) {
            samples(task_.layout.tiling.box(chunk), blurred);
        };
        if (whole_.hazy) {
            workspace.set_haze([&](const Point& origin, View out) {
                read_padded(haze_, whole_.shape(Space::Image), false, task_.layout.tiling.box(chunk).origin + origin,
                            out, 0);
            });
        }
        workspace.set_terms(forward);
        workspace.load_guess(0);
        workspace.compare(background, floor, samples ? of_chunk : SampleSink());
    };
}

void ExactWorkspace::update(const UpdateStep& step) {
    visit_chunks(ratio_needs_guess_, [&](DeviceWorkspace& workspace, Index chunk) {
        ratio_(workspace, chunk);
        workspace.set_terms(terms_);
        workspace.store(Space::Object);
    });
    const Blocks bands = Blocks::bands(guess_.shape());
    sweeper_.run(bands.count(), [&](Index i, int worker) { update_band(bands[i], step, worker); });
    std::swap(guess_, next_guess_);
}

void ExactWorkspace::update_band(const Box& box, const UpdateStep& step, int worker) {
    const cpu::FlushDenormals flush;
    const auto spare = [&](int number) -> Spare& { return sweeper_.spare(worker, number); };
    const View excess = correction_.open(box, spare(0)), weight = weight_.open(box, spare(1));
    const View next = next_guess_.open_blank(box, spare(2));
    const View estimate = keeps_estimate(whole_) ? estimate_.open(box, spare(3)) : next;
    // A band has whole rows, so a prior needs only further rows and planes.
    const Shape halo = whole_.regularized() ? Shape{1, 1, 0} : Shape();
    Box around{box.origin - halo, box.shape + halo + halo};
    if (!whole_.periodic()) around = overlap(around, {{}, guess_.shape()});
    const View guess = whole_.periodic() ? spare(4).view(around.shape) : guess_.open(around, spare(4));
    if (whole_.periodic()) read_padded(guess_.reader(), guess_.shape(), true, around.origin, guess, 0);
    const std::vector<float> unseen(box.shape.x, -1.0F);
    const Point corner = box.origin - around.origin;
    for_each_row(box.shape, [&](Index z, Index y) {
        cpu::update_row(excess.span(z, y),
                        {weight.row(z, y), estimate.row(z, y), next.row(z, y), whole_.accelerated(), whole_.prior,
                         cpu::neighbours_of(guess, corner.z + z, corner.y + y, unseen.data()), whole_.periodic()},
                        step);
        std::ranges::fill(excess.span(z, y), 0.0F);
    });
    correction_.close(box, excess);
    next_guess_.close(box, next);
    if (keeps_estimate(whole_)) estimate_.close(box, estimate);
}

void ExactWorkspace::read(const Box& box, const Writer& out) {
    const Blocks runs = Blocks::runs(box.shape);
    sweeper_.run(runs.count(), [&](Index i, int worker) {
        out(runs[i].origin, (keeps_estimate(whole_) ? estimate_ : guess_)
                                .open({box.origin + runs[i].origin, runs[i].shape}, sweeper_.spare(worker)));
    });
}

void ExactWorkspace::read_blurred(const Writer& out) {
    const auto blur = [&](DeviceWorkspace& workspace, Index) {
        workspace.set_terms(terms_);
        workspace.load_guess(0);
        workspace.store(Space::Image);
    };
    visit_chunks(true, blur, out);
}

}  // namespace parfocal
