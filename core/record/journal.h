// Lets an interrupted run go on. The journal is the hidden folder beside an output in which that is made, and the list
// of what is safely there. Whenever the process ends, the list names only work that is complete. docs/stored-files.md
// gives the format.
#pragma once

#include <map>
#include <mutex>

#include "core/base/file.h"
#include "core/base/system.h"
#include "core/record/checksums.h"
#include "core/record/json.h"
#include "core/tiling/blend.h"

namespace parfocal {

/// How far a volume in chunks has come.
struct Checkpoint {
    bool blended = false;
    Index iteration = 0;  ///< Exact chunks have done this many.
    Tiling tiling;        ///< Blended chunks are cut like this.
    CrossFade blend;
};

/// What an interrupted run has left.
struct Interrupted : Recipe {
    Index finished = 0, volumes = 0;
    double seconds = 0;  ///< The work that is kept took this long.
};

/// What was left is not of this job, or is damaged.
class CannotResume : public Error {
public:
    using Error::Error;
};

/// Safe to use from several threads.
class Journal {
public:
    static std::filesystem::path folder_for(const std::filesystem::path& output);
    /// Gives nothing if there is none, or it cannot be read.
    static std::optional<Interrupted> find(const std::filesystem::path& output);

    /// Takes the folder, unless another run has it. With `resume`, what it holds is kept, and must be this job's.
    Journal(const std::filesystem::path& output, const Job& job, bool resume, const Monitor& monitor);
    /// Removes the folder unless it holds work.
    ~Journal();
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;

    const std::filesystem::path& folder() const { return folder_; }
    const Checksums& checksums() const { return checksums_; }

    /// Throws unless the disk can take the rest of the outputs, the checkpoints and `more`.
    void require_room(const Layout& layout, std::uint64_t more) const;
    /// `partials` are the files that hold the finished volumes, and will take `bytes`.
    void expect(const std::vector<std::filesystem::path>& partials, std::uint64_t bytes);

    std::vector<Record::Solved> finished() const;
    /// Call this once the volume is in `sink`. It is listed now or soon, so that waiting for the disk takes little
    /// time.
    void finish(const Record::Solved& solved, Sink& sink);
    /// Lists all that is finished.
    void commit(Sink& sink);
    bool holds_work() const;

    std::vector<Warning> warnings() const;
    void remember(const std::vector<Warning>& warnings);

    std::optional<Checkpoint> checkpoint(const VolumeId& id) const;
    /// Gives those that the checkpoint of a volume was made with.
    std::optional<Estimates> estimates(const VolumeId& id) const;
    void load(const VolumeId& id, const std::vector<Store>& state, const Monitor& monitor) const;
    /// Whether that takes only a small share of the `seconds` of work that it would secure.
    bool worth_saving(const std::vector<Store>& state, double seconds) const;
    void save(const Record::Solved& volume, const Checkpoint& checkpoint, const std::vector<Store>& state,
              const Monitor& monitor);

    /// Notes that every output is written out, and only lacks its name.
    void mark_complete();
    bool complete() const { return complete_; }
    /// Removes the folder, once the outputs have their names.
    void close();

private:
    bool take_lock();
    void adopt(const Json& state, const Monitor& monitor);
    void clear();
    /// The caller holds the mutex.
    void write_state() const;

    std::string name_;
    std::filesystem::path folder_;
    const Job& job_;
    Checksums checksums_{job_};
    std::optional<File> lock_;
    mutable std::mutex mutex_;
    Json state_;
    std::vector<Record::Solved> unlisted_;
    std::uint64_t output_bytes_ = 0;
    bool complete_ = false;
    double earlier_seconds_ = 0;
    Stopwatch since_start_, since_commit_;
    double commit_seconds_ = 0;
    double disk_pace_ = 2e-9;  ///< A byte of a checkpoint takes this many seconds.
};

/// Throws unless the run of `name` that stored `begun` can go on with `settings`. `same_inputs` compares the files.
/// `start_over` says, in the words of the front end, what the user can do instead.
void require_same_job(const Json& begun, const Settings& settings,
                      const std::function<bool(const Recipe&)>& same_inputs, const std::string& name,
                      const std::string& start_over);

/// Gives null if the file is not there, or is not JSON.
Json load_json(const std::filesystem::path& path);
/// Replaces the file in one step, so that it is never seen half written. With `sync`, it outlasts a power cut.
void save_json(const std::filesystem::path& path, const Json& json, const std::string& name, bool sync = true);

}  // namespace parfocal
