#include "core/tiling/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/base/text.h"

namespace parfocal {
namespace {

constexpr Index kMostChunks = Index{1} << 20;

std::uint64_t float_bytes(const Shape& shape) { return voxels(shape) * sizeof(float); }

Axis chunk_axis(Axis axis, Index length, Chunking chunking) {
    // An exact chunk is blurred from all that reaches it, however faintly.
    if (chunking == Chunking::Exact && (length < axis.image || axis.periodic)) {
        axis.before = axis.psf - 1 - axis.origin;
        axis.after = axis.origin;
    }
    axis.image = length;
    axis.periodic = false;
    return axis;
}

/// For a flag: a little more than `bytes`, in few digits.
std::string enough(std::uint64_t bytes) {
    return bytes_argument(round_up(static_cast<Index>(bytes), bytes < 64 << 20 ? 1024 : 1 << 20));
}

/// Tries every layout with one kind of chunks.
class Search {
public:
    Search(Workload workload, Chunking chunking, const std::vector<DeviceUse>& devices, const BackendOf& backend_of)
        : workload_(std::move(workload)), blends_(chunking == Chunking::Blend), devices_(devices) {
        workload_.chunking = chunking;
        for (const DeviceUse& use : devices) backends_.push_back(&backend_of(use));
        try_whole();
        // On one device, chunks cannot beat the whole.
        if (!best || devices.size() > 1) try_chunks();
    }

    /// Says what the least demanding layout would have needed.
    DeviceFailure refusal(const Settings& settings) const;

    std::optional<Layout> best;

private:
    /// One length of chunk along one axis.
    struct Cut {
        Index length;
        /// There is one for each device and channel. It is zero where the backend has none.
        std::vector<std::vector<Index>> grids;
    };

    Shape image() const { return workload_.problems.front().shape(Space::Image); }

    void try_whole() {
        Layout layout{{image(), image()}};
        for (std::size_t device = 0; device < devices_.size(); ++device) {
            std::vector<Problem> problems = workload_.problems;
            for (Problem& problem : problems) problem = backends_[device]->fit(problem).value_or(Problem());
            admit(device, std::move(problems), layout);
        }
        consider(layout);
    }

    void try_chunks() {
        const Zyx<std::vector<Cut>> cuts{cuts_along(kAxisZ), cuts_along(kAxisY), cuts_along(kAxisX)};
        // A second slot takes memory, and only a card with memory of its own has transfers to hide.
        const bool transfers =
            std::ranges::any_of(devices_, [](const DeviceUse& use) { return !use.device.shares_host_memory; });
        for_each_point({std::ssize(cuts.z), std::ssize(cuts.y), std::ssize(cuts.x)}, [&](const Point& at) {
            for (int slots = 1; slots <= (transfers ? 2 : 1); ++slots)
                try_chunk({&cuts.z[at.z], &cuts.y[at.y], &cuts.x[at.x]}, slots);
        });
    }

    std::vector<Cut> cuts_along(int axis) const {
        const Problem& first = workload_.problems.front();
        const Index whole = image()[axis];
        const Index margin = blends_ ? workload_.margin[axis] : 0;
        // Below these, a chunk saves next to no memory and takes ever more time.
        Index shortest = blends_ ? 5 * margin / 2 : 8;
        for (const Problem& problem : workload_.problems) shortest = std::max(shortest, problem.axes[axis].psf / 4);
        // Terms are placed by the depth of the whole image, and wrap with it.
        if (first.terms > 1 && first.periodic()) return {};
        if (first.terms > 1 && axis == kAxisZ) shortest = whole;

        std::vector<Cut> cuts;
        for (Index count = 1;; count += 1 + count / 6) {
            const Index length = Tiling::length_for(whole, count, margin);
            if (count > 1 && length < shortest) return cuts;
            if (cuts.empty() || length < cuts.back().length) cuts.push_back(cut(axis, length));
            // With a narrow margin, the length never falls below the shortest.
            if (count >= whole) return cuts;
        }
    }

    Cut cut(int axis, Index length) const {
        Cut made{length};
        for (const Backend* backend : backends_) {
            std::vector<Index>& grids = made.grids.emplace_back();
            for (const Problem& problem : workload_.problems) {
                Problem line;
                line.axes[axis] = chunk_axis(problem.axes[axis], length, workload_.chunking);
                const std::optional<Problem> fitted = backend->fit(line);
                grids.push_back(fitted ? fitted->axes[axis].grid : 0);
            }
        }
        return made;
    }

