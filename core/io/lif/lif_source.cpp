// Reads Leica LIF: a tree of XML, then blocks of plain samples. Each image is a series, and so is each of its tiles.
#include <fmt/format.h>

#include <algorithm>

#include "core/io/bytes/unicode.h"
#include "core/io/file_source.h"
#include "core/io/metadata/xml.h"

namespace parfocal {
namespace {

struct LeicaChannel {
    std::string name;
    std::optional<double> emission_nm, excitation_nm;
    bool transmitted = false;
};

struct LeicaSetup {
    Optics lens;
    double pinhole_nm = 580;  ///< The pinhole's size in Airy units is stated for this wavelength.
    std::vector<LeicaChannel> channels;
};

std::string dye_name(const std::string& entry) { return entry.substr(entry.starts_with("Leica/") ? 6 : 0); }

std::optional<double> micrometres_of(const std::optional<double>& metres) {
    return metres ? std::optional(*metres * 1e6) : std::nullopt;
}

/// Adds one channel for each active detector of one pass of the scanner.
void add_detectors(const Xml& pass, const Xml& main, std::vector<LeicaChannel>& channels) {
    std::vector<double> lasers;
    for (const Xml& line : children(pass, "AotfList/Aotf/LaserLineSetting")) {
        if (number_of(line, "IntensityDev") > 0) lasers.push_back(number_of(line, "LaserLine").value_or(0));
    }
    for (const Xml& detector : children(pass, "DetectorList/Detector")) {
        if (value_of(detector, "IsActive") != "1" || channels.size() > 100) continue;
        const Xml band = child_with(child(pass, "Spectro") ? pass : main, "Spectro/MultiBand", "Channel",
                                    value_of(detector, "Channel"));
        LeicaChannel& channel = channels.emplace_back(LeicaChannel{dye_name(value_of(band, "DyeName"))});
        const std::optional<double> left = number_of(band, "LeftWorld"), right = number_of(band, "RightWorld");
        channel.transmitted = value_of(detector, "ScanType") == "TLD";
        // A laser that excites by two photons lies above the band, and its detectors may have no band at all.
        if (!lasers.empty() && std::ranges::min(lasers) > std::max(right.value_or(0), kShortestPulsedLaser))
            channel.excitation_nm = lasers.front();
        if (!left || !right || channel.transmitted) continue;
        // A dye's light lies near the short end of a wide band.
        channel.emission_nm = std::min((*left + *right) / 2, *left + 30);
        for (const double laser : lasers) {
            if (laser <= *left && laser > channel.excitation_nm) channel.excitation_nm = laser;
        }
    }
}

LeicaSetup from_las_x(const Xml& hardware) {
    const Xml confocal = child(hardware, "ATLConfocalSettingDefinition");
    const Xml setting = confocal ? confocal : child(hardware, "ATLCameraSettingDefinition");
    if (!setting) return {};
    LeicaSetup setup{{.modality = confocal ? Modality::Confocal : Modality::Widefield,
                      .numerical_aperture = number_of(setting, "NumericalAperture"),
                      .immersion_index = number_of(setting, "RefractionIndex"),
                      .pinhole_au = number_of(setting, "PinholeAiry"),
                      .magnification = number_of(setting, "Magnification"),
                      .pinhole_um = micrometres_of(number_of(setting, "Pinhole"))}};
    if (!(setup.lens.immersion_index >= 1))
        setup.lens.immersion_index = index_of_medium(value_of(setting, "Immersion"));
    complete_from_objective(setup.lens, value_of(setting, "ObjectiveName"));
    if (const auto stated = number_of(setting, "EmissionWavelengthForPinholeAiryCalculation"); stated > 0)
        setup.pinhole_nm = *stated;
    const std::vector<Xml> passes =
        children(hardware, "LDM_Block_Sequential/LDM_Block_Sequential_List/ATLConfocalSettingDefinition");
    for (const Xml& pass : passes.empty() ? std::vector{confocal} : passes)
        add_detectors(pass, confocal, setup.channels);
    for (const Xml& channel : children(setting, "WideFieldChannelConfigurator/WideFieldChannelInfo")) {
        const std::string own = value_of(channel, "UserDefName");
        setup.channels.push_back(
            {own.empty() ? value_of(channel, "FluoCubeName") : own, number_of(channel, "EmissionWavelength")});
    }
    return setup;
}

LeicaSetup from_las_af(const Xml& hardware) {
    LeicaSetup setup;
    for (const Xml& record : children(hardware, "ScannerSetting/ScannerSettingRecord")) {
        const std::string name = value_of(record, "Identifier");
        if (name == "dblPinhole") setup.lens.pinhole_um = micrometres_of(number_of(record, "Variant"));
        if (name == "dblPinholeAiry") setup.lens.pinhole_au = number_of(record, "Variant");
    }
    if (setup.lens.pinhole_um > 0) setup.lens.modality = Modality::Confocal;
    std::string objective;
    for (const Xml& record : children(hardware, "FilterSetting/FilterSettingRecord")) {
        const std::string name = value_of(record, "Attribute");
        if (name == "NumericalAperture") setup.lens.numerical_aperture = number_of(record, "Variant");
        if (name == "RefractionIndex") setup.lens.immersion_index = number_of(record, "Variant");
        if (name == "Objective") objective = value_of(record, "Variant");
    }
    complete_from_objective(setup.lens, objective);
    return setup;
}

/// Takes the optics and the channel names from the hardware settings, as LAS X or LAS AF wrote them.
void describe_from_leica(const Xml& image, ImageInfo& info) {
    const Xml older = child(child_with(image, "Attachment", "Name", "HardwareSettingList"), "HardwareSetting");
    LeicaSetup setup =
        older ? from_las_af(older) : from_las_x(child_with(image, "Attachment", "Name", "HardwareSetting"));
    // Nothing ties a detector to a channel but their order.
    if (std::ssize(setup.channels) != info.channels) setup.channels.assign(info.channels, {});
    for (const LeicaChannel& channel : setup.channels) {
        info.channel_names.push_back(channel.name);
        Optics& optics = info.optics.emplace_back(setup.lens);
        std::tie(optics.emission_nm, optics.excitation_nm) = std::tie(channel.emission_nm, channel.excitation_nm);
        optics.transmitted = channel.transmitted;
        if (channel.excitation_nm > std::max(channel.emission_nm.value_or(0), kShortestPulsedLaser))
            optics.modality = Modality::TwoPhoton;
        if (optics.pinhole_au && channel.emission_nm > 0) *optics.pinhole_au *= setup.pinhole_nm / *channel.emission_nm;
    }
}

struct LifImage {
    Xml element;
    std::string name;
    Index first_series = 0;
};

Xml description_of(const Xml& element) { return child(element, "Data/Image/ImageDescription"); }

/// Tiles, rotations and the steps of a spectral scan are series.
char lif_axis(const Xml& dimension) {
    const Index id = integer_of(dimension, "DimID", 0);
    return id >= 1 && id <= 4 ? "XYZT"[id - 1] : 'S';
}

Index series_in(const Xml& element) {
    Index count = 1;
    for (const Xml& dimension : children(description_of(element), "Dimensions/DimensionDescription")) {
        if (lif_axis(dimension) == 'S')
            count =
                std::min(count * std::clamp<Index>(integer_of(dimension, "NumberOfElements", 1), 1, kMostSeries + 1),
                         kMostSeries + 1);
    }
    return count;
}

void find_images(const Xml& element, const std::string& folder, std::vector<LifImage>& images, Index& series) {
    const std::string name = (folder + value_of(element, "Name")).substr(0, 1000);
    if (description_of(element) && integer_of(child(element, "Memory"), "Size", 0) > 0 && series <= kMostSeries) {
        images.push_back({element, name, series});
        series += series_in(element);
    }
    // The root is named after the file.
    const bool root = std::string_view(element.parent().name()) != "Children";
    for (const Xml& inner : children(element, "Children/Element"))
        find_images(inner, root ? "" : name + '/', images, series);
}

/// Returns where the data of the block with that id begin and end. The end may lie past the file's.
std::pair<std::uint64_t, std::uint64_t> find_block(const InputFile& file, std::uint64_t at, bool wide,
                                                   const std::string& id) {
    // A block begins with a mark and a length, and then has its size and its id, each after an asterisk.
    const std::uint64_t head_bytes = wide ? 22 : 18;
    while (file.holds(at, head_bytes)) {
        const Fields head = file.fields(at, head_bytes);
        const std::uint64_t size = wide ? head.u64(9) : head.u32(9), id_bytes = 2 * head.u32(head_bytes - 4);
        if (head.u32(0) != 0x70 || head.u8(8) != '*' || id_bytes > 1000)
            throw damaged(file.name(), "its blocks do not follow one another");
        const std::uint64_t data = at + head_bytes + id_bytes;
        const bool own = from_utf16(file.bytes_up_to(at + head_bytes, id_bytes)) == id;
        at = data + std::min(size, file.size());
        if (own) return {data, at};
    }
    throw truncated(file.name(), "it ends before the pixels of that series");
}

Storage lif_storage(const std::vector<Xml>& channels, ImageInfo& info) {
    std::optional<Storage> first;
    for (const Xml& channel : channels) {
        const Index bits = std::clamp<Index>(integer_of(channel, "Resolution", 8), 1, 128);
        const std::optional<Storage> storage =
            storage_of(integer_of(channel, "DataType", 0) == 1 ? 'f' : 'u',
                       static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(std::max<Index>(bits, 8)))));
        if (!storage || integer_of(channel, "BitInc", 0) != 0 || (first && storage != first))
            throw unsupported(info.name, "a Leica LIF image of packed or mixed samples",
                              "Export it from LAS X as TIFF.");
        first = storage;
        info.bit_depth = bits;
    }
    if (!first) throw damaged(info.name, "one of its images has no channel");
    return *first;
}

