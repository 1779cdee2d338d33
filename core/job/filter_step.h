#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Each filter and each of its options is declared once. Flags, form fields and the record follow from that.
namespace parfocal {

struct FilterOption {
    enum class Type : std::uint8_t { Flag, Numbers, Shifts, Choice, File, Axes };

    std::string name;  ///< As in the flag.
    std::string label;
    std::string help;
    std::string unit;
    Type type = Type::Numbers;
    bool required = false;
    std::string usual;    ///< Stands in if it is not given. Empty if nothing does.
    std::string example;  ///< What a form starts with.
    double min = 0, max = 0;
    std::size_t least_count = 1, most_count = 1;  ///< Of numbers.
    bool whole = false;
    std::vector<std::string> choices;
    std::string instead_of;  ///< An option that cannot be given with it.

    /// "up to 3 numbers from 0 to 1000"
    std::string expected() const;
    bool accepts(std::string_view text) const;
};

struct FilterKind {
    std::string name, label, help;
    std::vector<FilterOption> options;
    bool correction = false;  ///< It can be a step before deconvolution.

    const FilterOption& option(std::string_view option_name) const;
};

const std::vector<FilterKind>& all_filters();
const FilterKind& find_filter(std::string_view name);

/// A filter with the options that were given, as the command line takes them.
struct FilterStep {
    std::string name;
    std::map<std::string, std::string> options;

    bool operator==(const FilterStep&) const = default;

    /// Throws an Error that says what is expected.
    void set(std::string_view option, std::string_view text);
    /// The given value or the usual one.
    std::string text(std::string_view option) const;
    std::vector<double> numbers(std::string_view option) const;
    std::vector<std::string> files() const;
    /// Throws if an option is missing or wrong.
    void validate() const;
};

/// "none", or "flat-field --flat 'my flat.tif' | shift --by 0,1.5,0"
std::string format_steps(const std::vector<FilterStep>& steps);
/// Of corrections. Names of files become absolute, since settings outlive the working folder. Throws.
std::vector<FilterStep> parse_steps(std::string_view text);

}  // namespace parfocal
