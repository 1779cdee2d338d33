#include "core/io/file_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/io/bytes/unicode.h"
#include "core/io/file_hash.h"
#include "core/io/metadata/annotation.h"
#include "core/io/metadata/channel_names.h"

namespace parfocal {
namespace {

/// Clears `values` unless there is one for each channel and at least one of them says something.
template <class T>
void keep_for_channels(std::vector<T>& values, Index channels) {
    if (std::ssize(values) != channels || std::ranges::count(values, T()) == channels) values.clear();
}

/// Adds what follows from the channels' names and wavelengths.
void complete_channels(ImageInfo& info) {
    info.optics.resize(info.channels);
    for (Index c = 0; c < info.channels; ++c) {
        if (!info.channel_names.empty()) complete_from_channel_name(info.optics[c], info.channel_names[c]);
        if (absorbs_two_photons(info.optics[c])) info.optics[c].modality = Modality::TwoPhoton;
    }
    keep_for_channels(info.optics, info.channels);
}

}  // namespace

void keep_channels(ImageInfo& info, const std::vector<Index>& channels) {
    const auto pick = [&]<class T>(std::vector<T>& values) {
        const std::vector<T> all = std::exchange(values, {});
        if (std::ssize(all) != info.channels) return;
        for (const Index c : channels) values.push_back(all[c]);
    };
    pick(info.channel_names);
    pick(info.colours);
    pick(info.optics);
    info.channels = std::ssize(channels);
}

ImageInfo info_for(const InputFile& file, const std::string& format) {
    return {.name = file.name(), .format = format, .files = {file.name()}};
}

Index choose_series(ImageInfo& info, Index count, const Series& wanted, Index usual) {
    if (count < 1) throw Error(Fault::File, info.name + " holds no image.", "Choose a file with a stack in it.");
    if (count > kMostSeries) throw past_limit(info.name, fmt::format("{} images", count), std::to_string(kMostSeries));
    info.series = count;
    info.series_number = wanted.value_or(usual);
    if (info.series_number < 0 || info.series_number >= count) {
        throw Error(
            Fault::Usage, fmt::format("{} has no series {}.", info.name, info.series_number),
            count == 1 ? "It holds one image, which is series 0." : fmt::format("Choose from 0 to {}.", count - 1));
    }
    if (count > 1 && !wanted) {
        info.warnings.push_back(
            {"first-series", fmt::format("{} holds {} images, of which series {} is read. Choose another with "
                                         "--series, or with Series in the window.",
                                         info.name, count, usual)});
    }
    return info.series_number;
}

Warning axes_assumed(const ImageInfo& info) {
    return {
        "axes-assumed",
        fmt::format(
            "{} does not name its axes. They are taken as {} time points, {} channels and {} planes. If that is wrong, "
            "correct it with --axes, or with Axes in the window.",
            info.name, info.times, info.channels, info.shape.z)};
}

void check_sizes(const ImageInfo& info) {
    const Shape& shape = info.shape;
    if (std::min({info.times, info.channels, shape.z, shape.y, shape.x}) < 1)
        throw damaged(info.name, "it has an axis without length");
    if (const Index longest = std::max({info.times, shape.z, shape.y, shape.x}); longest > kLongestAxis)
        throw past_limit(info.name, fmt::format("an axis of {} samples", longest), std::to_string(kLongestAxis));
    if (info.channels > kMostChannels)
        throw past_limit(info.name, fmt::format("{} channels", info.channels), std::to_string(kMostChannels));
    if (const double all = static_cast<double>(info.volumes()) * static_cast<double>(voxels(shape)); all > 1e16)
        throw past_limit(info.name, fmt::format("{:.3g} voxels", all), "1e16");
}

std::vector<Index> drop_sparse_channels(ImageInfo& info, const HasPlane& has_plane) {
    check_sizes(info);
    std::vector<Index> all(info.channels);
    std::iota(all.begin(), all.end(), 0);
    const auto whole_at = [&](Index t, std::vector<Index> channels) {
        std::erase_if(channels, [&](Index c) {
            Index z = 0;
            while (z < info.shape.z && has_plane({t, c}, z)) ++z;
            return z < info.shape.z;
        });
        return channels;
    };
    std::vector<Index> kept = whole_at(0, all);
    // A gap in the last time point is where the acquisition ended.
    for (Index t = 1; t + 1 < info.times && !kept.empty() && !whole_at(t + 1, kept).empty(); ++t)
        kept = whole_at(t, kept);
    const bool ended =
        kept.empty() || (kept.back() + 1 == std::ssize(kept) && (info.times == 1 || whole_at(1, kept).empty()));
    if (ended || kept == all) return all;
    info.warnings.push_back(
        {"left-out", fmt::format("{} has {} of its {} channels at every plane and time point. The others are left out.",
                                 info.name, kept.size(), all.size())});
    keep_channels(info, kept);
    return kept;
}

void keep_whole_volumes(ImageInfo& info, const HasPlane& has_plane) {
    check_sizes(info);
    Index whole = 0, planes = 0;
    for (; whole < info.volumes(); ++whole) {
        for (planes = 0; planes < info.shape.z && has_plane(info.volume(whole), planes);) ++planes;
        if (planes < info.shape.z) break;
    }
    if (whole == info.volumes()) return;
    if (whole == 0)
        throw truncated(info.name,
                        fmt::format("it holds {} of the {} planes of its first volume", planes, info.shape.z));
    const bool in_time = whole >= info.channels;
    const Index kept = in_time ? whole / info.channels : whole;
    info.warnings.push_back(
        {"cut-short", fmt::format("{} was cut short. It is read as far as it is whole: {} of its {} {}.", info.name,
                                  kept, in_time ? info.times : info.channels, in_time ? "time points" : "channels")});
    info.times = in_time ? kept : 1;
    if (in_time) return;
    std::vector<Index> first(kept);
    std::iota(first.begin(), first.end(), 0);
    keep_channels(info, first);
}

void drop_implausible(ImageInfo& info) {
    for (std::string& name : info.channel_names) name = valid_utf8(name);
    for (Optics& optics : info.optics) optics = plausible(optics);
    // Black shows nothing, and is what an empty field reads as.
    std::ranges::replace(info.colours, Colour(0), Colour());
    keep_for_channels(info.channel_names, info.channels);
    keep_for_channels(info.colours, info.channels);
    keep_for_channels(info.optics, info.channels);
    info.series_name = valid_utf8(info.series_name);
    if (info.bit_depth < 1 || info.bit_depth > 8 * sample_bytes(info.type)) info.bit_depth.reset();
    std::optional<double>& interval = info.calibration.frame_interval;
    if (!(interval > 0) || !std::isfinite(*interval)) interval.reset();
    for (int axis = 0; axis < 3; ++axis) {
        if (double& origin = info.calibration.origin[axis]; !std::isfinite(origin)) origin = 0;
    }
}

FileSource::FileSource(ImageInfo info, BoxReader read_box, const Shape& block, std::uint64_t block_bytes)
    : info_(std::move(info)), read_box_(std::move(read_box)), block_(block), block_bytes_(block_bytes) {
    check_sizes(info_);
    drop_implausible(info_);
    complete_channels(info_);
}

std::string FileSource::sha256(const Monitor& monitor) const { return files_sha256(info_.files, monitor); }

void for_each_block(const Shape& block, const Point& origin, const SampleView& out,
                    const std::function<void(const Point&, const Point&, const SampleView&)>& visit) {
    Box places;
    for (int axis = 0; axis < 3; ++axis) {
        places.origin[axis] = origin[axis] / block[axis];
        places.shape[axis] = divide_up(origin[axis] + out.shape[axis], block[axis]) - places.origin[axis];
    }
    for_each_point(places.shape, [&](const Point& step) {
        const Point place = places.origin + step;
        const Point corner{place.z * block.z, place.y * block.y, place.x * block.x};
        const Box part = overlap({origin, out.shape}, {corner, block});
        visit(place, part.origin - corner, out.crop(part.origin - origin, part.shape));
    });
}

RawLayout RawLayout::of(const Storage& storage, const AxisOrder& axes, std::uint64_t first_sample) {
    return {storage, axes.strides(), [=](const VolumeId& id) { return first_sample + axes.offset(id); }};
}

Shape RawLayout::block(const Shape& shape) const {
    // An axis that runs faster than X is read whole, or every read would fetch a single sample.
    if (shape.z > 1 && strides.z < strides.x) return {shape.z, 1, 1};
    return {1, strides.y < strides.x ? shape.y : 1, 1};
}

SourcePtr open_raw(const InputPtr& file, ImageInfo info, const RawLayout& layout) {
    info.type = layout.storage.type;
    const std::uint64_t end = std::min(layout.end, file->size());
    const Shape shape = info.shape;
    std::uint64_t claimed = 0;
    keep_whole_volumes(info, [&](const VolumeId& id, Index z) {
        // Strides that overlap could claim any number of voxels of a few bytes.
        claimed += shape.y * shape.x * layout.storage.bytes();
        const std::uint64_t start = layout.start(id);
        return claimed <= end && start <= end &&
               start + offset_of({z, shape.y - 1, shape.x - 1}, layout.strides) + layout.storage.bytes() <= end;
    });
    const BoxReader read = [file, layout](const VolumeId& id, const Point& origin, const SampleView& out) {
        layout.read(file->file(), id, origin, out);
    };
    return std::make_unique<FileSource>(std::move(info), read, layout.block(shape));
}

}  // namespace parfocal
