#include "core/io/planes/plane_names.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/base/text.h"
#include "core/io/metadata/spellings.h"

namespace parfocal {
namespace {

using Numbers = std::vector<Index>;

struct SplitName {
    std::string name;
    std::vector<std::string> texts;  ///< There is one before each number, and one after the last.
    Numbers numbers;
};

/// Gives the word before a number.
std::string tag_of(std::string text) {
    text = lower_case(text);
    if (!text.empty() && std::string_view("_-= ").find(text.back()) != std::string_view::npos) text.pop_back();
    return text.substr(text.find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1);
}

/// Tells the axis by the word before a number: T, C, Z, S for the series, or ? for a word that is no tag.
char tagged_axis(const std::string& text) {
    const std::string word = tag_of(text);
    const std::map<std::string, char> tags{
        {"t", 'T'},       {"tp", 'T'},  {"time", 'T'},     {"c", 'C'},      {"ch", 'C'},    {"chan", 'C'},
        {"channel", 'C'}, {"w", 'C'},   {"z", 'Z'},        {"slice", 'Z'},  {"plane", 'Z'}, {"s", 'S'},
        {"xy", 'S'},      {"pos", 'S'}, {"position", 'S'}, {"series", 'S'}, {"tile", 'S'},  {"m", 'S'}};
    return tags.contains(word) ? tags.at(word) : '?';
}

std::string_view first_word(std::string_view text) {
    if (text.starts_with('_') || text.starts_with(' ')) text.remove_prefix(1);
    return text.substr(0, text.find_first_of("_-. 0123456789"));
}

/// A capital M after a small letter is molar, as in "10uM". Such files are different specimens.
bool begins_with_concentration(std::string_view text) {
    const std::string_view word = first_word(text);
    return word == "uM" || word == "nM" || word == "mM" || word == "µM" || word == "μM";
}

bool begins_with_length(std::string_view text) {
    const std::string_view word = first_word(text);
    return !begins_with_concentration(text) && (micrometres_per(word) == 1 || word == "nm");
}

/// A number is a depth if a tag for Z comes before it, or a unit of length after it.
bool is_depth(const std::string& before, std::string_view after) {
    return tagged_axis(before) == 'Z' || begins_with_length(after);
}

/// A depth may have decimals, and with `signs` a minus before it is not just a separator. It counts millionths.
SplitName split_name(const std::string& name, bool signs) {
    constexpr std::string_view kDecimal = "0123456789";
    SplitName split{name};
    std::string stem = name.substr(0, name.rfind('.'));
    std::size_t at = 0;
    for (std::size_t first = 0; (first = stem.find_first_of(kDecimal, at)) != std::string::npos;) {
        std::size_t end = std::min({stem.find_first_not_of(kDecimal, first), first + 12, stem.size()});
        const auto past_digits = [&](std::size_t from) {
            return std::min(stem.find_first_not_of(kDecimal, from), stem.size());
        };
        const std::string before = stem.substr(at, first - at);
        // Before a unit, a comma or a "p" stands for the decimal point too.
        if (const std::size_t last = past_digits(end + 1);
            last > end + 1 &&
            (stem[end] == '.' ? is_depth(before, stem.substr(last))
                              : (stem[end] == ',' || stem[end] == 'p') && begins_with_length(stem.substr(last)))) {
            stem[end] = '.';
            end = last;
        }
        const bool depth = is_depth(before, stem.substr(end));
        const double number = parse_number(stem.substr(first, end - first)).value_or(0);
        const bool minus = depth && signs && before.ends_with('-');
        split.texts.push_back(minus || (depth && before.ends_with('+')) ? before.substr(0, before.size() - 1) : before);
        split.numbers.push_back(std::llround(number * (minus ? -1e6 : depth ? 1e6 : 1)));
        at = end;
    }
    // Endings may be in mixed case, and both .tif and .tiff.
    const std::string ending = lower_case(name.substr(stem.size()));
    split.texts.push_back(stem.substr(at) + (ending == ".tiff" ? ".tif" : ending));
    return split;
}

/// Tells whether some depths have a minus and some have none, in which case the minus is a sign.
bool has_signed_depths(const std::vector<std::string>& names) {
    std::set<bool> minus;
    for (const std::string& name : names) {
        const std::vector<std::string> texts = split_name(name, false).texts;
        for (std::size_t i = 0; i + 1 < texts.size(); ++i) {
            if (is_depth(texts[i], texts[i + 1])) minus.insert(texts[i].ends_with('-'));
        }
    }
    return minus.size() > 1;
}

/// Gives axes to the numbers of files whose names differ only in those numbers.
class Family {
public:
    Family(std::vector<SplitName> files, std::string_view taken) : files_(std::move(files)) {
        for (std::size_t i = 0; i < files_.front().numbers.size(); ++i) {
            const bool varies = std::ranges::any_of(
                files_, [&](const SplitName& file) { return file.numbers[i] != files_.front().numbers[i]; });
            const std::vector<std::string>& texts = files_.front().texts;
            const char axis = is_depth(texts[i], texts[i + 1])          ? 'Z'
                              : begins_with_concentration(texts[i + 1]) ? 'S'
                                                                        : tagged_axis(texts[i]);
            axes_ += !varies ? '-' : taken.find(axis) != std::string_view::npos ? '?' : axis;
        }
        // "s" is also what some call a slice.
        if (const std::size_t i = axes_.find('S'); distinct("S") == std::ssize(files_) && i != std::string::npos &&
                                                   tag_of(files_.front().texts[i]).size() == 1)
            std::ranges::replace(axes_, 'S', '?');
        // Of two numbers with one tag, as in "r01c02-ch1", the last is that axis.
        for (std::size_t i = 0; i < axes_.size(); ++i) {
            const char axis = axes_[i];
            if (std::string_view("TCZ").find(axis) == std::string_view::npos || axes_.rfind(axis) == i) continue;
            axes_[i] = '?';
        }
        name_the_rest(taken, true);
        name_the_rest(taken, false);
    }

