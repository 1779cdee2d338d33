#include "core/io/axes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/io/file_source.h"

namespace parfocal {
namespace {

/// A size of zero stands for the size that is left to be worked out.
using NamedSizes = std::vector<std::pair<char, Index>>;

std::optional<NamedSizes> sizes_in(std::string_view text) {
    NamedSizes axes;
    for (const char letter : lower_case(text)) {
        if (const std::size_t axis = std::string_view("tcz").find(letter); axis != std::string_view::npos) {
            if (std::ranges::count(axes, "TCZ"[axis], &NamedSizes::value_type::first) > 0) return std::nullopt;
            axes.emplace_back("TCZ"[axis], 0);
        } else if (letter >= '0' && letter <= '9' && !axes.empty()) {
            Index& size = axes.back().second;
            size = 10 * size + (letter - '0');
            if (size < 1 || size > kLongestAxis) return std::nullopt;
        } else if (letter != ',' && letter != ' ' && letter != '=') {
            return std::nullopt;
        }
    }
    const auto open = std::ranges::count(axes, 0, &NamedSizes::value_type::second);
    return !axes.empty() && (open <= 1 || open == 3) ? std::optional(axes) : std::nullopt;
}

/// Returns the order of the new axes over the planes of `file`, which are numbered by T, C and Z.
AxisOrder order_for(NamedSizes axes, const ImageInfo& file, const AxesFix& text) {
    const Index planes = file.volumes() * file.shape.z;
    if (std::ranges::count(axes, 0, &NamedSizes::value_type::second) == 3)
        axes = {{axes[0].first, file.times}, {axes[1].first, file.channels}, {axes[2].first, file.shape.z}};
    Index given = 1;
    for (const auto& [name, size] : axes) given *= std::max<Index>(size, 1);
    AxisOrder order(file.name);
    for (auto axis = axes.rbegin(); axis != axes.rend() && planes % given == 0; ++axis)
        order.add(axis->first, axis->second > 0 ? axis->second : planes / given);
    if (order.count() == planes && planes % given == 0) return order;
    throw Error(Fault::Usage, fmt::format("The {} planes of {} cannot be dealt out as {}.", planes, file.name, text),
                "Give sizes that divide their number.");
}

ImageInfo with_order(ImageInfo info, const AxisOrder& order) {
    const ImageInfo file = info;
    info.times = order.size('T');
    info.channels = order.size('C');
    info.shape.z = order.size('Z');
    check_sizes(info);
    // What the file says of an axis holds only while that axis stays what it was.
    const bool was_one_stack = file.volumes() == 1 && file.shape.z > 1;
    if (!was_one_stack && (file.shape.z == 1 || order.offset('Z', 1) != 1)) {
        info.calibration.voxel_um.z.reset();
        info.step_may_be_one = false;
        info.skew.reset();
    }
    if (info.times != file.times || (info.times > 1 && order.offset('T', 1) != file.channels * file.shape.z))
        info.calibration.frame_interval.reset();
    if (info.channels != file.channels || (info.channels > 1 && order.offset('C', 1) != file.shape.z)) {
        info.channel_names.clear();
        info.colours.clear();
        if (!file.optics.empty()) info.optics.assign(info.channels, file.optics.front());
        for (Optics& optics : info.optics) optics.emission_nm = optics.excitation_nm = std::nullopt;
    }
    std::erase_if(info.warnings, [](const Warning& warning) { return warning.code == "axes-assumed"; });
    return info;
}

class ReorderedSource final : public Source {
public:
    ReorderedSource(std::unique_ptr<Source> file, AxisOrder order)
        : file_(std::move(file)), order_(std::move(order)), info_(with_order(file_->info(), order_)) {}

    const ImageInfo& info() const override { return info_; }
    Shape block() const override { return {1, file_->block().y, file_->block().x}; }
    std::uint64_t block_bytes() const override { return file_->block_bytes(); }
    std::string sha256(const Monitor& monitor) const override { return file_->sha256(monitor); }

    void read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const override {
        const ImageInfo& own = file_->info();
        const std::size_t plane_bytes = samples.size() / box.shape.z;
        for (Index z = 0; z < box.shape.z; ++z) {
            const Index plane = order_.offset(id, box.origin.z + z);
            file_->read_samples(own.volume(plane / own.shape.z),
                                {{plane % own.shape.z, box.origin.y, box.origin.x}, {1, box.shape.y, box.shape.x}},
                                samples.subspan(z * plane_bytes, plane_bytes));
        }
    }

private:
    std::unique_ptr<Source> file_;
    AxisOrder order_;
    ImageInfo info_;
};

}  // namespace

std::optional<AxesFix> parse_axes(std::string_view text) {
    if (lower_case(text) == "auto") return AxesFix();
    const std::optional<NamedSizes> axes = sizes_in(text);
    if (!axes) return std::nullopt;
    AxesFix plain;
    for (const auto& [name, size] : *axes) plain += name + (size > 0 ? std::to_string(size) : "");
    return plain;
}

std::string format_axes(const AxesFix& axes) { return axes.empty() ? "auto" : axes; }

std::unique_ptr<Source> with_axes(std::unique_ptr<Source> source, const AxesFix& axes) {
    if (axes.empty()) return source;
    AxisOrder order = order_for(sizes_in(axes).value(), source->info(), axes);
    return std::make_unique<ReorderedSource>(std::move(source), std::move(order));
}

}  // namespace parfocal
