#include "core/io/unicode.h"

#include <array>
#include <bit>
#include <optional>

namespace parfocal {
namespace {

constexpr char32_t kHighSurrogate = 0xD800, kLowSurrogate = 0xDC00, kFirstPair = 0x10000;

bool is_surrogate(char32_t code) { return code >> 11 == kHighSurrogate >> 11; }

void append_utf8(std::string& text, char32_t code) {
    int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < kFirstPair ? 2 : 3;
    text += static_cast<char>(more == 0 ? code : 0xFF80U >> more | code >> 6 * more);
    while (more-- > 0) text += static_cast<char>(0x80 | (code >> 6 * more & 0x3F));
}

/// Takes one character off the front.
std::optional<char32_t> take_utf8(std::string_view& text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t ones = std::countl_one(lead), length = ones == 0 ? 1 : ones;
    if (ones == 1 || ones > 4 || length > text.size()) return std::nullopt;
    char32_t code = lead & 0x7FU >> ones;
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80) return std::nullopt;
        code = code << 6 | (next & 0x3F);
    }
    text.remove_prefix(length);
    constexpr std::array<char32_t, 4> kLeast{0, 0x80, 0x800, kFirstPair};
    return code < kLeast.at(length - 1) || code > 0x10FFFF || is_surrogate(code) ? std::nullopt : std::optional(code);
}

}  // namespace

std::string valid_utf8(std::string_view text) {
    for (std::string_view rest = text; !rest.empty();) {
        if (take_utf8(rest)) continue;
        std::string converted;
        for (const char letter : text) append_utf8(converted, static_cast<unsigned char>(letter));
        return converted;
    }
    return std::string(text);
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t i) -> char32_t {
        if (2 * i + 1 >= bytes.size()) return 0;
        const auto first = static_cast<unsigned char>(bytes[2 * i]),
                   second = static_cast<unsigned char>(bytes[2 * i + 1]);
        return big_endian ? first << 8 | second : second << 8 | first;
    };
    std::string text;
    for (std::size_t i = 0; i < bytes.size() / 2; ++i) {
        char32_t code = unit(i);
        if (code >> 10 == kHighSurrogate >> 10 && unit(i + 1) >> 10 == kLowSurrogate >> 10)
            code = kFirstPair + ((code & 0x3FF) << 10 | (unit(++i) & 0x3FF));
        append_utf8(text, is_surrogate(code) ? U'\uFFFD' : code);
    }
    return text;
}

std::string to_utf16(std::string_view text) {
    const std::string valid = valid_utf8(text);
    std::string bytes;
    const auto append = [&](char32_t unit) { bytes += {static_cast<char>(unit), static_cast<char>(unit >> 8)}; };
    for (std::string_view rest = valid; !rest.empty();) {
        const char32_t code = take_utf8(rest).value();
        if (code >= kFirstPair) append(kHighSurrogate | (code - kFirstPair) >> 10);
        append(code >= kFirstPair ? kLowSurrogate | (code & 0x3FF) : code);
    }
    return bytes;
}

std::string from_editor(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
        return from_utf16(bytes.substr(2), bytes[0] == '\xFE');
    return valid_utf8(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

}  // namespace parfocal
