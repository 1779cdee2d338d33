#include "tests/support/program.h"

#include <cstdlib>

#include "core/image/text.h"
#include "tests/support/fixtures.h"

namespace parfocal::test {
namespace {

std::string quote(const std::string& text) {
    std::string quoted = "'";
    for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + "'";
}

}  // namespace

Finished run_program(const std::string& name, const std::vector<std::string>& arguments,
                     const std::filesystem::path& folder, const std::string& prefix) {
    const TemporaryFolder streams;
    const auto file = [&](const char* stream) { return quote(to_utf8(streams / stream)); };
    std::string command = prefix + " " + quote(PARFOCAL_PROGRAMS "/" + name);
    for (const std::string& argument : arguments) command += " " + quote(argument);
    const std::string script = "cd " + quote(to_utf8(folder)) + " && (" + command + ") >" + file("out") + " 2>" +
                               file("err") + "; echo $? >" + file("status");
    // NOLINTNEXTLINE(bugprone-command-processor): the shell sets the limits and sends the signals.
    if (std::system(script.c_str()) != 0) return {-1};
    return {std::stoi(read_bytes(streams / "status")), read_bytes(streams / "out"), read_bytes(streams / "err")};
}

}  // namespace parfocal::test
