#include "core/io/bioformats/plane_server.h"

#include <fmt/format.h>

#include <fstream>

#include "core/base/text.h"
#include "core/io/bioformats/classes.h"
#include "core/io/bytes/input_file.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

#ifdef _WIN32
constexpr char kClassPathSeparator = ';';
#else
constexpr char kClassPathSeparator = ':';
#endif

constexpr int kInterruptedStatus = 130;

}  // namespace

PlaneServer::Folder::Folder() : path(fs::absolute(temporary_name(fs::temp_directory_path()))) {
    // Java runs what lies here, so nobody else may write to it.
    if (!fs::create_directory(path)) throw write_failure(to_utf8(path), std::make_error_code(std::errc::file_exists));
    fs::permissions(path, fs::perms::owner_all);
}

PlaneServer::Folder::~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

PlaneServer::PlaneServer(const Fiji& fiji, const fs::path& path, const Monitor& monitor)
    : name_(to_utf8(path)), java_(start(fiji, path)) {
    monitor.report({"Opening it with Bio-Formats"});
    for (std::string* block : {&format, &xml, &files, &series_table}) *block = next_block(monitor);
}

ChildProcess PlaneServer::start(const Fiji& fiji, const fs::path& path) const {
    for (const auto& [name, bytes] : java::sources())
        File(folder_.path / name, File::Mode::Replace, name_).write(0, bytes);
    std::string class_path = to_utf8(folder_.path);
    for (const fs::path& entry : fiji.class_path) class_path += kClassPathSeparator + to_utf8(entry);
    try {
        // Java decodes its arguments by the system's code page, and on Linux it finds files by the locale's.
        return {{to_utf8(fiji.java), "-Djava.awt.headless=true", "-XX:-UsePerfData", "-XX:+UseSerialGC",
                 "-Djava.io.tmpdir=" + to_utf8(folder_.path), "-XX:ErrorFile=" + to_utf8(folder_.path / "crash"), "-cp",
                 class_path, "PlaneServer", percent_encoded(to_utf8(fs::absolute(path)))},
                {{"LC_ALL=C.UTF-8"}, folder_.path / "log"}};
    } catch (const Error& error) {
        throw Error(Fault::File, fmt::format("{} needs Bio-Formats, and that needs Java. {}", name_, error.cause()),
                    "Install the download of Fiji that includes Java, or install Java 8 or later.");
    }
}

std::string PlaneServer::read(Index series, const VolumeId& id, const Box& box) {
    const std::scoped_lock lock(asking_);
    if (!java_.write(fmt::format("{} {} {} {} {} {} {} {}\n", series, box.origin.z, id.c, id.t, box.origin.x,
                                 box.origin.y, box.shape.x, box.shape.y)))
        throw ended();
    return next_block({});
}

std::string PlaneServer::next_block(const Monitor& monitor) {
    // Java itself may print warnings before the first block.
    while (const std::optional<std::string> line = java_.read_line(monitor)) {
        const std::vector<std::string_view> words = split(*line, ' ');
        if (words.size() != 3 || words[0] != "parfocal") continue;
        std::string block(std::clamp<Index>(parse_integer(words[2]).value_or(0), 0, INT32_MAX), '\0');
        if (!java_.read(std::as_writable_bytes(std::span(block)), monitor)) break;
        if (words[1] == "data") return block;
        throw Error(Fault::File, fmt::format("Bio-Formats cannot read {}.", name_),
                    "Check that it opens in Fiji, and that all files that belong to it were copied with it. Updating "
                    "Fiji may help.",
                    block);
    }
    throw ended();
}

Error PlaneServer::ended() {
    const int status = java_.wait();
    if (status == kInterruptedStatus) return {Fault::Cancelled, "Cancelled."};
    std::ifstream log(folder_.path / "log", std::ios::binary);
    return {Fault::File, fmt::format("Java ended while Bio-Formats was reading {}.", name_),
            "Check that the file opens in Fiji, and export it from there as OME-TIFF.",
            fmt::format("Exit status {}\n{}", status,
                        std::string(std::istreambuf_iterator<char>(log), {}).substr(0, 4000))};
}

}  // namespace parfocal
