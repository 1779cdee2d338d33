#pragma once

#include <cmath>

#ifdef __MINGW32__
// Its header hides this from standard C++.
extern "C" double _jn(int order, double x);
#endif

namespace parfocal {

/// Of the first kind. std::cyl_bessel_j is missing from Apple's standard library.
inline double bessel_j(int order, double x) {
#ifdef _WIN32
    return _jn(order, x);
#else
    return jn(order, x);
#endif
}

}  // namespace parfocal
