#include "core/base/child_process.h"

#include <fmt/format.h>
#include <reproc/reproc.h>

#include <algorithm>
#include <csignal>

#include "core/base/text.h"

#ifdef __APPLE__
#include <crt_externs.h>
#elif !defined(_WIN32)
#include <unistd.h>
#endif

namespace parfocal {
namespace {

constexpr int kPollMilliseconds = 50;

std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
    std::vector<const char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
    return pointers;
}

/// Of two variables with one name the first counts, and reproc would put the inherited ones first.
std::vector<std::string> with_inherited(std::vector<std::string> variables) {
#ifdef _WIN32
    _wgetenv(L"PATH");  // This fills _wenviron.
    wchar_t** inherited = _wenviron;
#elif defined(__APPLE__)
    char** inherited = *_NSGetEnviron();
#else
    char** inherited = environ;
#endif
    const std::vector<std::string> own = variables;
    for (; *inherited != nullptr; ++inherited) {
        std::string variable = to_utf8(*inherited);
        const std::string name = variable.substr(0, variable.find('=') + 1);
        if (std::ranges::none_of(own, [&](const std::string& other) { return other.starts_with(name); }))
            variables.push_back(std::move(variable));
    }
    return variables;
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& words, const Options& options)
    : process_(reproc_new(), reproc_destroy) {
#ifndef _WIN32
    // Writing to a program that has crashed would otherwise end this one too.
    if (struct sigaction now{}; sigaction(SIGPIPE, nullptr, &now) == 0 && now.sa_handler == SIG_DFL)
        std::signal(SIGPIPE, SIG_IGN);
#endif
    const std::vector<std::string> variables = with_inherited(options.variables);
    const std::vector<const char*> environment = pointers_to(variables);
    const std::string log = to_utf8(options.log);
    reproc_options chosen{};
    chosen.env = {REPROC_ENV_EMPTY, environment.data()};
    chosen.redirect.err.type = log.empty() ? REPROC_REDIRECT_STDOUT : REPROC_REDIRECT_PATH;
    chosen.redirect.err.path = log.empty() ? nullptr : log.c_str();
    chosen.stop.first = {REPROC_STOP_KILL, REPROC_INFINITE};
    if (const int code = reproc_start(process_.get(), pointers_to(words).data(), chosen); code < 0)
        throw Error(Fault::Resource, fmt::format("{} cannot be started: {}.", words.front(), reproc_strerror(code)));
}

bool ChildProcess::write(std::string_view text) {
    for (int done = 0; !text.empty(); text.remove_prefix(done)) {
        done = reproc_write(process_.get(), reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
        if (done < 0) return false;
    }
    return true;
}

bool ChildProcess::read(std::span<std::byte> bytes, const Monitor& monitor) {
    while (!bytes.empty()) {
        monitor.check();
        reproc_event_source source{process_.get(), REPROC_EVENT_OUT, 0};
        int done = reproc_poll(&source, 1, kPollMilliseconds);
        if (done > 0) {
            done = reproc_read(process_.get(), REPROC_STREAM_OUT, reinterpret_cast<std::uint8_t*>(bytes.data()),
                               std::min<std::size_t>(bytes.size(), 1 << 24));
        }
        if (done < 0 && done != -EINTR) {
            // Ctrl+C reaches the other program too.
            monitor.check();
            return false;
        }
        bytes = bytes.subspan(std::max(done, 0));
    }
    return true;
}

std::optional<std::string> ChildProcess::read_line(const Monitor& monitor) {
    std::string line;
    for (std::byte next{}; read(std::span(&next, 1), monitor); line += static_cast<char>(next)) {
        if (next == std::byte{'\n'}) return line.ends_with('\r') ? line.substr(0, line.size() - 1) : line;
    }
    return line.empty() ? std::nullopt : std::optional(line);
}

int ChildProcess::wait() { return reproc_wait(process_.get(), REPROC_INFINITE); }

}  // namespace parfocal
