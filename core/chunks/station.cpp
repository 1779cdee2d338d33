#include "core/chunks/station.h"

namespace parfocal {

std::shared_ptr<DeviceWorkspace> Station::lease(const Problem& problem) {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [&] { return holders_ == 0 || problem == problem_; });
    if (!workspace_ || problem != problem_) {
        rest();  // First, so that two never hold memory at once.
        workspace_ = backend_->create(problem);
        problem_ = problem;
        bytes_ = workspace_->bytes();
    }
    peak_ = std::max<std::uint64_t>(peak_, bytes_);
    ++holders_;
    lock.unlock();
    return {workspace_.get(), [this](DeviceWorkspace*) {
                const std::scoped_lock releasing(mutex_);
                --holders_;
                released_.notify_all();
            }};
}

std::unique_lock<std::mutex> Station::take_turn(int tray) {
    std::unique_lock lock(computing_);
    workspace_->use(tray);
    return lock;
}

void Station::rest() {
    workspace_.reset();
    bytes_ = 0;
}

}  // namespace parfocal
