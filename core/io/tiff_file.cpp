#include "core/io/tiff_file.h"

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "core/image/text.h"
#include "core/io/read_errors.h"

namespace parfocal {
namespace {

// Far above real files; docs/formats.md states them.
constexpr Index kMostPages = 1'000'000;
constexpr Index kLongestSide = 1 << 20;
constexpr Index kMostPageBytes = Index{1} << 32;
/// No codec packs tighter; a header that claims more is lying.
constexpr std::uint64_t kMostCompression = 50'000;

int keep_message(TIFF*, void* target, const char*, const char* format, va_list arguments) {
    std::array<char, 512> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    *static_cast<std::string*>(target) = text.data();
    return 1;
}

int drop_message(TIFF*, void*, const char*, const char*, va_list) { return 1; }

TIFF* open_handle(const std::filesystem::path& path, std::string& last_error) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_message, &last_error);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), drop_message, nullptr);
    // Not mapped ("m"): a network share that drops out would end the process instead of the read.
#ifdef _WIN32
    return TIFFOpenWExt(path.c_str(), "rmc", options.get());
#else
    return TIFFOpenExt(path.c_str(), "rmc", options.get());
#endif
}

template <class T>
T field(TIFF* tiff, std::uint32_t tag, T value = {}) {
    TIFFGetField(tiff, tag, &value);
    return value;
}

std::optional<SampleType> sample_type(int format, int bits) {
    using enum SampleType;
    if (format == SAMPLEFORMAT_IEEEFP)
        return bits == 32 ? std::optional(Float32) : bits == 64 ? std::optional(Float64) : std::nullopt;
    const bool is_signed = format == SAMPLEFORMAT_INT;
    if (!is_signed && format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID) return std::nullopt;
    switch (bits) {
        case 8:
            return is_signed ? Int8 : Uint8;
        case 16:
            return is_signed ? Int16 : Uint16;
        case 32:
            return is_signed ? Int32 : Uint32;
        case 64:
            return is_signed ? Int64 : Uint64;
        default:
            return is_signed || bits < 1 || bits > 16 ? std::nullopt : std::optional(bits < 8 ? Uint8 : Uint16);
    }
}

/// Copies `count` samples, `step` samples apart from sample `first` of a row on, widening packed ones.
void copy_samples(const std::byte* row, Index first, Index step, Index count, const PageFormat& format,
                  std::byte* out) {
    const Index bytes = sample_bytes(format.type);
    if (format.bits == 8 * bytes && step == 1) {
        std::memcpy(out, row + first * bytes, count * bytes);
        return;
    }
    for (Index i = 0; i < count; ++i, out += bytes) {
        const Index sample = first + i * step;
        if (format.bits == 8 * bytes) {
            std::memcpy(out, row + sample * bytes, bytes);
            continue;
        }
        std::uint16_t value = 0;
        for (Index bit = sample * format.bits; bit < (sample + 1) * format.bits; ++bit) {
            value = static_cast<std::uint16_t>(value << 1 | (std::to_integer<int>(row[bit / 8]) >> (7 - bit % 8) & 1));
        }
        if (bytes == 1) {
            *out = static_cast<std::byte>(value);
        } else {
            std::memcpy(out, &value, sizeof value);
        }
    }
}

}  // namespace

