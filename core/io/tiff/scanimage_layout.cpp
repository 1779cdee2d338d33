// ScanImage writes its settings as lines of MATLAB into the first page. Its pages run through the channels, then the
// frames that are taken of one slice, then the slices, and then the volumes.
#include <tiff.h>

#include <cmath>

#include "core/io/tiff/page_layout.h"

namespace parfocal {
namespace {

class ScanImageHeader {
public:
    explicit ScanImageHeader(std::string text) : text_(std::move(text)) {}

    /// Gives the value of the first of these keys that is there, whatever stands before the key.
    std::string_view text(std::initializer_list<const char*> keys) const {
        for (const std::string key : keys) {
            for (std::size_t at = 0; (at = text_.find(key, at)) != std::string::npos; at += key.size()) {
                const std::string_view rest = std::string_view(text_).substr(at + key.size(), 1000);
                const std::string_view line = trim(rest.substr(0, rest.find_first_of("\r\n")));
                if (line.starts_with('=') && trim(line.substr(1)) != "[]") return trim(line.substr(1));
            }
        }
        return {};
    }
    /// A count that is missing, or is "Inf", gives `otherwise`.
    Index count(std::initializer_list<const char*> keys, Index otherwise) const {
        return std::clamp<Index>(parse_integer(text(keys)).value_or(otherwise), 0, kMostPieces);
    }
    bool is_on(const char* key) const { return text({key}) == "true" || text({key}) == "1"; }

private:
    std::string text_;
};

/// How the frames, each with a page for every channel, make volumes.
struct FramePattern {
    Index slices = 1, repeats = 1;
    Index flyback = 0;  ///< So many frames follow each volume while the focus returns.
    Index averaged = 1;

    explicit FramePattern(const ScanImageHeader& header)
        : averaged(std::max<Index>(header.count({"hScan2D.logAverageFactor"}, 1), 1)) {
        if (header.text({"hStackManager.enable"}) == "false") return;
        slices = std::max<Index>(
            header.count({"hStackManager.actualNumSlices", "hStackManager.numSlices", "state.acq.numberOfZSlices"}, 1),
            1);
        if (slices == 1) return;
        if (!header.is_on("state.acq.averaging"))
            repeats = std::max<Index>(
                header.count({"hStackManager.framesPerSlice", "state.acq.numberOfFrames"}, 1) / averaged, 1);
        if (header.is_on("hFastZ.enable") && header.text({"hFastZ.discardFlybackFrames"}) != "false")
            flyback = header.count({"hFastZ.numDiscardFlybackFrames"}, 0);
    }

    Index period() const { return slices * repeats + flyback; }
};

}  // namespace

std::optional<PageLayout> read_scanimage_layout(const TiffFile& file, const std::string& description,
                                                const Series& series) {
    const ScanImageHeader header(file.directory(0).text(TIFFTAG_SOFTWARE) + '\n' + description);
    const std::string_view saved = header.text({"SI.hChannels.channelSave"});
    const Index channels =
        saved.empty() ? header.count({"state.acq.numberOfChannelsSave"}, 0) : std::ssize(numbers_in(saved));
    if (channels == 0) return std::nullopt;
    PageLayout layout{info_for(file.input(), "ScanImage TIFF")};
    ImageInfo& info = layout.info;
    choose_series(info, 1, series);

    const FramePattern pattern(header);
    std::vector<Index> pages = file.full_pages();
    // A long acquisition goes on in further files, which may begin in the middle of a volume.
    const Index first_frame = std::max<Index>(header.count({"frameNumberAcquisition"}, 1) - 1, 0) / pattern.averaged;
    const Index skipped = std::min(wrap(-first_frame, pattern.period()) * channels, std::ssize(pages));
    pages.erase(pages.begin(), pages.begin() + skipped);
    if (skipped > 0)
        info.warnings.push_back({"left-out", info.name + " begins in the middle of a volume, which is left out."});

    AxisOrder axes(file.name());
    axes.add('C', channels);
    axes.add('T', pattern.repeats);
    axes.add('Z', pattern.slices);
    const Index period = pattern.period() * channels;
    axes.add('T', std::max<Index>(divide_up(std::ssize(pages), period), 1), period);
    layout.take_in_order(axes, file, pages);

    const std::optional<double> step = parse_number(
        header.text({"hStackManager.actualStackZStepSize", "hStackManager.stackZStepSize", "state.acq.zStepSize"}));
    if (step && pattern.slices > 1 && header.text({"hStackManager.stackDefinition"}) != "'arbitrary'")
        info.calibration.voxel_um.z = voxel_length(std::abs(*step), "um");
    info.optics.assign(info.channels, {.modality = Modality::TwoPhoton});
    // Several regions of one frame lie one below the other in its page.
    if (header.is_on("hRoiManager.mroiEnable")) info.warnings.push_back(axes_assumed(info));
    return layout;
}

}  // namespace parfocal
