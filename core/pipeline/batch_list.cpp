#include "core/pipeline/batch_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/base/text.h"
#include "core/image/statistics.h"
#include "core/io/formats.h"
#include "core/io/open.h"
#include "core/io/writer.h"
#include "core/pipeline/result_files.h"
#include "core/pipeline/saved_microscope.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

std::string ending_of(const fs::path& path) { return lower_case(to_utf8(path.extension())); }

bool is_picture(const fs::path& path) { return ending_of(path) == ".png"; }

bool named_as_psf(const fs::path& path) {
    const std::string name = " " + to_utf8(path.stem());
    const std::string lower = lower_case(name);
    // At the start of a word, also within camelCase: CPSF6 is a gene.
    for (std::size_t at = lower.find("psf"); at != std::string::npos; at = lower.find("psf", at + 1)) {
        const bool after_letter = lower[at - 1] >= 'a' && lower[at - 1] <= 'z';
        if (!after_letter || (name[at - 1] == lower[at - 1] && name[at] == 'P')) return true;
    }
    return false;
}

/// In a PSF, all that is at least a third as bright as the peak lies close around it.
bool shows_one_spot(const Source& source) {
    const Shape& whole = source.info().shape;
    if (std::max(whole.y, whole.x) < 16) return true;
    if (voxels(whole) > Index{1} << 26) return false;
    const Volume seen = smoothed(project_maximum(source.read({}).view(), kAxisZ));
    std::vector<float> sorted(seen.values().begin(), seen.values().end());
    std::erase_if(sorted, [](float value) { return !is_finite(value); });
    if (sorted.empty()) return false;
    std::ranges::sort(sorted);
    const float bright = std::lerp(sorted[sorted.size() / 4], sorted.back(), 1.0F / 3);
    const Index number = std::ranges::find(seen.values(), sorted.back()) - seen.values().begin();
    const Shape& shape = seen.shape();
    const Point peak{0, number / shape.x, number % shape.x};
    bool one = true;
    for_each_point(shape, [&](const Point& at) {
        // Some programs store a PSF with its centre in the corners.
        const auto far = [&](int axis) {
            const Index apart =
                std::min(wrap(at[axis] - peak[axis], shape[axis]), wrap(peak[axis] - at[axis], shape[axis]));
            return apart > std::clamp<Index>(shape[axis] / 4, 3, 24);
        };
        if (seen[at] >= bright && (far(kAxisY) || far(kAxisX))) one = false;
    });
    return one;
}

/// These accompany an image or a result, so nobody expects them to be restored.
bool is_companion(const fs::path& path) {
    const auto is_side_file = [ending = ending_of(path)](const Format& format) {
        return std::ranges::count(format.side_files, ending) > 0;
    };
    return to_utf8(path.filename()).starts_with('.') || ending_of(path) == ".json" || ending_of(path) == ".html" ||
           std::ranges::any_of(formats(), is_side_file);
}

fs::path comparable(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

}  // namespace

bool is_folder_of_images(const fs::path& path) {
    std::error_code unknown;
    return fs::is_directory(path, unknown) && !is_zarr(path) && !holds_planes(path);
}

bool is_psf_file(const fs::path& path) try {
    return named_as_psf(path) && shows_one_spot(*open_image(path));
} catch (const Error&) {
    return true;  // Whoever opens it as a PSF reports what is wrong with it.
}

std::optional<fs::path> psf_beside(const fs::path& image) {
    std::vector<fs::path> found = images_in(image.parent_path());
    std::erase_if(found,
                  [&](const fs::path& path) { return path == image || is_picture(path) || !named_as_psf(path); });
    // A whole experiment on the protein would take long to look through.
    if (found.size() > 4) return std::nullopt;
    std::erase_if(found, std::not_fn(is_psf_file));
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

Settings BatchImage::chosen_in(Settings settings) const {
    if (!first) settings.series = series;
    return settings;
}

std::unique_ptr<Source> BatchImage::open(const Settings& settings, const Monitor& monitor) const {
    return open_input(path, {.series = series ? series : settings.series, .axes = settings.axes}, monitor);
}

fs::path BatchImage::output_among(const fs::path& output) const {
    return first ? output : output_beside(output, series_suffix(series) + format_ending(output));
}

std::vector<BatchImage> series_of(const fs::path& path, const ImageInfo& opened, const std::optional<Index>& named) {
    if (opened.series == 1 || named) return {{path}};
    std::vector<Index> numbers = opened.own_series;
    if (numbers.empty()) {
        numbers.resize(opened.series);
        std::iota(numbers.begin(), numbers.end(), 0);
    }
    std::vector<BatchImage> all;
    all.reserve(numbers.size());
    for (const Index number : numbers) all.push_back({path, number, number == opened.series_number});
    return all;
}

std::string series_suffix(const std::optional<Index>& series) { return series > 0 ? fmt::format("_s{}", *series) : ""; }

void BatchList::add(const fs::path& path, const Monitor& monitor) {
    if (!is_folder_of_images(path)) return add_file(without_slash(path), monitor);
    const std::vector<fs::path> found = images_in(path);
    const bool beside_stacks = !std::ranges::all_of(found, is_picture);
    for (const fs::path& file : found) {
        const std::string reason = reason_against(file, beside_stacks);
        reason.empty() ? add_file(file, monitor) : left_out.push_back({file, reason});
    }
    std::error_code failure;
    std::set<fs::path> others;
    for (fs::directory_iterator entry(path, failure); entry != fs::directory_iterator(); entry.increment(failure))
        others.insert(entry->path());
    for (const fs::path& file : found) others.erase(file);
    for (const fs::path& other : others) {
        // A set of files may keep its parts in a folder.
        const auto part = read_through_.lower_bound(comparable(other));
        if (is_companion(other) || (part != read_through_.end() && lies_in(part->first, other))) continue;
        left_out.push_back({other, fs::is_directory(other, failure) ? "folders within a folder are not searched"
                                                                    : "its ending is not that of an image"});
    }
}

std::string BatchList::reason_against(const fs::path& file, bool beside_stacks) const {
    std::error_code unknown;
    if (std::ranges::any_of(auxiliary_, [&](const fs::path& other) { return fs::equivalent(file, other, unknown); }))
        return "it is the PSF or the mask of this batch";
    if (to_utf8(file.stem()).find("_deconvolved") != std::string::npos) return "it is named as a result";
    if (is_microscope_file(file)) return "it is a saved microscope";
    if (beside_stacks && is_picture(file)) return "it is a picture beside the stacks";
    return is_psf_file(file) ? "it is named as a PSF, and shows no specimen" : "";
}

void BatchList::add_file(const fs::path& path, const Monitor& monitor) {
    monitor.report({"Looking at " + to_utf8(path.filename())});
    ImageInfo info;
    try {
        info = open_image(path, series_, monitor)->info();
    } catch (const Error& error) {
        if (error.fault() == Fault::Cancelled) throw;
    }
    std::set<fs::path> files;
    for (const std::string& name : info.files) files.insert(comparable(to_path(name)));
    const auto whole = read_through_.find(comparable(path));
    const bool again = !files.empty() && !taken_.insert({files, info.series_number}).second;
    if (whole != read_through_.end() && whole->second != path && (info.own_series.empty() || again)) {
        left_out.push_back({path, fmt::format("it is a part of {}", to_utf8(whole->second.filename()))});
        return;
    }
    for (const fs::path& file : files) read_through_.try_emplace(file, path);
    std::ranges::copy(series_of(path, info, series_), std::back_inserter(images));
}

}  // namespace parfocal
