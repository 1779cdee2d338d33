#include "core/io/zarr_writer.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/image/store.h"
#include "core/image/text.h"
#include "core/io/compression.h"
#include "core/io/optics_json.h"
#include "core/io/units.h"
#include "core/io/zarr_source.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

using OrderedJson = nlohmann::ordered_json;

void put_file(const fs::path& path, std::span<const std::byte> bytes, const std::string& name) {
    std::error_code code;
    fs::create_directories(path.parent_path(), code);
    if (code) throw write_failure(name, code);
    File file(path, File::Mode::Replace, name);
    file.write(0, bytes);
    file.close();
}

OrderedJson zarr_axes(const Calibration& calibration) {
    OrderedJson axes{{{"name", "t"}, {"type", "time"}}, {{"name", "c"}, {"type", "channel"}}};
    if (frame_seconds(calibration)) axes[0]["unit"] = "second";
    for (int axis = 0; axis < 3; ++axis) {
        axes.push_back({{"name", std::string(1, "zyx"[axis])}, {"type", "space"}});
        if (calibration.voxel_um[axis]) axes.back()["unit"] = "micrometer";
    }
    return axes;
}

OrderedJson zarr_channels(const ImageInfo& info) {
    constexpr std::array kColours{"00FFFF", "FF00FF", "FFFF00", "FF0000", "00FF00", "0000FF"};
    OrderedJson channels;
    for (Index c = 0; c < info.channels; ++c) {
        channels.push_back({{"active", true},
                            {"color", info.channels == 1 ? "FFFFFF" : kColours.at(c % kColours.size())},
                            {"window", {{"min", 0}, {"max", 65535}, {"start", 0}, {"end", 65535}}}});
        if (!info.channel_names.empty()) channels.back()["label"] = info.channel_names[c];
    }
    return channels;
}

/// Sets each voxel of `out` to the mean of its `step` voxels of `in`, or of as many as there are.
void shrink(ConstView in, const Shape& step, View out) {
    for_each_row(out.shape, [&](Index z, Index y) {
        const Index z1 = std::min((z + 1) * step.z, in.shape.z) - 1, y1 = std::min((y + 1) * step.y, in.shape.y) - 1;
        const std::array rows{in.row(z * step.z, y * step.y), in.row(z * step.z, y1), in.row(z1, y * step.y),
                              in.row(z1, y1)};
        for (Index x = 0; x < out.shape.x; ++x) {
            const Index x1 = std::min((x + 1) * step.x, in.shape.x) - 1;
            float mean = 0;
            for (const float* row : rows) mean += row[x * step.x] / 8 + row[x1] / 8;
            out.row(z, y)[x] = mean;
        }
    });
}

}  // namespace

Shape ZarrWriter::chunk_for(const Shape& shape) { return overlap({{}, shape}, {{}, {16, 256, 256}}).shape; }

ZarrWriter::ZarrWriter(const fs::path& path, ImageInfo info, const OutputPolicy& policy, int threads)
    : info_(std::move(info)),
      threads_(threads),
      levels_{{{info_.shape, chunk_for(info_.shape)}, {1, 1, 1}}},
      // Compression saves about what the pyramid adds.
      output_(path, Output::Kind::Zarr, policy, info_.bytes()) {
    const VoxelSize& size = info_.calibration.voxel_um;
    for (Shape shape = info_.shape; std::max(shape.y, shape.x) > (levels_.size() == 1 ? 1 : 128);) {
        Shape factor = levels_.back().factor;
        // Z is halved once the pixels have grown to the size of its steps.
        const bool thin =
            size.z && size.x && *size.z * static_cast<double>(factor.z) < 1.5 * *size.x * static_cast<double>(factor.x);
        for (int axis = thin ? kAxisZ : kAxisY; axis < 3; ++axis) {
            factor[axis] *= shape[axis] > 1 ? 2 : 1;
            shape[axis] = divide_up(shape[axis], 2);
        }
        levels_.push_back({{shape, chunk_for(shape)}, factor});
    }
    std::error_code code;
    fs::create_directory(output_.partial(), code);
    if (code) throw write_failure(to_utf8(path), code);
    if (!is_zarr(output_.partial())) write_metadata();
}

