// Models the PSF of a microscope from its optics, for users who have no measured one.
#pragma once

#include <string>
#include <vector>

#include "core/base/monitor.h"
#include "core/image/image_info.h"
#include "core/psf/two_scales.h"

namespace parfocal {

/// The unit of brightness under a modelled widefield PSF: an even layer of this thickness keeps its value.
constexpr double kUnitLayerUm = 10;

/// Returns the flags, such as "na", of the settings that a model needs and lacks. A `flat` image has only one plane.
std::vector<std::string> missing_optics(const Optics& optics, const VoxelSize& voxel_um, bool flat);

/// Fills in what has a usual value, and warns of each that matters unless it is going to be `fitted`. Throws if the
/// optics are impossible.
Optics complete_optics(Optics optics, const Monitor& monitor, bool fitted = false);

/// Models a PSF in a box of any size, integrated over each pixel. It sums to 1, and its brightest plane is shape / 2.
Volume model_psf(const PsfParameters& parameters, const Shape& shape, const Zyx<double>& voxel_um,
                 const Monitor& monitor = {});

/// Returns how many PSFs it takes to follow the mismatch of the indices through a stack of that thickness.
int layers_for(const Optics& optics, double thickness_um);

/// Makes PSFs for one image. They all have one box, so that a fitted one can take the ideal one's place in a plan.
class PsfModel {
public:
    enum class Form : std::uint8_t {
        TwoScales,  ///< A widefield PSF is as deep as the image needs. Other kinds have no haze to split off.
        OneScale,
        Simple,  ///< It has one scale, is no larger than the image, and its sum is the unit of brightness.
    };

    /// The box suits these `parameters`. Several `layers` lie at depths from the image's first plane to its last, and
    /// the optics give the depth of the middle plane. With a `shear` there must be one layer of one scale, and the
    /// voxel is upright.
    PsfModel(const PsfParameters& parameters, const Shape& image, const Zyx<double>& voxel_um, int layers, Form form,
             const std::optional<Shear>& shear = {});

    Psf psf(const PsfParameters& parameters, const Monitor& monitor = {}) const;
    /// Gives the PSF before any shear.
    Psf upright(const PsfParameters& parameters, const Monitor& monitor = {}) const;
    /// Gives only the part of the middle plane's PSF that is near the focus, on one thread.
    Psf core(const PsfParameters& parameters) const;
    /// Gives the PSF in one array, as deep as the image needs, for saving it.
    Volume whole(const PsfParameters& parameters, const Monitor& monitor = {}) const;
    /// Says in words what a value of the result stands for.
    std::string unit() const;

private:
    Volume sample(const PsfParameters& parameters, int threads) const;
    Psf as_scanned(Psf upright) const;

    Shape image_, box_;
    Zyx<double> voxel_um_;
    int layers_;
    bool in_layer_units_;
    std::optional<CoreWindow> window_;
    std::optional<Shear> shear_;
};

/// Returns the largest voxel that records all that the lens passes, if the aperture, index and wavelength are known.
std::optional<Zyx<double>> nyquist_um(const Optics& optics);

}  // namespace parfocal
