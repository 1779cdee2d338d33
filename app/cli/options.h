#pragma once

#include <CLI/CLI.hpp>

#include "core/job/settings.h"

// Flags, made from the declarations of the settings and the filters.
namespace parfocal::cli {

using Take = std::function<void(const std::string&)>;

void add_setting(CLI::App& app, const Setting& setting, const Take& take);
void add_setting(CLI::App& app, const Setting& setting, Settings& settings);
void add_settings(CLI::App& app, std::initializer_list<const char*> names, Settings& settings);
void add_filter_option(CLI::App& app, const FilterKind& kind, const FilterOption& option, FilterStep& step);
void add_shape(CLI::App& app, const std::string& flag, Shape& shape, const std::string& help);

}  // namespace parfocal::cli
