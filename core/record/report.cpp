#include "core/record/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/base/system.h"
#include "core/base/text.h"

namespace parfocal {
namespace {

/// Gives "12", or "12 to 15" if the volumes differ.
template <class Measure>
std::string range_of(const Record& record, Measure measure) {
    const auto [least, most] = std::ranges::minmax_element(record.volumes, {}, measure);
    const auto text = [&](const Record::Solved& volume) {
        return fmt::format("{:.4g}", static_cast<double>(std::invoke(measure, volume)));
    };
    return text(*least) == text(*most) ? text(*least) : text(*least) + " to " + text(*most);
}

/// Gives words such as "planes 1 to 8, at the top left".
std::string place_words(const Box& box, const Shape& image) {
    const auto third = [&](int axis) { return 3 * (2 * box.origin[axis] + box.shape[axis]) / (2 * image[axis]); };
    constexpr std::array kPlaces{"at the top left",    "at the top",    "at the top right",
                                 "at the left",        "in the middle", "at the right",
                                 "at the bottom left", "at the bottom", "at the bottom right"};
    const std::string planes = box.shape.z == 1
                                   ? fmt::format("plane {}", box.origin.z + 1)
                                   : fmt::format("planes {} to {}", box.origin.z + 1, box.origin.z + box.shape.z);
    return fmt::format("{}, {}", planes, kPlaces.at(3 * third(kAxisY) + third(kAxisX)));
}

/// Says how the camera's values were brought to the model.
std::string levels_words(const Record& record) {
    const auto any = [&](auto test) { return std::ranges::any_of(record.volumes, test); };
    // Below zero it is no camera's offset, but the constant that lets noise around zero count as photons.
    const auto dark = [](const Record::Solved& volume) { return std::max(volume.offset + volume.background, 0.0); };
    std::string text =
        !any(dark) ? "Neither an offset nor a background was subtracted. "
        : record.settings.background == kKeepBackground && !record.settings.by_channel.contains("background")
            ? fmt::format("A camera offset of {} counts was subtracted, and all light above it was kept. ",
                          range_of(record, dark))
            : fmt::format("A level of {} counts, for the offset and the background, was left out of the result. ",
                          range_of(record, dark));
    if (any([](const Record::Solved& volume) { return volume.saturated > 0 && volume.at_least; }))
        text += "Saturated voxels were treated as lower bounds. ";
    if (any([](const Record::Solved& volume) { return volume.unmeasured > 0; }))
        text += "Hot, masked or padded voxels, and others without a valid value, were treated as not measured. ";
    if (any([](const Record::Solved& volume) { return !volume.plane_gains.empty(); }))
        text += fmt::format("Planes were rescaled for lamp flicker{}. ",
                            record.settings.z_correction == ZCorrection::Bleaching ? " and bleaching" : "");
    return text;
}

std::string voxel_words(const Record& record) {
    const VoxelSize& size = record.voxel_um;
    const std::optional<double> step = record.skew ? record.settings.voxel_size.z : size.z;
    if (!size.x) return {};
    return fmt::format(" with pixels of {:.4g} µm{}", *size.x,
                       step ? fmt::format(" and steps of {:.4g} µm", *step) : "");
}

std::string width_words(const PsfUsed& psf, const Record& record) {
    std::vector<std::string> parts;
    const VoxelSize size =
        upright_voxel(record.settings.geometry == ResultGeometry::Skewed ? record.skew : std::nullopt, record.voxel_um);
    for (const auto& [axis, name] : {std::pair{kAxisX, "laterally"}, {kAxisZ, "axially"}}) {
        if (psf.fwhm_voxels[axis] && size[axis])
            parts.push_back(fmt::format("{:.2g} µm {}", *psf.fwhm_voxels[axis] * *size[axis], name));
    }
    return parts.empty() ? "" : fmt::format("; FWHM {}", fmt::join(parts, " and "));
}

std::string model_words(const Optics& optics) {
    std::vector<std::string> parts{kModalityNames.at(static_cast<std::size_t>(*optics.modality))};
    for (const auto& [words, value] : {std::pair{"NA {:g}", optics.numerical_aperture},
                                       {"immersion index {:g}", optics.immersion_index},
                                       {"sample index {:g}", optics.sample_index},
                                       {"depth {:.3g} µm", optics.depth_um},
                                       {"excitation {:g} nm", optics.excitation_nm},
                                       {"emission {:g} nm", optics.emission_nm},
                                       {"pinhole {:g} AU", optics.pinhole_au},
                                       {"sheet {:g} µm", optics.sheet_um}}) {
        if (value) parts.push_back(fmt::format(fmt::runtime(words), *value));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string methods_text(const Record& record) {
    const Settings& settings = record.settings;
    std::set<std::string> references{"Lucy LB (1974). Astron J 79, 745.", "Richardson WH (1972). J Opt Soc Am 62, 55."};
    const auto cite = [&](const std::string& authors, const std::string& reference) {
        references.insert(reference);
        return fmt::format("({}, {})", authors, reference.substr(reference.find('(') + 1, 4));
    };
    std::string text = fmt::format(
        "Stacks{} were deconvolved in Parfocal {} by {} iterations of the Richardson-Lucy method (Richardson, 1972; "
        "Lucy, 1974)",
        voxel_words(record), version(), range_of(record, &Record::Solved::iterations));
    if (settings.method == Method::Accelerated) text += ", accelerated by momentum";
    if (settings.method == Method::WienerButterworth)
        text += ", with a Wiener-Butterworth back projector " +
                cite("Guo et al.", "Guo M, Li Y, Su Y, et al. (2020). Nat Biotechnol 38, 1337.");
    const bool smoothed =
        std::ranges::any_of(record.volumes, [](const Record::Solved& volume) { return volume.weight > 0; });
    if (smoothed)
        text += fmt::format(", with a roughness penalty of weight {} on the square root of the estimate {}",
                            range_of(record, &Record::Solved::weight),
                            cite("Good and Gaskins", "Good IJ, Gaskins RA (1971). Biometrika 58, 255."));
    for (const auto& [prior, name, authors, reference] : settings.other_priors())
        text += fmt::format(", with {} of weight {:g} {}", name, prior.weight, cite(authors, reference));
    text += settings.boundary == Boundary::Open
                ? ", letting the object extend past the field of view " +
                      cite("Bertero and Boccacci", "Bertero M, Boccacci P (2005). Astron Astrophys 437, 369.") + ". "
                : ", with periodic boundaries. ";
    if (!record.volumes.front().deviances.empty())
        text += fmt::format(
            "The {} was chosen by how well a trial on parts of the stack predicted voxels that were held out. ",
            smoothed ? "weight" : "number of iterations");
    if (!settings.before.empty())
        text += fmt::format("They were first corrected ({}). ", format_steps(settings.before));
    if (record.skew) {
        text += fmt::format(
            "They were scanned at {}, and deconvolved as scanned, with the PSF sheared to match{}. ",
            format_skew(*record.skew),
            std::array{", and then deskewed", ", and then deskewed and rotated to the coverslip in one resampling", ""}
                .at(static_cast<std::size_t>(settings.geometry)));
    }
    if (!record.psfs.empty() && record.psfs.front().stated &&
        record.psfs.front().stated->optics.modality == Modality::Airyscan)
        text += "The detector's elements were first reassigned and summed " +
                cite("Sheppard", "Sheppard CJR (1988). Optik 80, 53.") + ". ";
    text += levels_words(record);
    if (record.tiling.blended())
        text += fmt::format("Each volume was solved in {} overlapping chunks, which were cross-faded. ",
                            record.tiling.count());
    std::vector<std::string> psfs;
    for (const PsfUsed& psf : record.psfs) {
        std::string words = psf.stated         ? model_words(psf.stated->optics)
                            : psf.file.empty() ? "none for transmitted light"
                                               : to_utf8(to_path(psf.file).filename());
        if (psf.fitted && !psf.steps.empty()) words += "; " + psf.steps.back();
        words += width_words(psf, record);
        if (std::ranges::count(psfs, words) == 0) psfs.push_back(words);
    }
    const PsfUsed& first =
        *std::ranges::max_element(record.psfs, {}, [](const PsfUsed& psf) { return psf.stated.has_value(); });
    text += first.stated
                ? fmt::format("The PSF was computed from vectorial diffraction {} with index mismatch {}",
                              cite("Richards and Wolf", "Richards B, Wolf E (1959). Proc R Soc Lond A 253, 358."),
                              cite("Gibson and Lanni", "Gibson SF, Lanni F (1992). J Opt Soc Am A 9, 154."))
                : "The PSF was read from a file";
    if (first.layers > 1) text += fmt::format(", at {} depths between which it was interpolated", first.layers);
    return fmt::format("{} ({}). Intensities are scaled so that {}.\n\n{}\n", text, fmt::join(psfs, " | "), first.unit,
                       fmt::join(references, "\n"));
}

bool is_poor(const Record::Solved& volume) {
    return volume.verdict && volume.verdict->misfit > 1.5 && volume.verdict->unexplained >= 0.1;
}

std::string verdict_text(const Record::Solved& volume, const Shape& image) {
    if (!volume.verdict) return {};
    const auto& [misfit, unexplained, worst] = *volume.verdict;
    const std::string share = unexplained < 0.01 ? "under 1 %" : fmt::format("{:.0f} %", 100 * unexplained);
    const std::string fit =
        !misfit
            ? fmt::format("The result differs from the data by {} of their signal, which includes their noise", share)
        : unexplained < 0.01 && *misfit < 1.5
            ? "The result explains the data to within their noise"
            : fmt::format("The result leaves {} of the signal unexplained{}", share,
                          worst ? ", most of all in " + place_words(*worst, image) : "");
    if (volume.caution >= 3 && unexplained < 0.01)
        return fit + ", but a narrower PSF would fit better, so Parfocal sharpened less.";
    if (volume.caution >= 3) return fit + "; the PSF does not fit these data well, so Parfocal sharpened less.";
    return fit + (is_poor(volume) ? "; the PSF may not fit, or the specimen may have moved." : ".");
}

std::string resolution_text(const Record::Solved& volume, const VoxelSize& voxel_um) {
    if (!volume.resolution) return {};
    const auto& [before, after] = *volume.resolution;
    std::vector<std::string> parts;
    for (const auto& [name, member, size] :
         {std::tuple{"lateral", &Resolution::lateral, voxel_um.x}, {"axial", &Resolution::axial, voxel_um.z}}) {
        if (!(before.*member) || !(after.*member)) continue;
        const bool at_limit = std::min(*(before.*member), *(after.*member)) <= 2;
        parts.push_back(fmt::format("{} {:.3g} before and {:.3g} {} after{}", name,
                                    *(before.*member) * size.value_or(1), *(after.*member) * size.value_or(1),
                                    size ? "µm" : "voxels", at_limit ? " (at the sampling limit)" : ""));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string chunks_text(const Tiling& tiling) {
    return tiling.count() == 1 ? "whole"
                               : fmt::format("in {} {} chunks", tiling.count(), tiling.blended() ? "blended" : "exact");
}

std::string slowdown_text(double exact_slowdown) {
    return fmt::format("Exact chunks take about {:.1f} times as long as blended ones would (--chunking blend).",
                       exact_slowdown);
}

}  // namespace parfocal
