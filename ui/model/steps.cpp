#include "ui/model/steps.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/monitor.h"
#include "core/base/text.h"
#include "core/record/report.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

using Mark = StepStatus::Mark;

using Warnings = std::vector<Warning>;

StepStatus ready(const QString& text, const Warnings& cautions) {
    return {cautions.empty() ? Mark::Ready : Mark::Caution, text, cautions};
}

enum class Concern : std::uint8_t { Image, Psf, Run };

/// The plan's warnings that belong under one step.
Warnings planned(const Session& session, Concern concern) {
    if (!session.hardware.plan()) return {};
    std::vector<Warning> warnings = session.hardware.plan()->expected_warnings;
    std::erase_if(warnings, [&](const Warning& warning) {
        if (std::ranges::count(session.document.info().warnings, warning) > 0) return true;
        const std::string& code = warning.code;
        const bool of_psf =
            code.starts_with("psf-") || code == "optics-assumed" || code == "na-above-index" || code == "swapped";
        return concern != (of_psf ? Concern::Psf
                           : code == "fallback" || code == "too-many-iterations" || code == "not-blended"
                               ? Concern::Run
                               : Concern::Image);
    });
    return warnings;
}

StepStatus model_status(const Session& session) {
    const Document& document = session.document;
    if (!document.has_image()) return {Mark::Waiting, "From a file, or from the optics."};
    QStringList missing;
    for (const Setting* setting : document.missing_optics())
        missing << qt(setting->label) + (setting->of_image ? " (under Image)" : "");
    if (!missing.isEmpty()) return {Mark::Blocked, "Open a PSF, or give for a model: " + missing.join(", ") + '.'};
    if (const std::optional<Error>& obstacle = session.hardware.obstacle();
        obstacle && std::string_view(obstacle->what()).find("--modality") != std::string_view::npos)
        return {Mark::Blocked, "Choose the microscope for a model, or open a PSF."};
    const Index channel = document.job().selection().channels.front();
    const Hardware::PlannedPsf* psf = session.hardware.psf_of(channel);
    QString text = psf != nullptr ? 'M' + psf->steps.mid(1) : "Modelled";
    if (const Result* run = session.runs.fitted_run(); run != nullptr && run->fitted.contains(channel))
        text += ", and fitted";
    return ready(text, planned(session, Concern::Psf));
}

/// Lists what might serve an image that has no PSF file, if the user says so.
Warnings offers(const Document& document) {
    Warnings all;
    if (!document.has_image() || document.microscope()) return all;
    if (document.psf_beside())
        all.push_back({"psf-beside", to_utf8(document.psf_beside()->filename()) +
                                         " lies in the same folder. Use it only if it was taken like this image."});
    const auto& earlier = document.earlier_optics();
    const bool entered = with_group(document.settings(), &Setting::of_optics, {}) != document.settings();
    if (!earlier || entered || document.missing_optics().empty()) return all;
    const std::string what = earlier->microscope
                                 ? "the microscope " + microscope_name(earlier->microscope->path)
                                 : changed_settings(earlier->settings, &Setting::of_optics).join(", ").toStdString();
    all.push_back({"earlier-optics", "The last image had " + what + '.'});
    return all;
}

QString running_text(const Runs& runs) {
    const Progress& progress = runs.run_task().progress();
    QString text = runs.stopping() ? "Stopping" : qt(progress.stage);
    if (progress.seconds_left && !runs.stopping())
        text += ", " + local(format_duration(*progress.seconds_left)) + " left";
    for (const Warning& warning : runs.run_task().warnings()) {
        if (warning.code == "fallback" || warning.code == "device-stalled")
            text += '\n' + window_words(warning.message);
    }
    return text;
}

}  // namespace

