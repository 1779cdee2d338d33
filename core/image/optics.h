// Describes how one channel was acquired, as far as that is known. PSFs are modelled from it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace parfocal {

/// Airyscan is the sum of that detector's elements, each moved back to its place. Other is a kind that Parfocal has no
/// model of, such as STED, SoRa or re-scan.
enum class Modality : std::uint8_t { Widefield, Confocal, SpinningDisk, TwoPhoton, LightSheet, Airyscan, Other };

/// The command line takes these names. They are in the order of Modality.
constexpr std::array kModalityNames{"widefield",   "confocal", "spinning-disk", "two-photon",
                                    "light-sheet", "airyscan", "other"};

constexpr bool has_pinhole(std::optional<Modality> kind) {
    return kind == Modality::Confocal || kind == Modality::SpinningDisk;
}
constexpr bool is_scanned(std::optional<Modality> kind) {
    return has_pinhole(kind) || kind == Modality::TwoPhoton || kind == Modality::Airyscan;
}

struct Optics {
    std::optional<Modality> modality;
    std::optional<double> numerical_aperture, immersion_index, sample_index;
    std::optional<double> emission_nm, excitation_nm;
    std::optional<double> pinhole_au;  ///< The pinhole's diameter is in Airy units of the emitted light.
    std::optional<double> sheet_um;    ///< The light sheet is this thick at half maximum.
    std::optional<double> depth_um;    ///< The specimen lies this far below the coverslip.
    /// These two give the pinhole of a spinning disk. That of a scanner also depends on the scan head's own
    /// magnification, which no file states.
    std::optional<double> magnification, pinhole_um;
    bool transmitted = false;  ///< It is bright-field, DIC or phase contrast, which no PSF describes.

    bool operator==(const Optics&) const = default;
};

/// No dye emits light of a much shorter wavelength than it absorbs, unless it absorbs two photons at once.
inline bool absorbs_two_photons(const Optics& optics) {
    return optics.modality.value_or(Modality::Confocal) == Modality::Confocal && optics.emission_nm &&
           optics.excitation_nm > 1.15 * *optics.emission_nm;
}

/// The wavefront's error in waves RMS: astigmatism along the axes and along the diagonals, and coma along X and Y.
using LensModes = std::array<double, 4>;

/// All that a modelled PSF depends on, besides its voxels. The optics are complete.
struct PsfParameters {
    Optics optics;
    LensModes modes{};
    bool downwards = false;  ///< The last plane is the one nearest the coverslip.

    bool operator==(const PsfParameters&) const = default;
};

}  // namespace parfocal
