#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/base/text.h"
#include "core/pipeline/benchmark.h"
#include "core/record/diagnostics.h"

namespace parfocal::cli {

Report devices(bool test, const Monitor& monitor) {
    Machine machine(cli_drivers());
    const Diagnostics found = diagnose(machine, test, monitor);
    if (!test && !found.advice.empty()) monitor.note(found.advice);
    return {found.json, found.text};
}

Report bench(const BenchArguments& arguments, const Monitor& monitor) {
    Drivers drivers = cli_drivers();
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
    if (!arguments.profile) return report;
    report.json.update({{"kernel_ms", result.kernel_ms},
                        {"kernel_bytes", result.kernel_bytes},
                        {"copy_gb_per_s", result.copy_bytes_per_second / 1e9}});
    report.text += fmt::format("  A copy moves {:.0f} GB/s\n", result.copy_bytes_per_second / 1e9);
    for (const auto& [name, milliseconds] : result.kernel_ms) {
        report.text += fmt::format("  {:8.3f} ms  {}", milliseconds, name);
        if (const auto bytes = result.kernel_bytes.find(name); bytes != result.kernel_bytes.end()) {
            report.text += fmt::format(", {:.0f} MB at {:.0f} % of that", bytes->second / 1e6,
                                       1e5 * bytes->second / milliseconds / result.copy_bytes_per_second);
        }
        report.text += '\n';
    }
    return report;
}

}  // namespace parfocal::cli
