#include "tests/support/program.h"

#include <reproc/reproc.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>

#ifdef __APPLE__
extern char** environ;
#elif !defined(_WIN32)
#include <unistd.h>
#endif

#include "core/image/text.h"

namespace parfocal::test {
namespace {

/// Ends in a null pointer.
std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
    std::vector<const char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](const std::string& text) { return text.c_str(); });
    return pointers;
}

/// "NAME=value"
std::vector<std::string> environment() {
    std::vector<std::string> all;
#ifdef _WIN32
    _wgetenv(L"PATH");  // Fills _wenviron.
    for (wchar_t** entry = _wenviron; *entry != nullptr; ++entry) all.push_back(to_utf8(*entry));
#else
    for (char** entry = environ; *entry != nullptr; ++entry) all.emplace_back(*entry);
#endif
    return all;
}

}  // namespace

Program::Program(const std::string& name, const std::vector<std::string>& arguments,
                 const std::filesystem::path& folder, const Launch& launch)
    : process_(reproc_new(), reproc_destroy) {
    std::vector<std::string> words{PARFOCAL_PROGRAMS "/" + name + PARFOCAL_PROGRAM_SUFFIX};
    words.insert(words.end(), arguments.begin(), arguments.end());
    // reproc would add a variable behind an older one of its name, and the first counts.
    std::vector<std::string> variables = launch.variables;
    for (const std::string& inherited : environment()) {
        const std::string start = inherited.substr(0, inherited.find('=') + 1);
        if (std::ranges::none_of(launch.variables, [&](const std::string& own) { return own.starts_with(start); }))
            variables.push_back(inherited);
    }
    if (!launch.script.empty()) words.insert(words.begin(), {"sh", "-c", launch.script + R"( && exec "$0" "$@")"});

    const std::string place = to_utf8(folder), out = to_utf8(streams_ / "out"), err = to_utf8(streams_ / "err");
    const std::vector<const char*> extra = pointers_to(variables);
    reproc_options options{};
    options.working_directory = place.c_str();
    options.env = {REPROC_ENV_EMPTY, extra.data()};
    options.redirect.in.type = REPROC_REDIRECT_DISCARD;
    options.redirect.out.path = out.c_str();
    options.redirect.err.path = err.c_str();
    options.stop.first = {REPROC_STOP_KILL, REPROC_INFINITE};
    if (const int code = reproc_start(process_.get(), pointers_to(words).data(), options); code < 0)
        throw std::runtime_error(name + " does not start: " + reproc_strerror(code));
}

bool Program::ends_within(double seconds) const {
    return reproc_wait(process_.get(), static_cast<int>(1000 * seconds)) != REPROC_ETIMEDOUT;
}

void Program::await(const std::filesystem::path& file) const {
    while (!exists(file) && !ends_within(0.02)) {
    }
}

void Program::interrupt() const {
#ifdef _WIN32
    reproc_terminate(process_.get());
#else
    ::kill(reproc_pid(process_.get()), SIGINT);
#endif
}

Finished Program::wait() const {
    return {reproc_wait(process_.get(), REPROC_INFINITE), read_bytes(streams_ / "out"), read_bytes(streams_ / "err")};
}

}  // namespace parfocal::test
