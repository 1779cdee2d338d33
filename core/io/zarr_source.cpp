#include "core/io/zarr_source.h"

#include <fmt/format.h>

#include <cstring>

#include "core/image/text.h"
#include "core/io/file_hash.h"
#include "core/io/optics_json.h"
#include "core/io/read_errors.h"
#include "core/io/units.h"
#include "core/io/zarr_array.h"

namespace parfocal {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

constexpr std::string_view kAxes = "tczyx";

class ZarrSource final : public Source {
public:
    /// `axes` has a letter of kAxes for each of the array's.
    ZarrSource(ZarrArray array, std::string axes, ImageInfo info, const json& attributes,
               std::unique_ptr<Source> coarser)
        : array_(std::move(array)),
          axes_(std::move(axes)),
          info_(std::move(info)),
          attributes_(attributes.dump()),
          coarser_(std::move(coarser)) {
        info_.times = along(array_.shape(), 't', 1);
        info_.channels = along(array_.shape(), 'c', 1);
        info_.shape = spatial(array_.shape(), 1);
        info_.type = array_.type();
        if (std::ssize(info_.channel_names) != info_.channels) info_.channel_names.clear();
        if (std::ssize(info_.optics) != info_.channels) info_.optics.clear();
    }

    const ImageInfo& info() const override { return info_; }
    Shape block() const override { return spatial(array_.chunk(), 1); }
    std::uint64_t block_bytes() const override { return array_.chunk_bytes(); }
    const Source* coarser() const override { return coarser_.get(); }
    std::string sha256(const Monitor& monitor) const override {
        return folder_sha256(array_.folder(), attributes_, monitor);
    }

    void read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const override {
        const Shape size = block();
        const Point strides = spatial(array_.strides(), 0);
        const Index width = sample_bytes(info_.type);
        Box places;
        for (int axis = 0; axis < 3; ++axis) {
            places.origin[axis] = box.origin[axis] / size[axis];
            places.shape[axis] = divide_up(box.origin[axis] + box.shape[axis], size[axis]) - places.origin[axis];
        }
        for_each_point(places.shape, [&](const Point& step) {
            const Point place = places.origin + step;
            const Point corner{place.z * size.z, place.y * size.y, place.x * size.x};
            const Box part = overlap(box, {corner, size});
            const std::array voxel{id.t, id.c, part.origin.z, part.origin.y, part.origin.x};
            ZarrArray::Indices key;
            Index first = 0;
            for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
                const Index at = voxel.at(kAxes.find(axes_[axis]));
                key.push_back(at / array_.chunk()[axis]);
                first += at % array_.chunk()[axis] * array_.strides()[axis];
            }
            const std::vector<std::byte> chunk = array_.read_chunk(key);
            const Index run = strides.x == 1 ? part.shape.x : 1;
            for_each_point({part.shape.z, part.shape.y, part.shape.x / run}, [&](const Point& at) {
                std::memcpy(&samples[number_at(part.origin - box.origin + at, box.shape) * width],
                            &chunk[(first + at.z * strides.z + at.y * strides.y + at.x * strides.x) * width],
                            run * width);
            });
        });
    }

private:
    Index along(const ZarrArray::Indices& values, char axis, Index otherwise) const {
        return axes_.find(axis) == std::string::npos ? otherwise : values[axes_.find(axis)];
    }
    Shape spatial(const ZarrArray::Indices& values, Index otherwise) const {
        return {along(values, 'z', otherwise), along(values, 'y', otherwise), along(values, 'x', otherwise)};
    }

    ZarrArray array_;
    std::string axes_;
    ImageInfo info_;
    std::string attributes_;  ///< Of its group, which say what the voxels mean.
    std::unique_ptr<Source> coarser_;
};

/// Of a group, as version 0.4 has them.
json attributes_of(const fs::path& store, const fs::path& group, const std::string& name) {
    const json node = read_zarr_json(store, group / "zarr.json", name);
    json attributes =
        node.is_null() ? read_zarr_json(store, group / ".zattrs", name) : node.value("attributes", json());
    if (attributes.contains("ome")) attributes.update(json(attributes["ome"]));
    return attributes;
}

/// A letter for each. Without names, they are the last of kAxes.
std::string letters_of(const json& axes, std::size_t rank, const std::string& name) {
    if (axes.empty()) return std::string(kAxes.substr(kAxes.size() - rank));
    std::string letters;
    for (const json& axis : axes) {
        const std::string label = lower_case((axis.is_string() ? axis : axis.at("name")).get<std::string>());
        const std::string type = axis.is_object() ? axis.value("type", "") : "";
        const char letter = type == "time" ? 't' : type == "channel" ? 'c' : label.size() == 1 ? label[0] : '?';
        if (kAxes.find(letter) == std::string::npos || letters.find(letter) != std::string::npos)
            throw unsupported(name, fmt::format("an OME-Zarr with the axis '{}'", label));
        letters += letter;
    }
    if (letters.size() != rank) throw damaged(name, "it names another number of axes than its array has");
    return letters;
}

