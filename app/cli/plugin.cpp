// The two commands that serve the Fiji plugin.
#include "core/io/imagej_plugin/plugin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/commands.h"
#include "core/base/text.h"

namespace parfocal::cli {

Report install_plugin(const std::string& folder) {
    const std::string jar = to_utf8(imagej::install_plugin(to_path(folder)));
    return {{{"plugin", jar}}, fmt::format("Installed {}. Restart Fiji, and look under Plugins > Parfocal.\n", jar)};
}

Report list_settings() {
    Report report{{{"settings", Json::array()}}, ""};
    for (const Setting& setting : all_settings()) {
        const char* group = setting.advanced     ? "advanced"
                            : setting.of_optics  ? "optics"
                            : setting.of_image   ? "image"
                            : setting.of_machine ? "machine"
                                                 : "basic";
        const std::string label =
            setting.unit.empty() ? setting.label : fmt::format("{} ({})", setting.label, setting.unit);
        std::vector<std::string> values, labels;
        for (const Option::Choice& choice : setting.choices) {
            values.push_back(choice.value);
            labels.push_back(choice.label);
        }
        const bool is_flag = setting.type == Option::Type::Flag;
        report.json["settings"].push_back({{"key", setting.key()},
                                           {"group", group},
                                           {"label", label},
                                           {"usual", setting.usual},
                                           {"flag", is_flag},
                                           {"choices", values}});
        report.text +=
            fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", setting.key(), group, label, setting.usual,
                        is_flag ? "flag" : fmt::format("{}", fmt::join(values, "|")), fmt::join(labels, "|"));
    }
    return report;
}

}  // namespace parfocal::cli
