// Tells which optical values hold for an image and where each came from, and enters a channel's dye.
#pragma once

#include "ui/model/document/document.h"

namespace parfocal::ui {

struct OpticalValue {
    QString text;    ///< This is what an empty field shows.
    QString origin;  ///< It is "file", "saved", "you", "fit" or "needed", or empty for a usual value.
};

/// `fitted` is what the last run found for that `channel`, if it holds still.
OpticalValue optical_value(const Document& document, const Setting& setting, Index channel,
                           const std::optional<PsfParameters>& fitted);

/// Gives the name of the dye that was entered for a channel, or empty text.
std::string dye_of(const Settings& settings, Index channel);
/// An empty name leaves the channel to the file again.
Settings with_dye(Settings settings, const ImageInfo& image, Index channel, const std::string& dye);
/// A laser's wavelength would pass for a sign of a confocal, so a dye gets its usual one only under a scanner.
Settings with_lasers(Settings settings, const ImageInfo& image);

}  // namespace parfocal::ui
