#include "app/python/arrays.h"

#include <fmt/format.h>

namespace parfocal::python {

std::shared_ptr<Source> source_of(const AnyArray& array, ImageInfo info) {
    const auto size = [&](std::size_t axis) { return static_cast<Index>(array.shape(axis)); };
    info.times = size(0);
    info.channels = size(1);
    info.shape = {size(2), size(3), size(4)};
    if (!info.channel_names.empty() && std::ssize(info.channel_names) != info.channels) {
        throw Error(Fault::Usage,
                    fmt::format("{} has {} channels and {} names for them.", info.name, info.channels,
                                info.channel_names.size()),
                    "The channels are its fourth axis from the end.");
    }
    const auto is_own = [&](SampleType type) {
        return visit_type(type, [&]<class T>(T) { return array.dtype() == nanobind::dtype<T>(); });
    };
    for (info.type = SampleType::Uint8; !is_own(info.type);
         info.type = static_cast<SampleType>(static_cast<int>(info.type) + 1)) {
        if (info.type == SampleType::Float64) throw Error(Fault::Usage, info.name + " does not hold real numbers.");
    }
    ArraySource::Strides strides{};
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        strides.at(axis) = array.stride(axis) * sample_bytes(info.type);
    return std::make_shared<ArraySource>(
        info, std::shared_ptr<const void>(std::make_shared<AnyArray>(array), array.data()), strides);
}

}  // namespace parfocal::python