TiffFile::TiffFile(const std::filesystem::path& path)
    : name_(to_utf8(path)),
      size_(std::filesystem::file_size(path)),
      tiff_(open_handle(path, last_error_), TIFFClose),
      file_(path, File::Mode::Read, name_) {
    const auto unreadable = [&] {
        const std::string how = fmt::format("the header of page {} cannot be read", pages() + 1);
        // What libtiff says when it runs past the end.
        const bool past_end = std::ranges::any_of(
            std::array{"not read", "fetching", "Seek error", "Failed to read directory", "IO error"},
            [&](const char* words) { return last_error_.find(words) != std::string::npos; });
        return past_end ? truncated(name_, how, last_error_) : damaged(name_, how, last_error_);
    };
    if (!tiff_) throw unreadable();
    read_tags();
    swapped_ = TIFFIsByteSwapped(tiff_.get()) != 0;
    for (Index directories = 1;; ++directories) {
        if (directories > kMostPages)
            throw unsupported(name_, fmt::format("a TIFF file of more than {} pages", kMostPages));
        if ((field<std::uint32_t>(tiff_.get(), TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
            const PageFormat format = read_format();
            check_extent(format);
            pages_.push_back({TIFFCurrentDirOffset(tiff_.get()), format, find_plain(format)});
            if (pages() == 1 && pages_.front().plain == 0) block_rows_ = std::max<Index>(rows_in_block(format), 1);
        }
        if (TIFFLastDirectory(tiff_.get()) != 0) break;
        if (TIFFReadDirectory(tiff_.get()) == 0) throw unreadable();
    }
    if (pages_.empty()) throw damaged(name_, "it holds only thumbnails");
}

void TiffFile::read_tags() {
    TIFF* tiff = tiff_.get();
    // Their pages are not a plain stack, so reading them as one would give a wrong image.
    constexpr std::uint32_t kLsmInfo = 34412, kMetaMorphPlanes = 33629;
    if (TIFFFindField(tiff, kLsmInfo, TIFF_ANY) != nullptr) throw unsupported(name_, "a Zeiss LSM file");
    if (TIFFFindField(tiff, kMetaMorphPlanes, TIFF_ANY) != nullptr) throw unsupported(name_, "a MetaMorph STK file");

    tags_.description = field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION, "");
    const auto size = [&](std::uint32_t tag) {
        const double resolution = field<float>(tiff, tag);
        return resolution > 0 ? std::optional(1 / resolution) : std::nullopt;
    };
    tags_.pixel_width = size(TIFFTAG_XRESOLUTION);
    tags_.pixel_height = size(TIFFTAG_YRESOLUTION);
    const auto unit = field<std::uint16_t>(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    tags_.resolution_unit = unit == RESUNIT_INCH ? "inch" : unit == RESUNIT_CENTIMETER ? "cm" : "";
}

PageFormat TiffFile::read_format() const {
    TIFF* tiff = tiff_.get();
    const auto compression = field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (TIFFIsCODECConfigured(compression) == 0)
        throw unsupported(name_, fmt::format("a TIFF file with compression number {}", compression));
    if (field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR)
        throw unsupported(name_, "a TIFF file in the YCbCr colours of a photograph");
    if (field<std::uint32_t>(tiff, TIFFTAG_IMAGEDEPTH, 1) != 1)
        throw unsupported(name_, "a TIFF file with three-dimensional pages");

    const int bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE, 1);
    const int sample_format = field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const std::optional<SampleType> type = sample_type(sample_format, bits);
    if (!type) {
        const char* kind = sample_format == SAMPLEFORMAT_IEEEFP ? "floating-point"
                           : sample_format > SAMPLEFORMAT_VOID  ? "complex"
                                                                : "integer";
        throw unsupported(name_, fmt::format("a TIFF file of {}-bit {} samples", bits, kind));
    }
    const PageFormat format{field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
                            field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH),
                            field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL, 1), bits, *type};
    if (format.width < 1 || format.height < 1 || format.samples < 1)
        throw damaged(name_, fmt::format("page {} has no pixels", pages() + 1));
    if (std::max(format.width, format.height) > kLongestSide ||
        format.width * format.height * format.samples * sample_bytes(*type) >= kMostPageBytes) {
        throw Error(Fault::File,
                    fmt::format("{} claims pages of {} x {} pixels; the limits are {} on a side and {} a page.", name_,
                                format.height, format.width, kLongestSide, format_bytes(kMostPageBytes)),
                    "Crop it, or export it again if it is damaged.");
    }
    return format;
}

void TiffFile::check_extent(const PageFormat& format) const {
    TIFF* tiff = tiff_.get();
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const auto cut_short = [&] {
        return truncated(name_, fmt::format("it ends within page {}, after {}", pages() + 1, format_bytes(size_)));
    };
    std::uint64_t stored = 0;
    for (std::uint32_t block = 0, blocks = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff); block < blocks;
         ++block) {
        const std::uint64_t offset = TIFFGetStrileOffset(tiff, block);
        const std::uint64_t bytes = TIFFGetStrileByteCount(tiff, block);
        if (offset == 0 || bytes == 0 || offset > size_ || bytes > size_ - offset) throw cut_short();
        stored += bytes;
    }
    const bool compressed = field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE;
    const std::uint64_t claimed = std::max<std::uint64_t>(
        format.width * format.height * format.samples * format.bits / 8, tiled ? TIFFTileSize64(tiff) : 0);
    if (claimed > std::min(stored, size_) * (compressed ? kMostCompression : 1)) throw cut_short();
}

