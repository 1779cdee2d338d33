// Formats, parses and compares text. All text is UTF-8, and nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/shape.h"

namespace parfocal {

std::string to_utf8(const std::filesystem::path& path);
std::filesystem::path to_path(std::string_view utf8);

/// These write for the user, as in "228 x 356 x 356", "1.5 GiB" and "3 min 5 s".
std::string format_shape(const Shape& shape);
std::string format_bytes(std::uint64_t bytes);
std::string format_duration(double seconds);

std::string_view trim(std::string_view text);
/// Changes only the ASCII letters.
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

/// Returns a key that sorts numbers by their value and ignores case, so that "z2" comes before "Z10".
std::string natural_key(std::string_view text);
/// Returns the one of `words` that is the fewest edits away from `word`.
std::string nearest_word(std::string_view word, const std::vector<std::string>& words);

/// These return nothing unless the whole text is one finite number of that kind.
std::optional<double> parse_number(std::string_view text);
std::optional<Index> parse_integer(std::string_view text);

/// Reads "512M", "4G", "1.5 GiB" or a count of bytes. Every unit is a power of 1024.
std::optional<std::uint64_t> parse_bytes(std::string_view text);
/// Writes a size, such as "512M", that parse_bytes reads back exactly.
std::string bytes_argument(std::uint64_t bytes);

/// Writes every byte but letters, digits and "-._/" as % and two hexadecimal digits, and reads that back.
std::string percent_encoded(std::string_view bytes);
std::string percent_decoded(std::string_view text);

/// Hashes text to sixteen hexadecimal digits (FNV-1a), the same on every system. It is not a secure hash.
std::string fingerprint(std::string_view text);

}  // namespace parfocal
