#pragma once

#include <memory>

#include "core/image/source.h"
#include "core/io/output_file.h"

namespace parfocal {

/// Writes volumes with their calibration: rounded and clipped if the type is uint16, else as float32.
class ImageWriter : public Sink {
public:
    /// To publish once every volume has been written.
    virtual Output& output() = 0;
};

/// The name picks the format. `threads` may work for it at once; zero takes every core.
std::unique_ptr<ImageWriter> make_writer(const std::filesystem::path& path, const ImageInfo& info,
                                         const OutputPolicy& policy, int threads = 0);

/// Of the endings that make_writer knows, the one that `path` has, as it is spelt there. Empty if none.
std::string format_ending(const std::filesystem::path& path);

/// The most that one thread of a writer holds.
constexpr std::uint64_t kWriterBytesPerThread = 13 << 20;

/// Turns `values` into samples of `type` where they lie, and gives those.
std::span<const std::byte> to_samples(std::span<float> values, SampleType type);

}  // namespace parfocal
