// One row of a batch: an image, what the user has chosen for it, what it will be restored with, and how that went.
#pragma once

#include "core/pipeline/batch.h"
#include "ui/model/document/document.h"

namespace parfocal::ui {

struct BatchRow {
    enum class State : std::uint8_t { Waiting, Running, Done, Failed };

    /// What is not chosen here follows the Deconvolve page, but for the optics, which are the file's own.
    struct Choice {
        std::map<std::string, std::string> settings;                     ///< Each is given as its flag takes it.
        std::optional<std::vector<std::shared_ptr<const Source>>> psfs;  ///< An empty list asks for a model.
        Document::MicroscopePtr microscope;
    };

    /// What is found out before the start, without a device.
    struct Check {
        QString optics, psf, settings;
        std::optional<Error> error;
        std::vector<Warning> warnings;
    };

    /// Gives the row's name, such as "cells.nd2, series 2".
    QString name() const;
    /// Completes a job that has the row's image.
    Job completed(Job opened) const;

    Check checked(const BatchRun& files, bool replace, const Monitor& monitor) const;
    /// Gives the row as it is once it has run.
    BatchRow restored(const BatchRun& files, const Destination& destination, Machine& machine,
                      const Monitor& monitor) const;

    Index id = 0;
    BatchImage input;
    Choice choice;
    Job job;  ///< It has no image, and lacks what the microscope adds for that.
    std::filesystem::path output;
    std::optional<Check> check;

    State state = State::Waiting;
    std::optional<Error> error;
    double seconds = 0;
    std::vector<Warning> warnings;
    QString verdict;  ///< It is that of the volume that fits least.
    /// For each of the first channels, this is its name and a PNG of the first time point before and after.
    std::vector<std::pair<QString, std::string>> pictures;
};

}  // namespace parfocal::ui
