#include "core/pipeline/batch.h"

#include <fmt/format.h>

#include <mutex>

#include "core/base/text.h"
#include "core/io/open.h"
#include "core/io/writer.h"
#include "core/pipeline/result_files.h"

namespace parfocal {
namespace fs = std::filesystem;

/// The series of one file follow each other, and hashing the whole file for each would take longer than restoring them.
struct BatchRun::LastHash {
    std::mutex mutex;
    std::vector<std::string> files;
    std::string sha256;
};

namespace {

/// Is the same as another source, but for who works out its hash.
class HashedSource final : public Source {
public:
    using Hash = std::function<std::string(const Source&, const Monitor&)>;

    HashedSource(std::shared_ptr<const Source> source, Hash hash)
        : source_(std::move(source)), hash_(std::move(hash)) {}

    const ImageInfo& info() const override { return source_->info(); }
    void read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const override {
        source_->read_samples(id, box, samples);
    }
    Shape block() const override { return source_->block(); }
    std::uint64_t block_bytes() const override { return source_->block_bytes(); }
    std::string sha256(const Monitor& monitor) const override { return hash_(*source_, monitor); }

private:
    std::shared_ptr<const Source> source_;
    Hash hash_;
};

/// Gives the same text for all names of one file.
std::string identity_of(const fs::path& path) {
    std::error_code unknown;
    return lower_case(to_utf8(fs::weakly_canonical(fs::absolute(path), unknown)));
}

}  // namespace

BatchRun::BatchRun(Job job, fs::path folder, std::string ending, OutputPolicy policy,
                   const std::vector<fs::path>& taken)
    : job_(std::move(job)),
      folder_(std::move(folder)),
      ending_(std::move(ending)),
      policy_(std::move(policy)),
      hash_(std::make_shared<LastHash>()) {
    for (const fs::path& path : taken) taken_.insert(lower_case(to_utf8(path)));
    job_.batch = std::make_shared<PsfCache>();
    if (job_.settings.same_smoothing) job_.choices = std::make_shared<Choices>();
}

void BatchRun::protect(const fs::path& input) {
    if (const std::string identity = identity_of(input); inputs_.count(identity) < 8) inputs_.emplace(identity, input);
}

fs::path BatchRun::name_output(const BatchImage& image) {
    const std::string format = ending_.empty() ? format_ending(default_output(image.path)) : ending_;
    for (int copy = 1;; ++copy) {
        const fs::path beside = output_beside(
            image.path, fmt::format("{}_deconvolved{}{}", series_suffix(image.chosen_in(job_.settings).series),
                                    copy > 1 ? fmt::format("_{}", copy) : "", format));
        fs::path output = folder_.empty() ? beside : folder_ / beside.filename();
        if (taken_.insert(lower_case(to_utf8(output))).second) return output;
    }
}

// Checking each result against every input would take a time that grows with the square of their number.
Destination BatchRun::destination(const fs::path& output) const {
    Destination made{output, policy_};
    const auto protect_all = [&](auto entry, const auto& belongs) {
        for (; entry != inputs_.end() && belongs(entry->first); ++entry) made.policy.inputs.push_back(entry->second);
    };
    // The record, the maps and the contents of a Zarr store all begin like the result.
    const std::string start = identity_of(output_beside(output, ""));
    protect_all(inputs_.lower_bound(start), [&](const std::string& name) { return name.starts_with(start); });
    for (fs::path folder = to_path(identity_of(output)); folder.has_relative_path(); folder = folder.parent_path())
        protect_all(inputs_.lower_bound(to_utf8(folder)),
                    [&](const std::string& name) { return name == to_utf8(folder); });
    return made;
}

std::optional<Error> BatchRun::run(const BatchImage& image, const Destination& destination, const Step& step,
                                   const Monitor& monitor, const std::optional<Job>& own) const try {
    Job job = own.value_or(job_);
    std::tie(job.batch, job.choices) = std::tie(job_.batch, job_.choices);
    job.settings = image.chosen_in(job.settings);
    job.image = image.open(job.settings, monitor);
    // The hash of a Zarr store is that of one series.
    if (image.series && !is_zarr(image.path)) {
        job.image =
            std::make_shared<HashedSource>(job.image, [last = hash_](const Source& source, const Monitor& asking) {
                const std::scoped_lock lock(last->mutex);
                if (last->files != source.info().files) last->sha256 = source.sha256(asking);
                last->files = source.info().files;
                return last->sha256;
            });
    }
    step(job, destination);
    return std::nullopt;
} catch (...) {
    Error error = as_error(std::current_exception());
    if (error.fault() == Fault::Cancelled)
        throw Error(Fault::Cancelled, error.cause(), "The results so far are kept: add --resume to go on.");
    return error;
}

std::string batch_summary(Index done, Index failed) {
    return fmt::format("Batch finished: {} done, {} failed.", done, failed);
}

}  // namespace parfocal
