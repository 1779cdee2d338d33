#include "core/io/tiff_source.h"

#include <fmt/format.h>

#include <utility>

#include "core/io/file_hash.h"
#include "core/io/imagej_description.h"
#include "core/io/ome_description.h"
#include "core/io/shaped_description.h"
#include "core/io/units.h"

namespace parfocal {
namespace {

/// From the resolution tags alone. Most writers put a print resolution there, which says nothing of the specimen.
VoxelSize tagged_voxel_size(const TiffTags& tags) {
    const auto length = [&](std::optional<double> size) {
        const std::optional<double> micrometres = voxel_length(size, tags.resolution_unit);
        return micrometres && *micrometres < 20 ? micrometres : std::nullopt;
    };
    return {std::nullopt, length(tags.pixel_height), length(tags.pixel_width)};
}

PageLayout read_layout(TiffFile& file) {
    if (std::optional<PageLayout> layout = read_ome_layout(file)) return *layout;
    if (std::optional<PageLayout> layout = read_imagej_layout(file)) return *layout;
    std::optional<PageLayout> layout = read_shaped_layout(file);
    if (!layout) {
        layout = PageLayout{{.shape = {file.pages()}}};
        layout->take_in_order("Z", file);
    }
    layout->info.calibration.voxel_um = tagged_voxel_size(file.tags());
    return *layout;
}

class TiffSource final : public Source {
public:
    explicit TiffSource(const std::filesystem::path& path)
        : path_(path), file_(path), layout_(read_layout(file_)), format_(file_.format(layout_.pages.front())) {
        for (const Index page : layout_.pages) {
            if (file_.format(page) == format_) continue;
            throw Error(Fault::File,
                        fmt::format("{} is not one stack: page {} differs from the first in size or type.",
                                    file_.name(), page + 1),
                        "Save each stack to a file of its own.");
        }
        ImageInfo& info = layout_.info;
        info.name = file_.name();
        info.channels *= format_.samples;
        info.shape = {info.shape.z, format_.height, format_.width};
        info.type = format_.type;
        if (std::cmp_not_equal(info.channel_names.size(), info.channels)) info.channel_names.clear();
        if (std::cmp_not_equal(info.optics.size(), info.channels)) info.optics.clear();
        if (info.series > 1) {
            info.warnings.push_back(
                {"first-series",
                 fmt::format("{} holds {} images, and only the first is read. Export the others from Fiji.", info.name,
                             info.series)});
        }
    }

    const ImageInfo& info() const override { return layout_.info; }

    Shape block() const override { return {1, file_.block_rows(), format_.width}; }

    void read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const override {
        const Index bytes = sample_bytes(format_.type);
        const Index row_bytes = box.shape.x * bytes, plane_bytes = box.shape.y * row_bytes;
        std::vector<std::byte> rows(box.shape.x < format_.width ? box.shape.y * format_.width * bytes : 0);
        for (Index z = 0; z < box.shape.z; ++z) {
            const Index page =
                layout_.pages.at(info().number(id) / format_.samples * info().shape.z + box.origin.z + z);
            const std::span<std::byte> plane = samples.subspan(z * plane_bytes, plane_bytes);
            file_.read_rows(page, id.c % format_.samples, box.origin.y, rows.empty() ? plane : std::span(rows));
            for (Index y = 0; y < box.shape.y && !rows.empty(); ++y)
                std::copy_n(&rows[(y * format_.width + box.origin.x) * bytes], row_bytes, &plane[y * row_bytes]);
        }
    }

    std::string sha256(const Monitor& monitor) const override { return file_sha256(path_, monitor); }

private:
    std::filesystem::path path_;
    mutable TiffFile file_;
    PageLayout layout_;
    PageFormat format_;
};

}  // namespace

std::unique_ptr<Source> open_tiff(const std::filesystem::path& path) { return std::make_unique<TiffSource>(path); }

}  // namespace parfocal
