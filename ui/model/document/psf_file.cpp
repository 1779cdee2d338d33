#include "ui/model/document/psf_file.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/estimate/given_psfs.h"
#include "core/estimate/psfs.h"
#include "core/psf/measure.h"
#include "core/psf/prepare.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {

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

}  // namespace parfocal::ui