StepStatus image_status(const Session& session) {
    const Document& document = session.document;
    if (document.image_task().running())
        return {Mark::Busy, QString("Opening, %1 %").arg(qRound(100 * document.image_task().progress().fraction))};
    if (!document.has_image()) return {Mark::Waiting, "Open a stack, or drop one on the window."};
    const ImageInfo& info = document.info();
    const VoxelSize size = document.voxel_um();
    Warnings cautions;
    if (!size.x || (!size.y && info.shape.y > 1) || (!size.z && info.shape.z > 1))
        cautions.push_back(
            {"voxel-size-unknown", "Side views and lengths are not to scale until you enter it in the Image step."});
    if (const auto& microscope = document.microscope();
        microscope && document.settings().voxel_size.z &&
        document.settings().voxel_size.z == microscope->settings.voxel_size.z)
        cautions.push_back({"step-of-microscope", fmt::format("The file states no Z step, so it is taken as {:g} µm. "
                                                              "If this stack has another, enter it in the Image step.",
                                                              *document.settings().voxel_size.z)});
    if (document.is_result())
        cautions.push_back({"already-processed", "This is a result of Parfocal, and its raw image is not open."});
    if (const auto& run = document.saved_run()) {
        cautions.push_back(
            {"result-opened", fmt::format("{} is shown as Run 1, beside the image that it was made from.",
                                          to_utf8(run->path.filename()))});
        if (run->record.output_scale != std::vector{1.0})
            cautions.push_back(
                {"values-changed",
                 "The saved result was scaled to fit 16 bits, so its values are not those of the raw image."});
    }
    // Also without a PSF, and so without a plan.
    for (const Warning& warning : info.warnings) {
        if (warning.code != "first-series") cautions.push_back(warning);
    }
    std::ranges::copy(planned(session, Concern::Image), std::back_inserter(cautions));
    QStringList parts{document.is_demo() ? "Demo: a simulated cell" : file_name(info.name)};
    if (info.series > 1)
        parts << (info.series_name.empty() ? QString("series %1").arg(info.series_number + 1)
                                           : qt(info.series_name).simplified());
    if (document.settings().crop != Crop()) parts << "cropped";
    if (!document.settings().channels.empty()) parts << counted(std::ssize(document.settings().channels), "channel");
    if (!document.settings().times.empty()) parts << counted(std::ssize(document.settings().times), "time point");
    if (document.mask()) parts << "masked";
    return ready(parts.join(", "), cautions);
}

StepStatus psf_status(const Session& session) {
    const Document& document = session.document;
    if (document.opening_psf()) return {Mark::Busy, "Opening"};
    if (session.bead_task().running()) return {Mark::Busy, qt(session.bead_task().progress().stage)};
    if (document.psfs().empty()) {
        StepStatus status = model_status(session);
        std::ranges::copy(offers(document), std::back_inserter(status.cautions));
        return status;
    }
    if (const std::optional<Index> channel = document.channel_without_psf())
        return {Mark::Blocked, channel_name(document.info(), *channel) + " has no PSF yet."};
    QString text = psf_names(document.job());
    if (document.psf_origin() == Document::PsfOrigin::Microscope)
        text = "Measured, from " + qt(microscope_name(document.microscope()->path));
    if (document.psf_origin() == Document::PsfOrigin::Demo) text = "The demo's own";
    Warnings cautions = planned(session, Concern::Psf);
    if (document.psf_origin() == Document::PsfOrigin::Carried)
        cautions.push_back(
            {"psf-carried", text.toStdString() +
                                " was opened for an earlier image. This one lies in another folder, "
                                "has another voxel size, or states optics of its own. Check that the PSF fits it."});
    return ready(text, cautions);
}

StepStatus settings_status(const Session& session) {
    const Settings& settings = session.document.settings();
    QStringList parts{settings.iterations ? counted(*settings.iterations, "iteration") : "Automatic"};
    parts << changed_settings(settings, [](const Setting& setting) {
        return !setting.of_image && !setting.of_optics && setting.name != "iterations" && setting.name != "device";
    });
    return {Mark::Ready, parts.join(", ")};
}

StepStatus device_status(const Session& session) {
    const Hardware& hardware = session.hardware;
    if (hardware.test_task().running()) return {Mark::Busy, qt(hardware.test_task().progress().stage)};
    if (!hardware.inventory()) return {Mark::Busy, "Looking for graphics cards"};
    if (hardware.obstacle() && hardware.obstacle()->fault() == Fault::Resource)
        return {Mark::Blocked, window_words(hardware.obstacle()->what())};
    const std::vector<Device>& devices = hardware.inventory()->devices;
    const auto chosen = std::ranges::find(devices, session.document.settings().device, &Device::id);
    QString text = qt(hardware.plan() ? device_names(hardware.plan()->layout.devices)
                                      : (chosen != devices.end() ? *chosen : devices.front()).name);
    if (!hardware.inventory()->no_opencl.empty())
        text += '\n' + qt(hardware.inventory()->no_opencl) + " The CPU is used.";
    return {Mark::Ready, text};
}

