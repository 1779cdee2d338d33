#include "core/record/journal.h"

#include <fmt/format.h>

#include <fstream>
#include <set>
#include <thread>

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/io/file_hash.h"
#include "core/io/metadata/json_reading.h"
#include "core/io/output_file.h"
#include "core/settings/preset.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

constexpr int kJournalFormat = 2;
constexpr const char* kStateFile = "state.json";
constexpr const char* kStartOver = "start over without --resume";
/// Less work than this is quicker done again.
constexpr double kLeastSeconds = 0.5;

Json stamps_of(const Job& job) {
    Json stamps = Json::array();
    for (const std::string& name : job.input_names()) stamps.push_back(file_stamp(to_path(name)));
    return stamps;
}

std::string key_of(const VolumeId& id) { return fmt::format("{},{}", id.t, id.c); }

Json json_of(const Checkpoint& checkpoint) {
    return {{"blended", checkpoint.blended},
            {"iteration", checkpoint.iteration},
            {"image", json_of(checkpoint.tiling.image)},
            {"chunk", json_of(checkpoint.tiling.chunk)},
            {"margin", json_of(checkpoint.tiling.margin)},
            {"done", checkpoint.blend.done},
            {"difference", checkpoint.blend.difference},
            {"norm", checkpoint.blend.norm}};
}

Checkpoint checkpoint_from(const Json& json) {
    return {json.at("blended"),
            json.at("iteration"),
            {shape_from(json.at("image")), shape_from(json.at("chunk")), shape_from(json.at("margin"))},
            {json.at("done"), json.at("difference"), json.at("norm")}};
}

std::uint64_t bytes_in(const std::vector<Store>& state) {
    return state.size() * voxels(state.front().shape()) * sizeof(float);
}

/// Calls `move` for each piece of the arrays, with where it lies in a checkpoint.
void for_each_stored(const std::vector<Store>& state, const Monitor& monitor,
                     const std::function<void(const Store&, const Point&, View, std::uint64_t offset)>& move) {
    Spare spare;
    std::uint64_t offset = 0;
    for (const Store& store : state) {
        const Blocks runs = Blocks::runs(store.shape(), Index{1} << 18);
        for (Index i = 0; i < runs.count(); ++i) {
            monitor.check();
            move(store, runs[i].origin, spare.view(runs[i].shape), offset);
            offset += voxels(runs[i].shape) * sizeof(float);
        }
    }
}

std::span<std::byte> bytes_of(View dense) {
    return std::as_writable_bytes(std::span(dense.data, static_cast<std::size_t>(voxels(dense.shape))));
}

}  // namespace

Json load_json(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    return parse_json<Json>(std::string(std::istreambuf_iterator<char>(file), {}));
}

void save_json(const fs::path& path, const Json& json, const std::string& name, bool sync) {
    const fs::path next = temporary_name(folder_of(path));
    File file(next, File::Mode::Replace, name);
    file.write(0, json_text(json));
    if (sync) file.sync();
    file.close();
    if (const std::error_code code = move_over(next, path)) throw write_failure(name, code);
}

void require_same_job(const Json& begun, const Settings& settings,
                      const std::function<bool(const Recipe&)>& same_inputs, const std::string& name,
                      const std::string& start_over) {
    if (begun.at("format") > kJournalFormat)
        throw Error(Fault::File, fmt::format("{} was begun by a newer Parfocal.", name),
                    "Update Parfocal to resume it.");
    const Recipe earlier = recipe_from(begun, name);
    if (const Setting* changed = first_difference(earlier.settings, settings)) {
        throw CannotResume(
            Fault::File,
            fmt::format("{} cannot be resumed, as its settings have changed: --{} was {}, and is now {}.", name,
                        changed->name, changed->format(earlier.settings), changed->format(settings)),
            fmt::format("Give the earlier settings, or {}.", start_over));
    }
    if (same_inputs(earlier)) return;
    throw CannotResume(Fault::File, fmt::format("{} cannot be resumed: its input files have changed.", name),
                       fmt::format("Give the files that it was begun with, or {}.", start_over));
}

fs::path Journal::folder_for(const fs::path& output) {
    const std::string name = to_utf8(output.filename());
    return folder_of(output) / to_path("." + (name.size() < 200 ? name : fingerprint(name)) + ".resume");
}

