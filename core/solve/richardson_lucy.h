// The iteration, written once for every backend and for chunks. docs/methods.md gives the mathematics.
#pragma once

#include <atomic>
#include <vector>

#include "core/solve/forward_model.h"
#include "core/solve/measurement.h"

namespace parfocal {

struct Parameters {
    bool accelerated = false;
    Boundary boundary = Boundary::Open;
    double background = 0;  ///< It is given in the image's units.
    Prior prior;
    Zyx<double> spacing{1, 1, 1};  ///< The voxel's size over its size along X.
    /// Light that fills the whole object. The model takes it as a background, and the result gets it back.
    double glow = 0;
    /// Under acceleration, iteration k loses about this much over k of its momentum.
    double friction = 3;
    /// Smoothing takes some light from every peak. With this, the last iteration is plain, which gives it back.
    bool ends_plain = false;
};

/// How far an iteration goes.
struct Stride {
    explicit Stride(const Parameters& parameters);

    /// The share of a full step that the data take beside the prior. Both pull on the same guess, so under a strong
    /// prior two full steps would overshoot together, and momentum would make that grow.
    double size = 1;
    /// The next guess repeats the step this many times, besides its momentum (Kim and Fessler 2016).
    double repeats = 0;

    /// How many full steps an iteration is worth to the details that settle last.
    double length() const { return size * (1 + repeats); }
};

/// The device ran without complaint, but what it computed cannot be right. details() is the symptom.
class WrongResult : public DeviceFailure {
public:
    explicit WrongResult(const std::string& symptom);
};

/// Brings an estimate from a workspace to the unit of the result, gives it its glow back, empties its padding, and
/// throws if it cannot be right.
class Unscaler {
public:
    /// The estimate's first voxel lies at `origin` in `data`. Psf explains the `brightness` and the `shift`.
    Unscaler(const Measurement& data, const Point& origin, double glow, double brightness, const Point& shift,
             Writer out)
        : data_(data),
          origin_(origin),
          recorded_{Point() - shift - data.part.origin - origin, data.values.shape()},
          factor_(static_cast<float>(brightness / data.scale)),
          glow_(static_cast<float>(glow * brightness)),
          out_(std::move(out)) {}

    /// The writer is valid while this object lives.
    Writer writer();
    /// Whether any voxel was above zero.
    bool lit() const { return lit_; }

private:
    const Measurement& data_;
    Point origin_;
    /// This is the part of the estimate whose peak falls in the image. The rest was moved out of view by the shift.
    Box recorded_;
    float factor_, glow_;
    Writer out_;
    std::atomic<bool> lit_ = false;
};

/// The problem, still without a grid, that an image of this shape poses.
Problem pose(const Shape& image, const Psf& psf, const Parameters& parameters, Coverage coverage);

class RichardsonLucy {
public:
    /// `workspace` was created for `problem`, which pose() gave for the other arguments. It may have been used before.
    /// If `staged`, the data are in its slot already.
    RichardsonLucy(Workspace& workspace, const Problem& problem, const Psf& psf, const Measurement& data,
                   const Parameters& parameters, bool staged = false);

    /// Goes on from a state that the workspace was given, which is that after so many iterations.
    void resume_after(Index iterations) { done_ = iterations; }
    /// Changes the weight of the prior, but not its kind, for the iterations that follow.
    void set_prior(const Prior& prior) { parameters_.prior = prior; }
    /// Does one iteration, and unless the problem is brief, returns when the device has finished it. None may follow
    /// the `last`. From the second iteration on, `samples` gets those of the guess that it began with.
    void step(bool last = false, const SampleSink& samples = {});
    Index iterations() const { return done_; }

    /// The estimate within the field of view, in the unit of the result: finite and not negative, or else an Error.
    void read(View out) { read(writer_to(out)); }
    void read(const Writer& out);
    /// Reads a box of the estimate, and says whether any of that is above zero.
    bool read(const Box& box, const Writer& out);
    /// After the last step: the image that the estimate, the haze and the background predict. That ends the run.
    Volume read_model();

private:
    /// A voxel of the first estimate, worked out directly on the host.
    struct Probe {
        Point at;
        double value, tolerance;
    };

    float momentum(Index iteration) const;
    void add_probes(const Measurement& data, double gain);
    /// The share of a voxel's light that falls on measured voxels, and the data weighed by those shares.
    std::pair<double, double> gather_at(const Point& at, const Measurement& data) const;
    void check_probes();

    Workspace& workspace_;
    Problem problem_;
    ForwardModel model_;
    Measurement data_;
    Parameters parameters_;
    double scale_, brightness_;
    Point shift_;
    float background_, floor_;
    bool expects_light_;

    std::vector<Probe> probes_;
    Index done_ = 0;
};

}  // namespace parfocal
