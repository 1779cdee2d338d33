// Runs another program and talks to it through its standard input and output. No shell comes between.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/monitor.h"

struct reproc_t;

namespace parfocal {

/// The program is ended when this is destroyed. Only one thread may use it at a time.
class ChildProcess {
public:
    struct Options {
        std::vector<std::string> variables;  ///< Each is "NAME=value", and takes the place of an inherited one.
        std::filesystem::path log;           ///< Standard error goes there, or without it to standard output.
    };

    /// The first of the `words` names the program. Throws if it cannot be started.
    ChildProcess(const std::vector<std::string>& words, const Options& options);

    /// Returns false if the program no longer listens.
    bool write(std::string_view text);
    /// Fills all of `bytes`, or returns false if the program ends first. The `monitor` may cancel the wait.
    bool read(std::span<std::byte> bytes, const Monitor& monitor = {});
    /// Gives the next line without its line break, or nothing once the program has ended.
    std::optional<std::string> read_line(const Monitor& monitor = {});
    /// Waits for the program's end, and gives its exit status. After a signal, that is 128 plus the signal's number.
    int wait();

private:
    std::shared_ptr<reproc_t> process_;
};

}  // namespace parfocal
