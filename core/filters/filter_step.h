// Which filters there are, and a filter with the options that a user has given it. Each filter and each of its options
// is declared once, in filter_kinds.cpp.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/option.h"

namespace parfocal {

struct FilterKind {
    std::string name, label, help;
    std::vector<Option> options;
    bool correction = false;  ///< It can be a step before deconvolution.

    const Option& option(std::string_view option_name) const;
};

/// This filter alone changes the shape of the image, so it is an operation of its own.
constexpr const char* kDeskew = "deskew";

const std::vector<FilterKind>& all_filters();
const FilterKind& find_filter(std::string_view name);

/// A filter with the options that were given, as the command line takes them.
struct FilterStep {
    std::string name;
    std::map<std::string, std::string> options;

    bool operator==(const FilterStep&) const = default;

    /// Throws an Error that says what is expected.
    void set(std::string_view option, std::string_view text);
    /// Gives the value that was set, or else the usual one.
    std::string text(std::string_view option) const;
    std::vector<double> numbers(std::string_view option) const;
    std::vector<std::string> files() const;
    /// Throws if an option is missing or wrong.
    void validate() const;
};

/// "none", or "flat-field --flat 'my flat.tif' | shift --by 0,1.5,0"
std::string format_steps(const std::vector<FilterStep>& steps);
/// Parses a list of corrections. Names of files become absolute, since settings outlive the working folder. Throws.
std::vector<FilterStep> parse_steps(std::string_view text);

}  // namespace parfocal
