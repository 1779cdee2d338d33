#include "core/io/imagej_metadata.h"

#include <tiff.h>

#include <map>

#include "core/io/annotation.h"
#include "core/io/unicode.h"

namespace parfocal {
namespace {

// Four letters each: IJIJ, info, labl, luts.
constexpr Index kImageJMark = 0x494A494A, kInfo = 0x696E666F, kLabels = 0x6C61626C, kLuts = 0x6C757473;
constexpr std::string_view kAnnotationKey = "parfocal = ";

using Items = std::map<Index, std::vector<std::string_view>>;

/// After a header of each kind with its number, the items follow one another.
Items items_in(const Fields& data, const std::vector<std::uint64_t>& counts) {
    Items items;
    if (counts.empty() || counts[0] < 4 || counts[0] > data.size() || data.u32(0) != kImageJMark) return items;
    std::uint64_t at = counts[0];
    for (std::size_t entry = 4, item = 1; entry + 8 <= counts[0]; entry += 8) {
        for (Index i = 0; i < data.u32(entry + 4) && item < counts.size(); ++i, at += counts[item++]) {
            if (counts[item] > data.size() - at) return items;
            items[data.u32(entry)].push_back(data.bytes(at, counts[item]));
        }
    }
    return items;
}

/// The format has no names for channels, but a label that all planes of a channel share is one.
std::vector<std::string> names_from(const std::vector<std::string_view>& labels, bool big_endian,
                                    const ImageInfo& info) {
    if (std::ssize(labels) != info.volumes() * info.shape.z) return {};
    for (Index plane = info.channels; plane < std::ssize(labels); ++plane) {
        if (labels[plane] != labels[plane % info.channels]) return {};
    }
    std::vector<std::string> names;
    for (Index c = 0; c < info.channels; ++c) {
        // Bio-Formats only counts them: "c:1/2 - cell".
        if (names.emplace_back(from_utf16(labels[c], big_endian)).starts_with("c:")) return {};
    }
    return names;
}

}  // namespace

void read_imagej_metadata(const TiffDirectory& directory, bool big_endian, ImageInfo& info) {
    const InputFile& file = directory.file();
    // Without them it is still the same image.
    if (!file.holds(directory.pointer(kImageJDataTag), directory.count(kImageJDataTag)) ||
        !file.holds(directory.pointer(kImageJCountsTag), 4 * directory.count(kImageJCountsTag)))
        return;
    const Fields data(directory.tag(kImageJDataTag).bytes, file.name(), big_endian);
    Items items = items_in(data, directory.numbers(kImageJCountsTag));
    for (const std::string_view lut : items[kLuts]) {
        const auto brightest = [&](int primary) {
            return static_cast<std::uint32_t>(static_cast<unsigned char>(lut[256 * primary + 255]));
        };
        info.colours.push_back(lut.size() == 768 ? Colour(brightest(0) << 16 | brightest(1) << 8 | brightest(2))
                                                 : Colour());
    }
    info.channel_names = names_from(items[kLabels], big_endian, info);
    const std::string text = items[kInfo].empty() ? "" : from_utf16(items[kInfo].front(), big_endian);
    if (const std::size_t key = text.find(kAnnotationKey); key != std::string::npos) {
        const std::string_view rest = std::string_view(text).substr(key + kAnnotationKey.size());
        take_annotation_text(rest.substr(0, rest.find('\n')), info);
    }
}

std::vector<TiffTag> write_imagej_metadata(const ImageInfo& info) {
    std::string header = tiff_number(kImageJMark, 4), counts, data;
    const auto add = [&](Index kind, Index number, const auto& item) {
        header += tiff_number(kind, 4) + tiff_number(number, 4);
        for (Index i = 0; i < number; ++i) {
            const std::string bytes = item(i);
            counts += tiff_number(bytes.size(), 4);
            data += bytes;
        }
    };
    add(kInfo, 1, [&](Index) { return to_utf16(std::string(kAnnotationKey) + annotation_text(info) + '\n'); });
    if (!info.channel_names.empty())
        add(kLabels, info.volumes() * info.shape.z,
            [&](Index plane) { return to_utf16(info.channel_names[plane % info.channels]); });
    if (!info.colours.empty()) {
        add(kLuts, info.channels, [&](Index c) {
            std::string lut;
            for (const int shift : {16, 8, 0}) {
                for (std::uint32_t level = 0; level < 256; ++level)
                    lut += static_cast<char>((info.colours[c].value_or(0xFFFFFF) >> shift & 255) * level / 255);
            }
            return lut;
        });
    }
    return {{kImageJCountsTag, TIFF_LONG, counts.size() / 4 + 1, tiff_number(header.size(), 4) + counts},
            {kImageJDataTag, TIFF_BYTE, header.size() + data.size(), header + data}};
}

}  // namespace parfocal
