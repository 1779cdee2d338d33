#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/chunks/planner.h"
#include "core/compute/device.h"
#include "core/compute/geometry.h"
#include "core/image/image_info.h"
#include "core/job/filter_step.h"
#include "core/job/selection.h"

namespace parfocal {

enum class Method : std::uint8_t { Accelerated, RichardsonLucy, WienerButterworth };
enum class ZCorrection : std::uint8_t { None, Flicker, Bleaching };

constexpr double kNeverSaturated = std::numeric_limits<double>::infinity();

/// Everything that a user chooses for a run, with its default. What is empty is automatic, or taken from the file.
/// all_settings() says what each means.
struct Settings {
    Method method = Method::Accelerated;
    std::optional<Index> iterations;
    double tv = 0;
    std::optional<double> background;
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
    ZCorrection z_correction = ZCorrection::None;
    bool check = false;
    SampleType dtype = SampleType::Float32;
    std::optional<std::uint64_t> memory, host_memory;
    Chunking chunking = Chunking::Exact;

    std::optional<Modality> modality;
    std::optional<double> na, immersion_index, sample_index, pinhole_au, sheet_um, depth_um;
    std::vector<double> emission_nm, excitation_nm;
    Index depth_psfs = 1;

    std::optional<Index> series;
    std::string axes;  ///< See core/io/axes.h.
    std::vector<FilterStep> before;

    /// Whether a trial run may look for the count.
    bool searches() const { return !iterations && method != Method::WienerButterworth; }
    bool operator==(const Settings&) const = default;
};

/// The declaration of one setting, from which its flag, its form field and its entry in a record are made.
struct Setting {
    enum class Type : std::uint8_t {
        Flag,
        Integer,
        Number,
        Numbers,
        Choice,
        Lengths,
        DeviceName,
        Region,
        List,
        Bytes,
        Axes,
        Steps
    };

    struct Choice {
        std::string value;
        std::string label;
    };

    std::string name;  ///< As in the flag: "psf-as-is".
    std::string label;
    std::string help;
    std::string unit;
    bool advanced = false;
    bool of_image = false;  ///< It describes one image, so it is no part of a preset.
    bool of_optics = false;
    /// It changes how long a result takes, but not the result, except by how blended chunks are cut.
    bool of_machine = false;
    bool automatic = false;  ///< A number that also takes "auto", and with an infinite `max` "none".
    Type type = Type::Flag;
    double min = 0, max = 0;
    double step = 1;  ///< Of a form's arrows.
    std::vector<Choice> choices;

    /// Values pass as the text that the command line takes. `parse` says whether it was valid.
    std::function<std::string(const Settings&)> format;
    std::function<bool(Settings&, std::string_view)> parse;

    /// "a whole number from 1 to 10000"
    std::string expected() const;
    /// As `parse`, in any case and with spaces around it.
    bool read(Settings& settings, std::string_view text) const;
    /// Throws an Error that says what is expected.
    void set(Settings& settings, std::string_view text) const;
};

const std::vector<Setting>& all_settings();
const Setting& find_setting(std::string_view name);
/// In JSON and Python: "psf_as_is".
std::string key_of(const Setting& setting);

/// `settings` with those that describe one image taken from `image_settings`.
Settings with_image_settings(Settings settings, const Settings& image_settings);

/// Throws unless every value is one that its declaration allows.
void validate(const Settings& settings);

}  // namespace parfocal
