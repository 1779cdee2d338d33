#pragma once

#include <cstdint>

#include "core/compute/psf.h"

// Where the image, the object and the PSF lie on the padded grid. Every backend shares this, and differs only in how
// it transforms. docs/engine.md derives the lengths.
namespace parfocal {

/// An object voxel that sends less of its light to measured voxels stays zero.
constexpr float kLeastSeen = 1e-3F;

enum class Boundary : std::uint8_t { Open, Periodic };

/// The arrays that pass through the grid. Each is stored without padding.
enum class Space : std::uint8_t { Image, Object, Psf };

/// Grid position p holds element (p - shift) mod period of an array, if that is below count, and zero otherwise.
struct Window {
    Index shift = 0, count = 0, period = 0;

    /// The element at `position`, or -1.
    Index element(Index position) const {
        const Index index = wrap(position - shift, period);
        return index < count ? index : -1;
    }
    /// The first position that holds `index`.
    Index position(Index index) const { return (index + shift) % period; }
};

struct Axis {
    Index image = 1;
    Index psf = 1;
    Index origin = 0;  ///< Of the PSF.
    Index before = 0;  ///< Object voxels before the first voxel of the image,
    Index after = 0;   ///< and after the last.
    bool periodic = false;
    Index grid = 0;  ///< Chosen by the backend.

    bool operator==(const Axis&) const = default;

    Index size(Space space) const;
    /// The shortest grid on which nothing wraps into a result.
    Index least_grid() const;
    /// Where an array goes before it is transformed.
    Window placed(Space space) const;
    /// Where the blurred object (Image) or the back-projected image (Object) comes out.
    Window found(Space space) const;
};

/// Planes of the object that share one plane of weights, because each sees the image alike.
struct SharedPlanes {
    Index first = 0, last = 0;

    /// Where the weights of object plane `z` are stored.
    Index stored(Index z) const { return z <= first ? z : z <= last ? first : z - (last - first); }
    /// Whether an earlier plane has the same weights.
    bool repeats(Index z) const { return z > first && z <= last; }
};

/// What a workspace is built for: the geometry, and what needs buffers or kernels of its own.
struct Problem {
    Zyx<Axis> axes;
    bool masked = false;
    bool accelerated = false;
    bool regularized = false;
    bool judged = false;     ///< Some voxels may be hidden. Needs `masked`.
    bool unmatched = false;  ///< The PSF has a back projector of its own.
    int layers = 1;          ///< Of the PSF. More than one needs `masked`.
    /// One chunk of a larger problem, whose weights and estimates the host keeps. It only blurs and back-projects.
    bool partial = false;
    int trays = 1;            ///< See DeviceWorkspace.
    bool keeps_sign = false;  ///< load_guess() takes negative values as they are.
    bool textbook = false;    ///< See core/deconv/textbook.h. Periodic, and never accelerated.

    bool operator==(const Problem&) const = default;

    /// For data with or without voxels that are not measured.
    Problem with_mask(bool unmeasured) const {
        Problem problem = *this;
        problem.masked = unmeasured || judged || layers > 1;
        return problem;
    }

    bool periodic() const { return axes.x.periodic; }
    Shape shape(Space space) const { return {axes.z.size(space), axes.y.size(space), axes.x.size(space)}; }
    Shape grid() const { return {axes.z.grid, axes.y.grid, axes.x.grid}; }
    /// Of the image within the object.
    Point field() const { return {axes.z.before, axes.y.before, axes.x.before}; }
    SharedPlanes shared_planes() const;
    Shape weight_shape() const;
    /// Folded into the OTF, so that no transform needs scaling.
    float otf_gain() const { return 2.0F / static_cast<float>(voxels(grid())); }

    // How the arrays of the object are used; kernels/voxels.cl has the details.
    int object_arrays() const { return partial ? trays : regularized ? 3 : accelerated ? 2 : 1; }
    bool swaps_estimates() const { return accelerated && !regularized; }
    bool guess_is_estimate() const { return regularized && !accelerated; }
};

/// How much of the PSF's light falls at each position along each axis. Negative values count as none.
Zyx<std::vector<double>> light_along_axes(const Volume& psf);

/// The axes for an image and a PSF, with no grid yet. A periodic PSF must be no larger than the image: see fold_psf.
Zyx<Axis> lay_out(const Shape& image, const Psf& psf, Boundary boundary);

/// The same periodic blur from a PSF that is no larger than `period`.
Psf fold_psf(const Psf& psf, const Shape& period);

}  // namespace parfocal
