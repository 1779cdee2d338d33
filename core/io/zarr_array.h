#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "core/image/image_info.h"

namespace parfocal {

/// A file of metadata in a Zarr store, or null if it is not there. `name` is the store's, for messages.
nlohmann::json read_zarr_json(const std::filesystem::path& store, const std::filesystem::path& file,
                              const std::string& name);

/// One array of a Zarr store of version 2 or 3. Reading is safe from several threads.
class ZarrArray {
public:
    using Indices = std::vector<Index>;

    /// Nothing outside `store` is read. Throws nlohmann::json::exception if the metadata lack something.
    ZarrArray(std::filesystem::path store, std::filesystem::path folder, std::string name);

    const std::filesystem::path& folder() const { return folder_; }
    const Indices& shape() const { return shape_; }
    /// Of what is compressed as one: within a shard, if there are shards.
    const Indices& chunk() const { return chunk_; }
    /// In samples, within a chunk.
    const Indices& strides() const { return strides_; }
    std::uint64_t chunk_bytes() const { return chunk_samples_ * sample_bytes(type_); }
    SampleType type() const { return type_; }

    /// The samples of the chunk at that place, in this computer's byte order.
    std::vector<std::byte> read_chunk(const Indices& place) const;

private:
    void take_version_2(const nlohmann::json& array);
    void take_version_3(const nlohmann::json& array);
    void take_codecs(const nlohmann::json& codecs);
    void take_type(const std::string& name, const nlohmann::json& fill);
    void check_sizes();
    /// Empty for a chunk that was never written.
    std::vector<std::byte> stored(const Indices& place) const;

    std::filesystem::path store_, folder_;
    std::string name_;
    Indices shape_, chunk_, shard_, order_, strides_;
    Index chunk_samples_ = 1;
    SampleType type_ = SampleType::Float32;
    bool swapped_ = false;
    double fill_ = 0;
    std::string key_prefix_, separator_;
    std::vector<std::string> codecs_;  ///< From bytes to bytes, in the order in which they were applied.
    bool index_at_start_ = false, index_checked_ = false;
};

}  // namespace parfocal
