#include "ui/model/document/hardware.h"

#include <fmt/ranges.h>

#include <QStringList>
#include <algorithm>

#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

QString test_device(Machine& machine, const Device& device, const Monitor& monitor) {
    QStringList verdicts;
    for (const EngineTest& test : test_engines(machine, device, monitor))
        verdicts << qt(engine_name(test.engine) + (test.failure ? " failed: " + test.failure->cause() : " passed"));
    return verdicts.join(", ");
}

}  // namespace

Hardware::Hardware(Services& services, Document& document)
    : services_(services),
      document_(document),
      survey_task_(services.compute),
      test_task_(services.compute, [this] { emit changed(); }),
      plan_task_(services.compute, [this] { emit changed(); }) {
    pause_.setSingleShot(true);
    pause_.setInterval(120);
    connect(&pause_, &QTimer::timeout, this, &Hardware::start_plan);
    // The last plan stays for a moment, so that the panel does not flicker, but not behind a long batch.
    patience_.setSingleShot(true);
    patience_.setInterval(800);
    connect(&patience_, &QTimer::timeout, this, [this] {
        if (planning()) plan_.reset();
        emit changed();
    });
    connect(&document, &Document::image_opened, this, [this] { plan_.reset(); });
    connect(&document, &Document::job_changed, this, &Hardware::plan_again);
    survey_task_.start([this, &machine = services.machine](
                           const Task::Link&) -> Call { return [this, found = machine.inventory()] { adopt(found); }; },
                       services.notices.reporter());
}

void Hardware::adopt(const Inventory& inventory) {
    inventory_ = inventory;
    // The card that was remembered may have been unplugged since.
    Settings settings = document_.settings();
    if (settings.device != "auto" && settings.device != "all" &&
        std::ranges::count(inventory.devices, settings.device, &Device::id) == 0) {
        settings.device = "auto";
        settings.engine.reset();
        document_.set_settings(settings);
    }
    emit changed();
}

void Hardware::self_test() {
    verdicts_.clear();
    test_task_.start(
        [this, &machine = services_.machine](const Task::Link& link) -> Call {
            for (const Device& device : machine.inventory().devices) {
                link.send([this, id = device.id, verdict = test_device(machine, device, link.monitor)] {
                    verdicts_[id] = verdict;
                    emit changed();
                });
            }
            return [this, found = machine.inventory()] {
                adopt(found);
                plan_again();
            };
        },
        services_.notices.reporter());
}

QString Hardware::verdict(const Device& device) const {
    const auto found = verdicts_.find(device.id);
    return found == verdicts_.end() ? QString() : found->second;
}

const Hardware::PlannedPsf* Hardware::psf_of(Index channel) const {
    return plan_ && psfs_.contains(channel) ? &psfs_.at(channel) : nullptr;
}

void Hardware::plan_again() {
    plan_task_.cancel();
    obstacle_.reset();
    pause_.start();
    patience_.start();
    emit changed();
}

void Hardware::start_plan() {
    if (!document_.has_psfs()) {
        plan_.reset();
        emit changed();
        return;
    }
    plan_task_.start(
        [this, job = document_.job(), &machine = services_.machine](const Task::Link& link) -> Call {
            const Forecast made = forecast(parfocal::plan(job, machine, link.monitor), machine, link.monitor);
            std::map<Index, PlannedPsf> psfs;
            for (const Index channel : job.selection().channels) {
                const ChannelPsf& psf = made.operation->psfs[psfs.size()];
                psfs.emplace(channel, PlannedPsf{{psf.psf.values, {}},
                                                 window_words(fmt::format("{}", fmt::join(psf.used.steps, "; ")))});
            }

            return [this, made, psfs] {
                plan_ = made;
                psfs_ = psfs;
            };
        },
        [this](const Error& error) {
            plan_.reset();
            obstacle_ = error;
        });
}

}  // namespace parfocal::ui
