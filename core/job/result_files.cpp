#include "core/job/result_files.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/image/statistics.h"
#include "core/image/text.h"
#include "core/job/json.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

std::string extension_of(const fs::path& path) { return lower_case(to_utf8(path.extension())); }

/// The name picks the format, so a name that promises another must not get ImageJ's.
fs::path as_tiff(const fs::path& path) {
    const std::string extension = extension_of(path);
    if ((extension == ".tif" || extension == ".tiff") && extension_of(path.stem()) != ".ome") return path;
    throw Error(Fault::Usage,
                fmt::format("{} is not a name for an ImageJ TIFF, the one format that this version of Parfocal writes.",
                            to_utf8(path)),
                "End the name in .tif, without .ome before it.");
}

ImageInfo with_type(ImageInfo info, SampleType type) {
    info.type = type;
    return info;
}

}  // namespace

fs::path output_beside(const fs::path& image, const std::string& ending) {
    const fs::path stem = extension_of(image.stem()) == ".ome" ? image.stem().stem() : image.stem();
    return (image.parent_path() / stem).concat(ending);
}

fs::path default_output(const fs::path& image) { return output_beside(image, "_deconvolved.tif"); }

std::array<fs::path, 2> check_outputs(const fs::path& result) {
    return {output_beside(result, "_trust.tif"), output_beside(result, "_residual.tif")};
}

ResultFiles::ResultFiles(const fs::path& path, const ImageInfo& info, const OutputPolicy& policy,
                         const Settings& settings)
    : info_(info),
      image_(as_tiff(path), with_type(info, settings.dtype), policy),
      record_(fs::path(path).concat(".json"), policy) {
    if (settings.dtype == SampleType::Uint16) spool_.emplace(path, policy, info.bytes() * 3 / 2);
    if (!settings.check) return;
    trust_.emplace(check_outputs(path)[0], info, policy);
    residual_.emplace(check_outputs(path)[1], info, policy);
}

void ResultFiles::write(const VolumeId& id, ConstView volume) {
    if (!spool_) return image_.write(id, volume);
    Volume dense(volume.shape);
    copy(volume, dense.view());
    peak_ = std::max(peak_, static_cast<float>(statistics(dense).max));
    spool_->write(info_.number(id) * dense.values().size_bytes(), std::as_bytes(dense.values()));
}

void ResultFiles::write_maps(const VolumeId& id, ConstView trust, ConstView residual) {
    // Volumes that could not be checked are NaN.
    if (!std::exchange(has_maps_, true)) {
        const Volume unknown(info_.shape, std::numeric_limits<float>::quiet_NaN());
        for (Index volume = 0; volume < info_.volumes() && info_.volumes() > 1; ++volume) {
            for (ImageJWriter* map : {&*trust_, &*residual_}) map->write(info_.volume(volume), unknown.view());
        }
    }
    trust_->write(id, trust);
    residual_->write(id, residual);
}

Observer ResultFiles::observer() {
    return {.on_checked = [this](const VolumeId& id, const Volume& trust, const Volume& residual) {
        write_maps(id, trust.view(), residual.view());
    }};
}

double ResultFiles::write_spooled() {
    // Counts stay counts where they fit. A dim result is raised by a power of two, or rounding would flatten it.
    const double room = peak_ > 0 ? 65535.0 / peak_ : 1;
    const double scale = room < 1 ? room : room > 256 ? std::exp2(std::floor(std::log2(room))) : 1;
    Volume volume(info_.shape);
    for (Index number = 0; number < info_.volumes(); ++number) {
        spool_->read(number * volume.values().size_bytes(), std::as_writable_bytes(volume.values()));
        for (float& value : volume.values()) value = static_cast<float>(value * scale);
        image_.write(info_.volume(number), volume.view());
    }
    return scale;
}

void ResultFiles::publish(Record& record, std::vector<OutputFile*> also) {
    record.output = to_utf8(image_.file().path());
    record.output_scale = spool_ ? write_spooled() : 1;
    record_.write(0, json_text(json_of(record)));
    if (has_maps_) also.insert(also.end(), {&trust_->file(), &residual_->file()});
    // The image last: whoever sees it can count on the rest.
    also.insert(also.end(), {&record_, &image_.file()});
    OutputFile::publish(also);
}

void save_centred(const std::vector<Volume>& channels, const VoxelSize& voxel_um, const fs::path& path,
                  const OutputPolicy& policy) {
    ImageInfo info{.channels = std::ssize(channels), .calibration = {.voxel_um = voxel_um}};
    for (const Volume& channel : channels) {
        for (int axis = 0; axis < 3; ++axis) info.shape[axis] = std::max(info.shape[axis], channel.shape()[axis]);
    }
    ImageJWriter writer(as_tiff(path), info, policy);
    for (Index c = 0; c < info.channels; ++c) {
        Volume padded(info.shape);
        const Box box = box_around(middle(info.shape), channels[c].shape(), info.shape);
        copy(channels[c].view(), padded.view().crop(box.origin, box.shape));
        writer.write({0, c}, padded.view());
    }
    OutputFile::publish({&writer.file()});
}

}  // namespace parfocal
