#include "core/image/text.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <locale>
#include <sstream>

namespace parfocal {

std::string to_utf8(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

std::filesystem::path to_path(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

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

std::optional<double> parse_number(std::string_view text) {
    // Not from_chars: Apple's standard library lacks it for floating point.
    std::istringstream stream{std::string(trim(text))};
    stream.imbue(std::locale::classic());
    double value = 0;
    if (!(stream >> value) || !stream.eof() || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::optional<Index> parse_integer(std::string_view text) {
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
