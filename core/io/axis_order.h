#pragma once

#include <string>
#include <vector>

#include "core/image/image_info.h"

namespace parfocal {

/// The axes along which a file lays out its samples, pages or frames. Their names are T, C, Z, Y, X, and S for the
/// series. Axes that share a name count as one, the first added running fastest.
class AxisOrder {
public:
    /// `file` is for messages. `unit` is the stride of the fastest axis.
    explicit AxisOrder(std::string file, Index unit = 1) : file_(std::move(file)), span_(unit) {}

    /// Slower than all that are there.
    void add(char name, Index size) { add(name, size, span_); }
    /// Throws if the size is none, or the offsets would overflow.
    void add(char name, Index size, Index stride);

    Index size(char name) const;
    /// How many elements all axes make.
    Index count() const { return count_; }
    Index offset(char name, Index at) const;
    Index offset(const VolumeId& id, Index z = 0) const {
        return offset('T', id.t) + offset('C', id.c) + offset('Z', z);
    }
    /// Of Z, Y and X, each of which may be there only once.
    Point strides() const;
    /// Sets the sizes of T, C, Z, Y and X.
    void describe(ImageInfo& info) const;

private:
    struct Step {
        char name;
        Index size, stride;
    };

    std::string file_;
    std::vector<Step> steps_;
    Index span_, count_ = 1;
};

}  // namespace parfocal
