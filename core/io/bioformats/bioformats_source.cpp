#include "core/io/bioformats/bioformats_source.h"

#include "core/io/bioformats/plane_server.h"
#include "core/io/ome/ome_xml.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

/// A plane of more pixels than this is read in its tiles.
constexpr Index kMostPixelsAtOnce = Index{1} << 24;

/// One line of the server's table.
struct ServedSeries {
    Index number = 0, times = 0, channels = 0;
    Shape shape, tile;
    Index pixel_type = 0, samples = 1;
    bool big_endian = false;
};

/// Leaves out the overviews and the pictures of a slide's label.
std::vector<ServedSeries> served_series(std::string_view table) {
    std::vector<ServedSeries> all;
    Index number = 0;
    for (const std::string_view line : split(trim(table), '\n')) {
        std::vector<Index> values;
        for (const std::string_view word : split(line, ' ')) values.push_back(parse_integer(word).value_or(0));
        if (values.size() == 11 && values[10] == 0) {
            all.push_back({.number = number,
                           .times = values[0],
                           .channels = values[1],
                           .shape = {values[2], values[3], values[4]},
                           .tile = {1, std::max<Index>(values[6], 1), std::max<Index>(values[7], 1)},
                           .pixel_type = values[5],
                           .samples = std::max<Index>(values[8], 1),
                           .big_endian = values[9] == 0});
        }
        ++number;
    }
    return all;
}

Storage served_storage(const ServedSeries& series) {
    using enum SampleType;
    // These are in the order of the constants in FormatTools. The last is one bit, which comes as a byte.
    constexpr std::array kTypes{Int8, Uint8, Int16, Uint16, Int32, Uint32, Float32, Float64, Uint8};
    return {kTypes.at(series.pixel_type), series.big_endian};
}

void describe_served(const PlaneServer& server, const ServedSeries& series, ImageInfo& info) {
    info.times = series.times;
    info.channels = series.channels / series.samples;
    info.shape = series.shape;
    info.type = served_storage(series).type;
    check_sizes(info);
    const pugi::xml_document document = parse_xml(server.xml, info.name);
    describe_from_ome(child(children(document.document_element(), "Image").at(series.number), "Pixels"), info);
    split_into_primaries(info, series.samples);
    // Only laser scanners write these formats, and Bio-Formats does not say so.
    for (const char* scanner : {"Olympus FV1000", "Olympus OIR", "Olympus Fluoview", "Bio-Rad PIC", "Leica TCS"}) {
        for (Optics& optics : info.optics) {
            if (server.format.starts_with(scanner) && !optics.modality) optics.modality = Modality::Confocal;
        }
    }
    std::error_code unknown;
    for (const std::string_view used : split(server.files, '\0')) {
        if (fs::is_regular_file(to_path(used), unknown) && !fs::equivalent(to_path(used), to_path(info.name), unknown))
            info.files.emplace_back(used);
    }
    std::sort(info.files.begin() + 1, info.files.end());
}

}  // namespace

SourcePtr open_with_bioformats(const Fiji& fiji, const fs::path& path, const Series& series, const Monitor& monitor) {
    const auto server = std::make_shared<PlaneServer>(fiji, path, monitor);
    const std::string name = to_utf8(path);
    ImageInfo info{.name = name, .format = server->format + ", through Bio-Formats", .files = {name}};
    const std::vector<ServedSeries> all = served_series(server->series_table);
    const ServedSeries chosen = all.at(choose_series(info, std::ssize(all), series));
    describe_served(*server, chosen, info);

    const Shape plane{1, info.shape.y, info.shape.x};
    const Shape block = voxels(plane) <= kMostPixelsAtOnce ? plane : overlap({{}, chosen.tile}, {{}, plane}).shape;
    const auto read = [=, storage = served_storage(chosen)](const VolumeId& id, const Point& origin,
                                                            const SampleView& out) {
        for_each_block(block, origin, out, [&](const Point& place, const Point& within, const SampleView& part) {
            const Point corner = within + Point{place.z, place.y * block.y, place.x * block.x};
            const std::string bytes = server->read(chosen.number, id, {corner, part.shape});
            if (std::ssize(bytes) < voxels(part.shape) * storage.bytes())
                throw damaged(name, "Bio-Formats gives too little of one of its planes");
            gather(reinterpret_cast<const std::byte*>(bytes.data()), dense_strides(part.shape, storage.bytes()),
                   storage, part);
        });
    };
    return std::make_unique<FileSource>(std::move(info), read, block);
}

}  // namespace parfocal
