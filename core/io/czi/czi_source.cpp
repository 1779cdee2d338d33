// Reads Zeiss CZI. Each scene is a series, and the tiles of a mosaic are laid out at their places.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/io/czi/airyscan.h"
#include "core/io/czi/czi_directory.h"
#include "core/io/file_source.h"
#include "core/io/metadata/xml.h"

namespace parfocal {
namespace {

Optics czi_lens(const Xml& information) {
    const Xml settings = child(information, "Image/ObjectiveSettings");
    const char* path = "Instrument/Objectives/Objective";
    Xml objective = child_with(information, path, "Id", value_of(child(settings, "ObjectiveRef"), "Id"));
    if (!objective && children(information, path).size() == 1) objective = child(information, path);
    Optics lens{.numerical_aperture = number_of(objective, "LensNA"),
                .magnification = number_of(objective, "NominalMagnification")};
    for (const std::optional<double>& index :
         {number_of(objective, "ImmersionRefractiveIndex"), number_of(settings, "RefractiveIndex"),
          index_of_medium(value_of(objective, "Immersion")), index_of_medium(value_of(settings, "Medium"))}) {
        if (!(lens.immersion_index >= 1)) lens.immersion_index = index;
    }
    complete_from_objective(lens,
                            value_of(objective, "Name") + ' ' + value_of(child(objective, "Manufacturer"), "Model"));
    return lens;
}

/// ZEN calls a reconstructed channel confocal or widefield like any other, so only its type tells.
bool is_reconstructed(const Xml& channel) {
    const std::string type = lower_case(value_of(channel, "ChannelType"));
    return (type.starts_with("airyscan") && type.find("raw") == std::string::npos) || type.starts_with("sim") ||
           type.starts_with("pal");
}

Optics czi_optics(Optics optics, const Xml& channel) {
    take_channel_kind(optics, value_of(channel, "AcquisitionMode"), value_of(channel, "IlluminationType"),
                      value_of(channel, "ContrastMethod"));
    optics.emission_nm = number_of(channel, "EmissionWavelength");
    if (!(optics.emission_nm > 0))
        optics.emission_nm = wavelength_in(value_of(child(channel, "DetectionWavelength"), "Ranges"));
    optics.excitation_nm = number_of(channel, "ExcitationWavelength");
    if (!(optics.excitation_nm > 0))
        optics.excitation_nm = number_of(child(channel, "IlluminationWavelength"), "SinglePeak");
    optics.pinhole_um = number_of(channel, "PinholeSize");
    // An Airyscan detector is its own pinhole.
    if (!is_reconstructed(channel)) optics.pinhole_au = number_of(channel, "PinholeSizeAiry");
    return optics;
}

/// `channels` are the file's numbers of those in `info`. Returns how many planes a stack was to have, or zero.
Index describe_from_czi(const std::string& xml, Index scene, const std::vector<Index>& channels, ImageInfo& info) {
    if (trim(xml).empty()) return 0;
    const pugi::xml_document document = parse_xml(xml, info.name);
    const Xml root = child(document, "ImageDocument/Metadata"), image = child(root, "Information/Image");
    for (int axis = 0; axis < 3; ++axis) {
        const Xml distance = child_with(root, "Scaling/Items/Distance", "Id", std::string(1, "ZYX"[axis]));
        info.calibration.voxel_um[axis] = voxel_length(number_of(distance, "Value"), "m");
    }
    const Xml times = child(image, "Dimensions/T/Positions");
    info.calibration.frame_interval = number_of(child(times, "Interval"), "Increment");
    if (const std::vector<double> offsets = numbers_in(value_of(child(times, "List"), "Offsets")); offsets.size() > 1)
        info.calibration.frame_interval = (offsets.back() - offsets.front()) / static_cast<double>(offsets.size() - 1);
    info.bit_depth = std::clamp<Index>(integer_of(image, "ComponentBitCount", 0), 0, 100);
    info.series_name = value_of(child_with(image, "Dimensions/S/Scenes/Scene", "Index", std::to_string(scene)), "Name");

    const Optics lens = czi_lens(child(root, "Information"));
    const std::vector<Xml> described = children(image, "Dimensions/Channels/Channel"),
                           shown = children(root, "DisplaySetting/Channels/Channel");
    bool reconstructed = false;
    for (Index c = 0; c < std::ssize(channels); ++c) {
        // A file that was cut from another may count on from where that one did.
        const auto pick = [&](const std::vector<Xml>& all) {
            const Index number = all.size() == channels.size() ? c : channels[c];
            return number >= 0 && number < std::ssize(all) ? all[number] : Xml();
        };
        const Xml channel = pick(described);
        info.channel_names.push_back(value_of(channel.attribute("Name") ? channel : pick(shown), "Name"));
        const Colour colour = colour_named(value_of(pick(shown), "Color"));
        info.colours.push_back(colour ? colour : colour_named(value_of(channel, "Color")));
        info.optics.push_back(czi_optics(lens, channel));
        reconstructed = reconstructed || is_reconstructed(channel);
    }
    if (reconstructed) info.warnings.push_back(already_processed(info.name, "an Airyscan, SIM or PALM reconstruction"));
    // ZEN gives the angle to the lens's axis. "Shift60" marks a stack that it has deskewed.
    if (value_of(child(image, "Dimensions/Z"), "ZAxisShear") == "Skew60") info.skew = {30, kAxisY};
    return integer_of(image, "SizeZ", 0);
}

enum CziCompression : std::uint8_t {
    kCziPlain = 0,
    kCziJpeg = 1,
    kCziLzw = 2,
    kCziJpegXr = 4,
    kCziZstd = 5,
    kCziZstdWithHeader = 6
};

using Subblocks = std::vector<CziSubblock>;
using CziPlanes = std::map<std::array<Index, 3>, Subblocks>;

struct CziPixel {
    Storage storage;
    Index samples = 1;  ///< Several samples are blue, green, red and alpha, in that order.

