// Says how the pages of TIFF files make an image. Each dialect of TIFF states that in its own way, and has a function
// here that reads it. ImageJ's is also written.
#pragma once

#include <map>
#include <string_view>

#include "core/image/image_info.h"
#include "core/io/file_source.h"
#include "core/io/tiff/tiff_directory.h"
#include "core/io/tiff/tiff_file.h"

namespace parfocal {

using TiffPtr = std::shared_ptr<TiffFile>;

struct PageRef {
    const TiffFile* file = nullptr;
    Index page = 0;

    const PageFormat& format() const { return file->format(page); }
};

struct PageLayout {
    /// Its type, height and width are left to the reader, and its channels do not count the samples of a pixel.
    ImageInfo info;
    /// Returns nothing for a plane that is missing.
    std::function<std::optional<PageRef>(const VolumeId&, Index z)> page_of;
    std::vector<TiffPtr> files;  ///< These keep the pages alive.
    bool colour_samples = true;  ///< The samples of a pixel are red, green and blue, and not channels of their own.

    /// These are set if a page's rows and columns are not Y and X, or its samples not channels. All pages' samples are
    /// then one array with these axes, the series starts at `array_start`, and `info` only counts the pages, as Z.
    std::optional<AxisOrder> array;
    Index array_start = 0;

    /// Takes `pages` one after the other, along those axes.
    void take_in_order(const AxisOrder& axes, const TiffFile& file, std::vector<Index> pages, Index series = 0);
    /// The keys are T, C and Z.
    using Planes = std::map<std::array<Index, 3>, PageRef>;
    void take_planes(Planes planes);
};

/// Arranges the sizes of `info` in an order such as "CZT", which names the fastest first.
AxisOrder plane_order(std::string_view order, const ImageInfo& info);

/// Most writers put a print resolution in the tags, so a pixel of this many µm or more says nothing of the specimen.
constexpr double kLargestTaggedPixel = 20;
/// Returns the size of a pixel along Y and X, in the unit of the resolution tags.
VoxelSize tagged_pixel_size(const TiffDirectory& directory);
/// Returns "inch", "cm", "mm", "um" or "".
std::string resolution_unit(const TiffDirectory& directory);

// Each gives nothing unless the file is of its dialect. `description` is that of the first page.
std::optional<PageLayout> read_lsm_layout(const TiffFile& file, const Series& series);
std::optional<PageLayout> read_stk_layout(TiffFile& file, const Series& series);
std::optional<PageLayout> read_ome_layout(TiffFile& file, const std::string& description, const Series& series);
std::optional<PageLayout> read_micromanager_layout(const TiffFile& file, const Series& series);
std::optional<PageLayout> read_imagej_layout(TiffFile& file, const std::string& description, const Series& series);
std::optional<PageLayout> read_scanimage_layout(const TiffFile& file, const std::string& description,
                                                const Series& series);
std::optional<PageLayout> read_shaped_layout(TiffFile& file, const Series& series);

/// Reads the layout from a file of OME-XML that stands beside its TIFF files.
PageLayout read_ome_companion(const InputFile& file, const Series& series);

/// Fills what `info` lacks from the summary at the start of a file, if Micro-Manager wrote it.
void complete_from_micromanager(const InputFile& file, ImageInfo& info);

/// ImageJ keeps the axes and the calibration in the first page's description, as lines of key=value.
std::string write_imagej_description(const ImageInfo& info);
/// ImageJ keeps the labels, the colours and the text of Image > Show Info in two private tags.
std::vector<TiffTag> write_imagej_metadata(const ImageInfo& info);

}  // namespace parfocal
