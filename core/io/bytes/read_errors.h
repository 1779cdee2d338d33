// Holds the errors with which any reader refuses a file, and the limits past which it does. Those lie far above real
// files, and docs/formats.md states them.
#pragma once

#include <string>

#include "core/base/error.h"
#include "core/base/shape.h"

namespace parfocal {

constexpr Index kLongestAxis = Index{1} << 20;
constexpr Index kMostChannels = 10'000;
constexpr Index kMostSeries = 100'000;
constexpr Index kMostPieces = 2'000'000;                           ///< Pieces are pages, frames, subblocks or files.
constexpr std::uint64_t kMostBlockBytes = std::uint64_t{1} << 31;  ///< A block is what is decoded as one.
constexpr std::uint64_t kMostMetadataBytes = 128 << 20;
constexpr int kDeepestMetadata = 64;

/// The file may be sound, so Bio-Formats is asked next.
class Unsupported : public Error {
public:
    using Error::Error;
};

/// `what` completes "NAME is ...".
inline Unsupported unsupported(const std::string& name, const std::string& what,
                               const std::string& remedy = "Export it as TIFF from the program that made it.") {
    return {Fault::File, name + " is " + what + ", which Parfocal cannot read by itself.", remedy};
}

/// `what` completes "NAME claims ...".
inline Error past_limit(const std::string& name, const std::string& what, const std::string& limit) {
    return {Fault::File, name + " claims " + what + "; the limit is " + limit + ".",
            "Split it into smaller files, or export it again if it is damaged."};
}

inline Error truncated(const std::string& name, const std::string& how, const std::string& details = {}) {
    return {Fault::File, name + " is truncated: " + how + ".",
            "It may still be being written, or a copy was interrupted. Copy or export it again.", details};
}

inline Error damaged(const std::string& name, const std::string& how, const std::string& details = {}) {
    return {Fault::File, name + " is damaged: " + how + ".", "Export it again from the original data.", details};
}

}  // namespace parfocal
