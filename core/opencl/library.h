#pragma once

#include <functional>
#include <string>
#include <vector>

namespace parfocal::opencl {

/// A shared library that is opened at run time. It is never closed: drivers leave threads and exit handlers behind.
class Library {
public:
    /// Opens the first of `names` that loads. The environment variable `override_variable`, if set, replaces them.
    /// Throws an Error whose cause is `absent` if none does.
    Library(const char* override_variable, std::vector<std::string> names, const std::string& absent);

    template <class Result, class... Arguments>
    void bind(std::function<Result(Arguments...)>& function, const char* name) const {
        function = reinterpret_cast<Result (*)(Arguments...)>(symbol(name));
    }

    using Symbol = void (*)();
    /// Its own, or on POSIX systems that of a library that it links.
    Symbol symbol(const char* name) const;

private:
    void* handle_ = nullptr;
    std::string name_;
};

}  // namespace parfocal::opencl