Calibration calibration_of(const json& multiscale, const std::string& letters) {
    Calibration calibration;
    for (std::size_t i = 0; i < letters.size() && multiscale.contains("axes"); ++i) {
        double scale = 1, shift = 0;
        bool scaled = false;
        for (const json* holder : {&multiscale["datasets"].at(0), &multiscale}) {
            for (const json& step : holder->value("coordinateTransformations", json::array())) {
                if (step.contains("translation")) shift += step["translation"].at(i).get<double>();
                if (!step.contains("scale")) continue;
                const double factor = step["scale"].at(i);
                std::tie(scale, shift, scaled) = std::tuple(scale * factor, shift * factor, true);
            }
        }
        const json& axis = multiscale["axes"].at(i);
        const std::string unit =
            axis.contains("unit") && axis["unit"].is_string() ? axis["unit"].get<std::string>() : "";
        if (!scaled || !(scale > 0) || letters[i] == 'c') continue;
        if (letters[i] == 't') {
            if (!unit.empty()) calibration.frame_interval = frame_seconds({.frame_interval = scale, .time_unit = unit});
            continue;
        }
        const auto spatial = static_cast<int>(kAxes.find(letters[i])) - 2;
        calibration.voxel_um[spatial] = voxel_length(scale, unit);
        calibration.origin[spatial] = 0 - shift / scale;
    }
    return calibration;
}

std::unique_ptr<Source> open_store(const fs::path& store, const std::string& name) {
    fs::path group = store;
    json attributes = attributes_of(store, group, name);
    ImageInfo info{.name = name};
    if (attributes.contains("bioformats2raw.layout") && !attributes.contains("multiscales")) {
        group /= "0";
        attributes = attributes_of(store, group, name);
        while (is_zarr(store / std::to_string(info.series))) ++info.series;
    }
    if (info.series > 1) {
        info.warnings.push_back({"first-series", fmt::format("{0} holds {1} images, and only the first is read. Open "
                                                             "the folder {0}/1 for the next.",
                                                             name, info.series)});
    }
    if (!attributes.contains("multiscales")) {
        std::error_code unknown;
        if (!fs::exists(store / ".zarray", unknown) &&
            !read_zarr_json(store, store / "zarr.json", name).contains("shape"))
            throw Error(Fault::File, fmt::format("{} is a Zarr group that is not itself an image.", name),
                        "Choose the folder of one image inside it, such as a field of a well.");
        ZarrArray array(store, store, name);
        std::string letters = letters_of({}, array.shape().size(), name);
        return std::make_unique<ZarrSource>(std::move(array), std::move(letters), info, attributes, nullptr);
    }
    for (const json& channel : attributes.value("omero", json::object()).value("channels", json::array()))
        info.channel_names.push_back(
            channel.contains("label") && channel["label"].is_string() ? channel["label"].get<std::string>() : "");
    for (const json& optics : attributes.value("parfocal", json::object()).value("optics", json::array()))
        info.optics.push_back(optics_from(optics));

    const json& multiscale = attributes["multiscales"].at(0);
    const json& datasets = multiscale.at("datasets");
    const auto open_level = [&](std::size_t level, std::unique_ptr<Source> coarser) {
        ZarrArray array(store, group / to_path(datasets.at(level).at("path").get<std::string>()), name);
        std::string letters = letters_of(multiscale.value("axes", json()), array.shape().size(), name);
        info.calibration = calibration_of(multiscale, letters);
        return std::make_unique<ZarrSource>(std::move(array), std::move(letters), info, attributes, std::move(coarser));
    };
    std::unique_ptr<Source> coarser;
    for (std::size_t level = std::clamp<std::size_t>(datasets.size(), 1, 32) - 1; level > 0; --level) {
        try {
            coarser = open_level(level, std::move(coarser));
        } catch (const Error&) {
            coarser = nullptr;  // The pyramid only speeds up the window, and is often left out of a copy.
        }
    }
    return open_level(0, std::move(coarser));
}

}  // namespace

bool is_zarr(const fs::path& path) {
    std::error_code unknown;
    return std::ranges::any_of(std::array{"zarr.json", ".zgroup", ".zarray"},
                               [&](const char* file) { return fs::exists(path / file, unknown); });
}

std::unique_ptr<Source> open_zarr(const fs::path& path) {
    try {
        return open_store(path, to_utf8(path));
    } catch (const json::exception& error) {
        throw damaged(to_utf8(path), "its metadata are not those of an OME-Zarr", error.what());
    }
}

}  // namespace parfocal
