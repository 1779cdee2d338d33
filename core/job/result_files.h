#pragma once

#include <filesystem>

#include "core/image/monitor.h"
#include "core/io/imagej_writer.h"
#include "core/job/job.h"

namespace parfocal {

/// `image` with `ending` in place of its extension, of which ".ome" is a part.
std::filesystem::path output_beside(const std::filesystem::path& image, const std::string& ending);
/// "cell.ome.tif" gives "cell_deconvolved.tif", beside it.
std::filesystem::path default_output(const std::filesystem::path& image);

/// Where the trust map and the residual of a result go.
std::array<std::filesystem::path, 2> check_outputs(const std::filesystem::path& result);

/// A result, its record OUT.json, and with `check` its two maps. All appear on publish(), or none does.
class ResultFiles final : public Sink {
public:
    /// Throws at once if one cannot be written, so that no run is wasted.
    ResultFiles(const std::filesystem::path& path, const ImageInfo& info, const OutputPolicy& policy,
                const Settings& settings = {});

    void write(const VolumeId& id, ConstView volume) override;
    void write_maps(const VolumeId& id, ConstView trust, ConstView residual);
    /// For run(), so that the maps arrive.
    Observer observer();
    /// Enters the output and its scale in `record`. A file in `also` is published with the rest.
    void publish(Record& record, std::vector<OutputFile*> also = {});

private:
    /// Returns the scale.
    double write_spooled();

    ImageInfo info_;
    ImageJWriter image_;
    OutputFile record_;
    /// For 16 bits, the volumes wait here until the brightest of all is known.
    std::optional<OutputFile> spool_;
    float peak_ = 0;
    std::optional<ImageJWriter> trust_, residual_;
    bool has_maps_ = false;
};

/// Saves volumes as the channels of one file, each with its middle voxel in the middle.
void save_centred(const std::vector<Volume>& channels, const VoxelSize& voxel_um, const std::filesystem::path& path,
                  const OutputPolicy& policy);

}  // namespace parfocal
