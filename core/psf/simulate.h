// Simulates an acquisition whose true object is known, for teaching and for tests. It invents a specimen of glowing
// voxels, and images it with a simple PSF of its own.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <random>

#include "core/base/monitor.h"
#include "core/base/shape.h"
#include "core/image/image_info.h"
#include "core/image/volume.h"

namespace parfocal {

constexpr Zyx<double> kSimulatedVoxelUm{0.2, 0.08, 0.08};

/// A cell has filaments, hollow vesicles and puncta. Filaments run on past the field of view.
enum class Specimen : std::uint8_t { Cell, Beads, Filaments, Chart };

/// Maps the Z, Y and X of each glowing voxel to its brightness.
using Emitters = std::map<std::array<Index, 3>, float>;

Emitters make_specimen(Specimen specimen, const Shape& shape, std::mt19937& random);

struct WidefieldOptics {
    double numerical_aperture = 1.3;
    double immersion_index = 1.515;
    double wavelength_um = 0.52;
    double spherical_waves = 0;  ///< This is the spherical aberration, in waves RMS.
};

/// Computes scalar diffraction from a clear circular pupil, sampled at the voxel centres. The PSF sums to 1, and its
/// origin is the voxel shape / 2.
Volume widefield_psf(const Shape& shape, const Zyx<double>& voxel_um, const WidefieldOptics& optics = {});

struct SimulationOptions {
    Shape shape{40, 192, 192};
    double peak_photons = 2000;  ///< The brightest voxel expects this many.
    std::uint32_t seed = 1;
    Specimen specimen = Specimen::Cell;
    Modality modality = Modality::Widefield;
    double numerical_aperture = 1.3;
    double background = 0;                        ///< Every voxel expects this many more photons.
    double offset = 0, gain = 1, read_noise = 0;  ///< These describe the camera, in counts.
    double spherical_waves = 0;
};

struct Simulation {
    Volume image;  ///< The image is in counts, with the camera's offset, gain and noise.
    Volume psf;
    Volume truth;              ///< This is the object within the field of view, in the image's units.
    VoxelSize voxel_um;        ///< This is the size for the PSF and the truth, which are always upright.
    std::optional<Skew> skew;  ///< A light sheet scans at an angle. The truth then lies as the deskewed image does.
    VoxelSize scanned_voxel_um;
};

/// Returns the simulator's PSF, for an oil lens and green light. Any modality but widefield and light sheet is taken as
/// ideal confocal.
Volume simulated_psf(Modality modality, double numerical_aperture, double spherical_waves = 0);

Simulation simulate(const SimulationOptions& options = {}, const Monitor& monitor = {});

}  // namespace parfocal
