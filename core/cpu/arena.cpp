#include "core/cpu/arena.h"

#include <fmt/format.h>

#include <new>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "core/image/error.h"
#include "core/image/text.h"

namespace parfocal::cpu {

Arena::Arena(std::function<void(std::uint64_t)> before_allocation) : before_allocation_(std::move(before_allocation)) {}

void Arena::Free::operator()(float* block) const { ::operator delete(block, std::align_val_t{alignment}); }

float* Arena::allocate(Index floats) {
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    const std::size_t size = static_cast<std::size_t>(floats) * sizeof(float);
    const std::size_t alignment = size >= 2 * kHugePage ? kHugePage : 128;
    try {
        if (before_allocation_) before_allocation_(size);
        std::unique_ptr<float, Free> block(static_cast<float*>(::operator new(size, std::align_val_t{alignment})),
                                           Free{alignment});
        blocks_.push_back(std::move(block));
    } catch (const std::bad_alloc&) {
        throw Error(Fault::Resource,
                    fmt::format("The computer ran out of memory: {} more were refused after {}.", format_bytes(size),
                                format_bytes(bytes_)),
                    "Close other programs, or crop the image or the PSF.");
    }
#ifdef __linux__
    // The Z pass touches every plane for each few points, which overruns the TLB with small pages. Only a hint.
    if (alignment == kHugePage) madvise(blocks_.back().get(), size, MADV_HUGEPAGE);
#endif
    bytes_ += size;
    return blocks_.back().get();
}

}  // namespace parfocal::cpu
