#pragma once

#include "core/image/source.h"
#include "core/io/output_file.h"

namespace parfocal {

/// Writes volumes as an ImageJ hyperstack with its calibration: rounded and clipped if the type is uint16, else as
/// float32. Not through libtiff, which puts a header between the planes: ImageJ reads only the first header of its own
/// stacks and takes the planes to lie end to end. Past 4 GB there is only that header, as in ImageJ's own files.
class ImageJWriter final : public Sink {
public:
    ImageJWriter(const std::filesystem::path& path, ImageInfo info, const OutputPolicy& policy);

    void write(const VolumeId& id, ConstView volume) override;
    /// To publish once every volume has been written.
    OutputFile& file() { return file_; }

private:
    void write_headers();

    ImageInfo info_;
    std::string description_;
    std::uint64_t plane_bytes_, first_plane_;
    OutputFile file_;
};

}  // namespace parfocal
