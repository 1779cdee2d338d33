#include "core/io/tiff_writer.h"

#include <fmt/format.h>
#include <tiff.h>

#include <cmath>
#include <limits>
#include <utility>

#include "core/image/store.h"
#include "core/image/text.h"
#include "core/io/imagej_description.h"
#include "core/io/ome_writing.h"
#include "core/io/units.h"

namespace parfocal {
namespace {

constexpr std::uint64_t kLargestOffset = std::numeric_limits<std::uint32_t>::max();
// The file starts with the signature, room for the first header, the two resolutions and the description.
constexpr std::uint64_t kFirstHeader = 16, kHeaderBytes = 304;
constexpr std::uint64_t kResolutions = kFirstHeader + kHeaderBytes, kDescription = kResolutions + 16;

void append(std::string& bytes, std::uint64_t value, std::size_t size) {
    bytes.append(reinterpret_cast<const char*>(&value), size);
}

/// Pixels per unit, as the numerator and the denominator of the fraction with the most digits that fits.
std::uint64_t resolution_of(const std::optional<double>& size_um, const std::string& unit) {
    const double resolution = size_um ? micrometres_per(unit).value_or(1) / *size_um : 1;
    double denominator = 1e9;
    while (denominator > 1 && resolution * denominator > 2e9) denominator /= 10;  // ImageJ reads them as signed.
    return static_cast<std::uint64_t>(std::min(std::round(resolution * denominator), 2e9)) |
           static_cast<std::uint64_t>(denominator) << 32;
}

struct Entry {
    std::uint16_t tag, type;
    std::uint64_t value;
    std::uint64_t count = 1;
};

std::string header(const std::vector<Entry>& entries, std::uint64_t next, bool big) {
    const std::size_t word = big ? 8 : 4;
    std::string bytes;
    append(bytes, entries.size(), big ? 8 : 2);
    for (const Entry& entry : entries) {
        append(bytes, entry.tag, 2);
        append(bytes, entry.type, 2);
        append(bytes, entry.count, word);
        append(bytes, entry.value, word);
    }
    append(bytes, next, word);
    bytes.resize(kHeaderBytes);
    return bytes;
}

}  // namespace

TiffWriter::TiffWriter(const std::filesystem::path& path, ImageInfo info, const OutputPolicy& policy, Dialect dialect,
                       int threads)
    : info_(std::move(info)),
      dialect_(dialect),
      threads_(threads),
      description_((dialect == Dialect::ImageJ ? write_imagej_description(info_) : write_ome_description(info_)) +
                   '\0'),
      plane_bytes_(info_.shape.y * info_.shape.x * (info_.type == SampleType::Uint16 ? 2 : 4)),
      first_plane_(round_up(static_cast<Index>(kDescription + description_.size()), 16)),
      output_(path, policy, first_plane_ + info_.volumes() * info_.shape.z * (plane_bytes_ + kHeaderBytes)) {
    if (plane_bytes_ > kLargestOffset) {
        throw Error(Fault::File,
                    fmt::format("{} cannot be written: a plane of a TIFF file ends at 4 GB.", to_utf8(path)),
                    "End the name in .ome.zarr.");
    }
    write_headers();
}

void TiffWriter::write_headers() {
    File& file = output_.file();
    const std::uint64_t planes = info_.volumes() * info_.shape.z;
    const std::uint64_t other_headers = first_plane_ + planes * plane_bytes_;
    const bool large = other_headers + planes * kHeaderBytes > kLargestOffset;
    const bool big = dialect_ == Dialect::BigOme || (dialect_ == Dialect::Ome && large);
    const std::uint64_t headers = large && !big ? 1 : planes;
    const bool whole = info_.type == SampleType::Uint16;
    const VoxelSize& voxel = info_.calibration.voxel_um;
    const auto width = static_cast<std::uint64_t>(info_.shape.x);
    const auto height = static_cast<std::uint64_t>(info_.shape.y);
    // ImageJ names its unit in the description.
    const std::string unit = dialect_ == Dialect::ImageJ ? info_.calibration.length_unit : "cm";
    const std::uint64_t unit_code = dialect_ != Dialect::ImageJ && voxel.x ? RESUNIT_CENTIMETER : RESUNIT_NONE;
    const std::uint64_t across = resolution_of(voxel.x, unit), down = resolution_of(voxel.y, unit);
    const std::uint16_t offset_type = big ? TIFF_LONG8 : TIFF_LONG;

    for (std::uint64_t page = 0; page < headers; ++page) {
        std::vector<Entry> entries{{TIFFTAG_IMAGEWIDTH, TIFF_LONG, width},
                                   {TIFFTAG_IMAGELENGTH, TIFF_LONG, height},
                                   {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, whole ? 16U : 32U},
                                   {TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_NONE},
                                   {TIFFTAG_PHOTOMETRIC, TIFF_SHORT, PHOTOMETRIC_MINISBLACK}};
        if (page == 0) entries.push_back({TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, kDescription, description_.size()});
        entries.insert(entries.end(), {{TIFFTAG_STRIPOFFSETS, offset_type, first_plane_ + page * plane_bytes_},
                                       {TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1},
                                       {TIFFTAG_ROWSPERSTRIP, TIFF_LONG, height},
                                       {TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, plane_bytes_}});
        // In a BigTIFF a fraction fits in its entry.
        if (voxel.x) entries.push_back({TIFFTAG_XRESOLUTION, TIFF_RATIONAL, big ? across : kResolutions});
        if (voxel.y) entries.push_back({TIFFTAG_YRESOLUTION, TIFF_RATIONAL, big ? down : kResolutions + 8});
        entries.insert(entries.end(),
                       {{TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, unit_code},
                        {TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, whole ? 1U * SAMPLEFORMAT_UINT : 1U * SAMPLEFORMAT_IEEEFP}});
        const std::uint64_t next = other_headers + page * kHeaderBytes;
        file.write(page == 0 ? kFirstHeader : next - kHeaderBytes, header(entries, page + 1 < headers ? next : 0, big));
    }

    std::string signature = "II";
    append(signature, big ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
    if (big) append(signature, 8, 4);  // The size of an offset.
    append(signature, kFirstHeader, big ? 8 : 4);
    file.write(0, signature);
    std::string values;
    append(values, across, 8);
    append(values, down, 8);
    file.write(kResolutions, values + description_);
}

void TiffWriter::write(const VolumeId& id, const Reader& volume) {
    const Shape& shape = info_.shape;
    const Blocks pieces{shape, {1, divide_up(Index{1} << 18, shape.x), shape.x}};
    // A file takes one write at a time, so more threads would only queue.
    Sweeper sweeper(std::min(threads_ > 0 ? threads_ : Workers::available_cores(), 4));
    sweeper.run(pieces.count(), [&](Index i, int worker) {
        const auto [origin, size] = pieces[i];
        const View rows = sweeper.spare(worker).view(size);
        volume(origin, rows);
        const Index plane = dialect_ == Dialect::ImageJ ? (id.t * shape.z + origin.z) * info_.channels + id.c
                                                        : info_.number(id) * shape.z + origin.z;
        output_.file().write(first_plane_ + plane * plane_bytes_ + plane_bytes_ / shape.y * origin.y,
                             to_samples({rows.data, static_cast<std::size_t>(voxels(size))}, info_.type));
    });
}

}  // namespace parfocal
