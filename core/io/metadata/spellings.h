// Understands units, optics and colours in the many ways in which the makers' files spell them.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "core/image/image_info.h"

namespace parfocal {

/// Returns the micrometres in a unit of length, or nothing for "pixel" and other words that are no length.
std::optional<double> micrometres_per(std::string_view unit);
/// Converts `value` from `unit` to micrometres. Returns nothing unless that can be the size of a voxel.
std::optional<double> voxel_length(std::optional<double> value, std::string_view unit);
/// Returns the time between frames in seconds, if both it and its unit are known.
std::optional<double> frame_seconds(const Calibration& calibration);

/// Understands the names that OME, Huygens and Imaris give to kinds of microscope.
std::optional<Modality> modality_named(std::string_view name);

/// Takes OME's AcquisitionMode, IlluminationType and ContrastMethod of a channel, which Zeiss uses too.
void take_channel_kind(Optics& optics, std::string_view mode, std::string_view illumination, std::string_view contrast);

/// A laser excites by two photons if its wavelength lies above both this one, in nm, and the light that is detected.
constexpr double kShortestPulsedLaser = 679;

/// Returns the refractive index for a word such as "Oil", "GLYC", "W" or "DRY".
std::optional<double> index_of_medium(std::string_view medium);

/// Fills what `optics` lacks from the objective's name: "Plan-Apochromat 63x/1.40 Oil DIC". The name's medium also
/// replaces an index of 1, which is what some programs write until they are told better.
void complete_from_objective(Optics& optics, std::string_view name);

/// Finds the unsigned numbers in free text such as "BP 560-615".
std::vector<double> numbers_in(std::string_view text);
/// Returns the middle of a band, or the one number that the text has.
std::optional<double> wavelength_in(std::string_view text);

/// Understands "#RRGGBB", "#AARRGGBB", and the names of the primary and secondary colours.
Colour colour_named(std::string_view name);
/// Turns 0x00BBGGRR into 0xRRGGBB.
constexpr std::uint32_t from_bgr(std::uint32_t bgr) { return (bgr & 255) << 16 | (bgr & 0xFF00) | (bgr >> 16 & 255); }

/// These are the colours of the channels that the samples of a colour camera become.
constexpr std::array<std::uint32_t, 3> kPrimaries{0xFF0000, 0x00FF00, 0x0000FF};

/// Makes each channel into `samples` channels, which are red, green, blue and so on.
void split_into_primaries(ImageInfo& info, Index samples);

/// Makes the warning for an image that the microscope's software has already restored.
Warning already_processed(const std::string& file, std::string_view how);

}  // namespace parfocal
