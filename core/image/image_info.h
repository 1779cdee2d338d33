// Describes all that is known of an image without reading its voxels, such as its shape, type and calibration.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/shape.h"
#include "core/image/optics.h"
#include "core/image/skew.h"

namespace parfocal {

enum class SampleType : std::uint8_t { Uint8, Int8, Uint16, Int16, Uint32, Int32, Uint64, Int64, Float32, Float64 };

/// Calls `visit` with a zero of the C++ type that `type` stands for.
template <class Visit>
auto visit_type(SampleType type, Visit&& visit) {
    switch (type) {
        case SampleType::Uint8:
            return visit(std::uint8_t{});
        case SampleType::Int8:
            return visit(std::int8_t{});
        case SampleType::Uint16:
            return visit(std::uint16_t{});
        case SampleType::Int16:
            return visit(std::int16_t{});
        case SampleType::Uint32:
            return visit(std::uint32_t{});
        case SampleType::Int32:
            return visit(std::int32_t{});
        case SampleType::Uint64:
            return visit(std::uint64_t{});
        case SampleType::Int64:
            return visit(std::int64_t{});
        case SampleType::Float32:
            return visit(float{});
        case SampleType::Float64:
            break;
    }
    return visit(double{});
}

Index sample_bytes(SampleType type);
/// Returns NumPy's name for the type, such as "uint16".
std::string type_name(SampleType type);

/// Sizes are in micrometres. One that is not known stays empty and is never taken as 1.
using VoxelSize = Zyx<std::optional<double>>;

/// Writes "0.3 x 0.13 x 0.13 µm", with "?" for an unknown size, or "unknown" if none is known.
std::string format_voxel_size(const VoxelSize& size);

/// Returns `size`, with each length replaced by that of `given` where it has one.
VoxelSize overridden(VoxelSize size, const VoxelSize& given);

/// Divides each of a voxel's sizes by its size along X. An unknown size gives 1.
Zyx<double> voxel_aspect(const VoxelSize& size);

/// Gives nothing if the voxel size is not known, or if its step and its pixel are out of all proportion.
std::optional<Shear> shear_of(const Skew& skew, const VoxelSize& size);
/// Gives the voxel size with the distance between the planes in place of the step of the scan.
VoxelSize upright_voxel(const std::optional<Skew>& skew, VoxelSize size);
/// Writes "31.5° along X".
std::string format_skew(const Skew& skew);

/// Says where the voxels lie in space and time. A result has the calibration of its input.
struct Calibration {
    VoxelSize voxel_um;
    std::string length_unit = "micron";  ///< The file used this unit, so a result uses it too.
    Zyx<double> origin;                  ///< The coordinates are zero at this voxel.
    std::optional<double> frame_interval;
    std::string time_unit;  ///< This is the unit of frame_interval. Empty means seconds.

    bool operator==(const Calibration&) const = default;
};

/// A colour is 0xRRGGBB, or nothing if the file names none.
using Colour = std::optional<std::uint32_t>;

/// Names one volume of an image by its time point and channel.
struct VolumeId {
    Index t = 0, c = 0;

    auto operator<=>(const VolumeId&) const = default;
};

/// The lists of channel names, optics and colours are either empty or have one entry for each channel.
struct ImageInfo {
    std::string name;  ///< Messages use this name, which is the file as the user gave it.
    Index times = 1;
    Index channels = 1;
    Shape shape;
    SampleType type = SampleType::Float32;
    Calibration calibration;
    std::vector<std::string> channel_names;
    std::vector<Optics> optics;
    Index series = 1;               ///< The file holds this many images.
    std::vector<Warning> warnings;  ///< These tell what the reader had to assume.
    std::vector<Colour> colours;
    std::optional<int> bit_depth;  ///< The detector fills this many bits of a sample.
    Index series_number = 0;       ///< This says which of the file's images is meant.
    std::string series_name;
    std::string format;              ///< The format has a name for users, such as "Nikon ND2".
    std::vector<std::string> files;  ///< The image is read from all of these files.
    std::string record;              ///< A result has the record of its run here, as JSON.
    bool alpha = false;              ///< If set, the last channel is the opacity of the others.
    /// If the series are spread over a set of files, these are the ones that lie in the file that was opened.
    std::vector<Index> own_series;
    bool step_may_be_one = false;  ///< The Z step is unknown, but the writer would have left out a step of 1 µm too.
    std::optional<Skew> skew;      ///< If it is set, the Z of the voxel size is the step of the scan.

    Index volumes() const { return times * channels; }
    /// Volumes are counted with the channel running fastest.
    VolumeId volume(Index number) const { return {number / channels, number % channels}; }
    Index number(const VolumeId& id) const { return id.t * channels + id.c; }
    std::uint64_t bytes() const { return static_cast<std::uint64_t>(volumes() * voxels(shape) * sample_bytes(type)); }
    /// Writes "channel 2, time point 5", counting from 1 and leaving out an axis of length one.
    std::string describe(const VolumeId& id) const;
};

}  // namespace parfocal
