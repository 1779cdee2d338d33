#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "core/io/formats.h"
#include "core/io/open.h"
#include "core/io/planes/plane_names.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

bool has_ending(const fs::path& path, const std::vector<std::string>& endings) {
    return std::ranges::count(endings, lower_case(to_utf8(path.extension()))) > 0;
}

std::vector<std::string> plane_files(const fs::path& folder) {
    const std::vector<std::string> endings{".tif", ".tiff", ".png", ".npy"};
    std::vector<std::string> names;
    for (const fs::path& path : images_in(folder)) {
        if (has_ending(path, endings)) names.push_back(to_utf8(path.filename()));
    }
    if (std::ssize(names) > kMostPieces)
        throw past_limit(to_utf8(folder), "too many files", std::to_string(kMostPieces));
    return names;
}

SourcePtr open_member(const fs::path& folder, const std::string& name) {
    const fs::path path = folder / to_path(name);
    if (!lies_in(path, folder))
        throw Error(Fault::File, fmt::format("{} is a link to a file outside its folder.", to_utf8(path)),
                    "Copy the planes themselves into one folder.");
    return open_image(path);
}

/// Names the axes that lie within one file.
std::string inner_axes(const ImageInfo& info) {
    return std::string(info.times > 1 ? "T" : "") + (info.channels > 1 ? "C" : "") + (info.shape.z > 1 ? "Z" : "");
}

bool alike(const ImageInfo& a, const ImageInfo& b) {
    return a.shape == b.shape && a.type == b.type && a.times == b.times && a.channels == b.channels;
}

/// `inner` describes the first file, which all others must be like.
BoxReader folder_reader(const fs::path& folder, const NamedPlanes& planes, const ImageInfo& inner) {
    return [=](const VolumeId& id, const Point& origin, const SampleView& out) {
        const Shape one_file{inner.shape.z, kLongestAxis, kLongestAxis};
        for_each_block(one_file, origin, out, [&](const Point& place, const Point& within, const SampleView& part) {
            const SourcePtr member =
                open_member(folder, planes.names.at({id.t / inner.times, id.c / inner.channels, place.z}));
            if (!alike(member->info(), inner))
                throw Error(Fault::File,
                            fmt::format("{} differs from {} in size or type.", member->info().name, inner.name),
                            "Keep only the planes of one stack in the folder.");
            member->read_samples({id.t % inner.times, id.c % inner.channels}, {within, part.shape}, part.span());
        });
    };
}

/// Names the images in the folder that are no planes, and are not named as a PSF or a result either.
std::set<std::string> strays_in(const fs::path& folder, const std::vector<NamedPlanes>& images) {
    std::set<std::string> strays;
    for (const fs::path& path : images_in(folder)) strays.insert(to_utf8(path.filename()));
    for (const NamedPlanes& image : images) {
        for (const auto& [place, name] : image.names) strays.erase(name);
    }
    std::erase_if(strays, [](const std::string& name) {
        return lower_case(name).find("psf") != std::string::npos || name.find("_deconvolved") != std::string::npos;
    });
    return strays;
}

void warn_of_strays(const std::set<std::string>& strays, ImageInfo& info) {
    constexpr std::size_t kMostNamed = 20;
    if (strays.empty()) return;
    const auto end = std::next(strays.begin(), static_cast<std::ptrdiff_t>(std::min(strays.size(), kMostNamed)));
    info.warnings.push_back(
        {"left-out", fmt::format("In {}, what is not named like the planes is left out: {}{}.", info.name,
                                 fmt::join(strays.begin(), end, ", "), end != strays.end() ? " and others" : "")});
}

/// Each channel's own file may say what it is.
void describe_channels(const fs::path& folder, const NamedPlanes& planes, const ImageInfo& inner, ImageInfo& info) {
    if (inner.channels > 1) return;
    info.channel_names.assign(info.channels, {});
    info.colours.assign(info.channels, {});
    info.optics.assign(info.channels, {});
    for (Index c = 0; c < info.channels; ++c) {
        const ImageInfo own = open_member(folder, planes.names.at({0, c, 0}))->info();
        if (!own.channel_names.empty()) info.channel_names[c] = own.channel_names.front();
        if (!own.colours.empty()) info.colours[c] = own.colours.front();
        if (!own.optics.empty()) info.optics[c] = own.optics.front();
    }
}

