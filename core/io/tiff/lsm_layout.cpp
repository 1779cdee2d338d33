// A Zeiss LSM file is a TIFF whose pages hold all channels, with a structure of Zeiss's own in one tag.

#include "core/io/tiff/page_layout.h"

namespace parfocal {
namespace {

/// These are offsets in Zeiss's structure.
enum LsmField : std::uint16_t {
    kPlanes = 16,
    kChannels = 20,
    kTimes = 24,
    kDataType = 28,
    kSizeX = 40,
    kSizeY = 48,
    kSizeZ = 56,
    kScanType = 88,
    kInterval = 112,
    kColours = 108,
    kScanInfo = 124,
    kBands = 204,
    kPositions = 264,
    kTiles = 268,
};

void read_lsm_channels(const InputFile& file, std::uint64_t offset, Index channels, ImageInfo& info) {
    if (offset == 0 || !file.holds(offset, 24)) return;
    const Fields block(file.bytes_up_to(offset, std::min<Index>(file.fields(offset, 4).u32(0), 1 << 20)), file.name());
    if (block.size() < 24) return;
    for (Index c = 0; c < std::min(channels, block.u32(4)); ++c)
        info.colours.emplace_back(from_bgr(block.at<std::uint32_t>(block.u32(12) + 4 * c)));
    for (Index c = 0, at = block.u32(16); c < std::min(channels, block.u32(8)); ++c, at += 4 + block.u32(at))
        info.channel_names.push_back(block.text(at + 4, block.u32(at)));
}

/// Gives the middle of each channel's band in nm, which a spectral scan states nowhere else. Zero is for unknown.
std::vector<double> read_lsm_bands(const InputFile& file, std::uint64_t offset, Index channels) {
    std::vector<double> middles(channels);
    if (offset == 0 || !file.holds(offset, 4 + 16 * channels)) return middles;
    const Fields bands = file.fields(offset, 4 + 16 * channels);
    for (Index c = 0; c < channels && bands.i32(0) == channels; ++c)
        middles[c] = 1e9 * (bands.at<double>(4 + 16 * c) + bands.at<double>(12 + 16 * c)) / 2;
    return middles;
}

/// Reads the nested records of how the image was scanned: tracks, each with its detectors and its lasers.
class ScanInfo {
public:
    explicit ScanInfo(const Fields& records) {
        int depth = 0;
        for (std::uint64_t at = 0; at + 12 <= records.size() && (depth > 0 || at == 0);) {
            const auto id = records.at<std::uint32_t>(at);
            const Index type = records.u32(at + 4), size = records.u32(at + 8);
            if (at + 12 + size > records.size()) break;
            depth += id == 0xFFFFFFFF ? -1 : type == 0 ? 1 : 0;
            if (id == kObjective && type == 2) objective_ = records.text(at + 12, size);
            take(id, type == 4 && size == 4   ? static_cast<double>(records.i32(at + 12))
                     : type == 5 && size == 8 ? records.at<double>(at + 12)
                                              : 0);
            at += 12 + size;
        }
    }

    std::vector<Optics> optics(const std::vector<double>& bands) const {
        std::vector<std::pair<const Track*, Part>> used;
        for (const Track& track : tracks_) {
            for (const Part& detector : track.detectors) {
                if (track.used && detector.used) used.emplace_back(&track, detector);
            }
        }
        // All channels of a spectral scan come from one track, through one pinhole.
        if (used.size() != bands.size()) {
            const bool one_track = !used.empty() && used.front().first == used.back().first;
            used.assign(bands.size(), one_track
                                          ? std::pair(used.front().first, Part{.pinhole = used.front().second.pinhole})
                                          : std::pair<const Track*, Part>());
        }
        std::vector<Optics> all;
        for (const auto& [track, detector] : used) {
            const double band = detector.to > 0 ? (detector.from + detector.to) / 2 : bands[all.size()];
            Optics& optics = all.emplace_back(
                Optics{.modality = Modality::Confocal, .emission_nm = band, .pinhole_um = detector.pinhole});
            complete_from_objective(optics, objective_);
            for (const Part& laser : track != nullptr ? track->lasers : std::vector<Part>()) {
                const bool below = laser.from < band || band == 0;
                if (laser.used && (below ? laser.from > optics.excitation_nm : track->lasers.size() == 1))
                    optics.excitation_nm = laser.from;
            }
            if (optics.excitation_nm > std::max(band, kShortestPulsedLaser)) optics.modality = Modality::TwoPhoton;
        }
        return all;
    }

private:
    static constexpr std::uint32_t kObjective = 0x10000004;

