#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <functional>

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/options.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "core/devices/test_process.h"
#include "core/io/formats.h"

namespace parfocal::cli {
namespace {

std::string any_image() { return "A " + format_names() + " file, a folder of planes, or a file that Fiji reads"; }

constexpr const char* kScratch = "The folder for volumes that do not fit the memory. Without it, beside the result";

using Command = std::function<Report(const Monitor&)>;

/// The grammar, and the values that it fills in.
class Parser {
public:
    Parser() {
        app_.allow_windows_style_options(false);
        app_.set_version_flag("--version", "parfocal " + version());
        app_.add_flag("--json", "Print one JSON object on standard output");
        app_.require_subcommand(0, 1);
        app_.footer(
            "Exit status: 0 done, 2 wrong usage, 3 unusable input or output, 4 device or resource failure, 130 "
            "interrupted.");
        add_deconvolve();
        add_info_and_convert();
        add_filters();
        add_command(
            "devices", "List the devices that Parfocal can compute on",
            [this](const Monitor& monitor) { return devices(test_, monitor); },
            [this](CLI::App& app) {
                app.add_flag("--test", test_, "Run the known-answer test of each engine on each device");
            });
        add_command(
            "fiji", "Show or choose the Fiji through which other formats are read",
            [this](const Monitor&) { return fiji(file_); },
            [this](CLI::App& app) {
                app.add_option("folder", file_, "The folder of Fiji, or bioformats_package.jar. It is remembered")
                    ->type_name("DIR");
            });
        add_command(
            "install-plugin", "Add Parfocal to the Plugins menu of Fiji or ImageJ",
            [this](const Monitor&) { return install_plugin(file_); },
            [this](CLI::App& app) {
                app.add_option("folder", file_, "The folder of Fiji or ImageJ")->required()->type_name("DIR");
            });
        add_command(
            "settings", "List the settings, for programs that build a form from them",
            [](const Monitor&) { return list_settings(); }, [](CLI::App&) {});
        add_psf();
        add_bench();
        add_simulate();
    }

    /// Nothing if there is only help to print.
    Command parse(int count, char** arguments) {
        try {
            app_.parse(count, app_.ensure_utf8(arguments));
        } catch (const CLI::Success& request) {
            app_.exit(request);
            return {};
        } catch (const CLI::ParseError& error) {
            std::string given;
            for (auto parts = app_.get_subcommands(); !parts.empty(); parts = parts.front()->get_subcommands())
                given += parts.front()->get_name() + ' ';
            throw Error(Fault::Usage, std::string(error.what()) + ".", fmt::format("See 'parfocal {}--help'.", given));
        }
        if (!chosen_) throw Error(Fault::Usage, "No command was given.", {}, app_.help());
        return chosen_;
    }

private:
    void add_command(const std::string& name, const std::string& help, const Command& command,
                     const std::function<void(CLI::App&)>& add_options, CLI::App* parent = nullptr) {
        CLI::App& app = *(parent != nullptr ? parent : &app_)->add_subcommand(name, help);
        add_options(app);
        app.add_flag("--json", "Print one JSON object on standard output");
        app.callback([this, command] { chosen_ = command; });
    }

    void add_info_and_convert() {
        const auto add_input = [this](CLI::App& app) {
            app.add_option("file", files_.file, any_image())->required()->type_name("FILE");
            add_settings(app, {"series", "axes"}, files_.settings);
        };
        add_command(
            "info", "Describe an image file", [this](const Monitor& monitor) { return info(files_, monitor); },
            [&](CLI::App& app) {
                add_input(app);
                app.add_flag("--stats", files_.statistics, "Also read every voxel, for the minimum, maximum and sum");
            });
        add_command(
            "convert", "Write an image in another format, with its calibration, channels and optics",
            [this](const Monitor& monitor) { return convert(files_, monitor); },
            [&](CLI::App& app) {
                add_input(app);
                app.add_option("output", files_.output, "The copy: .tif for ImageJ, .ome.tif, .btf, .ome.zarr or .png")
                    ->required()
                    ->type_name("FILE");
                add_setting(app, find_setting("voxel-size"), files_.settings);
                app.add_flag("--overwrite", files_.overwrite, "Allow replacing it");
            });
    }