    Index bytes() const { return samples * storage.bytes(); }
};

CziPixel czi_pixel(Index type, const std::string& file) {
    using enum SampleType;
    const std::map<Index, CziPixel> known{{0, {{Uint8}}},    {1, {{Uint16}}},    {2, {{Float32}}},
                                          {3, {{Uint8}, 3}}, {4, {{Uint16}, 3}}, {8, {{Float32}, 3}},
                                          {9, {{Uint8}, 4}}, {12, {{Int32}}},    {13, {{Float64}}}};
    if (!known.contains(type))
        throw unsupported(file, "a Zeiss CZI file of complex or unknown pixels", "Export it from ZEN as OME-TIFF.");
    return known.at(type);
}

Box bounds_of(const Subblocks& subblocks) {
    Point low = subblocks.front().box.origin, high = low;
    for (const CziSubblock& subblock : subblocks) {
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], subblock.box.origin[axis]);
            high[axis] = std::max(high[axis], subblock.box.origin[axis] + subblock.box.shape[axis]);
        }
    }
    return {low, high - low};
}

/// A scene whose tiles lie far apart is no mosaic, and each of its places is a series.
std::vector<Subblocks> split_into_series(const Subblocks& all) {
    std::map<std::array<Index, 6>, Subblocks> scenes;
    for (const CziSubblock& subblock : all) scenes[subblock.scene].push_back(subblock);
    std::vector<Subblocks> series;
    const auto area = [](const Box& box) {
        return static_cast<double>(box.shape.y) * static_cast<double>(box.shape.x);
    };
    for (auto& [scene, subblocks] : scenes) {
        std::map<std::array<Index, 3>, Subblocks> places;
        for (const CziSubblock& one : subblocks) places[{one.tile, one.box.origin.y, one.box.origin.x}].push_back(one);
        double covered = 0;
        for (const auto& [place, there] : places) covered += area(there.front().box);
        if (area(bounds_of(subblocks)) <= 8 * covered) {
            series.push_back(std::move(subblocks));
            continue;
        }
        for (auto& [place, there] : places) series.push_back(std::move(there));
    }
    return series;
}

