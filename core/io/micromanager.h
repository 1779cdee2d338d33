#pragma once

#include "core/image/image_info.h"
#include "core/io/input_file.h"

namespace parfocal {

/// Fills what `info` lacks from the summary at the start of a file, if Micro-Manager wrote it.
void complete_from_micromanager(const InputFile& file, ImageInfo& info);

}  // namespace parfocal
