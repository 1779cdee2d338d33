#include "core/io/compression.h"

#include <blosc.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cstring>
#include <new>

namespace parfocal {
namespace {

bool inflate_all(std::span<const std::byte> packed, std::span<std::byte> plain) {
    z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data()),
                    .avail_in = static_cast<uInt>(packed.size()),
                    .next_out = reinterpret_cast<Bytef*>(plain.data()),
                    .avail_out = static_cast<uInt>(plain.size())};
    if (inflateInit2(&stream, MAX_WBITS + 32) != Z_OK) return false;  // 32 takes either header.
    const bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_out == plain.size();
    inflateEnd(&stream);
    return whole;
}

}  // namespace

std::optional<Compression> compression_named(std::string_view name) {
    if (name.starts_with("numcodecs.")) name.remove_prefix(name.find('.') + 1);
    if (name == "blosc") return Compression::Blosc;
    if (name == "zstd") return Compression::Zstd;
    return name == "zlib" || name == "gzip" ? std::optional(Compression::Deflate) : std::nullopt;
}

bool decompress(Compression compression, std::span<const std::byte> packed, std::span<std::byte> plain) {
    if (compression == Compression::Deflate) return inflate_all(packed, plain);
    if (compression == Compression::Zstd)
        return ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()) == plain.size();
    std::size_t size = 0;
    return blosc_cbuffer_validate(packed.data(), packed.size(), &size) == 0 && size == plain.size() &&
           blosc_decompress_ctx(packed.data(), plain.data(), plain.size(), 1) == static_cast<int>(size);
}

std::vector<std::byte> blosc_pack(std::span<const std::byte> plain, std::size_t sample_bytes) {
    std::vector<std::byte> packed(plain.size() + BLOSC_MAX_OVERHEAD);
    const int size = blosc_compress_ctx(1, BLOSC_SHUFFLE, sample_bytes, plain.size(), plain.data(), packed.data(),
                                        packed.size(), "zstd", 0, 1);
    if (size <= 0) throw std::bad_alloc();
    packed.resize(size);
    return packed;
}

bool strip_crc32c(std::vector<std::byte>& bytes) {
    static constexpr auto kTable = [] {
        std::array<std::uint32_t, 256> table{};
        for (std::uint32_t i = 0; i < table.size(); ++i) {
            table[i] = i;
            for (int bit = 0; bit < 8; ++bit) table[i] = table[i] >> 1 ^ ((table[i] & 1) != 0 ? 0x82F63B78 : 0);
        }
        return table;
    }();
    std::uint32_t stated = 0, sum = UINT32_MAX;
    if (bytes.size() < sizeof stated) return false;
    std::memcpy(&stated, &bytes[bytes.size() - sizeof stated], sizeof stated);
    bytes.resize(bytes.size() - sizeof stated);
    for (const std::byte byte : bytes) sum = sum >> 8 ^ kTable[(sum ^ std::to_integer<std::uint32_t>(byte)) & 255];
    return ~sum == stated;
}

}  // namespace parfocal
