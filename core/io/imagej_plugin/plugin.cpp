#include "core/io/imagej_plugin/plugin.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "core/io/output_file.h"

namespace parfocal::imagej {
namespace fs = std::filesystem;

fs::path install_plugin(const fs::path& folder) {
    // A dialog on macOS cannot enter Fiji.app, so the folder around it counts too.
    for (const char* below : {"plugins", "Fiji.app/plugins", "ImageJ.app/plugins"}) {
        const fs::path plugins = folder / below;
        std::error_code unknown;
        if (!fs::is_directory(plugins, unknown)) continue;
        const SourceFile& jar = sources().front();
        save_bytes(plugins / jar.name, jar.text, {true});
        // The window installs it too, but the plugin runs the command line beside it.
        const fs::path own = own_program();
        save_bytes(plugins / "parfocal.location", to_utf8(own.parent_path() / "parfocal") + to_utf8(own.extension()),
                   {true});
        return plugins / jar.name;
    }
    throw Error(Fault::File, fmt::format("{} is not the folder of Fiji or ImageJ.", to_utf8(folder)),
                "Choose the folder that has a folder named plugins in it.");
}

}  // namespace parfocal::imagej
