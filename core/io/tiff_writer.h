#pragma once

#include "core/io/writer.h"

namespace parfocal {

/// An uncompressed TIFF whose planes lie end to end, so that any can be written at any time. Not through libtiff, which
/// puts a header between the planes: ImageJ reads only the first header of its own stacks.
class TiffWriter final : public ImageWriter {
public:
    enum class Dialect : std::uint8_t {
        ImageJ,  ///< Past 4 GB it has only the first header, as ImageJ's own files do.
        Ome,     ///< Past 4 GB it is a BigTIFF.
        BigOme,
    };

    TiffWriter(const std::filesystem::path& path, ImageInfo info, const OutputPolicy& policy, Dialect dialect,
               int threads = 0);

    void write(const VolumeId& id, const Reader& volume) override;
    void sync() override { output_.file().sync(); }
    Output& output() override { return output_; }

private:
    void write_headers();

    ImageInfo info_;
    Dialect dialect_;
    int threads_;
    std::string description_;
    std::uint64_t plane_bytes_, first_plane_;
    OutputFile output_;
};

}  // namespace parfocal