void check_subblock(const CziSubblock& subblock, Index pixel_type, const std::string& file) {
    if (subblock.pixel_type != pixel_type)
        throw unsupported(file, "a Zeiss CZI file whose channels differ in their type",
                          "Save each channel from ZEN to a file of its own.");
    const Index kind = subblock.compression;
    if (kind == kCziPlain || kind == kCziZstd || kind == kCziZstdWithHeader) return;
    throw unsupported(file,
                      fmt::format("a Zeiss CZI file with {} compression", kind == kCziJpegXr ? "JPEG XR"
                                                                          : kind == kCziJpeg ? "JPEG"
                                                                          : kind == kCziLzw  ? "LZW"
                                                                                             : "a camera's own"),
                      "Save it from ZEN without compression, or export it as OME-TIFF.");
}

Payload decode_subblock(const CziSubblock& tile, const CziPixel& pixel, std::span<const std::byte> packed,
                        const std::string& file) {
    // The header is its own length, and perhaps a flag that the low and the high bytes lie apart.
    const std::size_t header =
        tile.compression == kCziZstdWithHeader && !packed.empty() ? std::to_integer<std::size_t>(packed[0]) : 0;
    Payload plain(voxels(tile.box.shape) * pixel.bytes());
    if (header > packed.size() || !decompress(Compression::Zstd, packed.subspan(header), plain.span()))
        throw damaged(file, "one of its subblocks cannot be decoded");
    if (header < 3 || packed[1] != std::byte{1} || (packed[2] & std::byte{1}) == std::byte{0} ||
        pixel.storage.bytes() != 2)
        return plain;
    Payload joined(plain.span().size());
    unshuffle(plain.span(), 2, joined.span());
    return joined;
}

/// `channels` lists, for each channel of the image before its split into colours, the channel of `planes`.
BoxReader czi_reader(const InputPtr& file, CziPixel pixel, CziPlanes planes, const std::vector<Index>& channels) {
    return [=, planes = std::move(planes)](const VolumeId& id, const Point& origin, const SampleView& out) {
        const Index sample = id.c % pixel.samples;
        const Index within = (pixel.samples > 1 && sample < 3 ? 2 - sample : sample) * pixel.storage.bytes();
        for (Index z = 0; z < out.shape.z; ++z) {
            const Box wanted{origin + Point{z, 0, 0}, {1, out.shape.y, out.shape.x}};
            const Subblocks& tiles = planes.at({id.t, channels[id.c / pixel.samples], wanted.origin.z});
            if (overlap(tiles.front().box, wanted) != wanted) clear(out.crop({z, 0, 0}, wanted.shape));
            for (const CziSubblock& tile : tiles) {
                const Box part = overlap(tile.box, wanted);
                if (voxels(part.shape) == 0) continue;
                const Point strides{0, tile.box.shape.x * pixel.bytes(), pixel.bytes()};
                const Index skipped = offset_of(part.origin - tile.box.origin, strides) + within;
                const SampleView target = out.crop(part.origin - origin, part.shape);
                const auto pixels = CziDirectory::pixels_of(*file, tile);
                if (!pixels) throw damaged(file->name(), "it changed while it was open");
                if (tile.compression == kCziPlain) {
                    gather(file->file(), pixels->first + skipped, strides, pixel.storage, target);
                    continue;
                }
                const Payload plain =
                    decode_subblock(tile, pixel, file->payload(pixels->first, pixels->second).span(), file->name());
                gather(plain.span().data() + skipped, strides, pixel.storage, target);
            }
        }
    };
}

}  // namespace

bool is_czi(const InputFile& file) { return file.has_signature("ZISRAWFILE"); }

