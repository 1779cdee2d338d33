#pragma once

#include <exception>
#include <functional>
#include <list>
#include <thread>

#include "core/chunks/station.h"
#include "core/image/image_info.h"

namespace parfocal {

struct ChunkMark {
    enum class State : std::uint8_t { Waiting, Running, Done };

    State state = State::Waiting;
    int device = -1;  ///< That has or had it, if one did in this run.

    bool operator==(const ChunkMark&) const = default;
};

/// The chunks of one volume, in the pass that is under way.
struct ChunkMarks {
    VolumeId id;
    std::vector<ChunkMark> chunks;

    bool operator==(const ChunkMarks&) const = default;
};

/// Devices that take their work from one queue. Each tray of each has a thread.
class Crew {
public:
    struct Member {
        Station* station;
        int trays = 1;
        double pace = 0;  ///< Seconds for a unit of work, until that has been measured.
    };

    /// Who does a task.
    struct Hand {
        Station& station;
        int device, tray;
    };

    /// Tasks that are alike.
    struct Order {
        ChunkMarks marks;
        std::vector<Index> chunks;  ///< The one that each task is for.
        double work = 1;            ///< Of one task.
        Index later = 0;            ///< How many such tasks will follow without a pause.
        std::function<void(Index task, const Hand&)> task;
        std::function<void()> on_queued;  ///< Optional.
    };

    explicit Crew(std::vector<Member> members);
    ~Crew();
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;

    int size() const { return static_cast<int>(members_.size()); }

    /// Returns when all its tasks are done. Several threads may call it, and are served in turn.
    /// After any failure no task is begun, and every call throws.
    void run(const Order& order);

    /// Only the first failure is kept: the others follow from it.
    void fail(const std::exception_ptr& thrown, int device = -1);
    bool failed() const { return failed_; }
    /// These two once all threads that might fail have ended.
    std::exception_ptr failure() const { return failure_; }
    /// On which the failure came about, or -1.
    int culprit() const { return culprit_; }

    /// Of the oldest order that is under way, or else of the last.
    ChunkMarks marks() const;
    Index tasks_done(int device) const;

private:
    struct Queued {
        const Order& order;
        ChunkMarks marks;
        Index next = 0, running = 0;

        Index waiting() const { return std::ssize(order.chunks) - next; }
    };

    void serve(int device, int tray);
    /// Null if there is none, or the others would be done with all the rest before this device were with one.
    Queued* next_for(int device);
    void stop();

    std::vector<Member> members_;
    std::vector<Index> done_;
    std::list<Queued> queue_;
    ChunkMarks last_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<bool> failed_ = false;
    std::exception_ptr failure_;
    int culprit_ = -1;
    bool stopping_ = false;
    std::vector<std::thread> threads_;
};

}  // namespace parfocal
