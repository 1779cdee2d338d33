#include "core/base/system.h"

#include <fmt/format.h>

#include <cstdlib>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/utsname.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "core/base/text.h"
#include "core/base/windows_function.h"

namespace parfocal {

#ifdef _WIN32

std::string system_name() {
    // GetVersionEx would answer with the newest version that the program's manifest names.
    OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof(OSVERSIONINFOW)};
    windows_function<LONG(OSVERSIONINFOW*)>(L"ntdll.dll", "RtlGetVersion")(&version);
    return fmt::format("Windows {}.{}.{}", version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber);
}

std::optional<std::string> environment_variable(const std::string& name) {
    const wchar_t* value = _wgetenv(to_path(name).c_str());
    return value != nullptr && *value != 0 ? std::optional(to_utf8(value)) : std::nullopt;
}

#else

std::string system_name() {
    utsname system{};
    return uname(&system) == 0 ? fmt::format("{} {} {}", system.sysname, system.release, system.machine)
                               : "an unknown system";
}

std::optional<std::string> environment_variable(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value != nullptr && *value != 0 ? std::optional<std::string>(value) : std::nullopt;
}

#endif

std::filesystem::path own_program() {
#if defined(_WIN32)
    std::wstring name(32768, 0);
    name.resize(GetModuleFileNameW(nullptr, name.data(), static_cast<DWORD>(name.size())));
    return name;
#elif defined(__APPLE__)
    std::string name(4096, 0);
    auto size = static_cast<std::uint32_t>(name.size());
    return _NSGetExecutablePath(name.data(), &size) == 0 ? name.c_str() : "";
#else
    std::error_code unknown;
    return std::filesystem::read_symlink("/proc/self/exe", unknown);
#endif
}

std::filesystem::path user_settings_folder() {
    const auto folder = [](const char* variable) { return to_path(environment_variable(variable).value_or("")); };
#if defined(_WIN32)
    return folder("LOCALAPPDATA") / "parfocal";
#elif defined(__APPLE__)
    return folder("HOME") / "Library/Preferences/parfocal";
#else
    return (folder("XDG_CONFIG_HOME").empty() ? folder("HOME") / ".config" : folder("XDG_CONFIG_HOME")) / "parfocal";
#endif
}

std::string version() { return PARFOCAL_VERSION; }
std::string compiler() { return PARFOCAL_COMPILER; }

}  // namespace parfocal
