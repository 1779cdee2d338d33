#include "core/job/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/filters/hot_pixels.h"
#include "core/filters/plane_levels.h"
#include "core/image/smooth.h"
#include "core/image/statistics.h"

namespace parfocal {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// How far from their middle, in voxels, those lie that are brighter than half way to the peak.
double spread(const Volume& volume) {
    const Statistics found = statistics(volume);
    Zyx<double> sums;
    double squares = 0, count = 0;
    for_each_point(volume.shape(), [&](const Point& at) {
        if (!(volume[at] > (found.max + found.sum / static_cast<double>(found.finite)) / 2)) return;
        for (int axis = 0; axis < 3; ++axis) {
            sums[axis] += static_cast<double>(at[axis]);
            squares += static_cast<double>(at[axis] * at[axis]);
        }
        ++count;
    });
    return std::sqrt(squares / count - std::pow(std::hypot(sums.z, sums.y, sums.x) / count, 2) + 0.25);
}

/// Whether a plane far from the focus has about the light of the plane in it, as under a widefield lens.
bool passes_haze(const Psf& psf) {
    const Shape& shape = psf.values.shape();
    const auto light = [&](Index z) {
        Statistics found;
        found.add(std::span(psf.values.view().row(z, 0), static_cast<std::size_t>(shape.y * shape.x)));
        return found.sum;
    };
    return shape.z >= 9 && light(psf.origin.z / 3) > 0.5 * light(psf.origin.z);
}

class Preparation {
public:
    Preparation(const Job& job, const VolumeId& id, const Psf& psf, const Monitor& monitor)
        : job_(job),
          settings_(job.settings),
          id_(id),
          psf_(psf),
          monitor_(monitor),
          name_(job.volume_name(id)),
          image_(job.read_input(id)) {}

    Input run(std::optional<Precedent> precedent) {
        mark_unmeasured();
        input_.camera = estimate_camera(image_);
        check_swap();
        const bool find_hot = settings_.hot_pixels.value_or(!settings_.saturation);
        if (find_hot) input_.hot_pixels = remove_hot_pixels(image_, psf_, input_.camera);
        // Within a quarter of the earlier frame's light.
        if (precedent) {
            const Statistics found = statistics(image_);
            if (!(std::abs((found.sum / static_cast<double>(found.finite) - precedent->offset) / precedent->mean - 1) <
                  0.25))
                precedent.reset();
        }
        input_.followed = precedent.has_value();
        choose_levels(precedent);
        correct_planes();
        input_.data = measure(std::move(image_));
        check_light();
        input_.iterations = settings_.iterations                     ? settings_.iterations
                            : precedent && precedent->iterations > 0 ? precedent->iterations
                                                                     : count_without_search();
        return std::move(input_);
    }

private:
    void mark_unmeasured() {
        if (const Index count =
                std::ranges::count_if(image_.values(), [](float value) { return !std::isfinite(value); });
            count > 0)
            monitor_.warn(
                {"not-finite",
                 fmt::format("{} holds {} voxels that are NaN or infinite. They are restored from those around them.",
                             name_, count)});
        if (job_.mask) {
            const Selection selection = job_.selection();
            const VolumeId source = selection.source(id_);
            const ImageInfo& info = job_.mask->info();
            Volume mask(image_.shape());
            job_.mask->read({source.t % info.times, source.c % info.channels}, selection.box.origin, mask.view());
            std::ranges::transform(image_.values(), mask.values(), image_.values().begin(),
                                   [](float value, float keep) { return std::abs(keep) > 0 ? value : kNan; });
        }
        if (!settings_.saturation && !settings_.background && zeros_are_padding(image_)) {
            std::ranges::replace(image_.values(), 0.0F, kNan);
            monitor_.warn(
                {"zero-padding", fmt::format("{} has exact zeros far below all its other values. They are taken as not "
                                             "measured; set the saturation to none if they are data.",
                                             name_)});
        }
        input_.saturation = settings_.saturation ? settings_.saturation : find_ceiling(image_, job_.image->info().type);
        if (input_.saturation == kNeverSaturated) input_.saturation.reset();
        if (!input_.saturation) return;
        // Rounded as the image's values were, so that a level typed from the image's own maximum matches it.
        const auto clipped = [ceiling = static_cast<float>(*input_.saturation)](float value) {
            return value >= ceiling && std::isfinite(value);
        };
        const Index count = std::ranges::count_if(image_.values(), clipped);
        std::ranges::replace_if(image_.values(), clipped, kNan);
        if (count >= 5) {
            monitor_.warn(
                {"saturated", fmt::format("{} has {} voxels at the ceiling of {:g}. They are restored from those "
                                          "around them, but their intensity is a guess. Expose less next time.",
                                          name_, count, *input_.saturation)});
        }
    }

