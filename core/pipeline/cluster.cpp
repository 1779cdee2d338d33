#include "core/pipeline/cluster.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/devices/choice.h"
#include "core/image/image.h"
#include "core/pipeline/result_files.h"
#include "core/record/journal.h"
#include "core/record/report.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

double seconds_since_1970() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string file_for(const char* stage, const VolumeId& id) { return fmt::format("{}-{}-{}.json", stage, id.t, id.c); }

/// Gives `record` the devices and the warnings of all `parts`.
Json with_parts(Json record, const Json& parts) {
    Record all;
    for (const Json& json : parts) {
        const Record part = record_from(json, "A record of the cluster");
        add_uses(all.devices, part.devices);
        for (const Warning& warning : part.warnings) add_warning(all.warnings, warning);
    }
    record.update({{"devices", json_of(all.devices, {{1, 1, 1}, {1, 1, 1}})["devices"]},
                   {"peak_device_bytes", all.peak_device_bytes()},
                   {"warnings", json_of(all.warnings)}});
    return record;
}

/// Puts the one volume of a task in its place in the whole result.
struct PlacedSink final : Sink {
    PlacedSink(Sink& result, const VolumeId& id) : whole(result), place(id) {}
    void write(const VolumeId& /*id*/, const Reader& volume) override { whole.write(place, volume); }

    Sink& whole;
    VolumeId place;
};

}  // namespace

Estimates estimates_in(const Json& record) {
    Json volume = record.at("volumes").at(0);
    // Format 1 kept some of them under a key of their own.
    volume.update(record.value("findings", Json::object()));
    return solved_from(volume);
}

ClusterRun::ClusterRun(Job job, fs::path output, const std::string& token, bool overwrite, std::string worker)
    : job_(std::move(job)),
      output_(std::move(output)),
      folder_(folder_of(output_) / to_path("." + to_utf8(output_.filename()) + ".cluster") / token),
      policy_{overwrite, {}, folder_},
      worker_(std::move(worker)) {
    policy_.protect(job_.input_names());
    if (const Json begun = load_json(folder_ / "job.json"); !begun.is_null())
        job_.settings = with_defaults_of(recipe_from(begun.at("identity"), to_utf8(output_)), job_.settings);
}

void ClusterRun::prepare(const std::vector<std::string>& stamps, bool resume) const {
    if (fs::exists(folder_ / "job.json") || !published().is_null()) return;
    const std::string name = to_utf8(output_);
    const auto require_same = [&](const Json& begun) {
        const Json& identity = begun.at("identity");
        const bool same_inputs = identity.at("inputs") == Json(stamps);
        require_same_job(
            identity, with_defaults_of(recipe_from(identity, name), job_.settings),
            [&](const Recipe&) { return same_inputs; }, name, "give overwrite=True alone");
    };
    std::error_code ignored;
    for (const fs::directory_entry& earlier : fs::directory_iterator(folder_.parent_path(), ignored)) {
        const auto is_volume = [](const fs::path& file) { return to_utf8(file.filename()).starts_with("volume-"); };
        if (!fs::exists(Output::partial_in(earlier, output_)) ||
            std::ranges::none_of(fs::directory_iterator(earlier), is_volume))
            continue;
        if (resume) {
            require_same(load_json(earlier.path() / "job.json"));
            return fs::rename(earlier, folder_);
        }
        if (!policy_.overwrite)
            throw Error(Fault::File, fmt::format("Another run has done a part of {}.", name),
                        "Give resume=True, or overwrite=True.");
    }
    bool complete = resume && fs::exists(output_) && load_json(record_path(output_)).contains("identity");
    try {
        if (complete) require_same(load_json(record_path(output_)));
    } catch (const CannotResume&) {
        complete = false;
    }
    fs::remove_all(folder_.parent_path(), ignored);
    fs::create_directories(folder_);
    if (!complete) ZarrWriter(output_, job_.result_info(), policy_);
    const Json settings = json_of(job_.settings, [](const Setting& setting) { return !setting.of_machine; });
    save_json(folder_ / (complete ? "complete.json" : "job.json"),
              {{"began", seconds_since_1970()},
               {"identity", {{"format", kRecordFormat}, {"inputs", stamps}, {"settings", settings}}}},
              name);
}

Json ClusterRun::estimate(const VolumeId& id, const Json& previous, Machine& machine, const Monitor& monitor) const {
    return once("survey", id, [&] {
        const auto earlier = previous.is_null() ? std::nullopt : std::optional(estimates_in(previous));
        return signed_json(parfocal::estimate(plan(sharing_job_of(id, machine, monitor), machine, monitor), machine,
                                              earlier, monitor));
    });
}

Json ClusterRun::solve(const VolumeId& id, const Json& estimated, Machine& machine, const Monitor& monitor) const {
    return once("volume", id, [&] {
        ZarrWriter result = open_result();
        PlacedSink sink(result, id);
        const Plan planned = plan(sharing_job_of(id, machine, monitor), machine, monitor);
        const Json json = signed_json(estimated.is_null()
                                          ? run(planned, machine, sink, monitor)
                                          : parfocal::solve(planned, machine, estimates_in(estimated), sink, monitor));
        result.sync();
        return estimated.is_null() ? json : with_parts(json, Json::array({json, estimated}));
    });
}

