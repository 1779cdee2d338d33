#include "core/pipeline/result_files.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/base/text.h"
#include "core/devices/choice.h"
#include "core/estimate/given_psfs.h"
#include "core/image/statistics.h"
#include "core/io/writer.h"
#include "core/pipeline/sixteen_bits.h"
#include "core/record/json.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

ImageInfo with_type(ImageInfo info, SampleType type) {
    info.type = type;
    return info;
}

/// A picture has no room for a scale, so its values must stay those of the image.
SampleType type_for_png(const Plan& filter, const fs::path& path) {
    const ImageInfo& image = filter.job.image->info();
    const Selection part(image, {}, filter.job.settings.channels, {});
    if (mistaken_for_opacity(path, image, std::ssize(part.channels), part.channels.back())) {
        throw Error(
            Fault::Usage,
            fmt::format("{} would take the last of {} channels for opacity.", to_utf8(path), part.channels.size()),
            "End the name in .tif, .ome.tif or .ome.zarr.");
    }
    const SampleType own = image.type;
    if (filter.operation->keeps_units && (own == SampleType::Uint8 || own == SampleType::Uint16)) return own;
    throw Error(Fault::Usage,
                fmt::format("{} holds only 8 or 16 bits, in which this result would be lost.", to_utf8(path)),
                "End the name in .tif, .ome.tif or .ome.zarr.");
}

}  // namespace

fs::path output_beside(const fs::path& image, const std::string& ending) {
    const fs::path plain = without_slash(image);
    // The dots in the name of a folder of planes are part of it.
    if (std::error_code unknown; fs::is_directory(plain, unknown) && format_ending(plain).empty())
        return (plain.filename() == "." || plain.filename() == ".."
                    ? without_slash(fs::absolute(plain).lexically_normal())
                    : fs::path(plain))
            .concat(ending);
    const fs::path stem = lower_case(to_utf8(plain.stem().extension())) == ".ome" ? plain.stem().stem() : plain.stem();
    return (plain.parent_path() / stem).concat(ending);
}

fs::path default_output(const fs::path& image) {
    return output_beside(image,
                         output_kind(image) == Output::Kind::Zarr ? "_deconvolved.ome.zarr" : "_deconvolved.tif");
}

std::array<fs::path, 2> check_outputs(const fs::path& result) {
    const std::string own = format_ending(result), ending = lower_case(own).ends_with(".png") ? ".tif" : own;
    return {output_beside(result, "_trust" + ending), output_beside(result, "_residual" + ending)};
}

fs::path record_path(const fs::path& result) { return fs::path(result).concat(".json"); }

ResultFiles::ResultFiles(const fs::path& path, const ImageInfo& info, const OutputPolicy& policy,
                         const Settings& settings)
    : info_(info),
      image_(make_writer(path, with_type(info, writable_type(output_format(path), settings.dtype)), policy,
                         host_threads(settings))),
      record_(record_path(path), policy) {
    if (image_->info().type == SampleType::Uint16)
        spool_.emplace(fs::path(path).concat(".float"), policy, info.bytes() * 3 / 2);
    if (!settings.check) return;
    for (const fs::path& map : check_outputs(path))
        maps_.push_back(make_writer(map, info, policy, host_threads(settings)));
}

ResultFiles::ResultFiles(const fs::path& path, const Plan& filter, const OutputPolicy& policy)
    : info_(filter.operation->result), record_(record_path(path), policy) {
    info_.name = to_utf8(path);
    const SampleType type = output_format(path) == OutputFormat::Png ? type_for_png(filter, path) : info_.type;
    image_ = make_writer(path, with_type(info_, type), policy, host_threads(filter.job.settings));
    if (const ImageInfo& image = filter.job.image->info(); image.format == "PNG" && image.bit_depth)
        white_ = 255.0F / static_cast<float>((1 << *image.bit_depth) - 1);
}

void ResultFiles::write_stored(const VolumeId& id, const Store& volume, const Monitor& monitor) {
    const SampleType type = image_->info().type;
    const auto as_stored = [&](const Box& box, std::span<std::byte> samples) {
        monitor.check();
        volume.read(box, samples);
    };
    if (type == info_.type) return image_->write_samples(id, as_stored);
    image_->write(id, [&](const Point& origin, View out) {
        volume.read(origin, out);
        for_each_row(out.shape, [&](Index z, Index y) {
            for (float& value : out.span(z, y)) value *= white_;
            const RowSummary found = summarize(out.span(z, y));
            if (found.min < -0.5F || found.max > (type == SampleType::Uint8 ? 255.5F : 65535.5F)) clipped_ = true;
        });
    });
}

void ResultFiles::write(const VolumeId& id, const Reader& volume) {
    if (!spool_) return image_->write(id, volume);
    const Blocks runs = Blocks::runs(info_.shape, Index{1} << 18);
    Spare spare;
    for (Index i = 0; i < runs.count(); ++i) {
        const View piece = spare.view(runs[i].shape);
        volume(runs[i].origin, piece);
        spool_->file().write(
            (info_.number(id) * voxels(info_.shape) + number_at(runs[i].origin, info_.shape)) * sizeof(float),
            std::as_bytes(std::span(piece.data, static_cast<std::size_t>(voxels(piece.shape)))));
    }
}

