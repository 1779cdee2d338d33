#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace parfocal::test {

struct Finished {
    int status = 0;
    std::string out, err;
};

/// Runs a program of ours through a POSIX shell, in `folder`. `prefix` is shell text to put before it.
Finished run_program(const std::string& name, const std::vector<std::string>& arguments,
                     const std::filesystem::path& folder, const std::string& prefix = {});

}  // namespace parfocal::test
