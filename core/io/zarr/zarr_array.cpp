#include "core/io/zarr/zarr_array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/io/bytes/compression.h"
#include "core/io/metadata/json_reading.h"

namespace parfocal {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

/// This limit is lower than that of other metadata, since JSON takes thirty times its size in memory.
constexpr std::uint64_t kMostJsonBytes = 32 << 20;

/// Returns the size of `file`, or nothing if it is missing. Throws if it lies outside the store.
std::optional<std::uint64_t> size_within(const fs::path& store, const fs::path& file, const std::string& name) {
    std::error_code code;
    // A path on another drive is not even looked at, since Windows might contact another computer for it.
    const bool elsewhere = file.root_name() != store.root_name();
    if (!elsewhere && fs::status(file, code).type() == fs::file_type::not_found) return std::nullopt;
    if (elsewhere || !lies_in(file, store)) throw damaged(name, "it refers to a file outside its own folder");
    const std::uintmax_t size = fs::file_size(file, code);
    if (code) throw damaged(name, fmt::format("{} cannot be read: {}", to_utf8(file), code.message()));
    return size;
}

/// The first entry that is named like a chunk tells: "0.1.2" is one, and a bare number is a folder of them.
bool has_nested_chunks(const fs::path& folder) {
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); entry != fs::directory_iterator(); entry.increment(failure)) {
        const std::string name = to_utf8(entry->path().filename());
        if (name.find_first_not_of(".0123456789") == std::string::npos) return name.find('.') == std::string::npos;
    }
    return false;
}

}  // namespace

json read_zarr_json(const fs::path& store, const fs::path& file, const std::string& name) {
    const std::optional<std::uint64_t> size = size_within(store, file, name);
    if (!size) return {};
    if (*size > kMostJsonBytes) throw damaged(name, "its metadata are over " + format_bytes(kMostJsonBytes));
    std::string text(*size, '\0');
    File(file, File::Mode::Read, name).read(0, std::as_writable_bytes(std::span(text)));
    if (nests_too_deeply(text)) throw damaged(name, "its metadata are nested without end");
    json parsed = parse_json<json>(text);
    if (!parsed.is_object()) throw damaged(name, to_utf8(file.filename()) + " is not valid JSON");
    return parsed;
}

ZarrArray::ZarrArray(fs::path store, fs::path folder, std::string name)
    : store_(std::move(store)), folder_(std::move(folder)), name_(std::move(name)) {
    if (const json array = read_zarr_json(store_, folder_ / "zarr.json", name_); !array.is_null()) {
        take_version_3(array);
    } else if (const json older = read_zarr_json(store_, folder_ / ".zarray", name_); !older.is_null()) {
        take_version_2(older);
    } else {
        throw truncated(name_, "it names an array that it lacks");
    }
    check_sizes();
}

void ZarrArray::take_version_2(const json& array) {
    shape_ = array.at("shape").get<Indices>();
    chunk_ = array.at("chunks").get<Indices>();
    if (array.value("order", "C") == "F") {
        for (Index axis = std::ssize(shape_) - 1; axis >= 0; --axis) order_.push_back(axis);
    }
    if (!array.value("filters", json()).empty()) throw unsupported(name_, "a Zarr store with filters");
    if (const json compressor = array.value("compressor", json()); !compressor.is_null())
        codecs_ = {compressor.at("id").get<std::string>()};
    // OME-Zarr 0.2 nested its chunks in folders before there was a key to say so.
    const json stated = array.value("dimension_separator", json());
    separator_ = (stated.is_null() ? has_nested_chunks(folder_) : stated == "/") ? "/" : ".";
    const json& code = array.at("dtype");
    take_type(storage_of(code.is_string() ? code.get<std::string>() : ""), code, array.value("fill_value", json()));
}

