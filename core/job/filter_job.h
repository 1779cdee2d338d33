#pragma once

#include "core/io/output_file.h"
#include "core/job/json.h"
#include "core/job/machine.h"
#include "core/job/make_filter.h"

namespace parfocal {

/// One filter over an image.
struct FilterJob {
    std::shared_ptr<const Source> image;
    FilterStep step;
    FilterImages images;
    Settings settings;  ///< Only those that is_for_filters() names count.
    std::filesystem::path scratch;
};

/// A job with its filter made and that filter's files read, for one run.
struct CheckedFilter {
    /// Throws unless the step suits the image.
    explicit CheckedFilter(FilterJob given);

    FilterJob job;
    std::unique_ptr<Filter> filter;
    ImageInfo result;
};

bool is_for_filters(const Setting& setting);

/// What a filter's run did. It is saved beside the result.
struct FilterRecord {
    FilterStep step;
    Settings settings;
    std::string input, output;
    Record::DeviceUse device;  ///< The last that worked.
    Index chunks = 0;          ///< Per volume.
    bool transformed = false;
    double seconds = 0;
    std::vector<Warning> warnings;
};

constexpr int kFilterRecordFormat = 1;

Json json_of(const FilterRecord& record);

/// Into a dense array with the sizes and the type of its result.
FilterRecord run_filter(const CheckedFilter& checked, Machine& machine, std::span<std::byte> result,
                        const Monitor& monitor = {});

/// The output and its record OUT.json appear only when complete. A PNG keeps the image's type.
FilterRecord filter_to_file(const FilterJob& job, Machine& machine, const std::filesystem::path& path,
                            OutputPolicy policy, const Monitor& monitor = {});

}  // namespace parfocal
