#pragma once

#include "core/deconv/richardson_lucy.h"
#include "core/image/monitor.h"
#include "core/job/machine.h"
#include "core/job/settings.h"

namespace parfocal {

/// Random data. The PSF is bright to its edges, so no margin can be left out: the worst case for us, and the same
/// work that a library's transforms would do.
struct BenchmarkInput {
    BenchmarkInput(const Shape& image, const Shape& psf_shape);

    Measurement data;
    Psf psf;
};

struct Benchmark {
    Device device;
    Engine engine = Engine::Cpu;
    Shape grid;
    double ms_per_iteration = 0;  ///< The median, by the host's clock, waiting for the device after each.
    Index iterations = 0;         ///< That were timed.
    double setup_ms = 0;          ///< Allocating, compiling or loading kernels, uploading, the OTF and the weights.
    std::uint64_t device_bytes = 0;
    opencl::Profile kernel_ms;  ///< Per iteration; filled if the drivers have a profile.
};

/// Times plain Richardson-Lucy with an open boundary, on the device and engine of `settings`.
Benchmark benchmark(const Shape& image, const Shape& psf, const Settings& settings, const Drivers& drivers,
                    const Monitor& monitor = {});

}  // namespace parfocal
