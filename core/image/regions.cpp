#include "core/image/regions.h"

namespace parfocal {

Blocks Blocks::runs(const Shape& whole, Index most) {
    const Index x = std::min(whole.x, most);
    const Index y = std::min(whole.y, most / x);
    return {whole, {y == whole.y && x == whole.x ? std::min(whole.z, most / (y * x)) : 1, y, x}};
}

Blocks Blocks::bands(const Shape& whole) {
    const Index z = std::min<Index>(whole.z, 8);
    return {whole, {z, std::clamp<Index>((Index{1} << 18) / (z * whole.x), 1, whole.y), whole.x}};
}

Box Blocks::operator[](Index number) const {
    const Point place = point_at(number, counts());
    return overlap({{place.z * block.z, place.y * block.y, place.x * block.x}, block}, {{}, whole});
}

}  // namespace parfocal
