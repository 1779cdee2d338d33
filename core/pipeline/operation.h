// What can be done to each volume of an image. Deconvolution is one operation and each filter another, and planning,
// retries, progress and writing are the same for all.
#pragma once

#include "core/devices/machine.h"
#include "core/estimate/estimates.h"
#include "core/estimate/psfs.h"
#include "core/tiling/planner.h"

namespace parfocal {

class Attempt;

/// Making one checks all that can be checked before the image is read or a device is touched.
class Operation {
public:
    virtual ~Operation() = default;

    /// Fits `work` to the devices, or throws a DeviceFailure. `work` is the workload, with what drivers take added.
    virtual Layout lay_out(const Workload& work, const std::vector<DeviceUse>& devices, Machine& machine) const = 0;
    /// Begins what the run will need first, if that takes little memory.
    virtual void read_ahead() {}
    /// Reads a sample of the image, to warn ahead of a run of what that would find.
    virtual void inspect(const Monitor& /*monitor*/) const {}
    /// Gives the PSF that a volume of that channel with these estimates is solved with.
    virtual const ChannelPsf& psf_of(Index channel, const Estimates& /*found*/, const Monitor& /*monitor*/) const {
        return psfs.at(channel);
    }
    /// Does the volumes that the attempt has left.
    virtual void run(Attempt& attempt) const = 0;

    ImageInfo result;
    Workload workload;
    std::vector<ChannelPsf> psfs;  ///< A deconvolution has one for each channel of the result.
    bool keeps_units = true;       ///< Whether the result is in the units of the image.
};

std::unique_ptr<Operation> make_deconvolution(const Job& job, const Monitor& monitor);
std::unique_ptr<Operation> make_filtering(const Job& job);
std::unique_ptr<Operation> make_deskew(const Job& job, const Monitor& monitor);

}  // namespace parfocal
