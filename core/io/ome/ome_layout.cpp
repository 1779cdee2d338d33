// In an OME-TIFF, XML in the first page's description says which page of which file is which plane.
#include <fmt/format.h>
#include <tiff.h>

#include <set>

#include "core/io/ome/ome_xml.h"
#include "core/io/tiff/page_layout.h"

namespace parfocal {
namespace fs = std::filesystem;
namespace {

bool is_ome(std::string_view description) {
    if (description.starts_with("\xEF\xBB\xBF")) description.remove_prefix(3);
    // Olympus writes "<OME-metadata not available>".
    return trim(description).starts_with('<') && !description.starts_with("<OME-") &&
           (description.find("<OME") != std::string_view::npos ||
            description.find("openmicroscopy.org/Schemas/OME") != std::string_view::npos);
}

/// Returns the UUID that a file states for itself, or empty text. It reads only the start of the XML, which may be
/// huge.
std::string uuid_of(const TiffFile& file) {
    const TiffDirectory directory = file.directory(0);
    const std::string start =
        file.input().bytes_up_to(directory.pointer(TIFFTAG_IMAGEDESCRIPTION),
                                 std::min<std::uint64_t>(directory.count(TIFFTAG_IMAGEDESCRIPTION), 4096));
    const std::size_t root = start.find("<OME "), key = start.find(" UUID=\"", root);
    if (key >= start.find('>', root)) return {};
    return start.substr(key + 7, start.find('"', key + 7) - key - 7);
}

/// Some programs count the planes along an axis from 1, which shows in that none is 0 and the last lies outside.
Index first_number(const std::vector<Xml>& blocks, char axis, Index size) {
    const auto place = [&](const Xml& block) { return integer_of(block, std::string("First") + axis, 0); };
    const auto [lowest, highest] = std::ranges::minmax(blocks, {}, place);
    const bool one_block = blocks.size() == 1 && size > 1;
    return place(lowest) == 1 &&
                   (place(highest) == size || (one_block && axis == 'Z' && integer_of(lowest, "PlaneCount", 0) >= size))
               ? 1
               : 0;
}

/// Holds the files of one set, and opens them as they are needed.
class OmeSet {
public:
    /// `opened` is null if the user chose the file of XML.
    OmeSet(const InputFile& input, TiffFile* opened, std::string_view xml) : input_(input), opened_(opened) {
        document_ = parse_xml(xml, input.name());
        own_uuid_ = value_of(root(), "UUID");
        if (const Xml pointer = child(root(), "BinaryOnly")) follow(value_of(pointer, "MetadataFile"));
        for (const Xml& image : children(root(), "Image")) {
            const Xml pixels = child(image, "Pixels");
            // Bio-Formats wrote a stray MetadataOnly beside the TiffData for years.
            if (child(pixels, "TiffData") || (pixels && !child(pixels, "MetadataOnly") && !child(pixels, "BinData")))
                images_.push_back(pixels);
        }
        // Without any TiffData, the pages of the file itself are the planes.
        if (const Xml pixels = child(root(), "Image/Pixels");
            images_.empty() && opened_ != nullptr && child(pixels, "MetadataOnly"))
            images_.push_back(pixels);
        // A file without a UUID that was renamed can still tell itself, if the set has no other.
        for (const Xml& uuid : children(root(), "Image/Pixels/TiffData/UUID"))
            named_.insert(value_of(uuid, "FileName"));
    }

    PageLayout read(const Series& series) {
        PageLayout layout{info_for(input_, "OME-TIFF")};
        const auto has_own_page = [&](const Xml& pixels) {
            return std::ranges::any_of(children(pixels, "TiffData"),
                                       [&](const Xml& block) { return is_opened(child(block, "UUID")); });
        };
        // Of one file for each position, the user means the one that was chosen.
        std::vector<Index> own;
        for (Index number = 0; number < std::ssize(images_); ++number) {
            if (has_own_page(images_[number])) own.push_back(number);
        }
        const Xml pixels =
            images_.at(choose_series(layout.info, std::ssize(images_), series, own.empty() ? 0 : own.front()));
        if (own.size() < images_.size()) layout.info.own_series = own;
        const std::string order = value_of(pixels, "DimensionOrder");
        if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT")))
            throw damaged(input_.name(), "its OME description gives no order of the axes");
        const std::vector<Xml> blocks = children(pixels, "TiffData");
        const TiffFile* first = nullptr;
        for (std::size_t i = 0; first == nullptr && i < std::max<std::size_t>(blocks.size(), 1); ++i)
            first = file_of(blocks.empty() ? Xml() : blocks[i]);
        if (first == nullptr) throw lacking(value_of(child(pixels, "TiffData/UUID"), "FileName"));

        ImageInfo& info = layout.info;
        const Index first_page =
            std::clamp<Index>(integer_of(child(pixels, "TiffData"), "IFD", 0), 0, first->pages() - 1);
        const Index samples = first->format(first_page).samples;
        info.times = integer_of(pixels, "SizeT", 1);
        info.channels = divide_up(integer_of(pixels, "SizeC", 1), samples);
        info.shape = {integer_of(pixels, "SizeZ", 1), 1, 1};
        check_sizes(info);
        layout.take_planes(
            place_planes(blocks.empty() ? std::vector<Xml>(1) : blocks, plane_order(order.substr(2), info)));
        describe_from_ome(pixels, info);
        if (!metadata_file_.empty()) info.files.push_back(metadata_file_);
        for (const auto& [name, file] : others_) {
            if (file) layout.files.push_back(file);
            if (file && file->name() != metadata_file_) info.files.push_back(file->name());
        }
        if (!missing_.empty()) explain_gaps(layout);
        return layout;
    }

private:
    Xml root() const { return document_.document_element(); }

