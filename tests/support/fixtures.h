#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/compute/device.h"
#include "core/image/source.h"

namespace parfocal::test {

/// A new folder that is removed with all it holds. Its name has a space and letters outside ASCII, as users' have.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::string& name) const;
    /// Sorted, hidden ones too.
    std::vector<std::string> names() const;

private:
    std::filesystem::path path_;
};

std::string read_bytes(const std::filesystem::path& path);
void write_bytes(const std::filesystem::path& path, const std::string& bytes);
void write_image(const std::filesystem::path& path, const Source& image);

/// The folder that PARFOCAL_TEST_DATA names; empty without it.
std::filesystem::path test_data();
#define SKIP_WITHOUT_TEST_DATA() \
    if (::parfocal::test::test_data().empty()) GTEST_SKIP() << "PARFOCAL_TEST_DATA is not set"

/// The Error that `action` throws, if any.
std::optional<Error> error_of(const std::function<void()>& action);
/// Checks that `action` throws that fault, with `words` in its message.
testing::AssertionResult fails(const std::function<void()>& action, Fault fault, const std::vector<std::string>& words);

std::vector<std::string> codes(const std::vector<Warning>& warnings);

inline auto all_engines() { return testing::Values(Engine::Cpu, Engine::Fused, Engine::ClFft); }
inline std::string engine_label(const testing::TestParamInfo<Engine>& info) { return engine_name(info.param); }

}  // namespace parfocal::test
