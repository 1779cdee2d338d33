#include "core/io/ome_optics.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/io/annotation.h"
#include "core/io/optics_words.h"
#include "core/io/units.h"

namespace parfocal {
namespace {

std::string unit_of(const Xml& node, const std::string& name, const char* usual) {
    return node.attribute((name + "Unit").c_str()).as_string(usual);
}

/// In the unit that the schema takes if none is named.
std::optional<double> length_of(const Xml& node, const std::string& name, const char* usual) {
    const std::optional<double> value = number_of(node, name), unit = micrometres_per(unit_of(node, name, usual));
    return value && unit ? std::optional(*value * (*unit / *micrometres_per(usual))) : std::nullopt;
}

Optics lens_of(const Xml& image) {
    const Xml settings = child(image, "ObjectiveSettings");
    // The one that the settings name, or else the only one.
    const std::vector<Xml> all = children(image.parent(), "Instrument/Objective");
    const Xml objective = settings ? child_with(image.parent(), "Instrument/Objective", "ID", value_of(settings, "ID"))
                          : all.size() == 1 ? all.front()
                                            : Xml();
    Optics lens{.numerical_aperture = number_of(objective, "LensNA"),
                .immersion_index = number_of(settings, "RefractiveIndex"),
                .magnification = number_of(objective, "NominalMagnification")};
    for (const std::string& medium : {value_of(settings, "Medium"), value_of(objective, "Immersion")}) {
        if (!(lens.immersion_index >= 1)) lens.immersion_index = index_of_medium(medium);
    }
    complete_from_objective(lens, value_of(objective, "Model"));
    return lens;
}

void take_annotations(const Xml& image, ImageInfo& info) {
    std::vector<std::string> own;
    for (const Xml& reference : children(image, "AnnotationRef")) own.push_back(value_of(reference, "ID"));
    std::ranges::sort(own);
    for (const Xml& annotation : child(image.parent(), "StructuredAnnotations").children()) {
        if (!std::ranges::binary_search(own, value_of(annotation, "ID"))) continue;
        if (value_of(annotation, "Namespace") == kOmeNamespace)
            take_annotation_text(value_of(annotation, "Value"), info);
        for (const Xml& folded : child(annotation, "Value/Modulo").children()) {
            const std::string_view along = folded.name();
            info.warnings.push_back(
                {"axes-assumed",
                 fmt::format(
                     "{} folds an axis of the kind '{}' into {}. Part the two with --axes, or with Axes in the window.",
                     info.name, value_of(folded, "Type"),
                     along.substr(along.size() - std::min<std::size_t>(along.size(), 1)))});
        }
    }
}

}  // namespace

void describe_from_ome(const Xml& pixels, ImageInfo& info) {
    const Xml image = pixels.parent();
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name = std::string("PhysicalSize") + "ZYX"[axis];
        info.calibration.voxel_um[axis] = voxel_length(number_of(pixels, name), unit_of(pixels, name, "um"));
    }
    info.calibration.frame_interval = number_of(pixels, "TimeIncrement");
    info.calibration.time_unit = unit_of(pixels, "TimeIncrement", "");
    info.series_name = value_of(image, "Name");
    info.bit_depth = std::clamp<Index>(integer_of(pixels, "SignificantBits", 0), 0, 100);
    const Optics lens = lens_of(image);
    const std::vector<Xml> channels = children(pixels, "Channel");
    for (Index c = 0; c < info.channels; ++c) {
        const Xml channel = c < std::ssize(channels) ? channels[c] : Xml();
        const std::string name = value_of(channel, "Name");
        info.channel_names.push_back(name.empty() ? value_of(channel, "Fluor") : name);
        // RRGGBBAA as a signed number. Old schemas had its least value as their default, by mistake.
        const Index colour = integer_of(channel, "Color", INT32_MIN);
        info.colours.push_back(colour == INT32_MIN ? Colour() : static_cast<std::uint32_t>(colour) >> 8);
        Optics& optics = info.optics.emplace_back(lens);
        optics.modality = modality_named(value_of(channel, "AcquisitionMode"));
        optics.emission_nm = length_of(channel, "EmissionWavelength", "nm");
        optics.excitation_nm = length_of(channel, "ExcitationWavelength", "nm");
        optics.pinhole_um = length_of(channel, "PinholeSize", "um");
    }
    take_annotations(image, info);
}

}  // namespace parfocal