    struct Part {
        bool used = false;
        double from = 0, to = 0, pinhole = 0;
    };
    struct Track {
        bool used = false;
        std::vector<Part> detectors, lasers;
    };

    /// The top byte of an id tells the kind of block, and the rest the field.
    void take(std::uint32_t id, double value) {
        if (id == 0x40000000) tracks_.emplace_back();
        if (tracks_.empty()) return;
        Track& track = tracks_.back();
        if (id == 0x40000006) track.used = value != 0;
        if (id >> 24 != 0x70 && id >> 24 != 0x90) return;
        std::vector<Part>& parts = id >> 24 == 0x70 ? track.detectors : track.lasers;
        if ((id & 0xFFFFFF) == 0 && parts.size() < 100) parts.emplace_back();
        if (parts.empty()) return;
        if (id == 0x7000000B || id == 0x90000004) parts.back().used = value != 0;
        if (id == 0x70000022 || id == 0x90000003) parts.back().from = value;
        if (id == 0x70000023) parts.back().to = value;
        if (id == 0x70000009) parts.back().pinhole = value;
    }

    std::string objective_;
    std::vector<Track> tracks_;
};

}  // namespace

std::optional<PageLayout> read_lsm_layout(const TiffFile& file, const Series& series) {
    const TiffDirectory directory = file.directory(0);
    if (!directory.has(kLsmTag)) return std::nullopt;
    const InputFile& input = file.input();
    // Older versions end sooner, and what they lack reads as zero.
    std::string bytes = input.bytes(directory.pointer(kLsmTag),
                                    std::clamp<Index>(input.fields(directory.pointer(kLsmTag), 8).i32(4), 0, 512));
    bytes.resize(512);
    const Fields lsm(bytes, file.name());
    const Index scan = lsm.u16(kScanType);
    if (scan != 0 && scan != 3 && scan != 6 && scan != 7)
        throw unsupported(file.name(), "a Zeiss LSM file of a line, spline or point scan");

    PageLayout layout{.info = info_for(input, "Zeiss LSM"), .colour_samples = false};
    ImageInfo& info = layout.info;
    AxisOrder axes(file.name());
    axes.add('Z', std::max<Index>(lsm.i32(kPlanes), 1));
    axes.add('T', std::max<Index>(lsm.i32(kTimes), 1));
    for (const LsmField field : {kPositions, kTiles}) axes.add('S', std::max<Index>(lsm.i32(field), 1));
    // Their strips were written in another order than their pages, which leaves the wrapped offsets open.
    if (input.size() > UINT32_MAX && axes.size('S') > 1 && axes.size('T') > 1)
        throw unsupported(file.name(), "a Zeiss LSM file of over 4 GB with positions and time points");
    const std::vector<Index> pages = file.full_pages();
    layout.take_in_order(axes, file, pages, choose_series(info, axes.size('S'), series));

    const auto length = [&](LsmField field) { return voxel_length(lsm.at<double>(field), "m"); };
    info.calibration.voxel_um = {length(kSizeZ), length(kSizeY), length(kSizeX)};
    if (info.times > 1) info.calibration.frame_interval = lsm.at<double>(kInterval);
    const PageFormat& format = file.format(pages.front());
    info.bit_depth = lsm.i32(kDataType) == 2 ? 12 : format.bits;
    read_lsm_channels(input, lsm.u32(kColours), format.samples, info);
    const Index scan_info = lsm.u32(kScanInfo);
    info.optics = ScanInfo({scan_info != 0 ? input.bytes_up_to(scan_info, 1 << 20) : "", file.name()})
                      .optics(read_lsm_bands(input, lsm.u32(kBands), format.samples));
    return layout;
}

}  // namespace parfocal
