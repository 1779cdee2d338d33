#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/fixtures.h"

struct reproc_t;

namespace parfocal::test {

struct Finished {
    int status = 0;
    std::string out, err;
};

/// How a program is started.
struct Launch {
    std::vector<std::string> variables;  ///< "NAME=value"
    /// What a POSIX shell does first; the program starts only if that succeeds. Not on Windows.
    std::string script;
};

/// A program of ours that runs in `folder`. If it still runs when this object ends, it is killed.
class Program {
public:
    Program(const std::string& name, const std::vector<std::string>& arguments, const std::filesystem::path& folder,
            const Launch& launch = {});

    /// Whether it has ended, by then at the latest.
    bool ends_within(double seconds) const;
    /// Returns when `file` exists or the program has ended.
    void await(const std::filesystem::path& file) const;
    /// Ctrl+C, or on Windows Ctrl+Break.
    void interrupt() const;
    Finished wait() const;

private:
    TemporaryFolder streams_;
    std::shared_ptr<reproc_t> process_;
};

inline Finished run_program(const std::string& name, const std::vector<std::string>& arguments,
                            const std::filesystem::path& folder, const Launch& launch = {}) {
    return Program(name, arguments, folder, launch).wait();
}

}  // namespace parfocal::test

#ifdef _WIN32
#define SKIP_WITHOUT_SHELL() GTEST_SKIP() << "This needs a POSIX shell"
#else
#define SKIP_WITHOUT_SHELL() static_cast<void>(0)
#endif
