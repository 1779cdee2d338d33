// The files of a result, and their names: the image, its record OUT.json, and with `check` its two maps.
#pragma once

#include <filesystem>
#include <mutex>

#include "core/image/image.h"
#include "core/io/writer.h"
#include "core/pipeline/plan.h"
#include "core/record/record.h"

namespace parfocal {

/// Gives `image` with `ending` in place of its extension, of which ".ome" is a part.
std::filesystem::path output_beside(const std::filesystem::path& image, const std::string& ending);
/// "cell.ome.tif" gives "cell_deconvolved.tif", beside it. An OME-Zarr gives another.
std::filesystem::path default_output(const std::filesystem::path& image);

/// Where the trust map and the residual of a result go.
std::array<std::filesystem::path, 2> check_outputs(const std::filesystem::path& result);
std::filesystem::path record_path(const std::filesystem::path& result);

/// All of them appear on publish(), or none does.
class ResultFiles final : public Sink {
public:
    /// Throws at once if one cannot be written, so that no run is wasted.
    ResultFiles(const std::filesystem::path& path, const ImageInfo& info, const OutputPolicy& policy,
                const Settings& settings = {});
    /// A filter's values are never scaled, and in a PNG they keep the type of the image.
    ResultFiles(const std::filesystem::path& path, const Plan& filter, const OutputPolicy& policy);

    void write(const VolumeId& id, const Reader& volume) override;
    void write_stored(const VolumeId& id, const Store& volume, const Monitor& monitor) override;
    void sync() override;
    void write_maps(const VolumeId& id, ConstView trust, ConstView residual);

    /// The files that hold the volumes until then, and how large all will be.
    std::vector<std::filesystem::path> partials() const;
    std::uint64_t bytes() const;

    /// Enters the output and its scale in `record`. `written` is called when nothing is left but to give the names.
    void publish(Record& record, const Monitor& monitor = {}, const std::function<void()>& written = {});

private:
    /// Returns the scale of each channel, or one if they are all alike.
    std::vector<double> write_spooled(const Monitor& monitor);

    ImageInfo info_;
    std::unique_ptr<ImageWriter> image_;
    OutputFile record_;
    /// For 16 bits, the volumes wait here until the brightest of each channel is known.
    std::optional<OutputFile> spool_;
    std::vector<std::unique_ptr<ImageWriter>> maps_;
    std::mutex mapping_;
    float white_ = 1;  ///< A PNG of 1, 2 or 4 bits is read as its numbers, and this factor keeps its white in 8 bits.
    std::atomic<bool> clipped_ = false;
};

/// Makes volumes the channels of one image, each with its middle voxel in the middle.
std::shared_ptr<Image> centred(const std::vector<Volume>& channels, const VoxelSize& voxel_um, const Json& record = {});
void save_psfs(const Source& psfs, const std::filesystem::path& path, const OutputPolicy& policy);
/// Gives the record of PSFs that lie off the middle by these `shifts` on purpose, or null if none does.
Json record_of_shifts(const std::vector<Zyx<double>>& shifts);

}  // namespace parfocal