    void try_chunk(const Zyx<const Cut*>& cuts, int slots) {
        const Shape chunk{cuts.z->length, cuts.y->length, cuts.x->length};
        Layout layout{{image(), chunk, blends_ ? workload_.margin : Shape()}};
        if (layout.whole() || layout.tiling.count() > kMostChunks) return;
        for (std::size_t device = 0; device < devices_.size(); ++device) {
            std::vector<Problem> problems;
            for (std::size_t c = 0; c < workload_.problems.size(); ++c) {
                Problem& problem =
                    problems.emplace_back(chunk_problem(workload_.problems[c], chunk, workload_.chunking));
                for (int axis = 0; axis < 3; ++axis) problem.axes[axis].grid = cuts[axis]->grids[device][c];
                problem.slot_count = devices_[device].device.shares_host_memory ? 1 : slots;
            }
            admit(device, std::move(problems), layout);
        }
        consider(layout);
    }

    /// Adds the device to the layout if it can transform these problems, and has room for them.
    void admit(std::size_t device, std::vector<Problem> problems, Layout& layout) {
        MemoryNeed most;
        for (const Problem& problem : problems) {
            if (voxels(problem.grid()) == 0 || !backends_[device]->takes(problem.grid())) return;
            const MemoryNeed need = backends_[device]->memory(problem);
            most = {std::max(most.total, need.total), std::max(most.largest, need.largest)};
        }
        if (device == 0 && (!least_device_ || most.total < least_device_->total)) least_device_ = most;
        if (most.total > devices_[device].room || most.largest > devices_[device].device.max_allocation_bytes) return;
        layout.devices.emplace_back(devices_[device]).bytes = most.total;
        layout.problems.push_back(std::move(problems));
    }

    /// Works out what the host holds, and says whether that fits.
    bool fits_host(Layout& layout) {
        std::uint64_t object = 0;
        for (const Problem& problem : workload_.problems)
            object = std::max(object, float_bytes(problem.shape(Space::Object)));
        const Problem& problem = workload_.problems.front();
        const bool exact = layout.exact();
        const int estimates = problem.accelerated() ? 2 : 1;
        // Only one exact volume is solved at a time. It has weights and a correction besides its guess.
        const std::uint64_t once =
            exact ? object * (3 + (keeps_estimate(problem) ? 1 : 0) + (problem.regularized() ? 1 : 0)) : 0;
        const std::uint64_t each = float_bytes(image()) * ((layout.whole() || exact ? 1 : 2) + workload_.kept_volumes);
        layout.checkpoint_bytes = layout.whole() ? 0 : exact ? object * estimates : float_bytes(image());

        std::uint64_t held = workload_.host_reserve;
        for (const DeviceUse& use : layout.devices) held += use.device.shares_host_memory ? use.bytes : 0;
        const std::uint64_t least = held + (layout.on_disk ? 0 : once + each);
        least_host_ = std::min(least_host_.value_or(least), least);
        if (least > workload_.host_room) return false;
        // Besides the volumes that are solved, one is read and one is written.
        const Index solved = layout.whole() ? std::ssize(layout.devices) : 1;
        layout.in_flight = std::min(workload_.volumes, solved + (layout.on_disk ? 1 : 2));
        if (!layout.on_disk)
            layout.in_flight = std::min(layout.in_flight, static_cast<Index>(1 + (workload_.host_room - least) / each));
        const std::uint64_t volumes = once + each * layout.in_flight;
        layout.host_bytes = held + (layout.on_disk ? 0 : volumes);
        layout.scratch_bytes = layout.on_disk ? volumes : 0;
        return true;
    }

    void consider(Layout layout) {
        // Devices that live on the host's memory may not all fit in it.
        for (bool fits = false; !fits && !layout.devices.empty();
             layout.devices.pop_back(), layout.problems.pop_back()) {
            std::vector<double> paces(layout.devices.size());
            std::ranges::transform(layout.devices, paces.begin(), usual_pace, &DeviceUse::device);
            for (const bool on_disk : {false, true}) {
                layout.on_disk = on_disk;
                if ((on_disk && workload_.kept_volumes > 0) || !fits_host(layout)) continue;
                fits = true;
                layout.usual_seconds = predicted_seconds(layout, workload_, paces);
                if (!best || layout.usual_seconds < best->usual_seconds) best = layout;
            }
        }
    }

