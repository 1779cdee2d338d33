#include "ui/model/colours.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace parfocal::ui {

QStringList lut_names() { return {"Grey", "Fire", "Green", "Magenta", "Cyan", "Yellow", "Red", "Blue"}; }

Lut default_lut(Index channel, Index channels) {
    return channels == 1 ? Lut::Grey : static_cast<Lut>(static_cast<Index>(Lut::Green) + channel % 6);
}

std::uint32_t Look::colour(double level) const {
    constexpr std::array<std::uint32_t, 8> kEnds{0xFFFFFF, 0xFFFFFF, 0x00FF00, 0xFF00FF,
                                                 0x00FFFF, 0xFFFF00, 0xFF0000, 0x2050FF};
    constexpr std::array<std::uint32_t, 9> kFire{0x000000, 0x1C00A0, 0x7400DC, 0xB20078, 0xDE3210,
                                                 0xFF7C00, 0xFFB800, 0xFFF040, 0xFFFFFF};
    double share = std::pow(std::clamp(level, 0.0, 1.0), gamma);
    std::uint32_t from = 0;
    std::uint32_t to = kEnds[static_cast<std::size_t>(lut)];
    if (lut == Lut::Fire) {
        share *= kFire.size() - 1;
        const std::size_t stop = std::min(static_cast<std::size_t>(share), kFire.size() - 2);
        share -= static_cast<double>(stop);
        from = kFire[stop];
        to = kFire[stop + 1];
    }
    std::uint32_t mixed = 0;
    for (const int shift : {16, 8, 0})
        mixed |= static_cast<std::uint32_t>(std::lround(std::lerp(from >> shift & 255, to >> shift & 255, share)))
                 << shift;
    return mixed;
}

}  // namespace parfocal::ui
