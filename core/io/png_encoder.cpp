#include "core/io/png_encoder.h"

#include <png.h>

#include "core/image/error.h"

namespace parfocal {

std::string encode_png(const GreyPicture& picture) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(picture.width),
                    .height = static_cast<png_uint_32>(picture.height),
                    .format = PNG_FORMAT_GRAY};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels.data(), 0, nullptr) == 0) {
        throw Error(Fault::File, std::string("The picture cannot be encoded as PNG: ") + image.message + ".");
    }
    bytes.resize(size);
    return bytes;
}

}  // namespace parfocal