SourcePtr open_czi(const InputPtr& file, const Series& series) {
    CziDirectory directory(*file);
    ImageInfo info = info_for(*file, "Zeiss CZI");
    if (directory.subblocks.empty()) throw truncated(info.name, "it holds no whole plane at full resolution");
    const Index elements = take_elements_as_channels(directory, info.name);
    const std::vector<Subblocks> all = split_into_series(directory.subblocks);
    Subblocks own = all.at(choose_series(info, std::ssize(all), series));
    // The tile with the higher number lies on top.
    std::ranges::stable_sort(own, {}, &CziSubblock::tile);
    const Box bounds = bounds_of(own);
    const auto [first_time, last_time] = std::ranges::minmax(own, {}, &CziSubblock::t);
    std::set<Index> numbers;
    for (const CziSubblock& subblock : own) numbers.insert(subblock.c);
    const std::vector<Index> channels(numbers.begin(), numbers.end());
    const CziPixel pixel = czi_pixel(own.front().pixel_type, info.name);
    info.times = last_time.t - first_time.t + 1;
    info.channels = std::ssize(channels);
    info.shape = bounds.shape;
    info.type = pixel.storage.type;
    check_sizes(info);
    std::vector<Index> detectors = channels;
    for (Index& channel : detectors) channel /= elements;
    const Index planned = describe_from_czi(directory.xml, own.front().scene.front(), detectors, info);
    // A file without its directory may end early, but a second time point proves that the first is whole.
    if (directory.recovered && info.times == 1 &&
        (planned > 0 ? info.shape.z < planned : directory.ends_within_a_segment))
        throw truncated(info.name, "it ends within its first volumes");

    CziPlanes planes;
    std::set<std::array<Index, 3>> broken;
    std::size_t most_tiles = 0;
    double stored = 0;
    for (CziSubblock subblock : own) {
        check_subblock(subblock, own.front().pixel_type, info.name);
        subblock.box.origin = subblock.box.origin - bounds.origin;
        const std::array place{subblock.t - first_time.t,
                               static_cast<Index>(std::ranges::lower_bound(channels, subblock.c) - channels.begin()),
                               subblock.box.origin.z};
        const auto pixels = CziDirectory::pixels_of(*file, subblock);
        const std::uint64_t bytes = voxels(subblock.box.shape) * pixel.bytes();
        if (subblock.compression != kCziPlain && bytes > kMostBlockBytes)
            throw past_limit(info.name, "subblocks of " + format_bytes(bytes), format_bytes(kMostBlockBytes));
        if (!pixels || bytes > pixels->second * (subblock.compression == kCziPlain ? 1 : kMostExpansion))
            broken.insert(place);
        stored += pixels ? static_cast<double>(pixels->second) : 0;
        if (stored > static_cast<double>(file->size())) throw damaged(info.name, "its subblocks overlap");
        planes[place].push_back(subblock);
        most_tiles = std::max(most_tiles, planes[place].size());
    }
    const auto has_plane = [&](const VolumeId& id, Index z) {
        const auto plane = planes.find({id.t, id.c, z});
        return plane != planes.end() && plane->second.size() == most_tiles && !broken.contains(plane->first);
    };
    const std::vector<Index> kept = drop_sparse_channels(info, has_plane);
    keep_whole_volumes(info, [&](const VolumeId& id, Index z) { return has_plane({id.t, kept[id.c]}, z); });
    if (directory.recovered && std::ranges::count(info.warnings, "cut-short", &Warning::code) == 0)
        info.warnings.push_back(
            {"cut-short",
             info.name + " lacks its directory, so it was cut short or never closed. What it holds is read."});
    split_into_primaries(info, pixel.samples);
    const CziSubblock& first = planes.begin()->second.front();
    const Shape block = first.compression == kCziPlain ? Shape{1, 1, 1} : first.box.shape;
    SourcePtr source = std::make_unique<FileSource>(std::move(info), czi_reader(file, pixel, std::move(planes), kept),
                                                    block, 2 * voxels(block) * pixel.bytes());
    if (elements == 1) return source;
    std::vector<Index> detector_of(source->info().channels);
    for (Index c = 0; c < std::ssize(detector_of); ++c) detector_of[c] = detectors[kept[c / pixel.samples]];
    return reassigned(std::move(source), detector_of);
}

}  // namespace parfocal