void ZarrArray::take_version_3(const json& array) {
    shape_ = array.at("shape").get<Indices>();
    if (array.at("chunk_grid").at("name") != "regular") throw unsupported(name_, "a Zarr store with uneven chunks");
    chunk_ = array["chunk_grid"].at("configuration").at("chunk_shape").get<Indices>();
    const json& keys = array.at("chunk_key_encoding");
    const bool older = keys.at("name") == "v2";
    separator_ = keys.value("configuration", json::object()).value("separator", older ? "." : "/") == "/" ? "/" : ".";
    key_prefix_ = older ? "" : "c" + separator_;
    const json& type = array.at("data_type");
    const std::string name = !type.is_string() ? "?" : type == "bool" ? "uint8" : type.get<std::string>() + ' ';
    const std::size_t digits = std::min(name.find_first_of("123456789"), name.size());
    take_type(storage_of(name.front(), parse_integer(name.substr(digits)).value_or(0)), type,
              array.value("fill_value", json()));
    const json& codecs = array.at("codecs");
    if (codecs.size() != 1 || codecs.at(0).at("name") != "sharding_indexed") return take_codecs(codecs);
    const json& sharding = codecs[0].at("configuration");
    shard_ = std::exchange(chunk_, sharding.at("chunk_shape").get<Indices>());
    index_at_start_ = sharding.value("index_location", "end") == "start";
    for (const json& codec : sharding.at("index_codecs")) index_checked_ = codec.at("name") == "crc32c";
    take_codecs(sharding.at("codecs"));
}

void ZarrArray::take_codecs(const json& codecs) {
    for (const json& codec : codecs) {
        const std::string name = codec.at("name");
        const json options = codec.value("configuration", json::object());
        if (name == "bytes") {
            storage_.big_endian = options.value("endian", "little") == "big";
        } else if (name == "transpose" && order_.empty()) {
            order_ = options.at("order").get<Indices>();
        } else {
            codecs_.push_back(name);
        }
    }
}

void ZarrArray::take_type(const std::optional<Storage>& storage, const json& name, const json& fill) {
    if (!storage) throw unsupported(name_, fmt::format("a Zarr store with samples of the type {}", name.dump()));
    storage_ = *storage;
    // A fill value that is text stands for one that is not a number.
    const std::array value{fill.is_number()   ? fill.get<double>()
                           : fill.is_string() ? std::nan("")
                           : fill == true     ? 1.0
                                              : 0.0};
    to_samples(value, storage_.type, fill_);
}

void ZarrArray::check_sizes() {
    const std::size_t rank = shape_.size();
    if (rank < 2 || rank > 5) throw unsupported(name_, fmt::format("a Zarr array of {} dimensions", rank));
    Indices plain(rank);
    std::iota(plain.begin(), plain.end(), 0);
    if (order_.empty()) order_ = plain;
    if (chunk_.size() != rank || (!shard_.empty() && shard_.size() != rank) ||
        !std::ranges::is_permutation(order_, plain))
        throw damaged(name_, "its chunks do not match its axes");
    strides_.resize(rank);
    chunk_bytes_ = storage_.bytes();
    double all = 1, per_shard = 1;
    for (const Index axis : std::views::reverse(order_)) {
        if (std::min(shape_[axis], chunk_[axis]) < 1 ||
            (!shard_.empty() && (shard_[axis] < 1 || shard_[axis] % chunk_[axis] != 0)))
            throw damaged(name_, "it has an axis or a chunk without length");
        all *= static_cast<double>(shape_[axis]);
        per_shard *= static_cast<double>(shard_.empty() ? 1 : shard_[axis] / chunk_[axis]);
        if (std::max(shape_[axis], chunk_[axis]) > kLongestAxis || all > 1e16 || per_shard > 1e9 ||
            std::cmp_greater_equal(chunk_bytes_ * chunk_[axis], kMostBlockBytes)) {
            throw Error(Fault::File,
                        fmt::format("{} claims {} voxels in chunks of {}; the limits are {} on a side and {} a chunk.",
                                    name_, fmt::join(shape_, " x "), fmt::join(chunk_, " x "), kLongestAxis,
                                    format_bytes(kMostBlockBytes)),
                        "Save it with smaller chunks, or export it again if it is damaged.");
        }
        strides_[axis] = std::exchange(chunk_bytes_, chunk_bytes_ * chunk_[axis]);
    }
    for (const std::string& codec : codecs_) {
        if (codec != "crc32c" && !compression_named(codec))
            throw unsupported(name_, fmt::format("a Zarr store with the codec '{}'", codec));
    }
}

