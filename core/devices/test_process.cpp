#include "core/devices/test_process.h"

#include <fmt/format.h>

#include <cstdio>

#include "core/base/child_process.h"
#include "core/base/text.h"
#include "core/devices/machine.h"
#include "core/solve/self_test.h"

namespace parfocal {
namespace {

constexpr const char* kRequest = "--self-test-of";
/// The answers begin with these words, which sets them apart from what a driver prints.
constexpr std::string_view kBegun = "parfocal-begun", kVerdict = "parfocal-verdict", kFailure = "parfocal-failure";

void answer(std::string_view kind, const std::vector<std::string>& parts = {}) {
    std::string line = fmt::format("\n{}", kind);
    for (const std::string& part : parts) line += ' ' + percent_encoded(part);
    std::fputs((line + '\n').c_str(), stdout);
    std::fflush(stdout);
}

}  // namespace

std::optional<TestOutcome> test_in_process(const std::filesystem::path& program, const Device& device, Engine engine,
                                           const Monitor& monitor) {
    if (std::error_code unknown; !std::filesystem::exists(program, unknown)) return std::nullopt;
    ChildProcess child({to_utf8(program), kRequest, device.id, engine_name(engine)}, {});
    bool begun = false;
    std::string last_words;
    while (const std::optional<std::string> line = child.read_line(monitor)) {
        std::vector<std::string> parts;
        for (const std::string_view part : split(*line, ' ')) parts.push_back(percent_decoded(part));
        parts.resize(4);
        if (parts[0] == kVerdict) return TestOutcome{parts[1]};
        if (parts[0] == kFailure) throw Error(Fault::Resource, parts[1], parts[2], parts[3]);
        if (parts[0] != kBegun && !trim(*line).empty()) last_words = trim(*line).substr(0, 300);
        begun = begun || parts[0] == kBegun;
    }
    if (!begun) return std::nullopt;
    return TestOutcome{fmt::format("its driver crashed with the status {}{}", child.wait(),
                                   last_words.empty() ? "" : fmt::format(" and the words \"{}\"", last_words)),
                       true};
}

bool answer_test_request(std::span<char* const> arguments) {
    if (arguments.size() != 4 || std::string_view(arguments[1]) != kRequest) return false;
    Machine machine;
    for (const Device& device : machine.inventory().devices) {
        for (const Engine engine : engines_of(device)) {
            if (device.id != arguments[2] || engine_name(engine) != arguments[3]) continue;
            answer(kBegun);
            try {
                answer(kVerdict, {self_test(machine.executor({device, engine})->backend()).value_or("")});
            } catch (const Error& error) {
                answer(kFailure, {error.cause(), error.remedy(), error.details()});
            }
        }
    }
    return true;
}

}  // namespace parfocal