    void check_swap() const {
        // An image that looks like a PSF is small, and only that is worth a pass over it.
        if (job_.psfs.empty() || voxels(image_.shape()) > 8 * voxels(psf_.values.shape())) return;
        const double own = spread(image_);
        if (own < 5 && spread(smoothed(psf_.values)) > 2.5 * own + 2)
            monitor_.warn({"swapped", fmt::format("{} shows one small spot, and its PSF much more than that. Check "
                                                  "that the two files are not swapped.",
                                                  name_)});
    }

    void choose_levels(const std::optional<Precedent>& precedent) {
        const Camera& camera = input_.camera;
        input_.offset = settings_.offset.value_or(settings_.background ? 0 : camera.offset);
        input_.background = settings_.background.value_or(std::max(camera.darkest - input_.offset, 0.0));
        if (precedent) std::tie(input_.offset, input_.background) = std::tie(precedent->offset, precedent->background);
        if (input_.offset == 0) return;
        for (float& value : image_.values()) value -= static_cast<float>(input_.offset);
    }

    void correct_planes() {
        const bool suspect = settings_.z_correction != ZCorrection::Bleaching && passes_haze(psf_);
        if (const double loss = suspect ? apparent_bleaching(image_, input_.background) : 0; loss > 0) {
            monitor_.warn({"bleaching", fmt::format("{} fades by {:.0f} % from its first plane to its last. If that is "
                                                    "bleaching, correct it (--z-correction bleaching).",
                                                    name_, 100 * loss)});
        }
        if (settings_.z_correction == ZCorrection::None) return;
        const PlaneLevels levels(image_.view(), input_.background);
        if (!levels.known()) {
            monitor_.warn({"not-evened", fmt::format("{} has under five planes, or one without light, so its planes "
                                                     "are not evened out. Crop off empty planes.",
                                                     name_)});
        }
        levels.correct(image_, settings_.z_correction == ZCorrection::Bleaching);
    }

    void check_light() const {
        const Measurement& data = input_.data;
        if (data.unmeasured == voxels(data.values.shape())) {
            throw Error(Fault::File,
                        fmt::format("No voxel of {} is measured: each is NaN, saturated or masked out.", name_),
                        "Check the image, the saturation level and the mask, which must be zero only where a voxel is "
                        "not measured.");
        }
        if (data.mean == 0) {
            monitor_.warn({"no-light", fmt::format("{} holds no value above {}, so its result is zero.", name_,
                                                   input_.offset == 0 ? "zero" : "its offset")});
        } else if (data.mean < 0.9 * input_.background) {
            monitor_.warn(
                {"background-too-high",
                 fmt::format(
                     "The background of {:g} is above the mean of {}, {:.4g}, so dim structures will vanish. Lower it.",
                     input_.background, name_, data.mean)});
        }
    }

    std::optional<Index> count_without_search() const {
        const Noise noise = input_.camera.noise;
        if (input_.data.mean == 0) return 1;
        // Its overshoot raises the deviance while the true error still falls.
        if (settings_.method == Method::WienerButterworth)
            return passes_haze(psf_) ? usual_iterations(settings_.method) : 3;
        if (noise == Noise::Independent) return std::nullopt;
        // Without haze to clear, a PSF needs far fewer.
        const Index usual = usual_iterations(settings_.method);
        const Index count = std::min(noise == Noise::None ? 4 * usual
                                     : passes_haze(psf_)  ? usual
                                                          : divide_up(2 * usual, 5),
                                     most_iterations(settings_.method));
        const auto [code, cause] = noise == Noise::None ? std::pair{"noise-free", "has next to no noise to stop for"}
                                   : noise == Noise::Shared
                                       ? std::pair{"noise-shared",
                                                   "has noise that neighbouring voxels share, as after deskewing or "
                                                   "denoising, which misleads the automatic stop"}
                                       : std::pair{"too-small", "is too small for the automatic stop"};
        monitor_.warn({code, fmt::format("{} {}. It gets {} iterations; set another count if that looks wrong.", name_,
                                         cause, count)});
        return count;
    }

    const Job& job_;
    const Settings& settings_;
    VolumeId id_;
    const Psf& psf_;
    const Monitor& monitor_;
    std::string name_;
    Volume image_;
    Input input_;
};

}  // namespace

Input prepare_input(const Job& job, const VolumeId& id, const Psf& psf, const Monitor& monitor,
                    const std::optional<Precedent>& precedent) {
    return Preparation(job, id, psf, monitor).run(precedent);
}

Index most_iterations(Method method) {
    return method == Method::Accelerated ? 200 : method == Method::RichardsonLucy ? 1000 : 6;
}

Index usual_iterations(Method method) {
    return method == Method::Accelerated ? 25 : method == Method::RichardsonLucy ? 80 : 5;
}

}  // namespace parfocal