AxisOrder lif_axes(const Xml& description, Calibration& calibration, const std::string& file) {
    AxisOrder axes(file);
    for (const Xml& dimension : children(description, "Dimensions/DimensionDescription")) {
        const char axis = lif_axis(dimension);
        const Index size = integer_of(dimension, "NumberOfElements", 1);
        axes.add(axis, size, integer_of(dimension, "BytesInc", -1));
        if (size == 1) continue;
        // The length runs from the first sample to the last, and is negative for a stack that was taken downwards.
        const double step = std::abs(number_of(dimension, "Length").value_or(0)) / static_cast<double>(size - 1);
        if (axis == 'T')
            calibration.frame_interval =
                frame_seconds({.frame_interval = step, .time_unit = value_of(dimension, "Unit")});
        if (const std::size_t spatial = std::string_view("ZYX").find(axis); spatial != std::string_view::npos)
            calibration.voxel_um[static_cast<int>(spatial)] = voxel_length(step, value_of(dimension, "Unit"));
    }
    return axes;
}

/// The hardware settings describe only one step of a spectral scan, so the wavelength comes from the axis.
void take_swept_wavelengths(const Xml& description, Index tile, ImageInfo& info) {
    constexpr Index kEmission = 5, kExcitation = 9;
    for (const Xml& dimension : children(description, "Dimensions/DimensionDescription")) {
        const Index size = integer_of(dimension, "NumberOfElements", 1), id = integer_of(dimension, "DimID", 0);
        if (lif_axis(dimension) != 'S' || size < 2) continue;
        const double share =
            static_cast<double>(std::exchange(tile, tile / size) % size) / static_cast<double>(size - 1);
        const double nm =
            1e9 * (number_of(dimension, "Origin").value_or(0) + share * number_of(dimension, "Length").value_or(0));
        for (Optics& optics : info.optics) {
            if (id == kEmission || id == kExcitation)
                (id == kEmission ? optics.emission_nm : optics.excitation_nm) = nm;
        }
    }
}

}  // namespace

