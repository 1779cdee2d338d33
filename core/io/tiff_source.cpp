#include <fmt/format.h>
#include <tiff.h>

#include "core/io/formats.h"
#include "core/io/optics_words.h"
#include "core/io/page_layout.h"
#include "core/io/units.h"

namespace parfocal {
namespace {

/// From the resolution tags alone.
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
        const PageFormat &format = file.format(page), &full = file.format(beside);
        return full.width > 1 && full.height > 1 && format.width <= divide_up(full.width, 2) &&
               format.height <= divide_up(full.height, 2);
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
    // After OME, since Bruker's files have MetaMorph's tags too, with made-up values.
    if (std::optional<PageLayout> layout = read_stk_layout(file, series)) return *layout;
    if (std::optional<PageLayout> layout = read_micromanager_layout(file, series)) return *layout;
    if (std::optional<PageLayout> layout = read_imagej_layout(file, description, series)) return *layout;
    std::optional<PageLayout> layout = read_shaped_layout(file, series);
    if (!layout) layout = plain_layout(file, series);
    if (const std::optional<PageRef> first = layout->page_of({}, 0))
        layout->info.calibration.voxel_um = tagged_voxel_size(file.directory(first->page));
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

class TiffSource final : public FileSource {
public:
    TiffSource(TiffPtr file, PageLayout layout)
        : FileSource(described(layout)),
          file_(std::move(file)),
          layout_(std::move(layout)),
          format_(layout_.page_of({}, 0)->format()) {}

    Shape block() const override {
        if (layout_.array) return info().shape;
        return format_.plain() && !format_.tiled ? Shape{1, 1, format_.width}
                                                 : overlap({{}, format_.block}, {{}, info().shape}).shape;
    }
    std::uint64_t block_bytes() const override { return FileSource::block_bytes() * format_.step(); }

private:
    void read_box(const VolumeId& id, const Point& origin, const SampleView& out) const override {
        if (layout_.array) return read_across_pages(id, origin, out);
        const auto page_at = [&](Index z) {
            return layout_.page_of({id.t, id.c / format_.samples}, origin.z + z).value();
        };
        for (Index z = 0, run = 1; z < out.shape.z; z += std::exchange(run, 1)) {
            const PageRef first = page_at(z);
            for (; z + run < out.shape.z; ++run) {
                const PageRef next = page_at(z + run);
                if (next.file != first.file || next.page != first.page + run || !next.file->follows_on(next.page))
                    break;
            }
            first.file->read(first.page, id.c % format_.samples, {0, origin.y, origin.x},
                             out.crop({z, 0, 0}, {run, out.shape.y, out.shape.x}));
        }
    }

    /// Voxel by voxel, in the order of the file, so that each page is decoded once.
    void read_across_pages(const VolumeId& id, const Point& origin, const SampleView& out) const {
        const Point strides = layout_.array->strides();
        std::array axes{kAxisZ, kAxisY, kAxisX};
        std::ranges::sort(axes, std::greater(), [&](int axis) { return strides[axis]; });
        const Shape plane{1, format_.height, format_.width};
        const Index in_page = voxels(plane) * format_.samples, bytes = out.strides.x;
        const Payload page(in_page * bytes);
        Index loaded = -1;
        for_each_point({out.shape[axes[0]], out.shape[axes[1]], out.shape[axes[2]]}, [&](const Point& step) {
            Point at;
            for (int i = 0; i < 3; ++i) at[axes.at(i)] = step[i];
            const Index number = layout_.array_start + layout_.array->offset(id) + offset_of(origin + at, strides),
                        within = number % in_page;
            if (std::exchange(loaded, number / in_page) != number / in_page) {
                for (Index sample = 0; sample < format_.samples; ++sample)
                    file_->read(
                        layout_.page_of({}, loaded)->page, sample, {},
                        SampleView::dense(page.span().subspan(sample * voxels(plane) * bytes), plane, info().type));
            }
            const Index place =
                format_.planar ? within : within % format_.samples * voxels(plane) + within / format_.samples;
            std::copy_n(&page.span()[place * bytes], bytes, out.data + offset_of(at, out.strides));
        });
    }

    TiffPtr file_;
    PageLayout layout_;
    PageFormat format_;
};

}  // namespace

SourcePtr open_tiff(const InputPtr& file, const Series& series) {
    const auto tiff = std::make_shared<TiffFile>(file);
    return std::make_unique<TiffSource>(tiff, read_layout(*tiff, series));
}

SourcePtr open_ome_companion(const InputPtr& file, const Series& series) {
    return std::make_unique<TiffSource>(nullptr, read_ome_companion(*file, series));
}

}  // namespace parfocal
