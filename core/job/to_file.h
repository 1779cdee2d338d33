#pragma once

#include "core/io/output_file.h"
#include "core/job/job.h"

namespace parfocal {

struct Destination {
    std::filesystem::path path;
    OutputPolicy policy;
    /// Go on with what an interrupted run has left. With nothing left, it starts afresh.
    bool resume = false;
    /// Optional: the last word on the record, before it is saved.
    std::function<void(Record&)> amend;
};

/// Runs a job from disk to disk. If that fails or is cancelled, the work so far stays in a hidden folder beside the
/// output. Gives nothing if the run that was to be resumed had already written its result and its record.
std::optional<Record> run_to_file(const Job& job, Machine& machine, const Destination& destination,
                                  const Monitor& monitor = {}, Observer observer = {});

}  // namespace parfocal
