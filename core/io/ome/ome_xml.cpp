#include "core/io/ome/ome_xml.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "core/base/system.h"
#include "core/io/bytes/unicode.h"
#include "core/io/metadata/annotation.h"
#include "core/io/metadata/channel_names.h"
#include "core/io/metadata/spellings.h"

namespace parfocal {
namespace {

/// This namespace marks the annotation that holds our own optics and record.
constexpr const char* kOmeNamespace = "parfocal/annotation";
/// These are OME's names, in the order of Modality.
constexpr std::array kOmeModes{
    "WideField", "LaserScanningConfocalMicroscopy", "SpinningDiskConfocal", "MultiPhotonMicroscopy", "SPIM", "Other",
    "Other"};

std::string unit_of(const Xml& node, const std::string& name, const char* usual) {
    return node.attribute((name + "Unit").c_str()).as_string(usual);
}

/// Returns the length in the `usual` unit, which is the one that the schema assumes if none is named.
std::optional<double> length_of(const Xml& node, const std::string& name, const char* usual) {
    const std::optional<double> value = number_of(node, name), unit = micrometres_per(unit_of(node, name, usual));
    return value && unit ? std::optional(*value * (*unit / *micrometres_per(usual))) : std::nullopt;
}

Optics lens_of(const Xml& image) {
    const Xml settings = child(image, "ObjectiveSettings");
    // The objective is the one that the settings name, or else the only one.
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
            take_annotation(parse_json<nlohmann::json>(value_of(annotation, "Value")), info);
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

/// XML can hold neither broken UTF-8 nor most control characters, not even escaped.
std::string xml_text(const std::string& text) {
    std::string valid = valid_utf8(text);
    for (const char* barred : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
        for (std::size_t at = 0; (at = valid.find(barred, at)) != std::string::npos;) valid.replace(at, 3, " ");
    }
    for (char& letter : valid) {
        if (static_cast<unsigned char>(letter) < ' ' && letter != '\t' && letter != '\n' && letter != '\r')
            letter = ' ';
    }
    return valid;
}

template <class T>
void set(pugi::xml_node node, const char* name, const T& value) {
    node.append_attribute(name) = fmt::format("{}", value).c_str();
}

void set(pugi::xml_node node, const char* name, const std::optional<double>& value) {
    if (value && *value > 0) set(node, name, *value);
}

void add_lens(pugi::xml_node root, pugi::xml_node image, const Optics& optics) {
    if (!optics.numerical_aperture && !optics.immersion_index) return;
    pugi::xml_node instrument = root.prepend_child("Instrument");
    set(instrument, "ID", "Instrument:0");
    const pugi::xml_node objective = instrument.append_child("Objective");
    set(objective, "ID", "Objective:0");
    set(objective, "LensNA", optics.numerical_aperture);
    set(objective, "NominalMagnification", optics.magnification);
    set(image.append_child("InstrumentRef"), "ID", "Instrument:0");
    const pugi::xml_node settings = image.append_child("ObjectiveSettings");
    set(settings, "ID", "Objective:0");
    set(settings, "RefractiveIndex", optics.immersion_index);
}

void add_channel(pugi::xml_node pixels, const ImageInfo& info, Index c) {
    const pugi::xml_node channel = pixels.append_child("Channel");
    set(channel, "ID", fmt::format("Channel:0:{}", c));
    set(channel, "SamplesPerPixel", 1);
    if (!info.channel_names.empty() && !info.channel_names[c].empty())
        set(channel, "Name", xml_text(info.channel_names[c]));
    if (!info.colours.empty() && info.colours[c])
        set(channel, "Color", static_cast<std::int32_t>(*info.colours[c] << 8 | 255));
    if (info.optics.empty()) return;
    const Optics& optics = info.optics[c];
    if (optics.transmitted) set(channel, "IlluminationType", "Transmitted");
    set(channel, "PinholeSize", optics.pinhole_um);
    if (optics.modality) set(channel, "AcquisitionMode", kOmeModes.at(static_cast<std::size_t>(*optics.modality)));
    set(channel, "EmissionWavelength", optics.emission_nm);
    set(channel, "ExcitationWavelength", optics.excitation_nm);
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
        // The colour is RRGGBBAA as a signed number. Old schemas had its least value as their default, by mistake.
        const Index colour = integer_of(channel, "Color", INT32_MIN);
        info.colours.push_back(colour == INT32_MIN ? Colour() : static_cast<std::uint32_t>(colour) >> 8);
        Optics& optics = info.optics.emplace_back(lens);
        take_channel_kind(optics, value_of(channel, "AcquisitionMode"), value_of(channel, "IlluminationType"),
                          value_of(channel, "ContrastMethod"));
        optics.emission_nm = length_of(channel, "EmissionWavelength", "nm");
        optics.excitation_nm = length_of(channel, "ExcitationWavelength", "nm");
        optics.pinhole_um = length_of(channel, "PinholeSize", "um");
        if (!(optics.emission_nm > 0) && channel.attribute("Fluor"))
            complete_from_channel_name(optics, value_of(channel, "Fluor"));
    }
    take_annotations(image, info);
}

std::string write_ome_description(const ImageInfo& info) {
    const std::string schema = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
    pugi::xml_document document;
    const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
    set(declaration, "version", "1.0");
    set(declaration, "encoding", "UTF-8");
    pugi::xml_node root = document.append_child("OME");
    set(root, "xmlns", schema);
    set(root, "xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
    set(root, "xsi:schemaLocation", fmt::format("{0} {0}/ome.xsd", schema));
    set(root, "Creator", "Parfocal " + version());
    pugi::xml_node image = root.append_child("Image");
    set(image, "ID", "Image:0");
    if (!info.series_name.empty()) set(image, "Name", xml_text(info.series_name));
    if (!info.optics.empty()) add_lens(root, image, info.optics.front());

    pugi::xml_node pixels = image.append_child("Pixels");
    set(pixels, "ID", "Pixels:0");
    set(pixels, "DimensionOrder", "XYZCT");
    set(pixels, "Type",
        info.type == SampleType::Float32   ? "float"
        : info.type == SampleType::Float64 ? "double"
                                           : type_name(info.type));
    if (info.bit_depth) set(pixels, "SignificantBits", *info.bit_depth);
    set(pixels, "BigEndian", "false");
    set(pixels, "SizeT", info.times);
    set(pixels, "SizeC", info.channels);
    const Calibration& calibration = info.calibration;
    for (int axis = 0; axis < 3; ++axis) {
        set(pixels, fmt::format("Size{}", "ZYX"[axis]).c_str(), info.shape[axis]);
        // The schema's units are micrometres and seconds unless others are named.
        set(pixels, fmt::format("PhysicalSize{}", "ZYX"[axis]).c_str(), calibration.voxel_um[axis]);
    }
    set(pixels, "TimeIncrement", frame_seconds(calibration));
    for (Index c = 0; c < info.channels; ++c) add_channel(pixels, info, c);
    const pugi::xml_node pages = pixels.append_child("TiffData");
    set(pages, "IFD", 0);
    set(pages, "PlaneCount", info.volumes() * info.shape.z);
    set(image.append_child("AnnotationRef"), "ID", "Annotation:0");
    pugi::xml_node annotation = root.append_child("StructuredAnnotations").append_child("CommentAnnotation");
    set(annotation, "ID", "Annotation:0");
    set(annotation, "Namespace", kOmeNamespace);
    annotation.append_child("Value").text() = annotation_text(info).c_str();
    std::ostringstream text;
    document.save(text, "", pugi::format_raw);
    return text.str();
}

}  // namespace parfocal
