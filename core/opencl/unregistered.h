#pragma once

#include "core/opencl/api.h"

namespace parfocal::opencl {

/// Containers and cloud hosts often have NVIDIA's driver without the file that tells the loader of it. This adds the
/// platforms of that library, or of the one that PARFOCAL_OPENCL_DRIVER names, to those that `api` lists. It leaves a
/// choice that was made with OCL_ICD_VENDORS alone.
void add_unregistered_driver(Api& api);

}  // namespace parfocal::opencl