void ResultFiles::sync() {
    spool_ ? spool_->file().sync() : image_->sync();
    const std::scoped_lock lock(mapping_);
    for (const auto& map : maps_) map->sync();
}

void ResultFiles::write_maps(const VolumeId& id, ConstView trust, ConstView residual) {
    const std::scoped_lock lock(mapping_);
    maps_.at(0)->write(id, reader_of(trust));
    maps_.at(1)->write(id, reader_of(residual));
}

std::vector<fs::path> ResultFiles::partials() const {
    std::vector<fs::path> all{spool_ ? spool_->partial() : image_->output().partial()};
    for (const auto& map : maps_) all.push_back(map->output().partial());
    return all;
}

std::uint64_t ResultFiles::bytes() const {
    return info_.bytes() * (1 + maps_.size()) + (spool_ ? info_.bytes() / 2 : 0);
}

std::vector<double> ResultFiles::write_spooled(const Monitor& monitor) {
    const auto read = [&](Index first, std::span<float> values) {
        spool_->file().read(first * sizeof(float), std::as_writable_bytes(values));
    };
    const Index each = voxels(info_.shape);
    const std::vector<double> scales = scales_for_16_bits(info_, read, monitor);
    for (Index number = 0; number < info_.volumes(); ++number) {
        monitor.report({"Converting to 16 bits", static_cast<double>(number) / static_cast<double>(info_.volumes())});
        image_->write(info_.volume(number), [&](const Point& origin, View out) {
            for_each_row(out.shape, [&](Index z, Index y) {
                read(number * each + number_at(origin + Point{z, y, 0}, info_.shape), out.span(z, y));
                for (float& value : out.span(z, y)) value = static_cast<float>(value * scales[info_.volume(number).c]);
            });
        });
    }
    return as_recorded(scales);
}

void ResultFiles::publish(Record& record, const Monitor& monitor, const std::function<void()>& written) {
    record.output = to_utf8(image_->output().path());
    record.output_scale = spool_ ? write_spooled(monitor) : std::vector{1.0};
    if (clipped_) {
        monitor.warn(record.warnings.emplace_back(Warning{
            "values-changed", fmt::format("Some values do not fit the {} of {}, and were clipped. A .tif keeps them.",
                                          type_name(image_->info().type), info_.name)}));
    }
    Json json = json_of(record);
    record_.write(json_text(json));
    // Without these, a run that is repeated gives the same file to the last byte.
    for (const char* key : {"seconds", "output"}) json.erase(key);
    const auto checked = [](const Record::Solved& volume) { return volume.resolution.has_value(); };
    std::vector<Output*> outputs;
    for (auto& map : maps_) {
        if (std::ranges::none_of(record.volumes, checked)) {
            // It is removed, so that nobody who completes an interrupted publication takes it for a map.
            map->output().close();
            fs::remove_all(map->output().partial());
            continue;
        }
        for (const Record::Solved& volume : record.volumes) {
            if (!checked(volume)) map->write(volume.id, [](const Point&, View out) { fill(out, std::nanf("")); });
        }
        outputs.push_back(&map->finish());
    }
    // The image comes last: whoever sees it can count on the rest.
    outputs.insert(outputs.end(), {&record_, &image_->finish(record.filter ? "" : json_text(json))});
    for (Output* output : outputs) output->close();
    if (written) written();
    Output::publish(outputs);
}

std::shared_ptr<Image> centred(const std::vector<Volume>& channels, const VoxelSize& voxel_um, const Json& record) {
    ImageInfo info{.name = "The PSF",
                   .channels = std::ssize(channels),
                   .calibration = {.voxel_um = voxel_um},
                   .record = record.is_null() ? "" : json_text(record)};
    for (const Volume& channel : channels) {
        for (int axis = 0; axis < 3; ++axis) info.shape[axis] = std::max(info.shape[axis], channel.shape()[axis]);
    }
    auto image = std::make_shared<Image>(info);
    for (Index c = 0; c < info.channels; ++c) {
        Volume padded(info.shape);
        const Box box = box_around(middle(info.shape), channels[c].shape(), info.shape);
        copy(channels[c].view(), padded.view().crop(box.origin, box.shape));
        image->write({0, c}, reader_of(padded.view()));
    }
    return image;
}

void save_psfs(const Source& psfs, const fs::path& path, const OutputPolicy& policy) {
    const std::unique_ptr<ImageWriter> writer = make_writer(path, psfs.info(), policy);
    for (Index c = 0; c < psfs.info().channels; ++c)
        writer->write({0, c}, [&](const Point& origin, View out) { psfs.read({0, c}, origin, out); });
    Output::publish({&writer->finish()});
}

Json record_of_shifts(const std::vector<Zyx<double>>& shifts) {
    Json record{{"format", 1}};
    for (const Zyx<double>& shift : shifts) record[kChannelShiftKey].push_back({shift.z, shift.y, shift.x});
    return std::ranges::count(shifts, Zyx<double>{}) < std::ssize(shifts) ? record : Json();
}

}  // namespace parfocal
