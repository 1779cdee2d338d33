#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/image/source.h"
#include "core/io/axis_order.h"
#include "core/io/input_file.h"
#include "core/io/samples.h"

// What the readers of all formats share.
namespace parfocal {

/// Which of a file's images is wanted, from 0. Nothing leaves it to the reader.
using Series = std::optional<Index>;
using SourcePtr = std::unique_ptr<Source>;

/// With its name, files and format.
ImageInfo info_for(const InputFile& file, const std::string& format);

/// Enters the choice in `info` and returns it. Without a wish it takes the `usual` one, and warns of the others.
Index choose_series(ImageInfo& info, Index count, const Series& wanted, Index usual = 0);

/// For a file that does not say which of its axes is which.
Warning axes_assumed(const ImageInfo& info);

/// Throws if a size is past the limits.
void check_sizes(const ImageInfo& info);

/// With their names, colours and optics.
void keep_channels(ImageInfo& info, const std::vector<Index>& channels);

using HasPlane = std::function<bool(const VolumeId&, Index z)>;

/// Leaves out, with a warning, the channels that were by design not taken at every plane or time point, such as one
/// bright-field picture beside a stack. Returns the file's numbers of the rest.
std::vector<Index> drop_sparse_channels(ImageInfo& info, const HasPlane& has_plane);

/// For an acquisition that may have been cut short: leaves the time points that are whole, or failing that the whole
/// channels of the first, and warns. Throws if no volume is whole.
void keep_whole_volumes(ImageInfo& info, const HasPlane& has_plane);

/// Drops what cannot be true, since writers put 0, 1 or -1 for what they do not know, and makes all text UTF-8.
void drop_implausible(ImageInfo& info);

/// A source that is read from the files of its info.
class FileSource : public Source {
public:
    const ImageInfo& info() const final { return info_; }
    std::string sha256(const Monitor& monitor) const override;
    void read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const final {
        read_box(id, box.origin, SampleView::dense(samples, box.shape, info_.type));
    }

protected:
    explicit FileSource(ImageInfo info);

    virtual void read_box(const VolumeId& id, const Point& origin, const SampleView& out) const = 0;

private:
    ImageInfo info_;
};

/// Calls `visit(place of the block, first voxel within it, what it fills)` for each block that a box touches.
void for_each_block(const Shape& block, const Point& origin, const SampleView& out,
                    const std::function<void(const Point& place, const Point& within, const SampleView&)>& visit);

}  // namespace parfocal
