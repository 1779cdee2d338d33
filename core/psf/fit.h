// Searches for the parameters of a modelled PSF that explain some data best. The data may be a specimen or a bead.
#pragma once

#include <functional>
#include <string>

#include "core/base/monitor.h"
#include "core/image/optics.h"

namespace parfocal {

/// What the user and the file have left open. The effective NA is always sought.
struct Unknowns {
    bool sectioning = false;  ///< This is the pinhole, or the thickness of the light sheet.
    bool sample_index = false, depth = false, direction = false;
    bool modes = false;  ///< The pixels are fine enough to show astigmatism and coma.
};

/// Tells how badly a PSF explains the data. It is called on several threads at once.
using PsfScore = std::function<double(const PsfParameters&)>;
/// Gives the score for PSFs near this one. It is asked again when the search has found a mismatch or a pinhole.
using PsfScoreNear = std::function<PsfScore(const PsfParameters&)>;

/// Departs from `stated` only where that lowers the score clearly. Each of the `refinements` searches again in finer
/// steps. The outcome does not depend on the number of `threads`.
PsfParameters fit_parameters(const PsfParameters& stated, const Unknowns& unknowns, const PsfScoreNear& score_near,
                             int refinements, int threads, const Monitor& monitor);

/// Says what a fit has found, such as "as if 8 µm deep in water; an effective NA of 1.2".
std::string fit_words(const PsfParameters& stated, const PsfParameters& fitted);

}  // namespace parfocal
