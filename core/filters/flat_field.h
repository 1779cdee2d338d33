#pragma once

#include "core/filters/filter.h"

namespace parfocal {

struct FlatOptions {
    bool keep_counts = false;  ///< Multiply by the divisor's mean.
    float fill = 0;            ///< Where the divisor is not positive.
};

/// (image - dark) / (flat - dark). `dark` may be null. Each has the image's Y and X, and one channel or the image's, or
/// this throws. Along Z and T it is averaged unless it is as long as the image.
std::unique_ptr<Filter> make_flat_field(const ImageInfo& image, std::shared_ptr<const Source> flat,
                                        std::shared_ptr<const Source> dark, const FlatOptions& options);

/// Divides each channel by the mean of all its planes. With a `sigma`, that mean is first divided by its own Gaussian
/// blur, so that only fine patterns are removed.
std::unique_ptr<Filter> make_double_flat_field(const ImageInfo& image, double sigma, const FlatOptions& options);

}  // namespace parfocal
