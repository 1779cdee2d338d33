#pragma once

#include <vector>

#include "core/io/writer.h"

namespace parfocal {

/// One plane of 8 or 16 bits: grey, grey and alpha, RGB, or RGB and alpha, by its number of channels.
class PngWriter final : public ImageWriter {
public:
    PngWriter(const std::filesystem::path& path, ImageInfo info, const OutputPolicy& policy);

    void write_samples(const VolumeId& id, const SampleReader& volume) override;
    Output& output() override { return output_; }

private:
    void complete() override;

    OutputFile output_;
    std::vector<std::byte> pixels_;  ///< Interleaved.
};

}  // namespace parfocal
