#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/image/statistics.h"
#include "core/image/text.h"
#include "core/io/open.h"

namespace parfocal::cli {

Report info(const std::string& file, bool with_statistics, const Monitor& monitor) {
    const std::unique_ptr<Source> source = open_image(to_path(file));
    const ImageInfo& image = source->info();
    for (const Warning& warning : image.warnings) monitor.warn(warning);
    Report report{json_of(image), fmt::format("{}\n  Size (Z, Y, X)  {}\n  Channels        {}\n  Time points     {}\n  "
                                              "Type            {}\n  Voxel size      {}\n",
                                              image.name, format_shape(image.shape), image.channels, image.times,
                                              type_name(image.type), format_voxel_size(image.calibration.voxel_um))};
    if (!with_statistics) return report;

    const Statistics found = statistics(*source, monitor);
    // With no finite voxel the limits are infinite, which JSON writes as null.
    report.json.update({{"min", found.min}, {"max", found.max}, {"sum", found.sum}, {"not_finite", found.not_finite}});
    if (found.finite > 0)
        report.text += fmt::format("  Range           {:.9g} to {:.9g}\n  Sum             {:.15g}\n", found.min,
                                   found.max, found.sum);
    if (found.not_finite > 0) report.text += fmt::format("  NaN or infinite {}\n", found.not_finite);
    return report;
}

}  // namespace parfocal::cli