std::optional<Interrupted> Journal::find(const fs::path& output) {
    try {
        const Json state = load_json(folder_for(output) / kStateFile);
        return Interrupted{recipe_from(state, to_utf8(output)), std::ssize(state.at("finished")), state.at("volumes"),
                           state.at("seconds")};
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

Journal::Journal(const fs::path& output, const Job& job, bool resume, const Monitor& monitor)
    : name_(to_utf8(output)), folder_(folder_for(output)), job_(job) {
    // A process that was killed holds on for a moment.
    for (const Stopwatch waiting; !take_lock(); monitor.check()) {
        if (waiting.seconds() > 5)
            throw Error(Fault::File, fmt::format("Another run is writing {}.", name_),
                        "Wait for it, or choose another name.");
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    state_ = {{"format", kJournalFormat},
              {"version", version()},
              {"inputs", json_of(job.names(true))},
              {"stamps", stamps_of(job)},
              {"sha256", nullptr},
              {"settings", json_of(job.settings)},
              {"volumes", job.result_info().volumes()},
              {"finished", Json::array()},
              {"checkpoints", Json::object()},
              {"warnings", Json::array()}};
    const Json earlier = resume ? load_json(folder_ / kStateFile) : Json();
    if (earlier.is_null()) {
        clear();
        return;
    }
    try {
        adopt(earlier, monitor);
    } catch (const Json::exception& error) {
        throw CannotResume(Fault::File, fmt::format("What the interrupted run of {} has left is damaged.", name_),
                           fmt::format("You have to {}.", kStartOver), error.what());
    }
}

// A run that ends removes the folder, which may happen between any two of these steps.
bool Journal::take_lock() {
    std::error_code code;
    fs::create_directory(folder_, code);
    if (code) throw write_failure(name_, code);
    try {
        return lock_.emplace(folder_ / "lock", File::Mode::Keep, name_).try_lock() &&
               fs::exists(folder_ / "lock", code);
    } catch (const Error&) {
        if (fs::exists(folder_, code)) throw;
        return false;
    }
}

void Journal::adopt(const Json& state, const Monitor& monitor) {
    const auto same_inputs = [&](const Recipe& earlier) {
        monitor.report({"Checking that the input is the same"});
        // The times of files say little, as a copy changes them, so they count only if no hash was taken in time.
        return state.at("sha256").is_null() ? state.at("stamps") == state_["stamps"]
                                            : earlier.hashes == checksums_.get(monitor);
    };
    require_same_job(state, job_.settings, same_inputs, name_, kStartOver);
    for (const char* key : {"format", "finished", "checkpoints", "warnings"}) state_[key] = state.at(key);
    // A checkpoint of format 1 lacks its estimates. If its count was sought, the volume begins again with today's.
    for (const auto& [key, checkpoint] : state.at("checkpoints").items()) {
        if (checkpoint.value("searching", false) || !checkpoint.value("deviance", Json()).empty())
            state_["checkpoints"].erase(key);
    }
    earlier_seconds_ = state.at("seconds");
    complete_ = state.at("complete");
    // All is read once now, while a fault can still be told plainly.
    const ImageInfo info = job_.result_info();
    for (const Record::Solved& solved : finished()) {
        if (solved.id.t < 0 || solved.id.t >= info.times || solved.id.c < 0 || solved.id.c >= info.channels)
            throw CannotResume(Fault::File, fmt::format("{} cannot be resumed: its input files have changed.", name_));
    }
    warnings();
    std::set<fs::path> wanted{"lock", kStateFile};
    for (const Json& checkpoint : state_["checkpoints"]) {
        checkpoint_from(checkpoint);
        wanted.insert(checkpoint.at("file").get<std::string>());
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
        if (entry.path().extension() == ".raw" && !wanted.contains(entry.path().filename())) fs::remove(entry.path());
    }
    if (!complete_) {
        for (const Json& partial : state.at("partials")) {
            if (!fs::exists(folder_ / partial.get<std::string>())) state_["finished"].clear();
        }
    }
    monitor.note(fmt::format("Resuming {}: {} of {} volumes are done{}.", name_, state_["finished"].size(),
                             info.volumes(), state_["checkpoints"].empty() ? "" : ", and a part of the next"));
}

void Journal::clear() {
    std::error_code ignored;
    // The list goes first, so that it never names what is gone.
    fs::remove(folder_ / kStateFile, ignored);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
        if (entry.path().filename() != "lock") fs::remove_all(entry.path(), ignored);
    }
}

Journal::~Journal() {
    if (lock_ && !holds_work()) close();
}

void Journal::close() {
    clear();
    // The lock goes last, so that nothing of a run that has been waiting for it is removed.
    std::error_code ignored;
    fs::remove(folder_ / "lock", ignored);
    lock_.reset();
    fs::remove(folder_, ignored);
}

bool Journal::holds_work() const {
    std::error_code unknown;
    return fs::exists(folder_ / kStateFile, unknown);
}

void Journal::expect(const std::vector<fs::path>& partials, std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    output_bytes_ = bytes;
    state_["partials"] = Json::array();
    for (const fs::path& partial : partials) state_["partials"].push_back(to_utf8(partial.filename()));
}

void Journal::require_room(const Layout& layout, std::uint64_t more) const {
    const std::scoped_lock lock(mutex_);
    const auto volumes = state_["volumes"].get<std::uint64_t>();
    const std::uint64_t left = volumes - state_["finished"].size() - unlisted_.size();
    // A checkpoint is written before the last is removed.
    const std::uint64_t checkpoints = 2 - std::min<std::size_t>(state_["checkpoints"].size(), 1);
    require_disk_space(folder_, output_bytes_ / volumes * left + checkpoints * layout.checkpoint_bytes + more,
                       name_ + (more + layout.checkpoint_bytes > 0 ? " and its scratch files" : ""));
}

void Journal::write_state() const {
    Json state = state_;
    state["seconds"] = earlier_seconds_ + since_start_.seconds();
    state["complete"] = complete_;
    if (checksums_.ready()) state["sha256"] = json_of(checksums_.get());
    save_json(folder_ / kStateFile, state, name_, !complete_ || holds_work());
}

std::vector<Record::Solved> Journal::finished() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Record::Solved> all;
    for (const Json& solved : state_["finished"]) all.push_back(solved_from(solved));
    return all;
}

void Journal::finish(const Record::Solved& solved, Sink& sink) {
    std::unique_lock lock(mutex_);
    unlisted_.push_back(solved);
    const bool last = state_["finished"].size() + unlisted_.size() == state_["volumes"];
    const bool due = since_commit_.seconds() > std::clamp(20 * commit_seconds_, kLeastSeconds, 60.0);
    lock.unlock();
    // After the last, a checksum may still take long.
    if (due && (!last || since_start_.seconds() > 60)) commit(sink);
}

void Journal::commit(Sink& sink) {
    const Stopwatch stopwatch;
    if (unlisted_.empty()) return;
    sink.sync();
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> outdated;
    for (const Record::Solved& solved : std::exchange(unlisted_, {})) {
        state_["finished"].push_back(json_of(solved));
        if (!state_["checkpoints"].contains(key_of(solved.id))) continue;
        outdated.push_back(state_["checkpoints"][key_of(solved.id)]["file"]);
        state_["checkpoints"].erase(key_of(solved.id));
    }
    write_state();
    std::error_code ignored;
    for (const std::string& file : outdated) fs::remove(folder_ / fs::path(file).filename(), ignored);
    commit_seconds_ = stopwatch.seconds();
    since_commit_ = {};
}

std::vector<Warning> Journal::warnings() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Warning> all = warnings_from(state_["warnings"]);
    std::erase_if(all, [](const Warning& warning) { return warning.code == "stopped-early"; });
    return all;
}

