#include "core/io/output_file.h"

#include <fmt/format.h>

#include <cerrno>
#include <random>
#include <utility>

#include "core/image/text.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

int close_file(std::FILE* file) { return std::fclose(file); }

std::FILE* create_new(const fs::path& path) {
#ifdef _WIN32
    return _wfopen(path.c_str(), L"w+bx");
#else
    return std::fopen(path.c_str(), "w+bx");
#endif
}

bool seek(std::FILE* file, std::uint64_t offset) {
#ifdef _WIN32
    return _fseeki64(file, static_cast<long long>(offset), SEEK_SET) == 0;
#else
    return fseeko(file, static_cast<off_t>(offset), SEEK_SET) == 0;
#endif
}

bool is_over_quota([[maybe_unused]] std::error_code code) {
#ifdef EDQUOT
    return code.value() == EDQUOT;
#else
    return false;
#endif
}

constexpr const char* kFreeSpace = "Free some space, or save to another disk.";

}  // namespace

OutputFile::OutputFile(fs::path path, OutputPolicy policy, std::uint64_t expected_bytes)
    : path_(std::move(path)), policy_(std::move(policy)), file_(nullptr, close_file) {
    check_name();
    const fs::path folder = path_.has_parent_path() ? path_.parent_path() : ".";
    std::error_code unknown;
    // Some network file systems report no capacity at all; the writes then tell.
    if (const fs::space_info space = fs::space(folder, unknown);
        !unknown && space.capacity > 0 && space.available < expected_bytes) {
        throw Error(Fault::File,
                    fmt::format("The disk is too full for {}: it needs {}, and {} are free.", to_utf8(path_),
                                format_bytes(expected_bytes), format_bytes(space.available)),
                    kFreeSpace);
    }
    partial_ = folder / fmt::format(".parfocal-{:08x}.partial", std::random_device()());
    file_.reset(create_new(partial_));
    if (!file_) throw failure(last_error());
}

OutputFile::~OutputFile() {
    file_.reset();
    std::error_code ignored;
    fs::remove(partial_, ignored);
}

void OutputFile::check_name() const {
    const std::string name = to_utf8(path_);
    std::error_code code;
    const fs::file_status link = fs::symlink_status(path_, code);
    if (link.type() == fs::file_type::not_found) return;
    if (code) throw failure(code);
    for (const fs::path& input : policy_.inputs) {
        if (fs::equivalent(path_, input, code)) {
            throw Error(Fault::File,
                        fmt::format("{} is an input of this job, and Parfocal never replaces an input.", name),
                        "Choose another name for the output.");
        }
    }
    if (const fs::file_status target = fs::status(path_, code); fs::exists(target) && !fs::is_regular_file(target)) {
        throw Error(Fault::File,
                    fmt::format("{} is {}.", name, fs::is_directory(target) ? "a folder" : "not an ordinary file"),
                    "Give the output the name of a file.");
    }
    if (!policy_.overwrite)
        throw Error(Fault::File, fmt::format("{} already exists.", name),
                    "Choose another name, or allow replacing it (--overwrite on the command line).");
}

Error OutputFile::failure(std::error_code code) const {
    const std::string name = to_utf8(path_);
    if (code == std::errc::no_space_on_device || is_over_quota(code)) {
        return {Fault::File, fmt::format("The disk is full, so {} was not written.", name), kFreeSpace};
    }
    if (code == std::errc::file_too_large) {
        return {Fault::File, fmt::format("{} was not written: the disk has no space for a file this large.", name),
                "Save to another disk. FAT32 ends at 4 GB, and an account may have a limit of its own."};
    }
    if (code == std::errc::no_such_file_or_directory || code == std::errc::not_a_directory) {
        return {Fault::File, fmt::format("{} cannot be written: its folder does not exist.", name),
                "Create the folder, or choose another."};
    }
    return {Fault::File, fmt::format("{} cannot be written: {}.", name, code.message()),
            "Choose another name or folder."};
}

void OutputFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    if (!seek(file_.get(), offset) || std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
        throw failure(last_error());
}

void OutputFile::read(std::uint64_t offset, std::span<std::byte> bytes) {
    if (!seek(file_.get(), offset) || std::fread(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
        throw failure(last_error());
}

void OutputFile::close() {
    if (std::fclose(file_.release()) != 0) throw failure(last_error());
}

void OutputFile::publish(const std::vector<OutputFile*>& files) {
    for (OutputFile* file : files) file->close();
    // Again, as a long run gives another program time to take a name.
    for (const OutputFile* file : files) file->check_name();
    for (auto file = files.begin(); file != files.end(); ++file) {
        std::error_code code;
        fs::rename((*file)->partial_, (*file)->path_, code);
        if (!code) continue;
        std::error_code ignored;
        for (auto earlier = files.begin(); earlier != file; ++earlier) fs::remove((*earlier)->path_, ignored);
        throw(*file)->failure(code);
    }
}

void save_bytes(const fs::path& path, std::string_view bytes, const OutputPolicy& policy) {
    OutputFile file(path, policy, bytes.size());
    file.write(0, bytes);
    OutputFile::publish({&file});
}

}  // namespace parfocal
