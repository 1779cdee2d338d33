#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/image/image_info.h"
#include "core/image/monitor.h"
#include "core/image/volume.h"

namespace parfocal {

/// An image that is read region by region, from a file or from memory. Reading is safe from several threads.
class Source {
public:
    virtual ~Source() = default;

    virtual const ImageInfo& info() const = 0;
    /// Fills `samples` with whole rows of plane `z`, from row `y` on, in the image's own type.
    virtual void read_rows(const VolumeId& id, Index z, Index y, std::span<std::byte> samples) const = 0;

    /// Of the file that it comes from; empty if there is none.
    virtual std::string sha256(const Monitor& monitor) const = 0;

    /// Reads the region at `origin` that has the shape of `out`.
    void read(const VolumeId& id, const Point& origin, View out) const;
    void read(const VolumeId& id, const Point& origin, BasicView<double> out) const;
    Volume read(const VolumeId& id) const;
};

/// Where the float volumes of a result go, each once and in any order.
class Sink {
public:
    virtual ~Sink() = default;

    virtual void write(const VolumeId& id, ConstView volume) = 0;
};

}  // namespace parfocal
