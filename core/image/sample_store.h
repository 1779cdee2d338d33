#pragma once

#include <filesystem>
#include <memory>

#include "core/image/regions.h"

namespace parfocal {

class File;

/// A dense volume of any sample type, in memory or in a scratch file. Copies share the voxels. Threads may use it at
/// once, for boxes that do not overlap.
class SampleStore {
public:
    /// In a file in `folder`, or without one in memory.
    SampleStore(const Shape& shape, Index sample_bytes, const std::filesystem::path& folder = {});
    /// In the caller's memory.
    SampleStore(const Shape& shape, std::span<std::byte> memory);

    void read(const Box& box, std::span<std::byte> samples) const;
    void write(const Box& box, std::span<const std::byte> samples) const;
    /// For floats.
    Writer writer() const;

private:
    /// Calls `move(offset in the store, offset in the box, bytes)` for each piece of `box`.
    void for_each_piece(const Box& box, const std::function<void(Index, Index, Index)>& move) const;

    Shape shape_;
    Index sample_bytes_;
    std::shared_ptr<void> memory_;
    std::shared_ptr<File> file_;
};

}  // namespace parfocal
