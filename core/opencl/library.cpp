#include "core/opencl/library.h"

#include <fmt/format.h>

#include <cstdlib>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "core/image/error.h"
#include "core/image/text.h"

namespace parfocal::opencl {

Library::Library(const char* override_variable, std::vector<std::string> names, const std::string& absent) {
    if (const char* chosen = std::getenv(override_variable); chosen != nullptr && *chosen != '\0') names = {chosen};
    std::string failures;
    for (const std::string& name : names) {
#ifdef _WIN32
        handle_ = LoadLibraryExW(to_path(name).c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
        if (handle_ == nullptr) failures += fmt::format("{}: error {}\n", name, GetLastError());
#else
        handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (handle_ == nullptr) failures += fmt::format("{}\n", dlerror());
#endif
        name_ = name;
        if (handle_ != nullptr) return;
    }
    throw Error(Fault::Resource, absent, {}, failures);
}

Library::Symbol Library::symbol(const char* name) const {
#ifdef _WIN32
    const auto address = reinterpret_cast<Symbol>(GetProcAddress(static_cast<HMODULE>(handle_), name));
#else
    const auto address = reinterpret_cast<Symbol>(dlsym(handle_, name));
#endif
    if (address == nullptr) throw Error(Fault::Resource, fmt::format("{} is too old: it has no {}.", name_, name));
    return address;
}

}  // namespace parfocal::opencl