    void add_deconvolve() {
        add_command(
            "deconvolve", "Restore a stack",
            [this](const Monitor& monitor) { return deconvolve(deconvolve_, monitor); },
            [this](CLI::App& app) {
                app.add_option("image", deconvolve_.images,
                               any_image() + ". Several, or a folder of stacks, make a batch")
                    ->type_name("FILE");
                app.add_option("--psf", deconvolve_.psfs,
                               "The point spread function: one for all channels, or repeated for each. Without it, a "
                               "model from the optics")
                    ->allow_extra_args(false)
                    ->type_name("FILE");
                app.add_option("-o,--output", deconvolve_.output,
                               "The result: .tif for ImageJ, .ome.tif, .btf, .ome.zarr or .png. For a batch, a folder. "
                               "Without it, "
                               "NAME_deconvolved.tif beside the image")
                    ->type_name("FILE");
                app.add_option("--format", deconvolve_.format,
                               "The ending of results that -o does not name. Without it, ome.zarr for a Zarr image and "
                               "tif for any other")
                    ->check(CLI::IsMember({"tif", "ome.tif", "btf", "ome.zarr"}));
                for (const Setting& setting : all_settings()) {
                    const auto take = [this, &setting](const std::string& text) {
                        deconvolve_.flags.emplace_back(&setting, text);
                    };
                    add_flag(app, setting, take)->group(setting.of_optics ? kOpticsGroup : "OPTIONS");
                }
                app.add_option("--settings", deconvolve_.settings,
                               "A preset, or the record of a run to repeat. Flags override it")
                    ->type_name("FILE");
                app.add_option("--microscope", deconvolve_.microscope,
                               "A microscope that was saved in the window, with its optics, PSFs and channel shifts. "
                               "Flags override it")
                    ->type_name("FILE");
                app.add_option("--scratch", deconvolve_.scratch, kScratch)->type_name("DIR");
                app.add_flag("--resume", deconvolve_.resume, "Go on with a run that was interrupted");
                app.add_flag("--dry-run", deconvolve_.dry_run, "Only check the inputs and make the plan");
                app.add_option("--mask", deconvolve_.mask, "A stack that is zero where a voxel is not measured")
                    ->type_name("FILE");
                app.add_option("--comparison", deconvolve_.comparison,
                               "Also write a PNG of the first volume, before on the left and after on the right")
                    ->type_name("FILE");
                app.add_flag("--overwrite", deconvolve_.overwrite,
                             "Allow replacing the outputs. An input is never replaced");
            });
    }

    void add_filters() {
        CLI::App* parent =
            app_.add_subcommand("filter", "Blur, convolve, shift, deskew or correct an image")->require_subcommand(1);
        for (const FilterKind& kind : all_filters()) {
            const auto run = [this, &kind](const Monitor& monitor) {
                filter_.step.name = kind.name;
                return filter(filter_, monitor);
            };
            const auto add_options = [&](CLI::App& app) {
                app.add_option("file", filter_.file, any_image())->required()->type_name("FILE");
                app.add_option("-o,--output", filter_.output,
                               "The result: .tif for ImageJ, .ome.tif, .btf, .ome.zarr or .png")
                    ->required()
                    ->type_name("FILE");
                for (const Option& option : kind.options) {
                    add_flag(app, option, [&](const std::string& text) {
                        filter_.step.name = kind.name;
                        filter_.step.set(option.name, text);
                    });
                }
                Setting device = find_setting("device");
                device.help = "Where to compute. A filter uses one device, the first of several.";
                add_setting(app, device, filter_.settings);
                add_settings(app,
                             {"engine", "memory", "host-memory", "crop", "channels", "times", "series", "voxel-size"},
                             filter_.settings);
                // Here --axes belongs to the kernel.
                Setting file_axes = find_setting("axes");
                file_axes.name = "file-axes";
                add_setting(app, file_axes, filter_.settings);
                app.add_option("--scratch", filter_.scratch, kScratch)->type_name("DIR");
                app.add_flag("--overwrite", filter_.overwrite,
                             "Allow replacing the result. An input is never replaced");
            };
            add_command(kind.name, kind.help, run, add_options, parent);
        }
    }