    std::vector<NamedPlanes> images() const {
        std::map<Numbers, std::vector<const SplitName*>> series;
        for (const SplitName& file : files_) series[along(file, "S")].push_back(&file);
        std::vector<NamedPlanes> all;
        all.reserve(series.size());
        for (const auto& [position, files] : series) all.push_back(image_of(files));
        return all;
    }

private:
    Numbers along(const SplitName& file, std::string_view axes) const {
        Numbers numbers;
        for (std::size_t i = 0; i < axes_.size(); ++i) {
            if (axes.find(axes_[i]) != std::string_view::npos) numbers.push_back(file.numbers[i]);
        }
        return numbers;
    }

    Index distinct(std::string_view axes) const {
        std::set<Numbers> all;
        for (const SplitName& file : files_) all.insert(along(file, axes));
        return std::ssize(all);
    }

    /// From the last to the first, numbers without a tag become Z, T and the series, until they tell all files apart.
    /// Those that make a `grid` with the others come first, so that a count is preferred to a time stamp.
    void name_the_rest(std::string_view taken, bool grid) {
        for (std::size_t i = axes_.size(); i-- > 0 && distinct("TCZS") < std::ssize(files_);) {
            if (axes_[i] != '?') continue;
            const auto is_free = [&](char axis) {
                return axes_.find(axis) == std::string::npos && taken.find(axis) == std::string_view::npos;
            };
            const Index before = distinct("TCZS");
            axes_[i] = '!';
            const bool fits = distinct("TCZS!") == before * distinct("!");
            axes_[i] = '?';
            if (grid && !fits) continue;
            axes_[i] = is_free('Z') ? 'Z' : is_free('T') && tagged_axis(files_.front().texts[i]) != 'C' ? 'T' : 'S';
            assumed_ = true;
            if (distinct("TCZS") == before) axes_[i] = '?';
            // Numbers such as a clock's hours and minutes count together but make no grid, so they are one axis.
            if (axes_[i] == 'T' && 2 * distinct("TCZS") <= before * distinct("T")) axes_[i] = 'Z';
        }
    }

    static bool skips_some(const std::map<Numbers, Index>& ranks) {
        if (ranks.size() < 3 || ranks.begin()->first.size() != 1) return false;
        const Index low = ranks.begin()->first[0], step = std::next(ranks.begin())->first[0] - low;
        // A depth in a name is rounded, so the steps are only nearly even.
        Index last = low - step;
        return std::ranges::any_of(ranks, [&](const auto& one) {
            return 4 * std::abs(one.first[0] - std::exchange(last, one.first[0]) - step) > step;
        });
    }

    NamedPlanes image_of(const std::vector<const SplitName*>& files) const {
        NamedPlanes image{.assumed = assumed_};
        const SplitName& first = *files.front();
        for (std::size_t i = 0; i < axes_.size(); ++i)
            image.pattern +=
                first.texts[i] + ((axes_[i] == '-' || axes_[i] == 'S') && !is_depth(first.texts[i], first.texts[i + 1])
                                      ? std::to_string(first.numbers[i])
                                      : "#");
        image.pattern += first.texts.back();
        std::array<std::map<Numbers, Index>, 3> ranks;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            for (const SplitName* file : files) ranks.at(axis)[along(*file, std::string(1, "TCZ"[axis]))] = 0;
            Index rank = 0;
            for (auto& [numbers, own] : ranks.at(axis)) own = rank++;
            image.sizes.at(axis) = rank;
            image.gaps.at(axis) = skips_some(ranks.at(axis));
        }
        for (const SplitName* file : files)
            image.names.try_emplace(
                {ranks[0].at(along(*file, "T")), ranks[1].at(along(*file, "C")), ranks[2].at(along(*file, "Z"))},
                file->name);
        return image;
    }

    std::vector<SplitName> files_;
    std::string axes_;  ///< It has a letter for each number, and - for one that never varies.
    bool assumed_ = false;
};

}  // namespace

std::vector<NamedPlanes> group_planes(const std::vector<std::string>& names, std::string_view taken) {
    const bool signs = has_signed_depths(names);
    std::map<std::vector<std::string>, std::vector<SplitName>> families;
    for (const std::string& name : names) {
        SplitName split = split_name(name, signs);
        families[split.texts].push_back(std::move(split));
    }
    std::vector<NamedPlanes> images;
    for (auto& [texts, files] : families) {
        // A file that is alone with its name is a PSF or an overview beside the planes.
        if (files.size() > 1) std::ranges::move(Family(std::move(files), taken).images(), std::back_inserter(images));
    }
    if (!images.empty() || names.empty()) return images;
    NamedPlanes& all = images.emplace_back(NamedPlanes{.assumed = true});
    const std::size_t axis = taken.find('Z') == std::string_view::npos ? 2 : 0;
    all.sizes.at(axis) = 0;
    for (const std::string& name : names) {
        std::array<Index, 3> place{};
        place.at(axis) = all.sizes.at(axis)++;
        all.names[place] = name;
    }
    return images;
}

}  // namespace parfocal
