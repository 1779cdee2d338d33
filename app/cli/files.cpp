#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/commands.h"
#include "core/base/monitor.h"
#include "core/base/text.h"
#include "core/image/statistics.h"
#include "core/io/bioformats/fiji.h"
#include "core/io/convert.h"
#include "core/settings/job.h"

namespace parfocal::cli {
namespace {

std::string line(std::string_view label, const std::string& value) {
    if (value.empty()) return {};
    std::string plain = value;
    // A name from a file must not move the terminal's cursor.
    std::ranges::replace_if(plain, [](unsigned char letter) { return letter < ' '; }, ' ');
    return fmt::format("  {:<16}{}\n", label, plain);
}

std::string channel_text(const ImageInfo& image, Index c) {
    std::vector<std::string> parts;
    if (!image.channel_names.empty() && !image.channel_names[c].empty()) parts.push_back(image.channel_names[c]);
    const Optics optics = image.optics.empty() ? Optics() : image.optics[c];
    if (optics.transmitted) parts.emplace_back("transmitted light");
    if (optics.modality) parts.emplace_back(kModalityNames.at(static_cast<std::size_t>(*optics.modality)));
    for (const auto& [format, value] : {std::pair{"NA {:g}", optics.numerical_aperture},
                                        {"immersion {:.4g}", optics.immersion_index},
                                        {"excitation {:.0f} nm", optics.excitation_nm},
                                        {"emission {:.0f} nm", optics.emission_nm},
                                        {"pinhole {:.2f} AU", optics.pinhole_au}}) {
        if (value) parts.push_back(fmt::format(fmt::runtime(format), *value));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string info_text(const ImageInfo& image) {
    std::string text = image.name + '\n' + line("Format", image.format);
    if (image.series > 1)
        text +=
            line("Series", fmt::format("{} of 0 to {}  {}", image.series_number, image.series - 1, image.series_name));
    text += line("Size (Z, Y, X)", format_shape(image.shape)) + line("Channels", std::to_string(image.channels)) +
            line("Time points", std::to_string(image.times)) +
            line("Type", type_name(image.type) + (image.bit_depth < 8 * sample_bytes(image.type) && image.bit_depth
                                                      ? fmt::format(", {} bits used", *image.bit_depth)
                                                      : "")) +
            line("Voxel size", format_voxel_size(image.calibration.voxel_um)) +
            line("Skew", image.skew ? format_skew(*image.skew) : "");
    for (Index c = 0; c < image.channels; ++c) text += line(fmt::format("Channel {}", c + 1), channel_text(image, c));
    return text;
}

}  // namespace

Report info(const FileArguments& arguments, const Monitor& monitor) {
    const std::unique_ptr<Source> source = open_input(to_path(arguments.file), arguments.settings, monitor);
    const ImageInfo& image = source->info();
    for (const Warning& warning : image.warnings) monitor.warn(warning);
    Report report{json_of(image), info_text(image)};
    if (!arguments.statistics) return report;

    const Statistics found = statistics(*source, monitor);
    // With no finite voxel the limits are infinite, which JSON writes as null.
    report.json.update({{"min", found.min}, {"max", found.max}, {"sum", found.sum}, {"not_finite", found.not_finite}});
    if (found.finite > 0)
        report.text += line("Range", fmt::format("{:.9g} to {:.9g}", found.min, found.max)) +
                       line("Sum", fmt::format("{:.15g}", found.sum));
    if (found.not_finite > 0) report.text += line("NaN or infinite", std::to_string(found.not_finite));
    return report;
}

Report for_each_series(const std::string& file, const std::string& output, const Settings& settings,
                       const SeriesWork& work, const Monitor& monitor) {
    std::unique_ptr<Source> source = open_input(to_path(file), settings, monitor);
    if (settings.series || source->info().series == 1) return work(std::move(source), settings, to_path(output));
    Json results = Json::array();
    for (const BatchImage& image : series_of(to_path(file), source->info(), settings.series)) {
        try {
            results.push_back(work(image.open(settings, monitor), image.chosen_in(settings),
                                   image.output_among(without_slash(to_path(output))))
                                  .json);
        } catch (const Error& error) {
            if (results.empty()) throw;
            throw Error(error.fault(), fmt::format("Series {}: {}", *image.series, error.cause()),
                        error.remedy() + " The series before it are written. --series takes any that comes after it.",
                        error.details());
        }
    }
    Report report{results.front()};
    if (results.size() > 1) report.json["results"] = results;
    return report;
}

Report convert(const FileArguments& arguments, const Monitor& monitor) {
    const auto one = [&](std::unique_ptr<Source> source, const Settings& settings,
                         const std::filesystem::path& output) -> Report {
        std::vector<Warning> warnings;
        const Monitor recording = recording_warnings(monitor, warnings);
        for (const Warning& warning : source->info().warnings) recording.warn(warning);
        ImageInfo written = parfocal::convert(*source, output, {arguments.overwrite}, settings.voxel_size, recording);
        monitor.note("Written: " + written.name);
        written.warnings = warnings;
        Json json = json_of(written);
        for (const char* key : {"format", "series", "series_number"}) json.erase(key);
        return {json};
    };
    return for_each_series(arguments.file, arguments.output, arguments.settings, one, monitor);
}

Report fiji(const std::string& folder) {
    if (!folder.empty()) remember_fiji(to_path(folder));
    const std::optional<Fiji> found = find_fiji();
    if (!found)
        return {{{"fiji", nullptr}},
                "Fiji was not found. Install it from fiji.sc, or give its folder to this command.\n"};
    return {{{"fiji", to_utf8(found->location)}, {"java", to_utf8(found->java)}},
            line("Bio-Formats", to_utf8(found->location)) + line("Java", to_utf8(found->java))};
}

}  // namespace parfocal::cli
