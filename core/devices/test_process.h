// Runs the self-test of an OpenCL engine in a process of its own, since a faulty driver may end the process that uses
// it.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "core/base/monitor.h"
#include "core/compute/device.h"

namespace parfocal {

struct TestOutcome {
    std::string symptom;  ///< It is empty for a pass.
    bool crashed = false;
};

/// `program` must call answer_test_request(). Throws what kept the engine from starting there. Gives nothing if the
/// program could not do the test.
std::optional<TestOutcome> test_in_process(const std::filesystem::path& program, const Device& device, Engine engine,
                                           const Monitor& monitor);

/// If a program's arguments are those that test_in_process() gives, this does the test and returns true.
bool answer_test_request(std::span<char* const> arguments);

}  // namespace parfocal
