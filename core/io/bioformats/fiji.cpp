#include "core/io/bioformats/fiji.h"

#include <fmt/format.h>

#include <fstream>

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/io/metadata/json_reading.h"
#include "core/io/output_file.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

constexpr int kFijiFormat = 1;
constexpr const char* kFijiAdvice =
    "Or install Fiji from fiji.sc, through which Parfocal reads many more formats. If you have it already, show "
    "Parfocal its folder: with File > Locate Fiji in the window, or with 'parfocal fiji FOLDER'.";

#ifdef _WIN32
constexpr const char* kJavaProgram = "java.exe";
#else
constexpr const char* kJavaProgram = "java";
#endif

fs::path choice_file() { return user_settings_folder() / "fiji.json"; }

std::vector<fs::path> entries_of(const fs::path& folder) {
    std::vector<fs::path> found;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); entry != fs::directory_iterator(); entry.increment(failure))
        found.push_back(entry->path());
    std::ranges::sort(found);
    return found;
}

bool is_bioformats_jar(const fs::path& path) {
    const std::string name = to_utf8(path.filename());
    return name.ends_with(".jar") && (name.starts_with("formats-gpl") || name.starts_with("bioformats_package"));
}

/// Fiji keeps its Java some folders deep, under names that change with each version.
fs::path java_of(const fs::path& fiji) {
    std::error_code failure;
    fs::path newest;
    for (fs::recursive_directory_iterator entry(fiji / "java", failure); entry != fs::recursive_directory_iterator();
         entry.increment(failure)) {
        if (entry->path().filename() == kJavaProgram && entry->path().parent_path().filename() == "bin")
            newest = std::max(newest, entry->path());
    }
    if (!newest.empty()) return newest;
    const std::optional<std::string> home = environment_variable("JAVA_HOME");
    return home && fs::exists(to_path(*home) / "bin" / kJavaProgram, failure) ? to_path(*home) / "bin" / kJavaProgram
                                                                              : kJavaProgram;
}

std::optional<Fiji> fiji_at(const fs::path& location) {
    std::error_code unknown;
    if (location.extension() == ".jar" && fs::is_regular_file(location, unknown))
        return Fiji{location, {location}, java_of(location)};
    std::vector<fs::path> folders{location / "jars", location / "plugins", location};
    std::ranges::copy_if(entries_of(location / "jars"), std::back_inserter(folders),
                         [&](const fs::path& entry) { return fs::is_directory(entry, unknown); });
    const auto has_bioformats = [](const fs::path& folder) {
        return std::ranges::any_of(entries_of(folder), is_bioformats_jar);
    };
    if (std::ranges::none_of(folders, has_bioformats)) return std::nullopt;
    // Java takes an asterisk for all jars in the folder.
    for (fs::path& folder : folders) folder /= "*";
    return Fiji{location, folders, java_of(location)};
}

/// Looks in `folder` for Fiji or ImageJ, also within the further folder that unpacking a download makes.
std::optional<Fiji> fiji_in(const fs::path& folder, int levels = 2) {
    for (const fs::path& entry : levels > 0 ? entries_of(folder) : std::vector<fs::path>()) {
        const std::string name = lower_case(to_utf8(entry.filename()));
        if (!name.starts_with("fiji") && !name.starts_with("imagej")) continue;
        if (std::optional<Fiji> found = fiji_at(entry)) return found;
        if (std::optional<Fiji> found = fiji_in(entry, levels - 1)) return found;
    }
    return std::nullopt;
}

std::vector<fs::path> usual_folders() {
    std::vector<fs::path> folders;
    for (const char* variable : {"HOME", "USERPROFILE"}) {
        for (const char* below : {"", "Applications", "Desktop", "Downloads", "Documents", ".local/share"}) {
            if (const auto home = environment_variable(variable)) folders.push_back(to_path(*home) / below);
        }
    }
    for (const char* variable : {"LOCALAPPDATA", "ProgramFiles", "SystemDrive"}) {
        if (const auto folder = environment_variable(variable)) folders.push_back(to_path(*folder + '/'));
    }
    folders.insert(folders.end(), {"/Applications", "/opt", "/usr/local"});
    return folders;
}

}  // namespace

std::optional<Fiji> find_fiji() {
    if (const auto named = environment_variable("PARFOCAL_FIJI")) return fiji_at(fs::absolute(to_path(*named)));
    std::ifstream file(choice_file(), std::ios::binary);
    const std::string chosen =
        text_in(parse_json<nlohmann::json>(std::string(std::istreambuf_iterator<char>(file), {})), "location");
    std::optional<Fiji> found = chosen.empty() ? std::nullopt : fiji_at(to_path(chosen));
    for (const fs::path& folder : usual_folders()) {
        if (!found) found = fiji_in(folder);
    }
    return found;
}

void remember_fiji(const fs::path& location) {
    std::optional<Fiji> found = fiji_at(fs::absolute(without_slash(location)));
    // A dialog on macOS cannot enter Fiji.app, so the folder around it counts too.
    if (!found) found = fiji_in(fs::absolute(location));
    if (!found) {
        throw Error(Fault::File, fmt::format("{} does not hold Bio-Formats.", to_utf8(location)),
                    "Choose the folder of Fiji, which has a folder named jars in it, or bioformats_package.jar.");
    }
    std::error_code failure;
    fs::create_directories(choice_file().parent_path(), failure);
    const nlohmann::json choice{{"format", kFijiFormat}, {"location", to_utf8(found->location)}};
    save_bytes(choice_file(), choice.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n', {true});
}

Error with_fiji_advice(const Error& refusal) {
    const std::optional<std::string> named = environment_variable("PARFOCAL_FIJI");
    const std::string wrong = named && named != "none"
                                  ? fmt::format(" PARFOCAL_FIJI names {}, which does not hold Bio-Formats.", *named)
                                  : "";
    return {refusal.fault(), refusal.cause(), refusal.remedy() + wrong + ' ' + kFijiAdvice, refusal.details()};
}

bool has_fiji_advice(const Error& error) { return error.remedy().ends_with(kFijiAdvice); }

}  // namespace parfocal
