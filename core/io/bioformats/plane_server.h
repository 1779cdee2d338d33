// Runs PlaneServer.java, which reads one file with Bio-Formats. Bio-Formats is under the GPL, so it stays the user's
// own copy in a process of its own.
#pragma once

#include <mutex>

#include "core/base/child_process.h"
#include "core/image/image_info.h"
#include "core/io/bioformats/fiji.h"

namespace parfocal {

class PlaneServer {
public:
    /// Returns once Bio-Formats has opened the file, and throws if it cannot. The `monitor` may cancel that wait.
    PlaneServer(const Fiji& fiji, const std::filesystem::path& path, const Monitor& monitor);

    /// Gives the samples of `box`, which lies in one plane. Several threads may call it.
    std::string read(Index series, const VolumeId& id, const Box& box);

    /// PlaneServer.java explains these.
    std::string format, xml, files, series_table;

private:
    /// It holds the class, Java's log and whatever Bio-Formats unpacks, and is removed with this object.
    struct Folder {
        Folder();
        ~Folder();
        Folder(const Folder&) = delete;
        Folder& operator=(const Folder&) = delete;

        std::filesystem::path path;
    };

    ChildProcess start(const Fiji& fiji, const std::filesystem::path& path) const;
    std::string next_block(const Monitor& monitor);
    Error ended();

    std::string name_;
    Folder folder_;
    ChildProcess java_;
    std::mutex asking_;
};

}  // namespace parfocal