StepStatus run_status(const Session& session) {
    const Document& document = session.document;
    if (session.runs.run_task().running()) return {Mark::Busy, running_text(session.runs)};
    if (document.opening()) return {Mark::Waiting, "Waiting for the files to open."};
    if (!document.has_image()) return {Mark::Waiting, "Needs an image."};
    if (const auto& found = session.resumable.found()) {
        return {Mark::Caution, QString("A run to %1 was interrupted after %2, with %3 of %4 done.")
                                   .arg(file_name(to_utf8(found->output)), local(format_duration(found->state.seconds)))
                                   .arg(found->state.finished)
                                   .arg(counted(found->state.volumes, "volume"))};
    }
    if (!document.has_psfs()) return {Mark::Waiting, "Needs a PSF."};
    if (const std::optional<Error>& obstacle = session.hardware.obstacle()) {
        return {Mark::Blocked, obstacle->fault() == Fault::Resource ? "The device cannot take this job."
                                                                    : briefly(obstacle->what(), document.job())};
    }
    const std::optional<Forecast>& plan = session.hardware.plan();
    if (!plan) return {Mark::Ready, "Working out the time and memory"};
    QString text = QString(document.settings().searches() ? "Very roughly %1, %2" : "About %1, %2")
                       .arg(local(format_duration(plan->seconds)),
                            plan->layout.tiling.count() > 1 ? qt(chunks_text(plan->layout.tiling)) : "in one piece");
    // The grid below tells of the others.
    if (plan->layout.tiling.count() == 1 && plan->layout.devices.size() == 1)
        text += "\nNeeds " + local(format_bytes(plan->layout.devices[0].bytes)) + " of " +
                local(format_bytes(plan->layout.devices[0].room));
    if (plan->layout.scratch_bytes > 0)
        text += "\nNeeds " + local(format_bytes(plan->layout.scratch_bytes)) + " of scratch files";
    Warnings cautions = planned(session, Concern::Run);
    if (plan->layout.exact_slowdown > kNotableSlowdown)
        cautions.push_back(
            {"slow-chunks",
             fmt::format("Blended chunks would be about {:.1f} times as fast, and differ from these by under 1 %.",
                         *plan->layout.exact_slowdown)});
    return ready(text, cautions);
}

StepStatus save_status(const Session& session) {
    if (session.runs.save_task().running()) return {Mark::Busy, qt(session.runs.save_task().progress().stage)};
    const Result* result = session.result_to_save();
    if (result == nullptr) return {Mark::Waiting, "Nothing to save yet."};
    // What the plan foresaw stands under the other steps.
    std::vector<Warning> news = result->record.warnings;
    std::vector<Warning> seen =
        session.hardware.plan() ? session.hardware.plan()->expected_warnings : std::vector<Warning>();
    std::erase_if(news, [&](const Warning& warning) { return !add_warning(seen, warning); });
    Warnings cautions = news;
    if (result->depends_on_voxel_size(session.document.settings().voxel_size))
        cautions.push_back(
            {"other-voxel-size", "It is saved with the size that it was computed for. Run again for the new size."});
    const bool saved = result->saved.contains(result->shown_iteration());
    StepStatus status =
        ready(result->shown_name() + (!result->file.empty() ? " is in " + file_name(to_utf8(result->file)) + '.'
                                      : saved               ? " is saved."
                                                            : " is not saved yet."),
              cautions);
    if (!saved && cautions.empty()) status.mark = Mark::Waiting;
    return status;
}

QString briefly(const std::string& message, const Job& job) {
    QString text = qt(message);
    for (const std::string& name : job.input_names()) text = without_folder(text, name);
    return window_words(text.toStdString());
}

QString device_label(const Device& device, const std::vector<Device>& all) {
    const bool twin = std::ranges::count(all, device.name, &Device::name) > 1;
    return QString("%1 (%2, %3)")
        .arg(qt(twin ? device.name + ", " + device.id : device.name), qt(describe_kind(device)),
             local(format_bytes(device.memory_bytes)));
}

}  // namespace parfocal::ui