void ZarrWriter::write_metadata() const {
    const auto put = [&](const fs::path& file, const OrderedJson& json) {
        const std::string text = json.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
        put_file(output_.partial() / file, std::as_bytes(std::span(text)), to_utf8(output_.path()));
    };
    const Calibration& calibration = info_.calibration;
    OrderedJson datasets;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
        const auto& [shape, chunk] = levels_[level].chunks;
        put(fs::path(std::to_string(level)) / ".zarray",
            {{"zarr_format", 2},
             {"shape", {info_.times, info_.channels, shape.z, shape.y, shape.x}},
             {"chunks", {1, 1, chunk.z, chunk.y, chunk.x}},
             {"dtype", info_.type == SampleType::Uint16 ? "<u2" : "<f4"},
             {"compressor", {{"id", "blosc"}, {"cname", "zstd"}, {"clevel", 1}, {"shuffle", 1}, {"blocksize", 0}}},
             {"fill_value", 0},
             {"order", "C"},
             {"filters", nullptr},
             {"dimension_separator", "/"}});
        std::vector<double> scale{frame_seconds(calibration).value_or(1), 1}, shift{0, 0};
        for (int axis = 0; axis < 3; ++axis) {
            const double size = calibration.voxel_um[axis].value_or(1);
            const auto factor = static_cast<double>(levels_[level].factor[axis]);
            scale.push_back(size * factor);
            shift.push_back(size * ((factor - 1) / 2 - calibration.origin[axis]));
        }
        datasets.push_back(
            {{"path", std::to_string(level)},
             {"coordinateTransformations",
              {{{"type", "scale"}, {"scale", scale}}, {{"type", "translation"}, {"translation", shift}}}}});
    }
    OrderedJson optics = OrderedJson::array();
    for (const Optics& channel : info_.optics) optics.push_back(json_of(channel));
    const OrderedJson multiscale{{"version", "0.4"},
                                 {"name", to_utf8(output_.path().filename())},
                                 {"type", "mean"},
                                 {"axes", zarr_axes(calibration)},
                                 {"datasets", datasets}};
    put(".zattrs", {{"multiscales", OrderedJson::array({multiscale})},
                    {"omero", {{"version", "0.4"}, {"channels", zarr_channels(info_)}}},
                    {"parfocal", {{"optics", optics}}}});
    // Last, as it stands for the rest.
    put(".zgroup", {{"zarr_format", 2}});
}

fs::path ZarrWriter::chunk_path(std::size_t level, const VolumeId& id, const Point& origin) const {
    const Shape& size = levels_[level].chunks.block;
    return output_.partial() /
           fmt::format("{}/{}/{}/{}/{}/{}", level, id.t, id.c, origin.z / size.z, origin.y / size.y, origin.x / size.x);
}

void ZarrWriter::write_chunks(std::size_t level, const VolumeId& id, const Box& box, const Reader& fill_chunk) const {
    const Blocks chunks{box.shape, levels_[level].chunks.block};
    Sweeper sweeper(threads_);
    sweeper.run(chunks.count(), [&](Index i, int worker) {
        const View whole = sweeper.spare(worker).view(chunks.block);
        if (chunks[i].shape != whole.shape) fill(whole, 0);
        fill_chunk(chunks[i].origin, whole.crop({}, chunks[i].shape));
        const auto samples = to_samples({whole.data, static_cast<std::size_t>(voxels(whole.shape))}, info_.type);
        put_file(chunk_path(level, id, box.origin + chunks[i].origin),
                 blosc_pack(samples, samples.size() / voxels(whole.shape)), to_utf8(output_.path()));
    });
}

void ZarrWriter::write_box(const VolumeId& id, const Box& box, const Reader& values) {
    write_chunks(0, id, box, values);
}

void ZarrWriter::write_pyramid(const VolumeId& id) {
    unsynced_.push_back(id);
    const std::unique_ptr<Source> written = open_zarr(output_.partial());
    const Source* finer = written.get();
    for (std::size_t level = 1; level < levels_.size(); ++level, finer = finer->coarser()) {
        Shape step;
        for (int axis = 0; axis < 3; ++axis) step[axis] = levels_[level].factor[axis] / levels_[level - 1].factor[axis];
        const auto times_step = [&](const Point& at) { return Point{at.z * step.z, at.y * step.y, at.x * step.x}; };
        write_chunks(level, id, {{}, levels_[level].chunks.whole}, [&](const Point& origin, View out) {
            // One finer chunk at a time.
            const Shape size = finer->block();
            const Blocks parts{out.shape,
                               {divide_up(size.z, step.z), divide_up(size.y, step.y), divide_up(size.x, step.x)}};
            for (Index i = 0; i < parts.count(); ++i) {
                const Box box = overlap({times_step(origin + parts[i].origin), times_step(parts[i].shape)},
                                        {{}, finer->info().shape});
                Volume values(box.shape);
                finer->read(id, box.origin, values.view());
                shrink(values.view(), step, out.crop(parts[i].origin, parts[i].shape));
            }
        });
    }
}

void ZarrWriter::write(const VolumeId& id, const Reader& volume) {
    write_box(id, {{}, info_.shape}, volume);
    write_pyramid(id);
}

void ZarrWriter::sync() {
    for (const VolumeId& id : std::exchange(unsynced_, {})) {
        for (std::size_t level = 0; level < levels_.size(); ++level) {
            const Blocks& chunks = levels_[level].chunks;
            for (Index i = 0; i < chunks.count(); ++i)
                File(chunk_path(level, id, chunks[i].origin), File::Mode::Keep, to_utf8(output_.path())).sync();
        }
    }
}

}  // namespace parfocal