void ZarrArray::check_index(const File& file, const Indices& key, std::uint64_t start, std::uint64_t bytes) const {
    if (const std::scoped_lock lock(mutex_); checked_shards_.contains(key)) return;
    if (bytes > kMostBlockBytes)
        throw past_limit(name_, "an index of " + format_bytes(bytes), format_bytes(kMostBlockBytes));
    const Payload index(bytes);
    file.read(start, index.span());
    if (std::span<const std::byte> entries = index.span(); !strip_crc32c(entries))
        throw damaged(name_, fmt::format("the index of its shard {} fails its checksum", fmt::join(key, ", ")));
    const std::scoped_lock lock(mutex_);
    checked_shards_.insert(key);
}

std::optional<Payload> ZarrArray::stored(const Indices& place) const {
    Indices key = place;
    Index slot = 0, slots = 1;
    for (std::size_t axis = 0; axis < shard_.size(); ++axis) {
        const Index across = shard_[axis] / chunk_[axis];
        key[axis] = place[axis] / across;
        slot = slot * across + place[axis] % across;
        slots *= across;
    }
    const fs::path path = folder_ / fmt::format("{}{}", key_prefix_, fmt::join(key, separator_));
    const std::optional<std::uint64_t> size = size_within(store_, path, name_);
    if (!size) return {};
    const File file(path, File::Mode::Read, name_);
    const auto cut_short = [&] {
        return truncated(name_, fmt::format("its chunk {} is cut short", fmt::join(key, ", ")));
    };
    std::array<std::uint64_t, 2> extent{0, *size};  // These are its offset and its length.
    if (!shard_.empty()) {
        const std::uint64_t index_bytes = slots * sizeof extent + (index_checked_ ? 4 : 0);
        if (index_bytes > *size) throw cut_short();
        const std::uint64_t start = index_at_start_ ? 0 : *size - index_bytes;
        if (index_checked_) check_index(file, key, start, index_bytes);
        file.read(start + slot * sizeof extent, std::as_writable_bytes(std::span(extent)));
        if (extent[0] == UINT64_MAX && extent[1] == UINT64_MAX) return {};
    }
    if (extent[1] == 0 || extent[0] > *size || extent[1] > *size - extent[0]) throw cut_short();
    if (extent[1] > 2 * chunk_bytes() + 4096)
        throw damaged(name_, fmt::format("its chunk {} is too long", fmt::join(key, ", ")));
    Payload bytes(extent[1]);
    file.read(extent[0], bytes.span());
    return bytes;
}

std::optional<Payload> ZarrArray::read_chunk(const Indices& place) const {
    std::optional<Payload> bytes = stored(place);
    if (!bytes) return std::nullopt;
    std::span<const std::byte> now = bytes->span();
    bool sound = true;
    for (const std::string& codec : std::views::reverse(codecs_)) {
        if (codec == "crc32c") {
            sound = sound && strip_crc32c(now);
            continue;
        }
        sound = sound && chunk_bytes() <= now.size() * kMostExpansion;
        if (!sound) break;
        Payload plain(chunk_bytes() + (codecs_.front() == "crc32c" ? 4 : 0));
        sound = decompress(*compression_named(codec), now, plain.span());
        now = bytes.emplace(std::move(plain)).span();
    }
    if (!sound || now.size() != chunk_bytes())
        throw damaged(name_, fmt::format("its chunk {} cannot be decoded", fmt::join(place, ", ")));
    return bytes;
}

}  // namespace parfocal