void Journal::remember(const std::vector<Warning>& warnings) {
    const std::scoped_lock lock(mutex_);
    state_["warnings"] = json_of(warnings);
}

std::optional<Checkpoint> Journal::checkpoint(const VolumeId& id) const {
    const std::scoped_lock lock(mutex_);
    const Json& all = state_["checkpoints"];
    return all.contains(key_of(id)) ? std::optional(checkpoint_from(all[key_of(id)])) : std::nullopt;
}

std::optional<Estimates> Journal::estimates(const VolumeId& id) const {
    const std::scoped_lock lock(mutex_);
    const Json volume = state_["checkpoints"].value(key_of(id), Json::object()).value("volume", Json());
    return volume.is_null() ? std::nullopt : std::optional<Estimates>(solved_from(volume));
}

void Journal::load(const VolumeId& id, const std::vector<Store>& state, const Monitor& monitor) const {
    std::unique_lock lock(mutex_);
    const fs::path path =
        folder_ / fs::path(state_["checkpoints"].at(key_of(id)).at("file").get<std::string>()).filename();
    lock.unlock();
    if (std::error_code unknown; fs::file_size(path, unknown) != bytes_in(state))
        throw CannotResume(Fault::File, fmt::format("The checkpoint of {} is damaged.", name_),
                           fmt::format("You have to {}.", kStartOver));
    const File file(path, File::Mode::Read, to_utf8(path));
    for_each_stored(state, monitor, [&](const Store& store, const Point& origin, View piece, std::uint64_t offset) {
        file.read(offset, bytes_of(piece));
        store.write(origin, piece);
    });
}

bool Journal::worth_saving(const std::vector<Store>& state, double seconds) const {
    const std::scoped_lock lock(mutex_);
    return seconds > std::max(kLeastSeconds, 20 * disk_pace_ * static_cast<double>(bytes_in(state)));
}

void Journal::save(const Record::Solved& volume, const Checkpoint& checkpoint, const std::vector<Store>& state,
                   const Monitor& monitor) {
    const Stopwatch stopwatch;
    const fs::path path = temporary_name(folder_).replace_extension(".raw");
    std::error_code ignored;
    try {
        File file(path, File::Mode::Replace, name_);
        for_each_stored(state, monitor, [&](const Store& store, const Point& origin, View piece, std::uint64_t offset) {
            store.read(origin, piece);
            file.write(offset, bytes_of(piece));
        });
        file.sync();
    } catch (...) {
        fs::remove(path, ignored);
        throw;
    }
    const std::scoped_lock lock(mutex_);
    Json entry = json_of(checkpoint);
    entry["volume"] = json_of(volume);
    entry["file"] = to_utf8(path.filename());
    const Json outdated = std::exchange(state_["checkpoints"][key_of(volume.id)], entry);
    write_state();
    if (!outdated.is_null()) fs::remove(folder_ / fs::path(outdated["file"].get<std::string>()).filename(), ignored);
    disk_pace_ = stopwatch.seconds() / static_cast<double>(bytes_in(state));
}

void Journal::mark_complete() {
    const std::scoped_lock lock(mutex_);
    complete_ = true;
    write_state();
}

}  // namespace parfocal
