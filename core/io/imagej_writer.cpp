#include "core/io/imagej_writer.h"

#include <fmt/format.h>
#include <tiff.h>

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "core/image/text.h"
#include "core/io/imagej_description.h"
#include "core/io/units.h"

namespace parfocal {
namespace {

static_assert(std::endian::native == std::endian::little, "samples are written as they lie in memory");

constexpr std::uint64_t kLargestOffset = std::numeric_limits<std::uint32_t>::max();
// The file starts with the signature, room for the first header, the two resolutions and the description.
constexpr std::uint32_t kFirstHeader = 8, kHeaderBytes = 192;
constexpr std::uint32_t kResolutions = kFirstHeader + kHeaderBytes, kDescription = kResolutions + 16;

template <class T>
void append(std::string& bytes, T value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Pixels per unit, as the fraction with the most digits that fits.
void append_resolution(std::string& bytes, const std::optional<double>& size_um, const std::string& unit) {
    const double resolution = size_um ? micrometres_per(unit).value_or(1) / *size_um : 1;
    double denominator = 1e9;
    while (denominator > 1 && resolution * denominator > 2e9) denominator /= 10;  // ImageJ reads them as signed.
    append(bytes, static_cast<std::uint32_t>(std::min(std::round(resolution * denominator), 2e9)));
    append(bytes, static_cast<std::uint32_t>(denominator));
}

struct Entry {
    std::uint16_t tag, type;
    std::uint64_t value;
    std::uint64_t count = 1;
};

std::string header(const std::vector<Entry>& entries, std::uint64_t next) {
    std::string bytes;
    append(bytes, static_cast<std::uint16_t>(entries.size()));
    for (const Entry& entry : entries) {
        append(bytes, entry.tag);
        append(bytes, entry.type);
        append(bytes, static_cast<std::uint32_t>(entry.count));
        append(bytes, static_cast<std::uint32_t>(entry.value));
    }
    append(bytes, static_cast<std::uint32_t>(next));
    bytes.resize(kHeaderBytes);
    return bytes;
}

}  // namespace

ImageJWriter::ImageJWriter(const std::filesystem::path& path, ImageInfo info, const OutputPolicy& policy)
    : info_(std::move(info)),
      description_(write_imagej_description(info_) + '\0'),
      plane_bytes_(info_.shape.y * info_.shape.x * (info_.type == SampleType::Uint16 ? 2 : 4)),
      first_plane_(round_up(kDescription + static_cast<Index>(description_.size()), 16)),
      file_(path, policy, first_plane_ + info_.volumes() * info_.shape.z * (plane_bytes_ + kHeaderBytes)) {
    if (plane_bytes_ > kLargestOffset) {
        throw Error(Fault::File,
                    fmt::format("{} cannot be written: a plane of a TIFF file ends at 4 GB.", to_utf8(path)),
                    "Crop the image.");
    }
    write_headers();
}

void ImageJWriter::write_headers() {
    const std::uint64_t planes = info_.volumes() * info_.shape.z;
    const std::uint64_t other_headers = first_plane_ + planes * plane_bytes_;
    const std::uint64_t headers = other_headers + planes * kHeaderBytes <= kLargestOffset ? planes : 1;
    const bool whole = info_.type == SampleType::Uint16;
    const VoxelSize& voxel = info_.calibration.voxel_um;
    const auto width = static_cast<std::uint64_t>(info_.shape.x);
    const auto height = static_cast<std::uint64_t>(info_.shape.y);

    for (std::uint64_t page = 0; page < headers; ++page) {
        std::vector<Entry> entries{{TIFFTAG_IMAGEWIDTH, TIFF_LONG, width},
                                   {TIFFTAG_IMAGELENGTH, TIFF_LONG, height},
                                   {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, whole ? 16U : 32U},
                                   {TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_NONE},
                                   {TIFFTAG_PHOTOMETRIC, TIFF_SHORT, PHOTOMETRIC_MINISBLACK}};
        if (page == 0) entries.push_back({TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, kDescription, description_.size()});
        entries.insert(entries.end(), {{TIFFTAG_STRIPOFFSETS, TIFF_LONG, first_plane_ + page * plane_bytes_},
                                       {TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1},
                                       {TIFFTAG_ROWSPERSTRIP, TIFF_LONG, height},
                                       {TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, plane_bytes_}});
        if (voxel.x) entries.push_back({TIFFTAG_XRESOLUTION, TIFF_RATIONAL, kResolutions});
        if (voxel.y) entries.push_back({TIFFTAG_YRESOLUTION, TIFF_RATIONAL, kResolutions + 8});
        entries.insert(entries.end(),
                       {{TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, RESUNIT_NONE},
                        {TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, whole ? 1U * SAMPLEFORMAT_UINT : 1U * SAMPLEFORMAT_IEEEFP}});
        const std::uint64_t next = other_headers + page * kHeaderBytes;
        file_.write(page == 0 ? kFirstHeader : next - kHeaderBytes, header(entries, page + 1 < headers ? next : 0));
    }

    std::string signature = "II";
    append(signature, std::uint16_t{TIFF_VERSION_CLASSIC});
    append(signature, kFirstHeader);
    file_.write(0, signature);
    std::string values;
    append_resolution(values, voxel.x, info_.calibration.length_unit);
    append_resolution(values, voxel.y, info_.calibration.length_unit);
    file_.write(kResolutions, values + description_);
}

void ImageJWriter::write(const VolumeId& id, ConstView volume) {
    // Whole planes where the view allows: a write for each row would be slow.
    const Index rows = volume.row_stride == volume.shape.x ? volume.shape.y : 1;
    for (Index z = 0; z < volume.shape.z; ++z) {
        const std::uint64_t plane = first_plane_ + ((id.t * info_.shape.z + z) * info_.channels + id.c) * plane_bytes_;
        if (info_.type == SampleType::Uint16) {
            std::vector<std::uint16_t> counts(volume.shape.y * volume.shape.x);
            for_each_point({1, volume.shape.y, volume.shape.x}, [&](const Point& at) {
                counts[at.y * volume.shape.x + at.x] = static_cast<std::uint16_t>(
                    std::lround(std::min(std::max(0.0F, volume[{z, at.y, at.x}]), 65535.0F)));
            });
            file_.write(plane, std::as_bytes(std::span(counts)));
            continue;
        }
        for (Index y = 0; y < volume.shape.y; y += rows) {
            file_.write(plane + y * volume.shape.x * sizeof(float),
                        std::as_bytes(std::span(volume.row(z, y), static_cast<std::size_t>(rows * volume.shape.x))));
        }
    }
}

}  // namespace parfocal
