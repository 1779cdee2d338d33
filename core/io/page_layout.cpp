#include "core/io/page_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/io/read_errors.h"

namespace parfocal {

Index PageLayout::count_planes(const TiffFile& file) const {
    if (std::min({info.times, info.channels, info.shape.z}) < 1)
        throw damaged(file.name(), "its description gives an axis no planes");
    const double planes =
        static_cast<double>(info.times) * static_cast<double>(info.channels) * static_cast<double>(info.shape.z);
    if (planes > static_cast<double>(file.pages())) {
        throw truncated(file.name(), fmt::format("it holds {} of its {:.0f} planes", file.pages(), planes));
    }
    return static_cast<Index>(planes);
}

Index PageLayout::place(std::string_view order, Index number) {
    Index result = 0;
    for (const char axis : order) {
        result += number % size(axis) * (axis == 'Z' ? 1 : axis == 'C' ? info.shape.z : info.shape.z * info.channels);
        number /= size(axis);
    }
    return result;
}

void PageLayout::take_in_order(std::string_view order, const TiffFile& file) {
    const Index planes = count_planes(file);
    pages.resize(planes);
    for (Index page = 0; page < planes; ++page) pages[place(order, page)] = page;
}

}  // namespace parfocal
