#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace parfocal {

enum class Modality : std::uint8_t { Widefield, Confocal, SpinningDisk, TwoPhoton, LightSheet };

/// In the order of Modality, as the command line takes them.
constexpr std::array kModalityNames{"widefield", "confocal", "spinning-disk", "two-photon", "light-sheet"};

/// How one channel was acquired, as far as that is known.
struct Optics {
    std::optional<Modality> modality;
    std::optional<double> numerical_aperture, immersion_index, sample_index;
    std::optional<double> emission_nm, excitation_nm;
    std::optional<double> pinhole_au;  ///< Its diameter, in Airy units of the emitted light.
    std::optional<double> sheet_um;    ///< The light sheet's thickness at half maximum.
    std::optional<double> depth_um;    ///< Below the coverslip.
    /// These two are only passed on. The pinhole's own diameter says little without the scan head's magnification,
    /// which no file states.
    std::optional<double> magnification, pinhole_um;

    bool operator==(const Optics&) const = default;
};

}  // namespace parfocal
