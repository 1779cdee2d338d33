#include "core/pipeline/psf_report.h"

#include "core/estimate/given_psfs.h"
#include "core/psf/clean.h"
#include "core/psf/measure.h"
#include "core/psf/prepare.h"

namespace parfocal {

std::vector<MeasuredPsf> measure_psfs(const Source& source, const VoxelSize& given) {
    const VoxelSize size = overridden(source.info().calibration.voxel_um, given);
    std::vector<MeasuredPsf> channels;
    for (Volume& values : read_psf_volumes(source)) {
        Psf psf = prepare_psf(std::move(values), false, source.info().name);
        const auto level = static_cast<float>(Pedestal(psf.values, psf.origin).level);
        for (float& value : psf.values.values()) value -= level;
        const Zyx<std::optional<double>> widths = psf_widths(psf.values, psf.origin);
        channels.push_back({fine_centre(psf.values, psf.origin), widths, widths_in_um(widths, size)});
    }
    return channels;
}

VoxelSize widths_in_um(const Zyx<std::optional<double>>& widths, const VoxelSize& voxel_um) {
    VoxelSize lengths;
    for (int axis = 0; axis < 3; ++axis) {
        if (widths[axis] && voxel_um[axis]) lengths[axis] = *widths[axis] * *voxel_um[axis];
    }
    return lengths;
}

Json widths_json(const std::vector<MeasuredPsf>& channels) {
    Json all = Json::array();
    for (const auto& [centre, widths, lengths] : channels) {
        all.push_back({{"fwhm_um", json_of(lengths)},
                       {"fwhm_voxels", json_of(widths)},
                       {"centre", {centre.z, centre.y, centre.x}}});
    }
    Json json = all.front();
    json["channels"] = all;
    return json;
}

Json json_of(const BeadOutcome& outcome) {
    Json json{{"beads", Json::array()}, {kChannelShiftKey, Json::array()}};
    for (Index c = 0; c < std::ssize(outcome.beads); ++c) {
        for (const auto& [place, verdict, centre, widths] : outcome.beads[c]) {
            json["beads"].push_back({{"c", c},
                                     {"place", json_of(place)},
                                     {"used", verdict == Bead::Verdict::Used},
                                     {"verdict", verdict_name(verdict)},
                                     {"fwhm_um", json_of(widths_in_um(widths, outcome.voxel_um))},
                                     {"fwhm_voxels", json_of(widths)}});
        }
        const auto& [z, y, x] = outcome.shifts[c];
        json[kChannelShiftKey].push_back({z, y, x});
    }
    return json;
}

}  // namespace parfocal