    Error lacking(const std::string& file) const {
        return {Fault::File,
                fmt::format("{} is one of a set of files, and {} is missing or cannot be read.", input_.name(), file),
                "Copy all files of the set into one folder, under the names that they were saved with."};
    }

    void follow(const std::string& name) {
        const std::optional<fs::path> path = find_part(input_.path(), name);
        if (!path) throw lacking(name);
        const auto input = std::make_shared<InputFile>(*path);
        metadata_file_ = input->name();
        document_ =
            parse_xml(TiffFile::is_tiff(input->head()) ? TiffFile(input).directory(0).text(TIFFTAG_IMAGEDESCRIPTION)
                                                       : input->bytes(0, input->size()),
                      metadata_file_);
    }

    bool is_opened(const Xml& uuid) const {
        if (opened_ == nullptr) return false;
        if (!uuid) return metadata_file_.empty();
        if (!own_uuid_.empty() && trim(uuid.child_value()) == own_uuid_) return true;
        return value_of(uuid, "FileName") == to_utf8(input_.path().filename())
                   ? own_uuid_.empty() || named_.size() == 1
                   : own_uuid_.empty() && named_.size() == 1 && metadata_file_.empty();
    }

    /// Returns the file that a TiffData element names, or null if it is missing.
    TiffFile* file_of(const Xml& block) {
        const Xml uuid = child(block, "UUID");
        if (is_opened(uuid)) return opened_;
        const std::string name = uuid ? value_of(uuid, "FileName") : to_utf8(to_path(metadata_file_).filename());
        const auto [entry, added] = others_.try_emplace(name);
        if (!added) return entry->second.get();
        const std::optional<fs::path> path = find_part(input_.path(), name);
        std::string found;
        try {
            if (path) {
                const auto file = std::make_shared<TiffFile>(std::make_shared<InputFile>(*path));
                found = uuid_of(*file);
                (entry->second = file)->close_between_reads();
            }
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the last file of an acquisition may be half written.
        }
        if (const std::string_view wanted = trim(uuid.child_value());
            !found.empty() && !wanted.empty() && found != wanted) {
            throw Error(
                Fault::File,
                fmt::format("{} is one of a set of files, but {} is not the file of that name which was saved with it.",
                            input_.name(), name),
                "Keep each acquisition in a folder of its own, with the names that its files were saved with.");
        }
        if (!entry->second && missing_.empty()) missing_ = name;
        return entry->second.get();
    }

    /// Each TiffData element puts a run of pages at a run of planes.
    PageLayout::Planes place_planes(const std::vector<Xml>& blocks, const AxisOrder& axes) {
        PageLayout::Planes planes;
        Index taken = 0;
        std::map<char, Index> counted_from;
        for (const char axis : {'Z', 'C', 'T'}) counted_from[axis] = first_number(blocks, axis, axes.size(axis));
        for (const Xml& block : blocks) {
            Index first = 0;
            for (const char axis : {'Z', 'C', 'T'}) {
                const Index at = integer_of(block, std::string("First") + axis, 0) - counted_from[axis];
                if (at < 0 || at >= axes.size(axis))
                    throw damaged(input_.name(), "its OME description places a plane outside the image");
                first += axes.offset(axis, at);
            }
            TiffFile* file = file_of(block);
            const Index page = integer_of(block, "IFD", 0);
            if (file == nullptr || page < 0) continue;
            const Index stated = integer_of(block, "PlaneCount",
                                            integer_of(block, "NumPlanes", block.attribute("IFD") ? 1 : axes.count()));
            if (file == opened_ && file->break_off() && page == 0) file->extend_in_one_piece(stated);
            const Index count = std::min({stated, axes.count() - first, file->pages() - page});
            taken += std::max<Index>(count, 0);
            if (taken > kMostPieces) throw past_limit(input_.name(), "too many planes", std::to_string(kMostPieces));
            const auto along = [&](char axis, Index number) {
                return axes.size(axis) == 1 ? 0 : number / axes.offset(axis, 1) % axes.size(axis);
            };
            for (Index i = 0; i < count; ++i)
                planes[{along('T', first + i), along('C', first + i), along('Z', first + i)}] = {file, page + i};
        }
        return planes;
    }

    /// A missing file is a likelier cause of gaps than truncation, and has another remedy.
    void explain_gaps(PageLayout& layout) const {
        for (Index z = 0; z < layout.info.shape.z; ++z) {
            if (!layout.page_of({}, z)) throw lacking(missing_);
        }
        layout.info.warnings.push_back({"file-missing", lacking(missing_).what()});
    }

    const InputFile& input_;
    TiffFile* opened_;
    pugi::xml_document document_;
    std::string own_uuid_, metadata_file_, missing_;
    std::vector<Xml> images_;  ///< Each is the Pixels element of an image.
    std::set<std::string> named_;
    std::map<std::string, TiffPtr> others_;
};

}  // namespace

std::optional<PageLayout> read_ome_layout(TiffFile& file, const std::string& description, const Series& series) {
    if (!is_ome(description)) return std::nullopt;
    PageLayout layout = OmeSet(file.input(), &file, description).read(series);
    complete_from_micromanager(file.input(), layout.info);
    return layout;
}

PageLayout read_ome_companion(const InputFile& file, const Series& series) {
    return OmeSet(file, nullptr, file.bytes(0, file.size())).read(series);
}

}  // namespace parfocal
