#include "core/io/writer.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "core/image/text.h"
#include "core/io/tiff_writer.h"
#include "core/io/zarr_writer.h"

namespace parfocal {

static_assert(std::endian::native == std::endian::little, "samples are written as they lie in memory");

std::string format_ending(const std::filesystem::path& path) {
    const std::string name = to_utf8(without_slash(path).filename());
    for (const std::string prefix : {".ome", ""}) {
        for (const char* extension : {".tif", ".tiff", ".btf", ".tf8", ".zarr"}) {
            const std::string ending = prefix + extension;
            if (lower_case(name).ends_with(ending)) return name.substr(name.size() - ending.size());
        }
    }
    return {};
}

std::unique_ptr<ImageWriter> make_writer(const std::filesystem::path& path, const ImageInfo& info,
                                         const OutputPolicy& policy, int threads) {
    const std::string ending = lower_case(format_ending(path));
    if (ending.empty()) {
        throw Error(Fault::Usage, fmt::format("The name {} tells of no format that Parfocal writes.", to_utf8(path)),
                    "End it in .tif for ImageJ, .ome.tif, .btf for BigTIFF, or .ome.zarr.");
    }
    if (ending.ends_with(".zarr")) return std::make_unique<ZarrWriter>(path, info, policy, threads);
    using enum TiffWriter::Dialect;
    const TiffWriter::Dialect dialect = ending.starts_with(".tif")       ? ImageJ
                                        : ending.starts_with(".ome.tif") ? Ome
                                                                         : BigOme;
    return std::make_unique<TiffWriter>(path, info, policy, dialect, threads);
}

std::span<const std::byte> to_samples(std::span<float> values, SampleType type) {
    const std::span<std::byte> bytes = std::as_writable_bytes(values);
    if (type != SampleType::Uint16) return bytes;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto count = static_cast<std::uint16_t>(std::lround(std::min(std::max(0.0F, values[i]), 65535.0F)));
        std::memcpy(&bytes[2 * i], &count, sizeof count);
    }
    return bytes.first(2 * values.size());
}

}  // namespace parfocal
