// How close the defaults come to the best that any count reaches, and what depth-variant PSFs and the trust map are
// worth.
#include <fmt/format.h>

#include "tests/support/phantoms.h"
#include "tests/support/reference.h"
#include "tests/support/specimens.h"

namespace parfocal::test {
namespace {

constexpr Shape kPhantom{36, 144, 120};

const char* name_of(Modality modality) { return kModalityNames.at(static_cast<std::size_t>(modality)); }

void defaults() {
    fmt::print(
        "| Microscope | Photons | Camera | Raw | Defaults (count) | Best (count) | Ratio | Wiener-Butterworth (count) "
        "|\n");
    std::uint32_t seed = 100;
    for (const Modality modality : {Modality::Widefield, Modality::Confocal}) {
        for (const double photons : {30, 300, 3000}) {
            for (const bool camera : {false, true}) {
                SimulationOptions options{kPhantom, photons, ++seed, Specimen::Cell, modality};
                if (camera) std::tie(options.offset, options.gain, options.read_noise) = std::tuple(100, 2.2, 3);
                const Simulation simulation = simulate(options);
                Job job = job_of(simulation);
                const Outcome automatic = solve(job);
                job.settings.method = Method::WienerButterworth;
                const Outcome quick = solve(job);
                const Best best = best_count(simulation, options, 250);
                Volume raw = simulation.image;
                for (float& value : raw.values()) value -= static_cast<float>(options.offset);
                const double error = relative_error(automatic.result.read({}), simulation.truth);
                fmt::print("| {} | {} | {} | {:.3f} | {:.3f} ({}) | {:.3f} ({}) | {:.2f} | {:.3f} ({}) |\n",
                           name_of(modality), photons, camera ? "yes" : "no", relative_error(raw, simulation.truth),
                           error, automatic.record.volumes[0].iterations, best.error, best.iteration,
                           error / best.error, relative_error(quick.result.read({}), simulation.truth),
                           quick.record.volumes[0].iterations);
            }
        }
    }
}

void depth() {
    DeepPhantom phantom(64);
    for (const double depth_um : {0, 5, 10, 15, 20, 30}) {
        Job single = phantom.job;
        single.settings.depth_um = depth_um;
        fmt::print("One PSF for {} µm: least error {:.3f}\n", depth_um, best_count(single, phantom.truth, 200).error);
    }
    phantom.job.settings.depth_psfs = 8;
    fmt::print("PSFs at 8 depths: least error {:.3f}\n", best_count(phantom.job, phantom.truth, 200).error);
}

void trust() {
    for (const auto& [modality, iterations] : {std::pair{Modality::Widefield, 50}, {Modality::Confocal, 8}}) {
        const TrustScore score({kPhantom, 300, 200, Specimen::Cell, modality}, iterations, 24);
        fmt::print(
            "{}: rank correlation with the true noise {:.3f} for the trust map and {:.3f} for brightness; RMS ratio "
            "{:.2f}\n",
            name_of(modality), score.trust, score.brightness, score.scale);
    }
}

}  // namespace
}  // namespace parfocal::test

int main() try {
    parfocal::test::defaults();
    parfocal::test::depth();
    parfocal::test::trust();
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
