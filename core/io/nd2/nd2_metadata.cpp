#include "core/io/nd2/nd2_metadata.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/io/bytes/read_errors.h"
#include "core/io/metadata/spellings.h"

namespace parfocal {
namespace {

enum Nd2LoopType : std::uint8_t {
    kTimeLoop = 1,
    kPositionLoop = 2,
    kZLoop = 4,
    kSpectralLoop = 6,
    kCustomLoop = 7,
    kPhasesLoop = 8
};

std::string nd2_text(const Xml& level, std::string_view path) { return value_of(nd2_member(level, path), "value"); }

/// Returns the members of `list` whose flag is set, or all of them if there are no flags.
std::vector<Xml> valid_members(const Xml& list, const Xml& flags) {
    std::string set = flags.first_child() ? "" : value_of(flags, "value");
    for (const Xml& flag : flags.children())
        set += value_of(flag, "value") == "true" || value_of(flag, "value") == "1" ? '1' : '0';
    std::vector<Xml> valid;
    std::size_t i = 0;
    for (const Xml& member : list.children()) {
        if (i >= set.size() || set[i] != '0') valid.push_back(member);
        ++i;
    }
    return valid;
}

void take_loop(const Xml& loop, const std::string& file, Nd2Loops& loops) {
    const Xml own = nd2_member(loop, "uLoopPars");
    Index count = nd2_count(own, "uiCount");
    char axis = 'T';
    switch (const Index type = nd2_count(loop, "eType")) {
        case kSpectralLoop:  // The channels are within a frame.
            return;
        case kTimeLoop:
            loops.period_ms = nd2_number(own, "dPeriod");
            break;
        case kPhasesLoop: {
            const std::vector<Xml> phases = valid_members(nd2_member(own, "pPeriod"), nd2_member(own, "pPeriodValid"));
            count = 0;
            for (const Xml& phase : phases) count += nd2_count(phase, "uiCount");
            if (phases.size() == 1) loops.period_ms = nd2_number(phases.front(), "dPeriod");
            break;
        }
        case kPositionLoop: {
            const Xml points = nd2_member(own, "Points") ? nd2_member(own, "Points") : nd2_member(own, "dPosX");
            for (const Xml& point : valid_members(points, nd2_member(loop, "pItemValid")))
                loops.positions.push_back(nd2_text(point, "dPosName") + nd2_text(point, "pPosName"));
            if (points.first_child()) count = std::ssize(loops.positions);
            [[fallthrough]];
        }
        case kCustomLoop:
            axis = 'S';
            break;
        case kZLoop:
            axis = 'Z';
            loops.step_um = std::abs(nd2_number(own, "dZStep").value_or(0));
            if (loops.step_um == 0 && count > 1)
                loops.step_um = std::abs(nd2_number(own, "dZHigh").value_or(0) - nd2_number(own, "dZLow").value_or(0)) /
                                static_cast<double>(count - 1);
            break;
        default:
            if (count > 1)
                throw unsupported(file, fmt::format("a Nikon ND2 file with a loop of the type {}", type),
                                  "Export it from NIS-Elements as OME-TIFF.");
    }
    if (count > 0) loops.axes.emplace_back(axis, count);
}

std::optional<Modality> nd2_modality(const Xml& plane) {
    using enum Modality;
    if (const Index mask = nd2_count(plane, "uiModalityMask"); mask > 0) {
        // The first are the bits of SoRa, Live-SR, iSIM, SIM, VCS and re-scan, which come with those of the plain
        // kinds.
        for (const auto& [bit, modality] :
             {std::pair{0x4004C0C0, Other}, {0x10000, TwoPhoton}, {0x400, SpinningDisk}, {0x200, Confocal}}) {
            if ((mask & bit) != 0) return modality;
        }
        // Only fluorescence on a camera, without any other flag, counts as widefield.
        return (mask & 0x7FF01) == 0x101 ? std::optional(Widefield) : std::nullopt;
    }
    const Index old = nd2_count(plane, "eModality", -1);
    return old == 0               ? Widefield
           : old == 2 || old == 8 ? Confocal
           : old == 3             ? SpinningDisk
           : old == 5             ? std::optional(TwoPhoton)
                                  : std::nullopt;
}

/// Returns the wavelength of the dye, or else that of the filter.
std::optional<double> nd2_wavelength(const Xml& plane, const std::string& spectrum, Index number) {
    for (const Xml& owner :
         {nd2_member(plane, "pFluorescentProbe"), nd2_member(plane, "pFilterPath/m_pFilter").first_child()}) {
        std::vector<double> peaks, edges;
        double highest = -1, at_highest = 0;
        for (const Xml& point : nd2_member(owner, spectrum + "/pPoint").children()) {
            const double nm = nd2_number(point, "dWavelength").value_or(nd2_number(point, "uiWavelength").value_or(0));
            const Index type = nd2_count(point, "eType");
            if (nm <= 0) continue;
            if (type >= 2 && type <= 4) (type == 4 ? peaks : edges).push_back(nm);
            if (const double share = nd2_number(point, "dTValue").value_or(0); share > highest)
                std::tie(highest, at_highest) = std::pair(share, nm);
        }
        // A confocal lists the lasers of all channels for each.
        if (!peaks.empty()) return peaks.at(std::min<std::size_t>(number, peaks.size() - 1));
        if (edges.size() == 2) return (edges[0] + edges[1]) / 2;
        if (at_highest > 0) return at_highest;
    }
    return std::nullopt;
}

Optics nd2_optics(const Xml& picture, const Xml& plane, Index number) {
    const Xml objective = nd2_member(
        picture, fmt::format("sPicturePlanes/sSampleSetting/a{}/pObjectiveSetting", nd2_count(plane, "uiSampleIndex")));
    const auto either = [&](const char* name, const char* other) {
        return nd2_number(picture, name) > 0 ? nd2_number(picture, name) : nd2_number(objective, other);
    };
    Optics optics{.modality = nd2_modality(plane),
                  .numerical_aperture = either("dObjectiveNA", "dObjectiveNA"),
                  .immersion_index = either("dRefractIndex1", "dRefractIndex"),
                  .emission_nm = nd2_wavelength(plane, "m_EmissionSpectrum", number),
                  .excitation_nm = nd2_wavelength(plane, "m_ExcitationSpectrum", number),
                  .magnification = either("dObjectiveMag", "dObjectiveMag"),
                  .pinhole_um = nd2_number(plane, "dPinholeDiameter")};
    // Bright-field, phase contrast and DIC may be flagged on a fluorescent channel too, but not the detector for them.
    const Index mask = nd2_count(plane, "uiModalityMask");
    const bool bright_field = mask > 0 ? (mask & 0x32) != 0 : nd2_count(plane, "eModality", -1) == 1;
    optics.transmitted = (mask & 0x1000000) != 0 || (bright_field && !optics.emission_nm);
    for (const Xml& owner : {picture, objective}) complete_from_objective(optics, nd2_text(owner, "wsObjectiveName"));
    return optics;
}

}  // namespace

Nd2Loops read_nd2_loops(const Xml& experiment, const std::string& file) {
    Nd2Loops loops;
    for (Xml loop = experiment; nd2_member(loop, "uLoopPars");) {
        take_loop(loop, file, loops);
        const Xml inner = nd2_member(loop, "ppNextLevelEx").first_child();
        // Phases of a time series hold their own inner loops.
        loop = inner ? inner
                     : nd2_member(nd2_member(loop, "uLoopPars/pSubLoops").first_child(), "ppNextLevelEx").first_child();
        if (const Xml wrapped = nd2_member(loop, "SLxExperiment")) loop = wrapped;
    }
    return loops;
}

std::vector<Index> read_nd2_picture(const Xml& picture, Index components, ImageInfo& info) {
    if (nd2_number(picture, "bCalibrated") != 0)
        info.calibration.voxel_um.y = info.calibration.voxel_um.x =
            voxel_length(nd2_number(picture, "dCalibration"), "um");
    Xml planes = nd2_member(picture, "sPicturePlanes/sPlaneNew");
    if (!planes.first_child()) planes = nd2_member(picture, "sPicturePlanes/sPlane");
    std::vector<Xml> sorted(planes.begin(), planes.end());
    // They are named a0, a1, ..., but listed as text would sort.
    std::ranges::stable_sort(sorted, {}, [](const Xml& plane) {
        return std::pair(std::string_view(plane.name()).size(), std::string_view(plane.name()));
    });
    std::vector<Index> order;
    for (Index number = 0; number < std::ssize(sorted) && std::ssize(order) < components; ++number) {
        const Xml& plane = sorted[number];
        const Index count = nd2_count(plane, "uiCompCount", 1) == 3 ? 3 : 1, first = std::ssize(order);
        for (Index i = 0; i < count; ++i) {
            order.push_back(first + count - 1 - i);  // A colour camera has blue first.
            info.channel_names.push_back(nd2_text(plane, "sDescription"));
            info.colours.emplace_back(count == 3 ? kPrimaries.at(i)
                                                 : from_bgr(static_cast<std::uint32_t>(nd2_count(plane, "uiColor"))));
            info.optics.push_back(nd2_optics(picture, plane, number));
        }
    }
    if (std::ssize(order) == components) return order;
    order.resize(components);
    std::iota(order.begin(), order.end(), 0);
    info.optics.assign(components, nd2_optics(picture, {}, 0));
    return order;
}

}  // namespace parfocal
