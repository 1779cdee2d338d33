#include "core/estimate/resources.h"

#include "core/cpu/cpu_backend.h"

namespace parfocal {

std::unique_ptr<Backend> Resources::on_card(const Problem& problem, int at_once) {
    std::unique_ptr<Backend> sibling = card != nullptr ? card->sibling() : nullptr;
    const std::optional<Problem> fitted = sibling ? sibling->fit(problem) : std::nullopt;
    if (!fitted) return nullptr;
    const std::uint64_t bytes = at_once * sibling->memory(*fitted).total;
    if (bytes > room) return nullptr;
    taken = std::max(taken, bytes);
    return sibling;
}

std::unique_ptr<Backend> Resources::backend_for(const Problem& problem, int at_once) {
    std::unique_ptr<Backend> sibling = on_card(problem, at_once);
    return sibling ? std::move(sibling) : cpu::make_backend({std::max(threads / at_once, 1)});
}

}  // namespace parfocal
