#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <locale>
#include <numeric>
#include <sstream>
#include <utility>

namespace parfocal {

std::string to_utf8(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

std::filesystem::path to_path(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

std::string percent_encoded(std::string_view bytes) {
    std::string text;
    for (const char byte : bytes) {
        const bool plain =
            (byte >= '-' && byte <= '9') || (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z') || byte == '_';
        text += plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
    return text;
}

std::string percent_decoded(std::string_view text) {
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        auto value = static_cast<unsigned char>(text[at]);
        if (text[at] == '%' && at + 2 < text.size()) {
            std::from_chars(&text[at + 1], &text[at + 1] + 2, value, 16);
            at += 2;
        }
        bytes += static_cast<char>(value);
    }
    return bytes;
}

std::string format_shape(const Shape& shape) { return fmt::format("{} x {} x {}", shape.z, shape.y, shape.x); }

std::string format_bytes(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} bytes", bytes);
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; value >= 1024; ++unit) value /= 1024;
    return fmt::format("{:.{}f} {}", value, value < 100 ? 1 : 0, units.at(unit));
}

std::string format_duration(double seconds) {
    if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
    const Index whole = std::llround(seconds);
    if (whole < 60) return fmt::format("{} s", whole);
    if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
    return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blank(" \t\r\n\0", 5);
    const std::size_t first = text.find_first_not_of(blank);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
        parts.push_back(text.substr(0, end));
    }
    parts.push_back(text);
    return parts;
}

std::string natural_key(std::string_view text) {
    // The key holds each number as its length followed by its digits, without leading zeros.
    std::string key;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_not_of("0123456789", at), text.size());
        if (end == at) {
            key += lower_case(text.substr(at++, 1));
            continue;
        }
        at = std::min(text.find_first_not_of('0', at), end);
        key += fmt::format("{:03}{}", end - at, text.substr(at, end - at));
        at = end;
    }
    return key.append(1, '\0').append(text);
}

std::string nearest_word(std::string_view word, const std::vector<std::string>& words) {
    word = word.substr(0, 100);
    const auto edits = [&](const std::string& other) {
        std::vector<std::size_t> row(word.size() + 1);
        std::iota(row.begin(), row.end(), 0);
        for (const char letter : other) {
            std::size_t diagonal = row[0]++;
            for (std::size_t i = 1; i < row.size(); ++i) {
                // A changed letter counts as two, or every short word would be near every other.
                diagonal = std::exchange(
                    row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (word[i - 1] == letter ? 0 : 2)}));
            }
        }
        return static_cast<double>(row.back()) / static_cast<double>(word.size() + other.size());
    };
    return std::ranges::min(words, {}, edits);
}

std::optional<double> parse_number(std::string_view text) {
    // Apple's standard library has no from_chars for floating point.
    std::istringstream stream{std::string(trim(text))};
    stream.imbue(std::locale::classic());
    double value = 0;
    if (!(stream >> value) || !stream.eof() || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::optional<Index> parse_integer(std::string_view text) {
    // Plain digits take a fast path, since a file may hold a million numbers.
    Index plain = 0;
    const char* first = text.data();
    if (!text.empty() && text.size() < 16 &&
        std::from_chars(first, first + text.size(), plain).ptr == first + text.size())
        return plain;
    const std::optional<double> value = parse_number(text);
    if (!value || std::abs(*value) > 0x1p53 || *value != std::floor(*value)) return std::nullopt;
    return static_cast<Index>(*value);
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
    const std::string lower = lower_case(trim(text));
    std::string_view digits = lower;
    if (digits.ends_with('b')) digits.remove_suffix(digits.ends_with("ib") ? 2 : 1);
    const std::size_t unit = digits.empty() ? std::string_view::npos : std::string_view("kmgt").find(digits.back());
    if (unit != std::string_view::npos) digits.remove_suffix(1);
    const double bytes = parse_number(digits).value_or(0) * std::exp2(10 * static_cast<double>(unit + 1));
    return bytes >= 1 && bytes < 1e18 ? std::optional(static_cast<std::uint64_t>(std::ceil(bytes))) : std::nullopt;
}

std::string bytes_argument(std::uint64_t bytes) {
    std::size_t unit = 0;
    for (; bytes >= 1024 && bytes % 1024 == 0 && unit < 4; ++unit) bytes /= 1024;
    return std::to_string(bytes) + (unit > 0 ? std::string(1, "KMGT"[unit - 1]) : "");
}

std::string fingerprint(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    return fmt::format("{:016x}", hash);
}

}  // namespace parfocal
