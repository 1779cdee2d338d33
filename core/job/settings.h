#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/compute/device.h"
#include "core/compute/geometry.h"
#include "core/image/image_info.h"
#include "core/job/selection.h"

namespace parfocal {

enum class Method : std::uint8_t { Accelerated, RichardsonLucy };

/// Everything that a user chooses for a run, with its default. all_settings() says what each means.
struct Settings {
    Method method = Method::Accelerated;
    Index iterations = 20;
    double tv = 0;
    double background = 0;
    std::optional<double> saturation;
    Boundary boundary = Boundary::Open;
    bool psf_as_is = false;
    VoxelSize voxel_size;
    std::string device = "auto";
    std::optional<Engine> engine;
    Crop crop;
    Picks channels, times;

    bool operator==(const Settings&) const = default;
};

/// The declaration of one setting, from which its flag, its form field and its entry in a record are made.
struct Setting {
    enum class Type : std::uint8_t { Flag, Integer, Number, NumberOrNone, Choice, Lengths, DeviceName, Region, List };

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
    Type type = Type::Flag;
    double min = 0, max = 0;
    double step = 1;  ///< Of a form's arrows.
    std::vector<Choice> choices;

    /// Values pass as the text that the command line takes. `parse` says whether it was valid.
    std::function<std::string(const Settings&)> format;
    std::function<bool(Settings&, std::string_view)> parse;

    /// "a whole number from 1 to 10000"
    std::string expected() const;
    /// Throws an Error that says what is expected.
    void set(Settings& settings, std::string_view text) const;
};

const std::vector<Setting>& all_settings();
const Setting& find_setting(std::string_view name);

/// `settings` with those that describe one image taken from `image_settings`.
Settings with_image_settings(Settings settings, const Settings& image_settings);

/// Throws unless every value is one that its declaration allows.
void validate(const Settings& settings);

}  // namespace parfocal
