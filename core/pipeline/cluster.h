// The tasks of a run whose volumes, or chunks, go to several processes that share a disk. Dask only schedules them.
// Any task may run twice or late, since a worker may die with its result. Each returns its record, and keeps it in the
// run's work folder, from which an interrupted run is resumed. docs/stored-files.md gives the format.
#pragma once

#include "core/io/zarr/zarr_writer.h"
#include "core/pipeline/run.h"

namespace parfocal {

/// The estimates pass between tasks as the record of a run that has one volume.
Estimates estimates_in(const Json& record);

class ClusterRun {
public:
    /// `job` has the devices of the `worker` that this is made on. `token` differs from one run to the next.
    ClusterRun(Job job, std::filesystem::path output, const std::string& token, bool overwrite, std::string worker);

    /// Makes the work folder, or with `resume` takes over that of an interrupted run. `stamps` change with the inputs.
    void prepare(const std::vector<std::string>& stamps, bool resume) const;
    /// `previous` is what this gave for the time point before, and null for the first.
    Json estimate(const VolumeId& id, const Json& previous, Machine& machine, const Monitor& monitor) const;
    /// `estimated` is what estimate() gave. It may be null for an image with one time point.
    Json solve(const VolumeId& id, const Json& estimated, Machine& machine, const Monitor& monitor) const;

    /// These three take the place of solve() for a volume whose blended chunks go to several workers. The second
    /// cross-fades `chunks` into a block of whole Zarr chunks, and the third takes all that the other two gave.
    Json solve_chunk(const VolumeId& id, const Json& estimated, const Box& chunk, View out, Machine& machine,
                     const Monitor& monitor) const;
    Json write_block(const VolumeId& id, const Tiling& tiling, const Box& block,
                     const std::map<Index, ConstView>& chunks) const;
    Json finish_chunks(const VolumeId& id, const Json& estimated, const Tiling& tiling, const Json& chunks,
                       const Json& blocks) const;

    /// Takes the records of all volumes in their order, and gives the output its name.
    Json publish(const Json& volumes) const;

private:
    /// Adds the smoothing that all volumes share, if the settings ask for one.
    Job sharing_job_of(const VolumeId& id, Machine& machine, const Monitor& monitor) const;
    Json signed_json(Record record) const;
    ZarrWriter open_result() const;
    /// Gives the record that is kept for that stage of the volume. If there is none yet, `make` makes it.
    Json once(const char* stage, const VolumeId& id, const std::function<Json()>& make) const;
    /// Gives the result's record if this run has nothing left to do, and otherwise null.
    Json published() const;
    bool is_finished(const VolumeId& id) const;

    Job job_;
    std::filesystem::path output_;
    std::filesystem::path
        folder_;  ///< Each run has its own, so that a task left over from another cannot write into it.
    OutputPolicy policy_;
    std::string worker_;
};

}  // namespace parfocal
