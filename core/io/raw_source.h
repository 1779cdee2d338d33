#pragma once

#include "core/io/file_source.h"

namespace parfocal {

/// Uncompressed samples at even steps.
struct RawLayout {
    Storage storage;
    Point strides;                                        ///< In bytes.
    std::function<std::uint64_t(const VolumeId&)> start;  ///< Of each volume.
    std::uint64_t end = UINT64_MAX;                       ///< Of the samples, if that comes before the file's.

    /// For `axes` in bytes, of which the series is at `first`.
    static RawLayout of(const Storage& storage, const AxisOrder& axes, std::uint64_t first);
    /// The boxes in which it is read fastest.
    Shape block(const Shape& shape) const;
};

/// Keeps the volumes that are whole.
SourcePtr open_raw(InputPtr file, ImageInfo info, RawLayout layout);

}  // namespace parfocal
