#include "core/devices/executor.h"

namespace parfocal {

std::shared_ptr<DeviceWorkspace> Executor::lease(const Problem& problem) {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [&] { return holders_ == 0 || problem == problem_; });
    if (!workspace_ || problem != problem_) {
        rest();  // This comes first, so that two workspaces never hold memory at once.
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

std::unique_lock<std::mutex> Executor::take_turn(int slot) {
    std::unique_lock lock(computing_);
    workspace_->use(slot);
    return lock;
}

void Executor::close() {
    rest();
    backend_.reset();
}

void Executor::rest() {
    workspace_.reset();
    bytes_ = 0;
}

}  // namespace parfocal
