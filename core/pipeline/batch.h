// Runs one job over many images, for the command line and the window alike: what their results are called, and what
// they share.
#pragma once

#include "core/pipeline/batch_list.h"
#include "core/pipeline/to_file.h"

namespace parfocal {

class BatchRun {
public:
    /// Does the work for one image, usually by run_to_file().
    using Step = std::function<void(const Job& job, const Destination& destination)>;

    /// `job` needs no image. Results go into `folder` or else beside their images, with `ending` or else the usual one.
    /// They never get a name that is `taken`.
    BatchRun(Job job, std::filesystem::path folder, std::string ending, OutputPolicy policy,
             const std::vector<std::filesystem::path>& taken = {});

    /// Keeps every result from replacing that file.
    void protect(const std::filesystem::path& input);
    /// Names the result of the next image. Images of one name from several folders get different names.
    std::filesystem::path name_output(const BatchImage& image);
    /// Gives where to write a result of that name, with those of the protected files that it could replace.
    Destination destination(const std::filesystem::path& output) const;
    /// Opens the image and calls `step`. A failure is returned, so that the other images go on. A cancel is thrown.
    /// Another thread may use the functions above meanwhile. An image may have its `own` job in place of the batch's.
    std::optional<Error> run(const BatchImage& image, const Destination& destination, const Step& step,
                             const Monitor& monitor, const std::optional<Job>& own = {}) const;

private:
    struct LastHash;

    Job job_;
    std::filesystem::path folder_;
    std::string ending_;
    OutputPolicy policy_;
    /// Both are in lower case, since to Windows and macOS, and on a memory stick, names that differ only in case are
    /// one.
    std::set<std::string> taken_;
    std::multimap<std::string, std::filesystem::path> inputs_;
    std::shared_ptr<LastHash> hash_;
};

std::string batch_summary(Index done, Index failed);

}  // namespace parfocal
