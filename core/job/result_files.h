#pragma once

#include <filesystem>

#include "core/image/monitor.h"
#include "core/io/imagej_writer.h"
#include "core/job/record.h"

namespace parfocal {

/// `image` with `ending` in place of its extension, of which ".ome" is a part.
std::filesystem::path output_beside(const std::filesystem::path& image, const std::string& ending);
/// "cell.ome.tif" gives "cell_deconvolved.tif", beside it.
std::filesystem::path default_output(const std::filesystem::path& image);

/// A result and its record, OUT and OUT.json. Both appear on publish(), or neither does.
class ResultFiles final : public Sink {
public:
    /// Throws at once if either cannot be written, so that no run is wasted.
    ResultFiles(const std::filesystem::path& path, const ImageInfo& info, const OutputPolicy& policy);

    void write(const VolumeId& id, ConstView volume) override { image_.write(id, volume); }
    /// Enters the output in `record`. A file in `also` is published with the two.
    void publish(Record& record, std::vector<OutputFile*> also = {});

private:
    ImageJWriter image_;
    OutputFile record_;
};

/// Saves a result that is held in memory.
void save_result(const Source& result, Record record, const std::filesystem::path& path, const OutputPolicy& policy,
                 const Monitor& monitor = {});

}  // namespace parfocal
