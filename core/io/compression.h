#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace parfocal {

enum class Compression : std::uint8_t { Blosc, Zstd, Deflate };

/// By Zarr's names.
std::optional<Compression> compression_named(std::string_view name);

/// False unless `packed` is sound and fills `plain` exactly. Deflate comes with zlib's header or gzip's.
bool decompress(Compression compression, std::span<const std::byte> packed, std::span<std::byte> plain);

/// Zstandard at level 1 after shuffling the bytes of the samples.
std::vector<std::byte> blosc_pack(std::span<const std::byte> plain, std::size_t sample_bytes);

/// Takes the checksum off the end, and says whether it was right.
bool strip_crc32c(std::vector<std::byte>& bytes);

}  // namespace parfocal
