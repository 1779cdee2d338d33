#include <fmt/format.h>
#include <tiff.h>

#include "core/io/tiff/page_layout.h"

namespace parfocal {
namespace {

/// Returns the voxel size that the resolution tags alone give.
VoxelSize tagged_voxel_size(const TiffDirectory& directory) {
    VoxelSize size = tagged_pixel_size(directory);
    for (const int axis : {kAxisY, kAxisX}) {
        size[axis] = voxel_length(size[axis], resolution_unit(directory));
        if (size[axis] >= kLargestTaggedPixel) size[axis].reset();
    }
    return size;
}

PageLayout plain_layout(const TiffFile& file, const Series& series) {
    // Nothing says how many planes there should be.
    if (file.break_off()) throw Error(*file.break_off());
    PageLayout layout{info_for(file.input(), "TIFF")};
    choose_series(layout.info, 1, series);
    std::vector<Index> pages = file.full_pages();
    // Not every writer marks its thumbnails and its pyramid.
    const auto is_small = [&](Index page, Index beside) {
        return file.format(beside).height > 1 && file.format(page).is_smaller_copy_of(file.format(beside));
    };
    const Index full = pages.size() > 2 && is_small(pages[0], pages[1]) ? pages[1] : pages[0];
    if (const std::size_t small = std::erase_if(pages, [&](Index page) { return is_small(page, full); }); small > 1)
        layout.info.warnings.push_back(
            {"left-out",
             fmt::format("{} also has {} smaller pages, which are left out as a pyramid.", file.name(), small)});
    layout.info.shape.z = std::ssize(pages);
    layout.take_in_order(plane_order("Z", layout.info), file, pages);
    return layout;
}

PageLayout read_layout(TiffFile& file, const Series& series) {
    if (std::optional<PageLayout> layout = read_lsm_layout(file, series)) return *layout;
    const std::string description = file.directory(0).text(TIFFTAG_IMAGEDESCRIPTION);
    if (std::optional<PageLayout> layout = read_ome_layout(file, description, series)) return *layout;
    // This comes after OME, since Bruker's files have MetaMorph's tags too, with made-up values.
    if (std::optional<PageLayout> layout = read_stk_layout(file, series)) return *layout;
    if (std::optional<PageLayout> layout = read_micromanager_layout(file, series)) return *layout;
    if (std::optional<PageLayout> layout = read_imagej_layout(file, description, series)) return *layout;
    std::optional<PageLayout> layout = read_shaped_layout(file, series);
    if (!layout) layout = read_scanimage_layout(file, description, series);
    if (!layout) layout = plain_layout(file, series);
    if (const std::optional<PageRef> first = layout->page_of({}, 0))
        layout->info.calibration.voxel_um =
            overridden(layout->info.calibration.voxel_um, tagged_voxel_size(file.directory(first->page)));
    return *layout;
}

/// Completes the info from the pages, and keeps what is whole.
ImageInfo described(PageLayout& layout) {
    ImageInfo info = layout.info;
    info.shape.y = info.shape.x = 1;
    const std::vector<Index> kept =
        drop_sparse_channels(info, [&](const VolumeId& id, Index z) { return layout.page_of(id, z).has_value(); });
    layout.page_of = [kept, all = std::move(layout.page_of)](const VolumeId& id, Index z) {
        return all({id.t, kept.at(id.c)}, z);
    };
    const std::optional<PageRef> first = layout.page_of({}, 0);
    keep_whole_volumes(info, [&](const VolumeId& id, Index z) {
        const std::optional<PageRef> page = layout.page_of(id, z);
        if (!page) return false;
        if (!page->format().flaw.empty()) throw unsupported(page->file->name(), "a TIFF file " + page->format().flaw);
        if (page->format().stacks_with(first->format())) return true;
        throw Error(Fault::File,
                    fmt::format("{} is not one stack: page {} differs from the first in size or type.",
                                page->file->name(), page->page + 1),
                    "Save each stack to a file of its own.");
    });
    const PageFormat& format = first->format();
    info.shape = {info.shape.z, format.height, format.width};
    info.type = format.storage.type;
    if (format.bits % 8 != 0) info.bit_depth = format.bits;
    if (layout.array) {
        layout.array->describe(info);
    } else if (layout.colour_samples) {
        split_into_primaries(info, format.samples);
    } else {
        info.channels *= format.samples;
    }
    return info;
}

void read_pages(const PageLayout& layout, const VolumeId& id, const Point& origin, const SampleView& out) {
    const PageFormat& format = layout.page_of({}, 0)->format();
    const auto page_at = [&](Index z) { return layout.page_of({id.t, id.c / format.samples}, origin.z + z).value(); };
    for (Index z = 0, run = 1; z < out.shape.z; z += std::exchange(run, 1)) {
        const PageRef first = page_at(z);
        for (; z + run < out.shape.z; ++run) {
            const PageRef next = page_at(z + run);
            if (next.file != first.file || next.page != first.page + run || !next.file->follows_on(next.page)) break;
        }
        first.file->read(first.page, id.c % format.samples, {0, origin.y, origin.x},
                         out.crop({z, 0, 0}, {run, out.shape.y, out.shape.x}));
    }
}

/// Reads an array whose pages are not Y and X voxel by voxel, in the order of the file, to decode each page only once.
void read_across_pages(const PageLayout& layout, const VolumeId& id, const Point& origin, const SampleView& out) {
    const PageFormat& format = layout.page_of({}, 0)->format();
    const Point strides = layout.array->strides();
    std::array axes{kAxisZ, kAxisY, kAxisX};
    std::ranges::sort(axes, std::greater(), [&](int axis) { return strides[axis]; });
    const Shape plane{1, format.height, format.width};
    const Index in_page = voxels(plane) * format.samples, bytes = out.strides.x;
    const Payload page(in_page * bytes);
    Index loaded = -1;
    for_each_point({out.shape[axes[0]], out.shape[axes[1]], out.shape[axes[2]]}, [&](const Point& step) {
        Point at;
        for (int i = 0; i < 3; ++i) at[axes.at(i)] = step[i];
        const Index number = layout.array_start + layout.array->offset(id) + offset_of(origin + at, strides),
                    within = number % in_page;
        if (std::exchange(loaded, number / in_page) != number / in_page) {
            const PageRef whole = layout.page_of({}, loaded).value();
            for (Index sample = 0; sample < format.samples; ++sample)
                whole.file->read(
                    whole.page, sample, {},
                    SampleView::dense(page.span().subspan(sample * voxels(plane) * bytes), plane, format.storage.type));
        }
        const Index place = format.planar ? within : within % format.samples * voxels(plane) + within / format.samples;
        std::copy_n(&page.span()[place * bytes], bytes, out.data + offset_of(at, out.strides));
    });
}

}  // namespace

bool is_tiff(const InputFile& file) {
    // A set of OME-TIFF files may keep its XML in a companion file, which then stands for the set.
    const bool companion = file.head().find("<OME") != std::string_view::npos && file.head().find('<') < 4;
    return companion || TiffFile::is_tiff(file.head());
}

SourcePtr open_tiff(const InputPtr& file, const Series& series) {
    const TiffPtr tiff = TiffFile::is_tiff(file->head()) ? std::make_shared<TiffFile>(file) : nullptr;
    PageLayout layout = tiff ? read_layout(*tiff, series) : read_ome_companion(*file, series);
    if (tiff) layout.files.push_back(tiff);
    ImageInfo info = described(layout);
    const PageFormat& format = layout.page_of({}, 0)->format();
    Shape block = format.plain() && !format.tiled ? Shape{1, 1, format.width}
                                                  : overlap({{}, format.block}, {{}, info.shape}).shape;
    if (layout.array) block = info.shape;
    const std::uint64_t block_bytes =
        static_cast<std::uint64_t>(voxels(block)) * sample_bytes(info.type) * format.step();
    const auto read = layout.array ? read_across_pages : read_pages;
    return std::make_unique<FileSource>(std::move(info), std::bind_front(read, std::move(layout)), block, block_bytes);
}

void PageLayout::take_in_order(const AxisOrder& axes, const TiffFile& file, std::vector<Index> pages, Index series) {
    axes.describe(info);
    page_of = [axes, &file, pages = std::move(pages), first = axes.offset('S', series)](const VolumeId& id, Index z) {
        const Index number = first + axes.offset(id, z);
        return number < std::ssize(pages) ? std::optional(PageRef{&file, pages[number]}) : std::nullopt;
    };
}

void PageLayout::take_planes(Planes planes) {
    page_of = [planes = std::move(planes)](const VolumeId& id, Index z) {
        const auto found = planes.find({id.t, id.c, z});
        return found != planes.end() ? std::optional(found->second) : std::nullopt;
    };
}

AxisOrder plane_order(std::string_view order, const ImageInfo& info) {
    AxisOrder axes(info.name);
    for (const char axis : order) axes.add(axis, axis == 'T' ? info.times : axis == 'C' ? info.channels : info.shape.z);
    return axes;
}

VoxelSize tagged_pixel_size(const TiffDirectory& directory) {
    const auto size = [&](int tag) {
        const std::optional<double> resolution = directory.fraction(tag);
        return resolution > 0 ? std::optional(1 / *resolution) : std::nullopt;
    };
    return {std::nullopt, size(TIFFTAG_YRESOLUTION), size(TIFFTAG_XRESOLUTION)};
}

std::string resolution_unit(const TiffDirectory& directory) {
    // 4 and 5 are not in the standard, but tifffile writes them.
    constexpr std::array kUnits{"", "", "inch", "cm", "mm", "um"};
    const Index unit = directory.number(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    return unit < std::ssize(kUnits) ? kUnits.at(unit) : "";
}

}  // namespace parfocal
