#include "ui/model/messages.h"

#include <algorithm>

#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

struct Matter {
    std::string_view code;
    const char* title;
    bool danger = false;
};

constexpr auto kMatters = std::to_array<Matter>({
    {"already-processed", "This image is deconvolved already", true},
    {"axes-assumed", "The file does not say which axis is which", true},
    {"background-too-high", "The background is set too high", true},
    {"cut-short", "The acquisition is not complete", true},
    {"file-missing", "A file of the set is missing", true},
    {"light-lost", "The result is nearly black", true},
    {"misfit", "The result does not explain the data well", true},
    {"na-above-index", "These optics are impossible", true},
    {"no-light", "There is no light to restore", true},
    {"other-voxel-size", "The result was computed for another voxel size", true},
    {"psf-carried", "The PSF is that of an earlier image", true},
    {"psf-cut-off", "The PSF is cut off", true},
    {"psf-flat", "The PSF has only one plane", true},
    {"psf-upright", "The PSF is not skewed like the image", true},
    {"single-planes", "The planes are taken as time points", true},
    {"skew-contradicted", "The stack leans otherwise than its skew says", true},
    {"stopped-early", "Some volumes are not deconvolved", true},
    {"swapped", "The image and the PSF seem to be swapped", true},
    {"too-many-iterations", "This method needs fewer iterations", true},
    {"bleaching", "The stack fades along Z"},
    {"earlier-optics", "The optics of the last image can be used again"},
    {"fallback", "Another device has taken over"},
    {"left-out", "A part of the file is left out"},
    {"not-checked", "The result could not be checked"},
    {"optics-assumed", "The model assumes some of the optics"},
    {"psf-beside", "A file beside the image looks like a PSF"},
    {"psf-noisy", "The PSF is noisy"},
    {"psf-voxel-size", "The PSF has another voxel size than the image"},
    {"result-opened", "The saved result is shown beside its raw image"},
    {"saturated", "Some voxels are saturated"},
    {"slow-chunks", "Blended chunks would be faster"},
    {"step-of-microscope", "The Z step comes from the saved microscope"},
    {"transmitted", "Transmitted light is not deconvolved"},
    {"undersampled", "The voxels are too large for the finest detail"},
    {"voxel-size-unknown", "The voxel size is unknown"},
});

}  // namespace

std::vector<Message> messages_of(const std::vector<Warning>& warnings, const Job& job) {
    std::vector<Message> messages;
    for (const Warning& warning : warnings) {
        const QString text = briefly(warning.message, job);
        auto message = std::ranges::find(messages, warning.code, &Message::code);
        if (message == messages.end()) {
            const auto* matter = std::ranges::find(kMatters, warning.code, &Matter::code);
            const bool known = matter != kMatters.end();
            message =
                messages.insert(message, {warning.code, known ? matter->title : text, {}, known && matter->danger});
        }
        const bool names_channel = !warning.channel || text.contains("channel", Qt::CaseInsensitive);
        const QString detail = names_channel ? text : QString("Channel %1: %2").arg(*warning.channel + 1).arg(text);
        if (!message->details.contains(detail)) message->details << detail;
    }
    std::ranges::stable_partition(messages, &Message::danger);
    return messages;
}

std::vector<Message> current_messages(const Session& session) {
    std::vector<Warning> all;
    for (const auto status : {image_status, psf_status, run_status, save_status})
        std::ranges::copy(status(session).cautions, std::back_inserter(all));
    return messages_of(all, session.document.job());
}

}  // namespace parfocal::ui
