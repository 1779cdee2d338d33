// This is the one header that the reader of a format needs. A reader describes the image in an ImageInfo, and gives
// that to a FileSource together with a function that reads voxels.
#pragma once

#include "core/base/text.h"
#include "core/image/source.h"
#include "core/io/axis_order.h"
#include "core/io/bytes/compression.h"
#include "core/io/bytes/input_file.h"
#include "core/io/bytes/samples.h"
#include "core/io/metadata/spellings.h"

namespace parfocal {

/// Says which of a file's images is wanted, from 0. Without a value, the reader chooses.
using Series = std::optional<Index>;
using SourcePtr = std::unique_ptr<Source>;

/// Starts the description of an image with its name, its file and its format.
ImageInfo info_for(const InputFile& file, const std::string& format);

/// Enters the choice in `info` and returns it. Without a wish it takes the `usual` one, and warns of the others.
Index choose_series(ImageInfo& info, Index count, const Series& wanted, Index usual = 0);

/// Makes the warning for a file that does not say which of its axes is which.
Warning axes_assumed(const ImageInfo& info);

/// Throws if a size is past the limits.
void check_sizes(const ImageInfo& info);

/// Keeps only those channels, with their names, colours and optics.
void keep_channels(ImageInfo& info, const std::vector<Index>& channels);

using HasPlane = std::function<bool(const VolumeId&, Index z)>;

/// Leaves out, with a warning, the channels that were by design not taken at every plane or time point, such as one
/// bright-field picture beside a stack. Returns the file's numbers of the rest.
std::vector<Index> drop_sparse_channels(ImageInfo& info, const HasPlane& has_plane);

/// An acquisition may have been cut short. This keeps the time points that are whole, or failing that the whole
/// channels of the first, and warns. Throws if no volume is whole.
void keep_whole_volumes(ImageInfo& info, const HasPlane& has_plane);

/// Drops what cannot be true, since writers put 0, 1 or -1 for what they do not know, and makes all text UTF-8.
void drop_implausible(ImageInfo& info);

/// Fills `out` with the voxels of one volume from `origin` on. Several threads may call it at once.
using BoxReader = std::function<void(const VolumeId& id, const Point& origin, const SampleView& out)>;

/// Reads an image from the files that its info lists. It checks the sizes, drops implausible metadata, and completes
/// the optics.
class FileSource : public Source {
public:
    /// `block` is the box that is decoded as one. `block_bytes` is needed where that takes more than its own samples.
    FileSource(ImageInfo info, BoxReader read_box, const Shape& block, std::uint64_t block_bytes = 0);

    const ImageInfo& info() const final { return info_; }
    Shape block() const final { return block_; }
    std::uint64_t block_bytes() const final { return block_bytes_ > 0 ? block_bytes_ : Source::block_bytes(); }
    std::string sha256(const Monitor& monitor) const override;
    void read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const final {
        read_box_(id, box.origin, SampleView::dense(samples, box.shape, info_.type));
    }

private:
    ImageInfo info_;
    BoxReader read_box_;
    Shape block_;
    std::uint64_t block_bytes_;
};

/// Describes uncompressed samples that lie at even steps. All offsets and strides count bytes.
struct RawLayout {
    Storage storage;
    Point strides;
    std::function<std::uint64_t(const VolumeId&)> start;  ///< Gives the offset of a volume.
    std::uint64_t end = UINT64_MAX;                       ///< The samples end here, unless the file ends sooner.

    static RawLayout of(const Storage& storage, const AxisOrder& axes, std::uint64_t first_sample);
    /// Returns the box in which an image of that shape is read fastest.
    Shape block(const Shape& shape) const;
    void read(const File& file, const VolumeId& id, const Point& origin, const SampleView& out) const {
        gather(file, start(id) + offset_of(origin, strides), strides, storage, out);
    }
};

/// Opens uncompressed samples, and keeps the volumes that the file holds whole.
SourcePtr open_raw(const InputPtr& file, ImageInfo info, const RawLayout& layout);

/// Calls `visit(place of the block, first voxel within it, what it fills)` for each block that a box touches.
void for_each_block(const Shape& block, const Point& origin, const SampleView& out,
                    const std::function<void(const Point& place, const Point& within, const SampleView&)>& visit);

}  // namespace parfocal