bool is_lif(const InputFile& file) {
    // A mark and an asterisk come first, and then text whose first letter takes two bytes.
    const std::string_view head = file.head();
    return head.size() > 14 && file.has_signature({"\x70\0\0\0", 4}) && head[8] == '*' && head[13] != 0 &&
           head[14] == 0;
}

SourcePtr open_lif(const InputPtr& file, const Series& series) {
    ImageInfo info = info_for(*file, "Leica LIF");
    const std::uint64_t xml_bytes = 2 * file->fields(0, 13).u32(9);
    const std::string xml = from_utf16(file->bytes(13, xml_bytes));
    if (xml.starts_with("LMS_Object_File"))
        throw unsupported(info.name, "a Leica LOF file",
                          "Save the project from LAS X as a .lif file, or export the image as TIFF.");
    const pugi::xml_document document = parse_xml(xml, info.name);
    const Xml root = child(document, "LMSDataContainerHeader");
    if (!root) throw unsupported(info.name, "a side file of a Leica project", "Open the .lif file of the same name.");
    std::vector<LifImage> images;
    Index count = 0;
    for (const Xml& element : children(root, "Element")) find_images(element, "", images, count);
    const Index chosen = choose_series(info, count, series);
    const LifImage& image = *(std::ranges::upper_bound(images, chosen, {}, &LifImage::first_series) - 1);
    const Index tile = chosen - image.first_series;
    info.series_name = series_in(image.element) > 1 ? fmt::format("{} #{}", image.name, tile + 1) : image.name;

    const Xml description = description_of(image.element);
    const AxisOrder axes = lif_axes(description, info.calibration, info.name);
    axes.describe(info);
    std::vector<Xml> channels = children(description, "Channels/ChannelDescription");
    // A colour camera's channels are tagged 1 to 3 for red, green and blue, but are listed with blue first.
    const auto primary = [](const Xml& channel) { return integer_of(channel, "ChannelTag", 0); };
    if (channels.size() == 3 && std::ranges::count(channels, 0, primary) == 0)
        std::ranges::stable_sort(channels, {}, primary);
    const Storage storage = lif_storage(channels, info);
    info.channels = std::ssize(channels);
    check_sizes(info);
    std::vector<Index> offsets;
    for (const Xml& channel : channels) {
        offsets.push_back(integer_of(channel, "BytesInc", 0));
        if (offsets.back() < 0) throw damaged(info.name, "one of its channels begins before its block");
        info.colours.push_back(colour_named(value_of(channel, "LUTName")));
    }
    describe_from_leica(description.parent(), info);
    take_swept_wavelengths(description, tile, info);

    const auto [data, end] = find_block(*file, 13 + xml_bytes, integer_of(root, "Version", 1) > 1,
                                        value_of(child(image.element, "Memory"), "MemoryBlockID"));
    const auto start = [axes, offsets, first = data + axes.offset('S', tile)](const VolumeId& id) {
        return first + axes.offset('T', id.t) + offsets[id.c];
    };
    return open_raw(file, std::move(info), {storage, axes.strides(), start, end});
}

}  // namespace parfocal
