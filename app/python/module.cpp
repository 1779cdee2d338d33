#include <thread>

#include "app/python/bindings.h"
#include "core/base/system.h"

namespace nb = nanobind;

namespace parfocal::python {

void run_without_gil(const nb::handle& progress, const std::function<void(const Monitor&)>& work) {
    std::exception_ptr raised;
    const auto in_python = [&](const std::function<void()>& call) {
        const nb::gil_scoped_acquire gil;
        try {
            if (!raised) call();
        } catch (...) {
            raised = std::current_exception();
        }
    };
    Stopwatch since_asked;
    Monitor monitor{.is_cancelled = [&, caller = std::this_thread::get_id()] {
        // Python hears signals only on its main thread, and a busy GIL is slow to get.
        if (std::this_thread::get_id() == caller && since_asked.milliseconds() > 15) {
            in_python([] {
                if (PyErr_CheckSignals() != 0) throw nb::python_error();
            });
            since_asked = {};
        }
        return raised != nullptr;
    }};
    if (!progress.is_none())
        monitor.on_progress = [&](const Progress& now) { in_python([&] { progress(now.fraction, now.stage); }); };
    try {
        const nb::gil_scoped_release release;
        work(monitor);
        if (!raised) return;
    } catch (const nb::python_error&) {
        throw;
    } catch (...) {
        if (!raised) throw as_error(std::current_exception());
    }
    std::rethrow_exception(raised);
}

}  // namespace parfocal::python

NB_MODULE(_core, module) {
    using namespace parfocal;
    nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
        try {
            std::rethrow_exception(thrown);
        } catch (const Error& error) {
            const char* name = error.fault() == Fault::Usage  ? "UsageError"
                               : error.fault() == Fault::File ? "FileError"
                                                              : "ResourceError";
            const std::string text = error.what();
            const nb::object message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
            PyErr_SetObject(nb::module_::import_("parfocal.errors").attr(name).ptr(), message.ptr());
        }
    });
    // A viewer or a notebook may still hold lazy images when Python ends, which is no leak to tell users about.
    nb::set_leak_warnings(false);
    module.attr("version") = version();
    python::bind_images(module);
    python::bind_jobs(module);
    python::bind_psfs(module);
    python::bind_cluster(module);
}
