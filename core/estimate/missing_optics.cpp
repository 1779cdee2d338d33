#include "core/estimate/missing_optics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/estimate/psfs.h"

namespace parfocal {
namespace {

std::vector<Index> modelled_channels(const Job& job) {
    std::vector<Index> channels = job.selection().channels;
    std::erase_if(channels, [&](Index channel) { return job.passes_on(channel); });
    return channels;
}

std::vector<std::string> missing_of(const Job& job, Index channel) {
    const ImageInfo result = job.scanned_info();
    return missing_optics(optics_of(job.image->info(), job.settings, channel), result.calibration.voxel_um,
                          result.shape.z == 1);
}

/// Names the channels that lack a wavelength, and writes its flag with what is known and a "?" for each of the others.
std::pair<std::string, std::string> ask_for_wavelength(const Job& job, const Setting& setting) {
    const ImageInfo& image = job.image->info();
    std::vector<std::string> lacking, values;
    for (const Index channel : modelled_channels(job)) {
        if (std::ranges::count(missing_of(job, channel), setting.name) == 0) continue;
        const bool named = !image.channel_names.empty() && !image.channel_names[channel].empty();
        lacking.push_back(
            fmt::format("{}{}", channel + 1, named ? fmt::format(" ({})", image.channel_names[channel]) : ""));
    }
    for (Index channel = 0; channel < std::min<Index>(image.channels, 16); ++channel) {
        const Optics optics = optics_of(image, job.settings, channel);
        const std::optional<double>& known = setting.name == "emission-nm" ? optics.emission_nm : optics.excitation_nm;
        if (!job.passes_on(channel)) values.push_back(known ? fmt::format("{:.0f}", *known) : "?");
    }
    return {
        fmt::format("{} of channel{} {}", setting.label, lacking.size() > 1 ? "s" : "", fmt::join(lacking, " and ")),
        fmt::format("--{} {}", setting.name, fmt::join(values, ","))};
}

}  // namespace

std::vector<const Setting*> missing_for_model(const Job& job) {
    std::vector<const Setting*> missing;
    for (const Index channel : modelled_channels(job)) {
        for (const std::string& name : missing_of(job, channel)) {
            if (std::ranges::count(missing, &find_setting(name)) == 0) missing.push_back(&find_setting(name));
        }
    }
    return missing;
}

void check_model_settings(const Job& job) {
    const ImageInfo& image = job.image->info();
    std::vector<std::string> labels, flags;
    for (const Setting* setting : missing_for_model(job)) {
        const auto [label, flag] = setting->type == Option::Type::Numbers && image.channels > 1
                                       ? ask_for_wavelength(job, *setting)
                                       : std::pair(setting->label, "--" + setting->name);
        labels.push_back(label);
        flags.push_back(flag);
    }
    if (labels.empty()) return;
    // The data may yet tell the kind of microscope, but asking now saves the user a second refusal.
    const auto lacks_kind = [&](Index channel) { return !optics_of(image, job.settings, channel).modality; };
    const bool kind_unknown =
        !job.settings.keeps_psf_simple() && !job.skew() && std::ranges::any_of(modelled_channels(job), lacks_kind);
    throw Error(Fault::Usage,
                fmt::format("{}, and {} does not say all that a model of one needs: {}{}.",
                            job.psfs.empty() ? "No PSF was given" : "The PSF is to be fitted", image.name,
                            fmt::join(labels, ", "), kind_unknown ? ", and the kind of microscope" : ""),
                fmt::format("Give {}{}, or {}.", fmt::join(flags, ", "),
                            kind_unknown ? " and --modality (with --excitation-nm if it scans with a laser)" : "",
                            job.psfs.empty() ? "a PSF with --psf FILE" : "set --fit-psf to auto"));
}

}  // namespace parfocal
