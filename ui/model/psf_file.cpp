#include "ui/model/psf_file.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>

#include "core/image/text.h"
#include "core/job/psfs.h"
#include "core/psf/measure.h"
#include "core/psf/prepare.h"
#include "ui/model/words.h"

namespace parfocal::ui {
namespace fs = std::filesystem;

PsfPortrait::PsfPortrait(const Volume& values, const std::string& name) {
    const Psf psf = prepare_psf(values, false, name);
    const Shape& shape = values.shape();
    const float peak = values[psf.origin];
    xy = on_log_scale(values.view().crop({psf.origin.z, 0, 0}, {1, shape.y, shape.x}), peak);
    xz = on_log_scale(values.view().crop({0, psf.origin.y, 0}, {shape.z, 1, shape.x}), peak);
    widths = psf_widths(values, psf.origin);
}

PsfFile::PsfFile(std::shared_ptr<const Image> loaded) : image(std::move(loaded)) {
    for (const Volume& values : read_psf_volumes(*image)) portraits.emplace_back(values, image->info().name);
}

StackPtr on_log_scale(ConstView values, float peak) {
    Volume levels(values.shape);
    for_each_point(values.shape,
                   [&](const Point& at) { levels[at] = 1 + std::log10(std::max(values[at] / peak, 1e-4F)) / 4; });
    return std::make_shared<Stack>(std::move(levels));
}

bool named_as_psf(const fs::path& path) {
    // At the start of a word, also within camelCase: CPSF6 is a gene.
    return qt(to_utf8(path.stem())).contains(QRegularExpression("(?<![A-Za-z])(?i:psf)|(?<=[a-z])P(SF|sf)"));
}

std::vector<fs::path> images_in(const fs::path& folder) {
    std::vector<fs::path> found;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); entry != fs::directory_iterator(); entry.increment(failure)) {
        const std::string name = lower_case(to_utf8(entry->path().filename()));
        if (!name.starts_with('.') && (name.ends_with(".tif") || name.ends_with(".tiff")))
            found.push_back(entry->path());
    }
    std::ranges::sort(found);
    return found;
}

std::optional<fs::path> psf_beside(const fs::path& image) {
    std::vector<fs::path> found = images_in(image.parent_path());
    std::erase_if(found, [&](const fs::path& path) { return path == image || !named_as_psf(path); });
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

}  // namespace parfocal::ui
