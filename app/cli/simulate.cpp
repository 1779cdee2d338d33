#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/base/host_memory.h"
#include "core/base/text.h"
#include "core/io/writer.h"

namespace parfocal::cli {

Report simulate(const std::string& folder_name, const SimulationOptions& options, bool overwrite,
                const Monitor& monitor) {
    const std::filesystem::path folder = to_path(folder_name);
    std::error_code failure;
    std::filesystem::create_directories(folder, failure);
    if (failure)
        throw Error(Fault::File, fmt::format("The folder {} cannot be made: {}.", folder_name, failure.message()),
                    "Choose another.");
    const Index wedges = options.modality == Modality::LightSheet ? 4 * options.shape.z : 0;
    require_host_memory(voxels(options.shape + Shape{0, 0, wedges}) * (wedges > 0 ? 4 : 2) * sizeof(float),
                        "Simulating " + format_shape(options.shape) + " voxels");
    const Simulation simulation = parfocal::simulate(options, monitor);

    Report report{Json::object()};
    std::vector<std::unique_ptr<ImageWriter>> writers;
    std::vector<Output*> files;
    for (const auto& [name, volume] :
         {std::pair{"image", &simulation.image}, {"psf", &simulation.psf}, {"truth", &simulation.truth}}) {
        const std::filesystem::path path = folder / fmt::format("{}.tif", name);
        ImageInfo info{.shape = volume->shape(), .calibration = {.voxel_um = simulation.voxel_um}};
        if (volume == &simulation.image)
            std::tie(info.skew, info.calibration.voxel_um) = std::tie(simulation.skew, simulation.scanned_voxel_um);
        writers.push_back(make_writer(path, info, OutputPolicy{overwrite}));
        writers.back()->write({}, reader_of(volume->view()));
        files.push_back(&writers.back()->finish());
        report.json[name] = to_utf8(path);
        report.text += fmt::format("{:6} {}\n", name, to_utf8(path));
    }
    monitor.check();
    Output::publish(files);
    return report;
}

}  // namespace parfocal::cli
