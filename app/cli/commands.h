// Declares the commands of the command line, each with the arguments that main.cpp parses for it.
#pragma once

#include <string>
#include <vector>

#include "core/base/monitor.h"
#include "core/base/system.h"
#include "core/pipeline/batch_list.h"
#include "core/pipeline/beads.h"
#include "core/pipeline/benchmark.h"
#include "core/psf/simulate.h"
#include "core/record/json.h"

namespace parfocal::cli {

/// Holds what a command has to say on standard output, as JSON and as text.
struct Report {
    Json json;
    std::string text;
    int status = 0;
};

/// Has this program do the self-tests, each in a process of its own.
inline Drivers cli_drivers() { return {.tester = own_program()}; }

struct DeconvolveArguments {
    std::string output, format, mask, comparison, settings, microscope, scratch;
    std::vector<std::string> images, psfs;
    bool overwrite = false, dry_run = false, resume = false;
    std::vector<std::pair<const Setting*, std::string>> flags;  ///< They override the file of settings.
};

/// The commands info and convert share these arguments.
struct FileArguments {
    std::string file, output;
    bool statistics = false, overwrite = false;
    Settings settings;
};

struct FilterArguments {
    std::string file, output, scratch;
    FilterStep step;
    bool overwrite = false;
    Settings settings;
};

struct PsfArguments {
    std::string file, output;
    Shape shape{65, 129, 129};
    Shape fitted_shape;  ///< It is empty unless it was given.
    double bead_um = 0;
    bool overwrite = false, is_bead = false;
    Settings settings;
};

struct BenchArguments {
    Shape image{228, 356, 356};
    Shape psf{64, 128, 128};
    bool profile = false;
    Settings settings = plain_settings();
};

/// Calls `work` for the series that the settings name, or else for each one, with the name of its output. The report
/// is that of the first, and has those of all as its "results" if there are several.
using SeriesWork = std::function<Report(std::unique_ptr<Source>, const Settings&, const std::filesystem::path& output)>;
Report for_each_series(const std::string& file, const std::string& output, const Settings& settings,
                       const SeriesWork& work, const Monitor& monitor);

Report deconvolve(const DeconvolveArguments& arguments, const Monitor& monitor);
Report model_psf(const PsfArguments& arguments, const Monitor& monitor);
Report distil_psf(const PsfArguments& arguments, const Monitor& monitor);
Report fit_psf(const PsfArguments& arguments, const Monitor& monitor);
Report measure_psf(const std::string& file, const Settings& settings);
Report devices(bool test, const Monitor& monitor);
Report fiji(const std::string& folder);
Report install_plugin(const std::string& folder);
Report list_settings();
Report info(const FileArguments& arguments, const Monitor& monitor);
Report convert(const FileArguments& arguments, const Monitor& monitor);
Report filter(const FilterArguments& arguments, const Monitor& monitor);
Report bench(const BenchArguments& arguments, const Monitor& monitor);
Report simulate(const std::string& folder, const SimulationOptions& options, bool overwrite, const Monitor& monitor);

}  // namespace parfocal::cli