Index TiffFile::rows_in_block(const PageFormat& format) const {
    TIFF* tiff = tiff_.get();
    if (TIFFIsTiled(tiff) != 0) return field<std::uint32_t>(tiff, TIFFTAG_TILELENGTH);
    return std::min<Index>(field<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP, UINT32_MAX), format.height);
}

std::uint64_t TiffFile::find_plain(const PageFormat& format) const {
    TIFF* tiff = tiff_.get();
    if (field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE ||
        TIFFIsTiled(tiff) != 0 ||
        field<std::uint16_t>(tiff, TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) != FILLORDER_MSB2LSB || format.samples != 1 ||
        format.bits != 8 * sample_bytes(format.type))
        return 0;
    const std::uint64_t first = TIFFGetStrileOffset(tiff, 0);
    const std::uint64_t strip_bytes = rows_in_block(format) * format.width * sample_bytes(format.type);
    for (std::uint32_t strip = 1; strip < TIFFNumberOfStrips(tiff); ++strip) {
        if (TIFFGetStrileOffset(tiff, strip) != first + strip * strip_bytes) return 0;
    }
    return first;
}

void TiffFile::extend_first_page(Index count) {
    const Page first = pages_.front();
    if (pages() != 1 || count <= 1 || first.plain == 0) return;
    const std::uint64_t bytes = first.format.width * first.format.height * sample_bytes(first.format.type);
    const auto present = static_cast<Index>((size_ - first.plain) / bytes);
    if (present < count) throw truncated(name_, fmt::format("it holds {} of its {} planes", present, count));
    if (count > kMostPages) throw unsupported(name_, fmt::format("a TIFF file of more than {} pages", kMostPages));
    for (Index page = 1; page < count; ++page) pages_.push_back({0, first.format, first.plain + page * bytes});
}

void TiffFile::read_plain_rows(const Page& page, Index y, std::span<std::byte> out) const {
    const Index bytes = sample_bytes(page.format.type);
    file_.read(page.plain + y * page.format.width * bytes, out);
    for (auto sample = out.begin(); swapped_ && sample != out.end(); sample += bytes)
        std::reverse(sample, sample + bytes);
}

void TiffFile::read_rows(Index page_number, Index sample, Index y, std::span<std::byte> out) {
    const Page& page = pages_.at(page_number);
    if (page.plain != 0) return read_plain_rows(page, y, out);
    const std::scoped_lock lock(mutex_);
    TIFF* tiff = tiff_.get();
    const auto undecodable = [&] {
        return damaged(name_, fmt::format("page {} cannot be decoded", page_number + 1), last_error_);
    };
    if (TIFFCurrentDirOffset(tiff) != page.directory && TIFFSetSubDirectory(tiff, page.directory) == 0)
        throw undecodable();
    const PageFormat& format = page.format;
    if (read_format() != format) throw damaged(name_, "it changed while it was open");

    // A strip is a tile as wide as the page.
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const Index block_width = tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : format.width;
    const Index block_height = rows_in_block(format);
    if (block_width < 1 || block_height < 1) throw undecodable();
    const bool interleaved =
        field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_CONTIG;
    const Index step = interleaved ? format.samples : 1;
    const auto plane = static_cast<std::uint16_t>(interleaved ? 0 : sample);
    const Index block_row_bytes = divide_up(block_width * step * format.bits, 8);
    const Index bytes = sample_bytes(format.type);
    const Index end = y + static_cast<Index>(out.size()) / (format.width * bytes);

    for (Index top = y - y % block_height; top < end; top += block_height) {
        const Index size = (tiled ? block_height : std::min(block_height, format.height - top)) * block_row_bytes;
        block_.resize(size);
        for (Index left = 0; left < format.width; left += block_width) {
            const auto row32 = static_cast<std::uint32_t>(top);
            const tmsize_t decoded =
                tiled ? TIFFReadEncodedTile(tiff,
                                            TIFFComputeTile(tiff, static_cast<std::uint32_t>(left), row32, 0, plane),
                                            block_.data(), size)
                      : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, row32, plane), block_.data(), size);
            if (decoded != size) throw undecodable();
            for (Index row = std::max(top, y); row < std::min(top + block_height, end); ++row) {
                copy_samples(block_.data() + (row - top) * block_row_bytes, interleaved ? sample : 0, step,
                             std::min(block_width, format.width - left), format,
                             out.data() + ((row - y) * format.width + left) * bytes);
            }
        }
    }
}

}  // namespace parfocal
