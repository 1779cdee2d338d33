#include "core/record/comparison.h"

#include <algorithm>
#include <cmath>

#include "core/image/statistics.h"
#include "core/io/png/png_writer.h"

namespace parfocal {
namespace {

constexpr Index kGap = 8;

struct GreyPicture {
    Index width = 0, height = 0;
    std::vector<unsigned char> pixels;  ///< Row by row.
};

/// Stretches a plane over the box of `size` pixels at `corner`.
void paste(const Volume& plane, const DisplayRange& range, const Point& corner, const Shape& size,
           GreyPicture& picture) {
    for_each_point(size, [&](const Point& at) {
        const float value = plane[{0, at.y * plane.shape().y / size.y, at.x * plane.shape().x / size.x}];
        picture.pixels[(corner.y + at.y) * picture.width + corner.x + at.x] = range.grey(value);
    });
}

}  // namespace

std::string comparison_png(const Reader& before, const Reader& after, const Shape& whole, const VoxelSize& voxel_um,
                           Index most_pixels) {
    const auto [origin, shape] = box_around(middle(whole), {1024, 1024, 1024}, whole);
    const Index longest = std::max(shape.y, shape.x);
    const double zoom = longest > most_pixels
                            ? static_cast<double>(most_pixels) / static_cast<double>(longest)
                            : static_cast<double>(std::max<Index>(1, std::min<Index>(600, most_pixels) / longest));
    const auto zoomed = [zoom](Index length) {
        return std::max<Index>(std::llround(static_cast<double>(length) * zoom), 1);
    };
    const double stretch = voxel_um.z && voxel_um.x ? std::clamp(*voxel_um.z / *voxel_um.x, 0.1, 10.0) : 1;
    const Shape top{1, zoomed(shape.y), zoomed(shape.x)};
    const Shape side{
        1, std::clamp<Index>(std::llround(static_cast<double>(shape.z) * zoom * stretch), 1, 4 * most_pixels), top.x};

    GreyPicture picture{2 * top.x + kGap, top.y + kGap + side.y};
    picture.pixels.assign(picture.width * picture.height, 255);
    Index left = 0;
    for (const Reader& read : {before, after}) {
        Volume from_above({1, shape.y, shape.x}, -std::numeric_limits<float>::infinity());
        Volume from_side({1, shape.z, shape.x}, -std::numeric_limits<float>::infinity());
        const Blocks slabs{shape, {16, 128, shape.x}};
        Spare spare;
        for (Index i = 0; i < slabs.count(); ++i) {
            const View slab = spare.view(slabs[i].shape);
            read(origin + slabs[i].origin, slab);
            for_each_point(slab.shape, [&, first = slabs[i].origin](const Point& at) {
                for (float* peak : {&from_above[{0, first.y + at.y, at.x}], &from_side[{0, first.z + at.z, at.x}]})
                    *peak = std::max(*peak, slab[at]);
            });
        }
        const DisplayRange range = display_range(from_above, 0.001);
        paste(from_above, range, {0, 0, left}, top, picture);
        paste(from_side, range, {0, top.y + kGap, left}, side, picture);
        left += top.x + kGap;
    }
    return encode_png({.shape = {1, picture.height, picture.width}, .type = SampleType::Uint8},
                      std::as_bytes(std::span(picture.pixels)));
}

}  // namespace parfocal
