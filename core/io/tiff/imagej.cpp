#include <fmt/format.h>
#include <tiff.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/io/bytes/unicode.h"
#include "core/io/metadata/annotation.h"
#include "core/io/metadata/fiji_info.h"
#include "core/io/tiff/page_layout.h"

namespace parfocal {
namespace {

constexpr Zyx<const char*> kOriginKeys{"zorigin", "yorigin", "xorigin"};

class Entries {
public:
    explicit Entries(std::string_view description) {
        for (const std::string_view line : split(description, '\n')) {
            const std::size_t equals = line.find('=');
            if (equals != std::string_view::npos)
                values_[std::string(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
        }
    }

    std::string text(const std::string& key, const std::string& otherwise = {}) const {
        const auto entry = values_.find(key);
        return entry != values_.end() ? entry->second : otherwise;
    }
    std::optional<double> number(const std::string& key) const { return parse_number(text(key)); }
    Index count(const std::string& key) const { return parse_integer(text(key)).value_or(1); }

private:
    std::map<std::string, std::string> values_;
};

/// Returns the spelling in which a file's unit is written again: plain ASCII, and one that ImageJ knows.
std::string plain_unit(std::string_view unit) {
    for (const char* plain : {"nm", "mm", "cm"}) {
        if (micrometres_per(unit) == micrometres_per(plain)) return plain;
    }
    return "micron";
}

Calibration read_calibration(const Entries& entries, const TiffDirectory& directory) {
    const VoxelSize pixel = tagged_pixel_size(directory);
    const std::string unit = entries.text("unit", resolution_unit(directory));
    const std::optional<double> spacing = entries.number("spacing");
    Calibration calibration{
        .voxel_um = {voxel_length(spacing ? std::optional(std::abs(*spacing)) : spacing,
                                  entries.text("zunit", entries.text("unit"))),
                     voxel_length(pixel.y, entries.text("yunit", unit)), voxel_length(pixel.x, unit)},
        .length_unit = plain_unit(unit),
        .frame_interval = entries.number("finterval"),
        .time_unit = entries.text("tunit")};
    for (const int axis : {kAxisY, kAxisX}) {
        if (entries.text("unit").empty() && calibration.voxel_um[axis] >= kLargestTaggedPixel)
            calibration.voxel_um[axis].reset();
    }
    for (int axis = 0; axis < 3; ++axis) calibration.origin[axis] = entries.number(kOriginKeys[axis]).value_or(0);
    return calibration;
}

constexpr std::uint16_t kImageJCountsTag = 50838, kImageJDataTag = 50839;
// These are four letters each: IJIJ, info, labl and luts.
constexpr Index kImageJMark = 0x494A494A, kInfo = 0x696E666F, kLabels = 0x6C61626C, kLuts = 0x6C757473;
constexpr std::string_view kAnnotationKey = "parfocal = ";

using Items = std::map<Index, std::vector<std::string_view>>;

/// After a header of each kind with its number, the items follow one another.
Items items_in(const Fields& data, const std::vector<std::uint64_t>& counts) {
    Items items;
    if (counts.empty() || counts[0] < 4 || counts[0] > data.size() || data.u32(0) != kImageJMark) return items;
    std::uint64_t at = counts[0];
    for (std::size_t entry = 4, item = 1; entry + 8 <= counts[0]; entry += 8) {
        for (Index i = 0; i < data.u32(entry + 4) && item < counts.size(); ++i, at += counts[item++]) {
            if (counts[item] > data.size() - at) return items;
            items[data.u32(entry)].push_back(data.bytes(at, counts[item]));
        }
    }
    return items;
}

/// The format has no names for channels, but a label that all planes of a channel share is one.
std::vector<std::string> names_from(const std::vector<std::string_view>& labels, bool big_endian,
                                    const ImageInfo& info) {
    if (std::ssize(labels) != info.volumes() * info.shape.z) return {};
    for (Index plane = info.channels; plane < std::ssize(labels); ++plane) {
        if (labels[plane] != labels[plane % info.channels]) return {};
    }
    std::vector<std::string> names;
    for (Index c = 0; c < info.channels; ++c) {
        // Bio-Formats only counts them: "c:1/2 - cell".
        if (names.emplace_back(from_utf16(labels[c], big_endian)).starts_with("c:")) return {};
    }
    return names;
}

/// Takes the channel names, the colours, and our annotation or else what Fiji has kept of the optics. The sizes in
/// `info` must be known.
void read_imagej_metadata(const TiffDirectory& directory, bool big_endian, ImageInfo& info) {
    const InputFile& file = directory.file();
    // Without these tags it is still the same image, so damage to them is no error.
    if (!file.holds(directory.pointer(kImageJDataTag), directory.count(kImageJDataTag)) ||
        !file.holds(directory.pointer(kImageJCountsTag), 4 * directory.count(kImageJCountsTag)))
        return;
    const Fields data(directory.tag(kImageJDataTag).bytes, file.name(), big_endian);
    Items items = items_in(data, directory.numbers(kImageJCountsTag));
    for (const std::string_view lut : items[kLuts]) {
        const auto brightest = [&](int primary) {
            return static_cast<std::uint32_t>(static_cast<unsigned char>(lut[256 * primary + 255]));
        };
        info.colours.push_back(lut.size() == 768 ? Colour(brightest(0) << 16 | brightest(1) << 8 | brightest(2))
                                                 : Colour());
    }
    info.channel_names = names_from(items[kLabels], big_endian, info);
    const std::string text = items[kInfo].empty() ? "" : from_utf16(items[kInfo].front(), big_endian);
    if (const std::size_t key = text.find(kAnnotationKey); key != std::string::npos) {
        const std::string_view rest = std::string_view(text).substr(key + kAnnotationKey.size());
        take_annotation(parse_json<nlohmann::json>(rest.substr(0, rest.find('\n'))), info);
        info.step_may_be_one = false;
        return;
    }
    std::vector<std::string> labels;
    for (Index c = 0; c < std::min(info.channels, std::ssize(items[kLabels])); ++c)
        labels.push_back(from_utf16(items[kLabels][c], big_endian));
    describe_from_fiji_info(text, labels, info);
}

}  // namespace

std::optional<PageLayout> read_imagej_layout(TiffFile& file, const std::string& description, const Series& series) {
    if (!description.starts_with("ImageJ=") && !description.starts_with("SCIFIO=")) return std::nullopt;
    const Entries entries(description);
    PageLayout layout{info_for(file.input(), "ImageJ TIFF")};
    ImageInfo& info = layout.info;
    choose_series(info, 1, series);
    info.times = entries.count("frames");
    info.channels = entries.count("channels");
    info.shape.z = entries.count("slices");
    info.calibration = read_calibration(entries, file.directory(0));
    info.step_may_be_one =
        !entries.number("spacing") && micrometres_per(entries.text("zunit", entries.text("unit"))) == 1;
    Index images = entries.count("images");
    // Some programs count the samples of an RGB page as channels.
    if (const Index samples = file.format(0).samples;
        samples > 1 && info.channels == samples && images > file.pages() && !file.break_off()) {
        info.channels = 1;
        images /= samples;
    }
    // A stack of over 4 GB has only its first header.
    file.extend_in_one_piece(images);
    const std::vector<Index> pages = file.full_pages();
    if (const Index described = plane_order("CZT", info).count();
        described < std::max<Index>(std::ssize(pages), images)) {
        info.times = info.channels = 1;
        info.shape.z = std::max<Index>(std::ssize(pages), images);
        if (described > 1) info.warnings.push_back(axes_assumed(info));
    }
    // ImageJ itself knows one order; other programs that write its format may state another.
    std::string order = "CZT";
    std::string stated = entries.text("order");
    for (char& axis : stated) axis = axis >= 'a' && axis <= 'z' ? static_cast<char>(axis - 'a' + 'A') : axis;
    if (std::ranges::is_permutation(stated, order)) order = stated;
    layout.take_in_order(plane_order(order, info), file, pages);
    check_sizes(info);
    read_imagej_metadata(file.directory(0), file.big_endian(), info);
    return layout;
}

std::string write_imagej_description(const ImageInfo& info) {
    const Calibration& calibration = info.calibration;
    std::string text = fmt::format("ImageJ=1.11a\nimages={}\n", info.volumes() * info.shape.z);
    int axes = 0;
    for (const auto& [key, size] :
         {std::pair{"channels", info.channels}, {"slices", info.shape.z}, {"frames", info.times}}) {
        if (size == 1) continue;
        text += fmt::format("{}={}\n", key, size);
        ++axes;
    }
    if (axes > 1) text += "hyperstack=true\n";
    // ImageJ blends seven at most.
    if (info.channels > 1)
        text += info.colours.empty() ? "mode=grayscale\n" : info.channels <= 7 ? "mode=composite\n" : "mode=color\n";
    if (calibration.voxel_um != VoxelSize{}) text += fmt::format("unit={}\n", calibration.length_unit);
    if (const std::optional<double> step = calibration.voxel_um.z) {
        text += fmt::format("spacing={:.15g}\n", *step / micrometres_per(calibration.length_unit).value_or(1));
    }
    if (calibration.frame_interval) text += fmt::format("finterval={}\n", *calibration.frame_interval);
    // A line break in the unit would start another entry.
    if (!calibration.time_unit.empty()) text += fmt::format("tunit={}\n", split(calibration.time_unit, '\n').front());
    for (int axis = 2; axis >= 0; --axis) {
        if (calibration.origin[axis] != 0) text += fmt::format("{}={}\n", kOriginKeys[axis], calibration.origin[axis]);
    }
    return text + "loop=false\n";
}

std::vector<TiffTag> write_imagej_metadata(const ImageInfo& info) {
    std::string header = tiff_number(kImageJMark, 4), counts, data;
    const auto add = [&](Index kind, Index number, const auto& item) {
        header += tiff_number(kind, 4) + tiff_number(number, 4);
        for (Index i = 0; i < number; ++i) {
            const std::string bytes = item(i);
            counts += tiff_number(bytes.size(), 4);
            data += bytes;
        }
    };
    add(kInfo, 1, [&](Index) { return to_utf16(std::string(kAnnotationKey) + annotation_text(info) + '\n'); });
    if (!info.channel_names.empty())
        add(kLabels, info.volumes() * info.shape.z,
            [&](Index plane) { return to_utf16(info.channel_names[plane % info.channels]); });
    if (!info.colours.empty()) {
        add(kLuts, info.channels, [&](Index c) {
            std::string lut;
            for (const int shift : {16, 8, 0}) {
                for (std::uint32_t level = 0; level < 256; ++level)
                    lut += static_cast<char>((info.colours[c].value_or(0xFFFFFF) >> shift & 255) * level / 255);
            }
            return lut;
        });
    }
    return {{kImageJCountsTag, TIFF_LONG, counts.size() / 4 + 1, tiff_number(header.size(), 4) + counts},
            {kImageJDataTag, TIFF_BYTE, header.size() + data.size(), header + data}};
}

}  // namespace parfocal
