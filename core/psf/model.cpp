#include "core/psf/model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/image/statistics.h"
#include "core/psf/focus.h"
#include "core/psf/microscope.h"
#include "core/psf/passband.h"
#include "core/psf/prepare.h"
#include "core/psf/shear.h"

namespace parfocal {
namespace {

/// How far the edge of the cone of light moves sideways for each step along the axis.
double cone_slope(const Optics& optics) {
    const double sine = *optics.numerical_aperture / *optics.immersion_index;
    return std::min(sine / std::sqrt(1 - sine * sine), 1.5);
}

/// The lens travels `planes` steps, and its focus a little more or less than that in the specimen.
double specimen_um(const Optics& optics, Index planes, double step_um) {
    return static_cast<double>(planes) * step_um * *optics.sample_index / *optics.immersion_index;
}

CoreWindow core_window(const Optics& optics, const Zyx<double>& voxel_um, const Shape& image) {
    const double width = 0.52 * *wavelength_um(optics) / *optics.numerical_aperture;
    const double half_light = 0.7 * *optics.numerical_aperture / *optics.immersion_index;
    return {{0.9 * depth_of_focus(optics) / voxel_um.z, width / voxel_um.y, width / voxel_um.x},
            half_light / std::sqrt(1 - half_light * half_light) * voxel_um.z / voxel_um.x,
            image};
}

/// The box that holds a PSF of one scale. It reaches at most `farthest` voxels each way.
Shape box_for(const Optics& optics, const Zyx<double>& voxel_um, double thickness_um, const Shape& farthest) {
    const Modality modality = *optics.modality;
    double half_depth =
        (modality == Modality::Widefield || modality == Modality::SpinningDisk ? 8 : 4) * depth_of_focus(optics);
    half_depth += std::min(std::abs(*optics.immersion_index - *optics.sample_index) * (*optics.depth_um + thickness_um),
                           half_depth);
    if (modality == Modality::LightSheet) half_depth = std::min(1.5 * *optics.sheet_um, 2 * half_depth);
    const auto side = [&](int axis, double half_um) {
        return 2 * std::min(static_cast<Index>(std::ceil(half_um / voxel_um[axis])), farthest[axis]) + 1;
    };
    const Index planes = side(kAxisZ, half_depth), half_planes = planes / 2;
    const double half_width = static_cast<double>(half_planes) * voxel_um.z * cone_slope(optics) +
                              5 * *wavelength_um(optics) / *optics.numerical_aperture;
    return {planes, side(kAxisY, half_width), side(kAxisX, half_width)};
}

void scale(Volume& values, double factor) {
    for (float& value : values.values()) value = static_cast<float>(value * factor);
}

/// Astigmatism and coma take long to compute, and hardly change the light far from the focus. So they are left out
/// there.
Volume in_box(const PsfParameters& parameters, const Shape& shape, const Zyx<double>& voxel_um) {
    const CoreWindow window = core_window(parameters.optics, voxel_um, shape);
    const Box near = box_around(middle(shape), window.box(), shape);
    if (parameters.modes == LensModes{} || near.shape == shape)
        return image_of_point(parameters, {.shape = shape, .voxel_um = voxel_um});
    const auto outside = [&](const Zyx<double>& offset) { return 1 - window(offset); };
    Volume psf = image_of_point({parameters.optics, {}, parameters.downwards},
                                {.shape = shape, .voxel_um = voxel_um, .window = outside});
    const Volume core = image_of_point(parameters, {.shape = near.shape, .voxel_um = voxel_um, .window = window});
    for_each_point(near.shape, [&](const Point& at) { psf[near.origin + at] += core[at]; });
    return psf;
}

}  // namespace

std::vector<std::string> missing_optics(const Optics& optics, const VoxelSize& voxel_um, bool flat) {
    const Modality modality = optics.modality.value_or(Modality::Widefield);
    std::vector<std::string> missing;
    if (modality == Modality::Other) return missing;
    for (const auto& [name, known] : {std::pair{"na", optics.numerical_aperture.has_value()},
                                      {"immersion-index", optics.immersion_index.has_value()},
                                      {"emission-nm", optics.emission_nm || modality == Modality::TwoPhoton},
                                      {"excitation-nm", optics.excitation_nm || !is_scanned(modality)},

                                      {"voxel-size", voxel_um.x && voxel_um.y && (voxel_um.z || flat)}}) {
        if (!known) missing.emplace_back(name);
    }
    return missing;
}

Optics complete_optics(Optics optics, const Monitor& monitor, bool fitted) {
    if (*optics.numerical_aperture >= *optics.immersion_index) {
        throw Error(Fault::Usage,
                    fmt::format("The NA of {:g} is not below the immersion index of {:g}, which no lens can do.",
                                *optics.numerical_aperture, *optics.immersion_index),
                    "Correct --na or --immersion-index: air is 1, water 1.33 and oil 1.515.");
    }
    if (optics.modality == Modality::Other) {
        throw Error(Fault::Usage, "Parfocal has no model of this kind of microscope, such as STED, SoRa or re-scan.",
                    "Give a PSF that was measured on it with --psf FILE, or name another kind with --modality.");
    }
    std::vector<std::string> assumed;
    if (!optics.modality) assumed.emplace_back("a widefield microscope (--modality)");
    optics.modality = optics.modality.value_or(Modality::Widefield);
    if (has_pinhole(optics.modality) && !optics.pinhole_au) {
        if (!fitted) assumed.emplace_back("a pinhole of 1 Airy unit (--pinhole-au)");
        optics.pinhole_au = 1;
    }
    if (optics.modality == Modality::LightSheet && !optics.sheet_um) {
        // A lens of lower aperture goes with a wider field, which needs a thicker sheet.
        optics.sheet_um = std::round(13 * std::sqrt(depth_of_focus(optics))) / 10;
        if (!fitted) assumed.push_back(fmt::format("a light sheet {:g} µm thick (--sheet-um)", *optics.sheet_um));
    }
    if (!fitted && optics.depth_um.value_or(0) > 0 && !optics.sample_index)
        assumed.emplace_back("a specimen with the immersion's index (--sample-index)");
    optics.sample_index = optics.sample_index.value_or(*optics.immersion_index);
    if (!fitted && !optics.depth_um && std::abs(*optics.sample_index - *optics.immersion_index) > 0.01)
        assumed.emplace_back("a specimen right at the coverslip (--depth-um)");
    optics.depth_um = optics.depth_um.value_or(0);
    if (!assumed.empty())
        monitor.warn({"optics-assumed", fmt::format("The PSF model assumes {}. If that is wrong, give the right value.",
                                                    fmt::join(assumed, " and "))});
    return optics;
}

Volume model_psf(const PsfParameters& parameters, const Shape& shape, const Zyx<double>& voxel_um,
                 const Monitor& monitor) {
    monitor.check();
    return prepare_psf(in_box(parameters, shape, voxel_um), true, "that was modelled").values;
}

int layers_for(const Optics& optics, double thickness_um) {
    // Between two PSFs that are this many waves apart, the mixture is within a few percent of the true one.
    constexpr double kWavesApart = 0.15;
    const double waves = thickness_um * mismatch_waves_per_um(optics, *wavelength_um(optics));
    return waves < kWavesApart ? 1 : std::min(static_cast<int>(waves / kWavesApart + 1.5), 8);
}

PsfModel::PsfModel(const PsfParameters& parameters, const Shape& image, const Zyx<double>& voxel_um, int layers,
                   Form form, const std::optional<Shear>& shear)
    : image_(image),
      voxel_um_(voxel_um),
      layers_(layers),
      in_layer_units_(parameters.optics.modality == Modality::Widefield && image.z > 1 && form != Form::Simple),
      shear_(shear) {
    const Optics& optics = parameters.optics;
    if (in_layer_units_ && form == Form::TwoScales) {
        box_ = window_.emplace(core_window(optics, voxel_um, image)).box();
        return;
    }
    Shape farthest{image.z > 1 ? 64 : 0, 127, 127};
    // Where the sum of the PSF is the unit of brightness, its box must not depend on the crop.
    if (in_layer_units_ || form == Form::Simple) farthest = overlap({{}, farthest}, {{}, image - Shape{1, 1, 1}}).shape;
    box_ = box_for(optics, voxel_um, specimen_um(optics, image.z - 1, voxel_um.z), farthest);
    const Psf untrimmed = upright(parameters);
    const Box lit = lit_box(untrimmed, 0.002);
    for (int axis = 0; axis < 3; ++axis) {
        const Index origin = untrimmed.origin[axis] - lit.origin[axis];
        box_[axis] = 2 * std::max(origin, lit.shape[axis] - 1 - origin) + 1;
    }
}

Volume PsfModel::sample(const PsfParameters& parameters, int threads) const {
    if (!window_) return in_box(parameters, box_, voxel_um_);
    return image_of_point(parameters, {.shape = box_, .voxel_um = voxel_um_, .window = *window_, .threads = threads});
}

Psf PsfModel::as_scanned(Psf upright) const { return shear_ ? sheared(std::move(upright), *shear_) : upright; }

Psf PsfModel::psf(const PsfParameters& parameters, const Monitor& monitor) const {
    return as_scanned(upright(parameters, monitor));
}

Psf PsfModel::upright(const PsfParameters& parameters, const Monitor& monitor) const {
    const Optics& optics = parameters.optics;
    const double thickness = specimen_um(optics, image_.z - 1, voxel_um_.z) * (parameters.downwards ? -1 : 1);
    Psf made{Volume(box_), middle(box_)};
    for (int layer = 0; layer < layers_; ++layer) {
        monitor.check();
        PsfParameters there = parameters;
        if (layers_ > 1)
            there.optics.depth_um =
                std::max(*optics.depth_um + thickness * (static_cast<double>(layer) / (layers_ - 1) - 0.5), 0.0);
        Volume& values = made.layers.emplace_back(sample(there, 0));
        if (!in_layer_units_) scale(values, 1 / statistics(values).sum);
        for_each_point(box_, [&](const Point& at) { made.values[at] += values[at] / static_cast<float>(layers_); });
    }
    if (layers_ == 1) made.layers.clear();
    if (window_) {
        const Shape& binning = window_->binning;
        const auto times_binning = [&](const Zyx<double>& lengths) {
            return Zyx<double>{lengths.z * static_cast<double>(binning.z), lengths.y * static_cast<double>(binning.y),
                               lengths.x * static_cast<double>(binning.x)};
        };
        const auto outside = [&](const Zyx<double>& offset) {
            return static_cast<double>(binning.z) * (1 - (*window_)(times_binning(offset)));
        };
        made.coarse = join_scales(made,
                                  image_of_point({optics, {}, parameters.downwards},
                                                 {window_->coarse_box(image_), times_binning(voxel_um_), 8, outside}),
                                  binning);
    }
    const double light = statistics(made.values).sum;
    scale(made.values, 1 / light);
    for (Volume& layer : made.layers) scale(layer, 1 / light);
    if (window_) made.passband = find_passband(made);
    if (in_layer_units_) made.brightness = kUnitLayerUm / (light * voxel_um_.z);
    return made;
}

Psf PsfModel::core(const PsfParameters& parameters) const {
    const Shape box = overlap({{}, box_}, {{}, core_window(parameters.optics, voxel_um_, image_).box()}).shape;
    return as_scanned(prepare_psf(window_
                                      ? sample(parameters, 1)
                                      : image_of_point(parameters, {.shape = box, .voxel_um = voxel_um_, .threads = 1}),
                                  true, "that was modelled"));
}

Volume PsfModel::whole(const PsfParameters& parameters, const Monitor& monitor) const {
    if (!window_) return model_psf(parameters, box_, voxel_um_, monitor);
    const Index planes = std::clamp<Index>(image_.z - 1, std::min<Index>(2 * window_->reach.z, 64), 64);
    const double half_width = static_cast<double>(planes) * voxel_um_.z * cone_slope(parameters.optics);
    const auto side = [&](int axis) {
        return 2 * std::min<Index>(std::llround(half_width / voxel_um_[axis]) + window_->reach[axis], 160) + 1;
    };
    return model_psf(parameters, {2 * planes + 1, side(kAxisY), side(kAxisX)}, voxel_um_, monitor);
}

std::string PsfModel::unit() const {
    return in_layer_units_ ? fmt::format("an even layer {:g} µm thick keeps its value", kUnitLayerUm)
                           : "the PSF sums to 1";
}

std::optional<Zyx<double>> nyquist_um(const Optics& optics) {
    if (!optics.numerical_aperture || !optics.immersion_index || !wavelength_um(optics) ||
        *optics.numerical_aperture >= *optics.immersion_index)
        return std::nullopt;
    const double photons = optics.modality == Modality::TwoPhoton ? 1.5 : 1;
    const double lateral = *wavelength_um(optics) / (4 * *optics.numerical_aperture) / photons;
    return Zyx<double>{depth_of_focus(optics) / 2 / photons, lateral, lateral};
}

}  // namespace parfocal
