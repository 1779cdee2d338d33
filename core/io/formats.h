#pragma once

#include "core/io/file_source.h"

// The readers. Each takes a file that open.cpp has told by its content, and reads only headers.
namespace parfocal {

SourcePtr open_tiff(const InputPtr& file, const Series& series);
SourcePtr open_ome_companion(const InputPtr& file, const Series& series);
SourcePtr open_nd2(const InputPtr& file, const Series& series);
SourcePtr open_czi(const InputPtr& file, const Series& series);
SourcePtr open_lif(const InputPtr& file, const Series& series);
SourcePtr open_deltavision(const InputPtr& file, const Series& series);
SourcePtr open_mrc(const InputPtr& file, const Series& series);
SourcePtr open_imaris(const InputPtr& file, const Series& series);
SourcePtr open_ics(const InputPtr& file, const Series& series);
SourcePtr open_png(const InputPtr& file, const Series& series);
SourcePtr open_npy(const InputPtr& file, const Series& series);

/// For those from before the format had a signature.
bool has_mrc_header(const InputFile& file);

}  // namespace parfocal