/// `inner` describes one of the files.
void warn_of_guesses(const NamedPlanes& planes, const ImageInfo& inner, ImageInfo& info) {
    if (planes.assumed || std::ranges::count(inner.warnings, "axes-assumed", &Warning::code) > 0)
        info.warnings.push_back(axes_assumed(info));
    if (inner.series > 1) {
        info.warnings.push_back({"first-series", fmt::format("Each file in {} holds {} images, of which only series {} "
                                                             "is read. Open the files one by one for another.",
                                                             info.name, inner.series, inner.series_number)});
    }
    // Without an interval, the numbers may be a clock's, and nothing claims that they are even.
    const bool in_time = planes.gaps[0] && info.calibration.frame_interval;
    if (!in_time && !planes.gaps[2]) return;
    info.warnings.push_back(
        {"file-missing", fmt::format("The numbers of the {} in {} skip some, so the stack is not evenly spaced. "
                                     "Check that no file is missing.",
                                     planes.gaps[2] ? "planes" : "time points", info.name)});
}

}  // namespace

std::vector<fs::path> images_in(const fs::path& folder) {
    std::map<std::string, fs::path> sorted;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); entry != fs::directory_iterator(); entry.increment(failure)) {
        const std::string name = to_utf8(entry->path().filename());
        const auto fits = [&](const Format& format) { return has_ending(entry->path(), format.endings); };
        if (!name.starts_with('.') && std::ranges::any_of(formats(), fits)) sorted[natural_key(name)] = entry->path();
    }
    std::vector<fs::path> found;
    found.reserve(sorted.size());
    for (auto& [key, path] : sorted) found.push_back(std::move(path));
    return found;
}

bool holds_planes(const fs::path& folder) try {
    const std::vector<NamedPlanes> images = group_planes(plane_files(folder), "");
    if (images.empty() || images.front().pattern.empty()) return false;
    const auto& names = images.front().names;
    // A few numbered snapshots must not hide the stacks beside them.
    const auto is_picture = [](const std::string& name) { return has_ending(to_path(name), {".png"}); };
    if (2 * std::ranges::count_if(strays_in(folder, images), std::not_fn(is_picture)) >= std::ssize(names))
        return false;
    const SourcePtr first = open_member(folder, names.begin()->second);
    if (first->info().files.size() >= names.size()) return images.size() == 1 && names.size() > 1;
    return first->info().shape.z == 1 && first->info().times == 1 && names.size() > 1 &&
           alike(first->info(), open_member(folder, std::next(names.begin())->second)->info());
} catch (const Error&) {
    return false;  // The batch reports the error when it comes to that file.
}

SourcePtr open_folder(const fs::path& folder, const Series& series) {
    const std::vector<std::string> names = plane_files(folder);
    if (names.empty())
        throw Error(Fault::File, fmt::format("{} is a folder without planes.", to_utf8(folder)),
                    "Choose a stack inside it, or the folder that holds its TIFF, PNG or NumPy files.");
    const std::string sample = group_planes(names, "").front().names.begin()->second;
    SourcePtr first = open_member(folder, sample);
    // The files of a set say themselves how they belong together.
    if (first->info().files.size() > 1) return open_image(folder / to_path(sample), series);
    const std::vector<NamedPlanes> images = group_planes(names, inner_axes(first->info()));
    ImageInfo info{.name = to_utf8(folder), .format = "Folder of planes"};
    const NamedPlanes& planes = images.at(choose_series(info, std::ssize(images), series));
    first = open_member(folder, planes.names.begin()->second);
    const ImageInfo& inner = first->info();
    info.series_name = planes.pattern;
    info.skew = inner.skew;
    info.times = inner.times * planes.sizes[0];
    info.channels = inner.channels * planes.sizes[1];
    info.shape = {inner.shape.z * planes.sizes[2], inner.shape.y, inner.shape.x};
    std::tie(info.type, info.calibration, info.bit_depth) = std::tie(inner.type, inner.calibration, inner.bit_depth);
    std::tie(info.channel_names, info.colours, info.optics) =
        std::tie(inner.channel_names, inner.colours, inner.optics);
    info.alpha = inner.alpha && planes.sizes[1] == 1;
    for (const auto& [place, name] : planes.names) info.files.push_back(to_utf8(folder / to_path(name)));

    // The last file may have been half written when the acquisition ended.
    std::string broken;
    try {
        open_member(folder, planes.names.rbegin()->second);
    } catch (const Error&) {
        broken = planes.names.rbegin()->second;
    }
    keep_whole_volumes(info, [&](const VolumeId& id, Index z) {
        const auto found = planes.names.find({id.t / inner.times, id.c / inner.channels, z / inner.shape.z});
        return found != planes.names.end() && found->second != broken;
    });
    describe_channels(folder, planes, inner, info);
    warn_of_strays(strays_in(folder, images), info);
    warn_of_guesses(planes, inner, info);
    if (planes.gaps[0]) info.calibration.frame_interval.reset();
    return std::make_unique<FileSource>(std::move(info), folder_reader(folder, planes, inner), first->block(),
                                        first->block_bytes());
}

}  // namespace parfocal
