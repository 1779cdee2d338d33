#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/image/text.h"
#include "core/job/benchmark.h"

namespace parfocal::cli {

Report bench(const BenchArguments& arguments, const Monitor& monitor) {
    Drivers drivers;
    if (arguments.profile) drivers.profile = std::make_shared<opencl::Profile>();
    const Benchmark result = benchmark(arguments.image, arguments.psf, arguments.settings, drivers, monitor);
    const double per_voxel = static_cast<double>(result.device_bytes) / static_cast<double>(voxels(result.grid));

    Report report{{{"device", result.device.name},
                   {"engine", engine_name(result.engine)},
                   {"image", json_of(arguments.image)},
                   {"psf", json_of(arguments.psf)},
                   {"grid", json_of(result.grid)},
                   {"ms_per_iteration", result.ms_per_iteration},
                   {"iterations_timed", result.iterations},
                   {"setup_ms", result.setup_ms},
                   {"device_bytes", result.device_bytes},
                   {"bytes_per_grid_voxel", per_voxel},
                   {"compute_units", result.device.compute_units}},
                  fmt::format("{} ({} engine)\n  Image {}, PSF {}, grid {}\n  {:.3f} ms per iteration (median of {})\n "
                              " {:.0f} ms of set-up\n"
                              "  {} of memory, {:.1f} bytes per grid voxel\n",
                              result.device.name, engine_name(result.engine), format_shape(arguments.image),
                              format_shape(arguments.psf), format_shape(result.grid), result.ms_per_iteration,
                              result.iterations, result.setup_ms, format_bytes(result.device_bytes), per_voxel)};
    if (arguments.profile) report.json["kernel_ms"] = result.kernel_ms;
    for (const auto& [name, milliseconds] : result.kernel_ms)
        report.text += fmt::format("  {:8.3f} ms  {}\n", milliseconds, name);
    return report;
}

}  // namespace parfocal::cli
