#pragma once

#include <vector>

#include "core/compute/backend.h"
#include "core/deconv/measurement.h"
#include "core/image/error.h"

namespace parfocal {

struct Parameters {
    bool accelerated = false;
    Boundary boundary = Boundary::Open;
    double background = 0;  ///< In the image's units.
    double tv = 0;
    Zyx<double> spacing{1, 1, 1};  ///< The voxel's size over its size along X.
};

/// The device ran without complaint, but what it computed cannot be right. details() is the symptom.
class WrongResult : public Error {
public:
    explicit WrongResult(const std::string& symptom);
};

/// The problem, still without a grid, that an image of this shape poses.
Problem pose(const Shape& image, const Psf& psf, const Parameters& parameters, bool masked);

/// The iteration, for every backend. docs/methods.md gives the mathematics.
class RichardsonLucy {
public:
    /// `workspace` was created for `problem`, which pose() gave for the other arguments. It may have been used before.
    RichardsonLucy(Workspace& workspace, const Problem& problem, const Psf& psf, const Measurement& data,
                   const Parameters& parameters);

    /// One iteration. Returns when the device has finished it. None may follow the `last`.
    void step(bool last = false);
    Index iterations() const { return done_; }

    /// The estimate within the field of view, in the image's units: finite and not negative, or else an Error.
    void read(View out);
    /// A part of it, from `origin` in the field of view. Says whether any of it is above zero.
    bool read(const Point& origin, View out);
    /// After the last step: the image that the estimate and the background predict. That ends the run.
    Volume read_model();

private:
    /// A voxel of the first estimate, worked out directly on the host.
    struct Probe {
        Point at;
        double value, tolerance;
    };

    float momentum(Index iteration) const;
    void add_probe(const Point& at, const Psf& psf, const Measurement& data, double gain);
    void check_probes();

    Workspace& workspace_;
    Problem problem_;
    UpdateStep update_;
    double scale_;
    float background_, floor_;
    bool expects_light_;
    Volume forward_, backward_;  ///< Only if the two differ.
    std::vector<Probe> probes_;
    Index done_ = 0;
};

}  // namespace parfocal
