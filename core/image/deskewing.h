// Resamples a skewed stack to an upright grid, region by region. Each voxel of the result has the volume of a scanned
// one, and gets the light that lies within it. So sums and levels are both kept, and nothing rings.
#pragma once

#include <memory>
#include <mutex>

#include "core/image/source.h"

namespace parfocal {

class Deskewing {
public:
    /// `part` is the box of the `whole` stack that has data. shear_of() must accept the skew and the voxel size.
    Deskewing(const Skew& skew, const VoxelSize& voxel_um, ResultGeometry geometry, const Shape& whole,
              const Box& part);

    /// The result is this box of the grid that the whole stack would get.
    const Box& box() const { return box_; }
    /// Gives the box of that grid which holds a box of the stack, and the other way round.
    Box upright_box(const Box& scanned) const;
    Box scanned_box(const Box& upright) const;
    /// Turns the description of the part into that of the result.
    ImageInfo describe(ImageInfo part) const;

    /// Positions count from the corner of the part for `scanned`, and from that of the result for `origin`.
    void read(const Reader& scanned, const Point& origin, View out) const;
    Reader reader(Reader scanned) const;
    Volume apply(const Volume& scanned) const;
    /// Gives the boxes in which the result is read fastest. What each needs of the stack fits the processor's cache.
    Shape block() const;
    /// Whether each plane of the result takes a few voxels from every row of the stack, which is slow from a file.
    bool cuts_rows() const { return rotates_ && axis_ == kAxisX; }

private:
    /// A place in the result, in voxels: along Z, and along the axis of the skew.
    struct Place {
        double z = 0, along = 0;
    };

    struct Buffers {
        Spare values, slopes, plane, sums;
    };
    /// Fresh memory takes longer to get than to fill, so each thread borrows buffers that have been used before.
    struct Pool {
        std::mutex mutex;
        std::vector<Buffers> idle;
    };

    Place place_of(double plane, double pixel) const;
    void shift(const Reader& scanned, const Box& wanted, View out, Buffers& buffers) const;
    void rotate(const Reader& scanned, const Box& wanted, View out, Buffers& buffers) const;

    Skew skew_;
    VoxelSize voxel_um_;
    int axis_;
    bool rotates_;
    /// These lead to the first voxel, to the next plane, to the next pixel, and through the thickness of a plane.
    Place corner_, per_plane_, per_pixel_, through_plane_;
    Box part_, box_;
    std::shared_ptr<Pool> pool_ = std::make_shared<Pool>();
};

/// Shows a skewed image as if it were upright.
class DeskewedSource final : public Source {
public:
    /// The deskewing must be that of the whole image.
    DeskewedSource(std::shared_ptr<const Source> scanned, const Deskewing& deskewing);

    const ImageInfo& info() const override { return info_; }
    void read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const override;
    Shape block() const override { return deskewing_.cuts_rows() ? deskewing_.block() : Source::block(); }
    std::string sha256(const Monitor& /*monitor*/) const override { return {}; }

private:
    std::shared_ptr<const Source> scanned_;
    Deskewing deskewing_;
    ImageInfo info_;
};

}  // namespace parfocal