Json ClusterRun::solve_chunk(const VolumeId& id, const Json& estimated, const Box& chunk, View out, Machine& machine,
                             const Monitor& monitor) const {
    if (is_finished(id)) return {};
    Job job = job_.for_volume(id);
    job.whole = job.selection().box;
    job.settings.crop = crop_of({job.whole->origin + chunk.origin, chunk.shape});
    // A worker with a smaller card splits the chunk again, exactly.
    job.settings.chunking = Chunking::Exact;
    ArraySink sink(std::span(out.data, voxels(out.shape)), job.result_info());
    return signed_json(parfocal::solve(plan(job, machine, monitor), machine, estimates_in(estimated), sink, monitor));
}

Json ClusterRun::write_block(const VolumeId& id, const Tiling& tiling, const Box& block,
                             const std::map<Index, ConstView>& chunks) const {
    if (is_finished(id)) return {};
    const Store sums(block.shape);
    CrossFade fade;
    for (const auto& chunk : chunks)
        fade.add(tiling, chunk.first, block, sums,
                 [&](const Box& box, const Writer& out) { out({}, chunk.second.crop(box.origin, box.shape)); });
    open_result().write_box(id, block, sums.reader());
    return {fade.difference, fade.norm};
}

Json ClusterRun::finish_chunks(const VolumeId& id, const Json& estimated, const Tiling& tiling, const Json& chunks,
                               const Json& blocks) const {
    return once("volume", id, [&] {
        ZarrWriter result = open_result();
        result.write_pyramid(id);
        result.sync();
        CrossFade fade;
        for (const Json& sums : blocks) {
            fade.difference += sums.at(0).get<double>();
            fade.norm += sums.at(1).get<double>();
        }
        Json json = estimated, parts = chunks;
        json.update(json_of({}, tiling));
        json["engine"] = chunks.front().at("engine");
        json["volumes"][0]["overlap_mismatch"] = fade.mismatch();
        // The verdict of the chunk that fits worst stands for the volume.
        const auto verdict_of = [](const Json& chunk) { return chunk.at("volumes").at(0).at("verdict"); };
        const auto unexplained = [&](const Json& chunk) {
            return verdict_of(chunk).is_null() ? 0.0 : verdict_of(chunk).at("unexplained").get<double>();
        };
        Record::Solved solved = solved_from(json["volumes"][0]);
        solved.verdict = solved_from(std::ranges::max_element(chunks, {}, unexplained)->at("volumes").at(0)).verdict;
        if (solved.verdict) solved.verdict->worst.reset();
        solved.verdict_words = verdict_text(solved, tiling.image);
        json["volumes"][0] = json_of(solved);
        parts.push_back(estimated);
        return with_parts(json, parts);
    });
}

Json ClusterRun::publish(const Json& volumes) const {
    Json record = published();
    if (record.is_null()) {
        ZarrWriter result = open_result();
        const Json begun = load_json(folder_ / "job.json");
        record = with_parts(volumes.front(), volumes);
        for (const char* key : {"findings", "earlier"}) record.erase(key);
        record.update({{"run", to_utf8(folder_.filename())},
                       {"output", to_utf8(output_)},
                       {"settings", json_of(job_.settings)},
                       {"seconds", seconds_since_1970() - begun.at("began").get<double>()},
                       {"identity", begun.at("identity")}});
        for (Index number = 0; number < std::ssize(volumes); ++number) {
            const VolumeId id = result.info().volume(number);
            record["psfs"][id.c] = volumes[id.c].at("psfs").at(0);
            (record["volumes"][number] = volumes[number].at("volumes").at(0)).update({{"t", id.t}, {"c", id.c}});
        }
        // A publication that was cut off may have left the record, so it may always be replaced.
        OutputFile beside(record_path(output_), {true, policy_.inputs});
        beside.write(json_text(record));
        Output::publish({&beside, &result.finish(json_text(record))});
    }
    std::error_code ignored;
    fs::remove_all(folder_.parent_path(), ignored);
    return record;
}

Job ClusterRun::sharing_job_of(const VolumeId& id, Machine& machine, const Monitor& monitor) const {
    Job job = job_.for_volume(id);
    if (!job.settings.same_smoothing) return job;
    const Json shared = once("shared", {}, [&] {
        return Json{{"volumes", {json_of(Record::Solved{{shared_smoothing(job_, machine, monitor)}})}}};
    });
    job.choices = std::make_shared<Choices>(Choices{.shared = estimates_in(shared)});
    return job;
}

Json ClusterRun::signed_json(Record record) const {
    for (DeviceUse& use : record.devices) use.worker = worker_;
    return json_of(record);
}

ZarrWriter ClusterRun::open_result() const {
    if (fs::exists(Output::partial_in(folder_, output_)))
        return {output_, job_.result_info(), policy_, host_threads(job_.settings)};
    throw Error(Fault::File,
                fmt::format("Another run has taken over {}, or its work folder was removed.", to_utf8(output_)),
                "Run again.");
}

Json ClusterRun::once(const char* stage, const VolumeId& id, const std::function<Json()>& make) const {
    Json record = load_json(folder_ / file_for(stage, id));
    if (record.is_null()) record = published();
    if (record.is_null()) save_json(folder_ / file_for(stage, id), record = make(), to_utf8(output_));
    return record;
}

Json ClusterRun::published() const {
    if (fs::exists(Output::partial_in(folder_, output_)) || !fs::exists(output_)) return {};
    Json record = load_json(record_path(output_));
    const bool own = record.contains("run") && record["run"] == to_utf8(folder_.filename());
    return own || fs::exists(folder_ / "complete.json") ? record : Json();
}

bool ClusterRun::is_finished(const VolumeId& id) const {
    return fs::exists(folder_ / file_for("volume", id)) || !published().is_null();
}

}  // namespace parfocal
