// Everything that a user chooses for a run, and the declaration of each such setting.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/compute/device.h"
#include "core/compute/problem.h"
#include "core/filters/filter_step.h"
#include "core/image/image_info.h"
#include "core/settings/selection.h"

namespace parfocal {

enum class Method : std::uint8_t { Accelerated, RichardsonLucy, WienerButterworth };
enum class ZCorrection : std::uint8_t { Auto, None, Flicker, Bleaching };

enum class ZDirection : std::uint8_t { Auto, Up, Down };
enum class Chunking : std::uint8_t { Exact, Blend, Auto };

constexpr double kNeverSaturated = std::numeric_limits<double>::infinity();

/// A scan at this angle runs along the lens's axis.
constexpr double kNotSkewed = 90;

/// As a background, this keeps all light in the result.
constexpr double kKeepBackground = -1;

/// A prior that takes the place of the smoothing, with the words for it in a paper.
struct OtherPrior {
    Prior prior;
    std::string name, authors, reference;
};

/// Each member starts with its default. What is empty is automatic, or is taken from the file. settings.cpp says what
/// each means.
struct Settings {
    Method method = Method::Accelerated;
    std::optional<Index> iterations;
    double tv = 0;
    std::optional<double> background = kKeepBackground;
    std::optional<double> saturation;
    Boundary boundary = Boundary::Open;
    bool psf_as_is = false;
    VoxelSize voxel_size;
    std::string device = "auto";  ///< Several are joined by commas.
    std::optional<Engine> engine;
    Crop crop;
    Picks channels, times;
    std::optional<double> offset;
    std::optional<bool> hot_pixels;
    ZCorrection z_correction = ZCorrection::Auto;
    std::optional<double> smoothing;
    double sharpness = 0;
    bool same_smoothing = false;
    bool check = false;
    SampleType dtype = SampleType::Float32;
    std::optional<std::uint64_t> memory, host_memory;
    Chunking chunking = Chunking::Auto;

    std::optional<Modality> modality;
    std::optional<double> na, immersion_index, sample_index, pinhole_au, sheet_um, depth_um;
    std::vector<double> emission_nm, excitation_nm;  ///< Zero leaves a channel to the file.
    ZDirection z_direction = ZDirection::Auto;
    Index depth_psfs = 0;
    std::optional<bool> fit_psf;
    bool simple_psf = false;

    std::optional<Index> series;
    std::string axes;  ///< See core/io/axes.h.
    std::optional<double> skew_deg;
    std::optional<int> skew_axis;
    ResultGeometry geometry = ResultGeometry::Deskewed;
    std::vector<FilterStep> before;

    /// By the setting's name, the values that were given for each channel. The member itself has the first.
    std::map<std::string, std::vector<std::string>> by_channel;

    /// Gives the settings that hold for one channel of the file, counted from 0.
    Settings for_channel(Index channel) const;
    /// Whether the count is left to Parfocal, and is not simply that of the method.
    bool searches() const { return !iterations && method != Method::WienerButterworth; }
    bool chooses_smoothing() const { return !smoothing && other_priors().empty() && searches(); }
    /// Whether the PSF is one array that sums to 1, and gets nothing automatic beyond its cleaning.
    bool keeps_psf_simple() const { return simple_psf || psf_as_is; }
    bool fits_model() const { return fit_psf.value_or(!keeps_psf_simple()); }
    /// Lists those that are turned on. A run may have only one prior.
    std::vector<OtherPrior> other_priors() const;
    /// Whether a background is left out of the result whose value is given.
    bool gives_background() const { return background && background != kKeepBackground; }
    /// The weight is zero if it is still to be chosen.
    Prior prior() const;
    bool operator==(const Settings&) const = default;
};

/// An option that is bound to a member of Settings.
struct Setting : Option {
    bool of_image = false;  ///< It describes one image, so it is no part of a preset.
    bool of_optics = false;
    bool per_channel = false;  ///< It takes one value for all channels, or one for each with commas between.
    /// It changes how long a result takes, but not the result, except by how blended chunks are cut.
    bool of_machine = false;
    std::function<std::string(const Settings&)> format;
    /// Takes text that accepts() has passed, and says whether it was valid.
    std::function<bool(Settings&, std::string_view)> parse;

    /// Takes text in any case and with spaces around it, and says whether it was valid.
    bool read(Settings& settings, std::string_view text) const;
    /// Throws an Error that says what is expected.
    void set(Settings& settings, std::string_view text) const;
};

const std::vector<Setting>& all_settings();
const Setting& find_setting(std::string_view name);

/// Gives `settings` with one group of them, such as &Setting::of_image, taken from `other`.
Settings with_group(Settings settings, bool Setting::* group, const Settings& other);
/// The first setting that bears on the result and differs between the two; null if there is none.
const Setting* first_difference(const Settings& one, const Settings& other);

/// Throws unless every value is one that its declaration allows.
void validate(const Settings& settings);

}  // namespace parfocal
