// Tells whether each step of the workflow is ready and, if not, why.
#pragma once

#include <QString>

#include "ui/model/session.h"

namespace parfocal::ui {

struct StepStatus {
    enum class Mark : std::uint8_t { Waiting, Busy, Ready, Caution, Blocked };

    Mark mark = Mark::Waiting;
    QString text;
    std::vector<Warning> cautions;
};

StepStatus image_status(const Session& session);
StepStatus psf_status(const Session& session);
StepStatus settings_status(const Session& session);
StepStatus device_status(const Session& session);
StepStatus run_status(const Session& session);
StepStatus save_status(const Session& session);

/// Words a message about the job for the window, with the names of its files but not their folders.
QString briefly(const std::string& message, const Job& job);

/// Gives a device's name, kind and memory, and its id if another of `all` has that name too.
QString device_label(const Device& device, const std::vector<Device>& all);

}  // namespace parfocal::ui
