#pragma once

#include <functional>
#include <vector>

#include "core/deconv/richardson_lucy.h"

namespace parfocal {

/// Solves with one voxel in 16 hidden, until the estimate predicts those voxels worse again, or for `most` iterations.
/// Returns their mean Poisson deviance, in the image's units, after iteration 1, 2 and so on.
/// `go_on` sees each as it comes, and may end the search. `problem` must be judged; `data` ends as it began.
std::vector<double> search_for_stop(Workspace& workspace, const Problem& problem, const Psf& psf, Measurement& data,
                                    const Parameters& parameters, Index most, double toll,
                                    const std::function<bool(RichardsonLucy&, double deviance)>& go_on);

/// The iteration with the least deviance, where each adds the share `toll` to it: the curve's floor is wide and flat,
/// and the true error is least at its near end.
Index best_iteration(const std::vector<double>& deviances, double toll);

/// The count to run, given the PSF's lateral width in voxels. Where that is under two, a hidden voxel's neighbours say
/// little of its noise, and the deviance goes on falling after the true error has turned.
Index count_to_run(Index best, double psf_width);

}  // namespace parfocal
