#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/image/error.h"

namespace parfocal {

struct OutputPolicy {
    bool overwrite = false;
    std::vector<std::filesystem::path> inputs;  ///< Never replaced, under any of their names.
};

/// A file that appears under its name only when it is complete. Until then it has a hidden name in the same folder,
/// and is removed if this object is destroyed.
class OutputFile {
public:
    /// Throws at once if the policy forbids the name, or the folder cannot take `expected_bytes`.
    OutputFile(std::filesystem::path path, OutputPolicy policy, std::uint64_t expected_bytes = 0);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    const std::filesystem::path& path() const { return path_; }

    void write(std::uint64_t offset, std::span<const std::byte> bytes);
    void write(std::uint64_t offset, std::string_view text) { write(offset, std::as_bytes(std::span(text))); }

    /// What was written there.
    void read(std::uint64_t offset, std::span<std::byte> bytes);

    /// Gives files that belong together their names, in order, after each has been written out in full.
    static void publish(const std::vector<OutputFile*>& files);

private:
    void check_name() const;
    void close();
    Error failure(std::error_code code) const;

    std::filesystem::path path_, partial_;
    OutputPolicy policy_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// A small file in one go.
void save_bytes(const std::filesystem::path& path, std::string_view bytes, const OutputPolicy& policy);

}  // namespace parfocal