    Workload workload_;
    bool blends_;
    const std::vector<DeviceUse>& devices_;
    std::vector<const Backend*> backends_;
    std::optional<MemoryNeed> least_device_;  ///< The least that the first device needs, if it can transform any chunk.
    std::optional<std::uint64_t> least_host_;  ///< The least that the host needs, among the layouts that fit a device.
};

DeviceFailure Search::refusal(const Settings& settings) const {
    const DeviceUse& first = devices_.front();
    const std::string task = fmt::format("Deconvolving {} voxels with a PSF of {}",
                                         format_shape(workload_.problems.front().shape(Space::Image)),
                                         format_shape(workload_.problems.front().shape(Space::Psf)));
    if (least_host_) {
        return {{Fault::Resource,
                 fmt::format("{} needs at least {} of the computer's memory, and may use {}.", task,
                             format_bytes(*least_host_), format_bytes(workload_.host_room)),
                 fmt::format(
                     "{}{}.",
                     settings.host_memory ? "Give --host-memory " + enough(*least_host_) + " or more"
                                          : "Use a computer with more memory",
                     settings.check ? ", or leave out the check, which holds several volumes" : ", or crop the PSF")},
                true};
    }
    if (!least_device_) {
        return {{Fault::Resource, fmt::format("{} takes longer transforms than {} can make.", task, first.device.name),
                 "Crop the PSF, or leave the device and the engine on auto."},
                false};
    }
    const MemoryNeed& need = *least_device_;
    if (need.total <= first.room) {
        return {{Fault::Resource,
                 fmt::format("{} needs {} of memory in one piece, and {} allows {}.", task, format_bytes(need.largest),
                             first.device.name, format_bytes(first.device.max_allocation_bytes)),
                 "Crop the PSF, or choose another device."},
                true};
    }
    return {
        {Fault::Resource,
         fmt::format("{} needs at least {} of memory on {}, and may use {}.", task, format_bytes(need.total),
                     first.device.name, format_bytes(first.room)),
         settings.memory == first.room ? fmt::format("Give --memory {} or more, or crop the PSF.", enough(need.total))
                                       : "Crop the PSF, or choose another device."},
        true};
}

}  // namespace

Problem chunk_problem(Problem whole, const Shape& chunk, Chunking chunking) {
    for (int axis = 0; axis < 3; ++axis) whole.axes[axis] = chunk_axis(whole.axes[axis], chunk[axis], chunking);
    if (chunking == Chunking::Blend) return whole;
    return {.axes = whole.axes,
            .scheme = Scheme::BlurOnly,
            .coverage = Coverage::Masked,
            .terms = whole.terms,
            .sampled = whole.sampled,
            .hazy = whole.hazy,
            .banded = whole.banded};
}

Layout lay_out(const Workload& workload, const std::vector<DeviceUse>& devices, const BackendOf& backend_of,
               const Settings& settings) {
    const auto blended = [&]() -> std::optional<Layout> {
        if (workload.kept_volumes > 0 || workload.problems.front().periodic()) return std::nullopt;
        // Chunks that nobody asked to blend overlap by half as much again, which makes them three times as close.
        Workload wide = workload;
        if (workload.chunking == Chunking::Auto) wide.margin = workload.margin + middle(workload.margin);
        return Search(wide, Chunking::Blend, devices, backend_of).best;
    };
    if (const auto layout = workload.chunking == Chunking::Blend ? blended() : std::nullopt) return *layout;
    Search exact(workload, Chunking::Exact, devices, backend_of);
    if (!exact.best) throw exact.refusal(settings);
    const auto other = workload.chunking != Chunking::Blend && !exact.best->whole() ? blended() : std::nullopt;
    if (!other) return *exact.best;
    const double slowdown = exact.best->usual_seconds / other->usual_seconds;
    if (workload.chunking == Chunking::Auto && slowdown > kNotableSlowdown) return *other;
    exact.best->exact_slowdown = slowdown;
    return *exact.best;
}

}  // namespace parfocal
