#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/image/file.h"
#include "core/image/image_info.h"

struct tiff;

namespace parfocal {

/// What a page of a TIFF file holds.
struct PageFormat {
    Index width = 0, height = 0;
    Index samples = 1;  ///< In a pixel: 3 for RGB.
    int bits = 8;
    SampleType type = SampleType::Uint8;  ///< That holds a sample of so many bits.

    bool operator==(const PageFormat&) const = default;
};

/// The tags of the first page that say what the pages mean.
struct TiffTags {
    std::string description;
    std::optional<double> pixel_width, pixel_height;  ///< One over the resolution,
    std::string resolution_unit;                      ///< in "inch", "cm" or "".
};

/// The pages of a TIFF file, through libtiff. Thumbnails are left out. Several threads may read rows.
class TiffFile {
public:
    explicit TiffFile(const std::filesystem::path& path);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    const std::string& name() const { return name_; }
    const TiffTags& tags() const { return tags_; }
    Index pages() const { return static_cast<Index>(pages_.size()); }
    const PageFormat& format(Index page) const { return pages_.at(page).format; }

    /// Takes a file with one uncompressed page as `count` such pages end to end, as ImageJ saves stacks over 4 GB.
    /// Does nothing to any other file.
    void extend_first_page(Index count);

    /// How many rows of the first page are decoded as one.
    Index block_rows() const { return block_rows_; }
    /// Whole rows of one sample of a page, from row `y` on.
    void read_rows(Index page, Index sample, Index y, std::span<std::byte> out);

private:
    struct Page {
        std::uint64_t directory;  ///< Its offset.
        PageFormat format;
        /// Where its samples begin, if they lie in one piece as they would in memory; otherwise zero.
        std::uint64_t plain = 0;
    };

    void read_tags();
    PageFormat read_format() const;
    void check_extent(const PageFormat& format) const;
    std::uint64_t find_plain(const PageFormat& format) const;
    Index rows_in_block(const PageFormat& format) const;
    void read_plain_rows(const Page& page, Index y, std::span<std::byte> out) const;

    std::string name_;
    std::uint64_t size_;
    std::string last_error_;  ///< From libtiff.
    std::unique_ptr<::tiff, void (*)(::tiff*)> tiff_;
    TiffTags tags_;
    std::vector<Page> pages_;
    File file_;  ///< For plain pages, which need neither libtiff nor its lock.
    Index block_rows_ = 1;
    bool swapped_ = false;
    std::mutex mutex_;
    std::vector<std::byte> block_;
};

}  // namespace parfocal
