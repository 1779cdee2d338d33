// Tells what the program runs on and what it is: the operating system, its environment and clock, and our own version.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

namespace parfocal {

/// Returns a name such as "Linux 6.1.0 x86_64" or "Windows 10.0.22631".
std::string system_name();

/// Returns the value in UTF-8, or nothing if the variable is unset or empty.
std::optional<std::string> environment_variable(const std::string& name);

/// Gives the file that this process was started from.
std::filesystem::path own_program();
/// Gives the folder in which Parfocal keeps this user's choices. It may not exist yet.
std::filesystem::path user_settings_folder();

/// These give the version of Parfocal, and the compiler that built it, such as "GNU 15.2.0".
std::string version();
std::string compiler();

/// Measures the time since it was created.
class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
    double milliseconds() const { return 1000 * seconds(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

}  // namespace parfocal
