// Declares the parts of parfocal._core, which only the package's own modules call and _core.pyi lists. Records cross
// into Python as JSON text.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <functional>

#include "core/base/monitor.h"
#include "core/settings/settings.h"

namespace parfocal::python {

/// Does `work` without the GIL. Ctrl+C cancels it, and so does an exception from `progress`, which may be None.
void run_without_gil(const nanobind::handle& progress, const std::function<void(const Monitor&)>& work);
template <class Work>
auto without_gil(const nanobind::handle& progress, const Work& work) {
    std::invoke_result_t<Work, const Monitor&> answer;
    run_without_gil(progress, [&](const Monitor& monitor) { answer = work(monitor); });
    return answer;
}

using DenseArray = nanobind::ndarray<nanobind::c_contig, nanobind::device::cpu>;

/// This is how Python gives and takes a shape or a point: as Z, Y and X.
using Triple = std::array<Index, 3>;
inline Shape from_triple(const Triple& values) { return {values[0], values[1], values[2]}; }
inline Triple triple_of(const Shape& values) { return {values.z, values.y, values.x}; }

/// Each key is a flag of the command line.
using Flags = std::map<std::string, std::string>;
Settings settings_of(const Flags& flags, Settings settings = {});

void bind_images(nanobind::module_& module);
void bind_jobs(nanobind::module_& module);
void bind_psfs(nanobind::module_& module);
void bind_cluster(nanobind::module_& module);

}  // namespace parfocal::python