    void add_psf() {
        CLI::App* psf = app_.add_subcommand("psf", "Model, fit, distil or measure a PSF")->require_subcommand(1);
        const auto add_files = [this](CLI::App& app, const char* input, bool writes) {
            if (input != nullptr) app.add_option("file", psf_.file, input)->required()->type_name("FILE");
            add_setting(app, find_setting("voxel-size"), psf_.settings);
            if (input == nullptr)
                app.get_option("--voxel-size")
                    ->description(fmt::format("That of the images that it is for. Takes {}.",
                                              find_setting("voxel-size").expected()));
            if (input != nullptr) add_settings(app, {"series", "axes"}, psf_.settings);
            if (!writes) return;
            app.add_option("-o,--output", psf_.output, "The PSF, an ImageJ TIFF")->required()->type_name("FILE");
            app.add_flag("--overwrite", psf_.overwrite, "Allow replacing it");
        };
        const auto add_optics = [this](CLI::App& app) {
            for (const Setting& setting : all_settings()) {
                if (setting.of_optics && setting.name != "depth-psfs" && setting.name != "fit-psf")
                    add_setting(app, setting, psf_.settings);
            }
        };
        add_command(
            "model", "Compute a PSF from the optics",
            [this](const Monitor& monitor) { return model_psf(psf_, monitor); },
            [&](CLI::App& app) {
                add_files(app, nullptr, true);
                add_shape(app, "--shape", psf_.shape, "Its size");
                add_optics(app);
            },
            psf);
        add_command(
            "fit", "Fit the model to a specimen or to a bead, and save it for other stacks",
            [this](const Monitor& monitor) { return fit_psf(psf_, monitor); },
            [&](CLI::App& app) {
                add_files(app, "A stack of the specimen", true);
                app.add_flag("--bead", psf_.is_bead, "The file shows one bead, or is a PSF");
                add_shape(app, "--shape", psf_.fitted_shape,
                          "Its size. Without this, it is as large as a stack like the file needs");
                app.get_option("--shape")->default_str("");
                add_settings(app, {"skew-deg", "skew-axis"}, psf_.settings);
                add_optics(app);
            },
            psf);
        add_command(
            "distill", "Average the beads of a stack into a PSF",
            [this](const Monitor& monitor) { return distil_psf(psf_, monitor); },
            [&](CLI::App& app) {
                add_files(app, "A stack of beads", true);
                add_settings(app, {"skew-deg", "skew-axis"}, psf_.settings);
                app.add_option("--bead-um", psf_.bead_um, "The beads' diameter, which is taken out of the PSF")
                    ->check(CLI::Range(0.0, 5.0))
                    ->capture_default_str();
            },
            psf);
        add_command(
            "measure", "Give a PSF's centre and its width at half maximum",
            [this](const Monitor&) { return measure_psf(psf_.file, psf_.settings); },
            [&](CLI::App& app) { add_files(app, "A PSF", false); }, psf);
    }

    void add_bench() {
        add_command(
            "bench", "Time an iteration of plain Richardson-Lucy",
            [this](const Monitor& monitor) { return bench(bench_, monitor); },
            [this](CLI::App& app) {
                add_shape(app, "--image", bench_.image, "The size of the image");
                add_shape(app, "--psf", bench_.psf, "The size of the PSF");
                add_settings(app, {"device", "engine"}, bench_.settings);
                app.add_flag("--profile", bench_.profile,
                             "Also give the time and the bytes of each OpenCL kernel, against the speed of a copy");
            });
    }

    void add_simulate() {
        add_command(
            "simulate", "Write a simulated widefield stack, its PSF and the true object",
            [this](const Monitor& monitor) { return simulate(file_, simulation_, overwrite_, monitor); },
            [this](CLI::App& app) {
                app.add_option("-o,--output", file_, "The folder for image.tif, psf.tif and truth.tif")
                    ->required()
                    ->type_name("DIR");
                add_shape(app, "--shape", simulation_.shape, "The size of the image");
                app.add_option("--photons", simulation_.peak_photons, "Photons in the brightest voxel")
                    ->check(CLI::Range(1.0, 1e9))
                    ->capture_default_str();
                app.add_flag_callback(
                    "--skewed", [this] { simulation_.modality = Modality::LightSheet; },
                    "Image it with a light sheet, scanned at an angle");
                app.add_option("--seed", simulation_.seed,
                               "Another seed gives another specimen. Its noise differs between systems")
                    ->capture_default_str();
                app.add_flag("--overwrite", overwrite_, "Allow replacing the files");
            });
    }

    CLI::App app_{"Parfocal deconvolves 3D microscope stacks.", "parfocal"};
    Command chosen_;
    DeconvolveArguments deconvolve_;
    FileArguments files_;
    FilterArguments filter_;
    PsfArguments psf_;
    BenchArguments bench_;
    SimulationOptions simulation_;
    std::string file_;
    bool test_ = false, overwrite_ = false;
};

bool print(const std::string& text) { return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0; }

int run_program(int count, char** arguments) {
    // Looked for by hand, so that a wrong command line is answered in JSON too.
    const bool json =
        std::any_of(arguments + 1, arguments + count, [](std::string_view argument) { return argument == "--json"; });
    Console console;
    try {
        Parser parser;
        const Command command = parser.parse(count, arguments);
        if (!command) return 0;
        const Report report = command(console.monitor());
        console.clear_progress();
        if (!print(json ? json_text(report.json) : report.text))
            throw Error(Fault::File, "Standard output cannot be written.",
                        "Check the pipe or the disk that it leads to.");
        return report.status;
    } catch (...) {
        const Error error = as_error(std::current_exception());
        const int status = exit_status(error.fault());
        console.say(error.fault() == Fault::Cancelled ? (error.remedy().empty() ? "Interrupted. Nothing was written."
                                                                                : "Interrupted. " + error.remedy())
                                                      : std::string("Error: ") + error.what());
        if (!error.details().empty()) console.say(std::string(trim(error.details())));
        if (json) print(json_text({{"error", json_of(error)}}));
        return status;
    }
}

}  // namespace
}  // namespace parfocal::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only running out of memory while reporting a failure can escape.
int main(int count, char** arguments) {
    if (parfocal::answer_test_request({arguments, arguments + count})) return 0;
    return parfocal::cli::run_program(count, arguments);
}
