#include "core/io/czi/airyscan.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <mutex>

#include <set>

#include "core/image/matching.h"
#include "core/image/statistics.h"
#include "core/io/metadata/xml.h"

namespace parfocal {
namespace {

constexpr Index kElements = 32;
constexpr std::size_t kPhase = 1;  ///< ZEN stores the element as the dimension H, at this place of a subblock's scene.

/// Reads a box that may reach past the edges, where the last row or column is repeated.
void read_clamped(const Source& source, const VolumeId& id, const Box& box,
                  const std::function<void(Index, Index, const float*)>& take) {
    const Shape& whole = source.info().shape;
    const auto nearest = [&](const Point& at) { return box_around(at, {1, 1, 1}, whole).origin; };
    const Point first = nearest(box.origin);
    Volume read(nearest(box.origin + box.shape - Shape{1, 1, 1}) - first + Shape{1, 1, 1});
    source.read(id, first, read.view());
    std::vector<float> row(box.shape.x);
    for_each_row(box.shape, [&](Index z, Index y) {
        const float* from = read.view().row(z, nearest(box.origin + Point{z, y, 0}).y - first.y);
        for (Index x = 0; x < box.shape.x; ++x)
            row[x] = from[std::clamp<Index>(box.origin.x + x - first.x, 0, read.shape().x - 1)];
        take(z, y, row.data());
    });
}

/// Measures how far the image of each element lies from the middle of all, on the brightest tiles of the first time
/// point. Shifts are whole pixels, so that the sum still has the independent noise of counted photons.
class ShiftSearch {
public:
    ShiftSearch(const Source& source, const std::vector<Index>& elements) {
        const std::vector<Box> tiles = brightest_tiles(source, elements.front());
        const Shape& tile = tiles.front().shape;
        reach_ = std::min<Index>(12, std::min(tile.y, tile.x) / 4);
        for (const Index element : elements) {
            const View planes = images_.emplace_back(Shape{std::ssize(tiles), tile.y, tile.x}).view();
            for (Index i = 0; i < std::ssize(tiles); ++i)
                source.read({0, element}, tiles[i].origin, planes.crop({i, 0, 0}, tile));
        }
    }

    std::vector<Point> shifts() const {
        std::vector<Point> shifts(images_.size());
        // The first pass compares each element with the plain sum, and the second with the sharper one.
        for (int pass = 0; pass < 2; ++pass) {
            std::vector<Volume> moved;
            Volume all(images_.front().shape());
            for (std::size_t i = 0; i < images_.size(); ++i)
                add(moved.emplace_back(moved_back(images_[i], shifts[i])), 1, all);
            double evidence = 0;
            for (std::size_t i = 0; i < images_.size(); ++i) {
                Volume others = all;
                add(moved[i], -1, others);
                const Volume details = details_of(others, 6);
                shifts[i] = climb(details, images_[i]);
                evidence += in_units_of_noise(details, images_[i], shifts[i]) / static_cast<double>(images_.size());
            }
            // In pure noise, the search alone gains about one unit.
            if (pass == 0 && evidence < 2) return std::vector<Point>(images_.size());
        }
        return shifts;
    }

private:
    static std::vector<Box> brightest_tiles(const Source& source, Index element) {
        constexpr std::size_t kMostTiles = 16;
        const Shape& whole = source.info().shape;
        const Shape size{1, 128, 128}, counts = Blocks{whole, size}.counts();
        std::multimap<double, Box, std::greater<>> found;
        Volume plane({1, whole.y, whole.x}), tile(box_around({}, size, whole).shape);
        for (Index z = whole.z / 64; z < whole.z; z += whole.z / 32 + 1) {
            source.read({0, element}, {z, 0, 0}, plane.view());
            for_each_point({1, counts.y, counts.x}, [&](const Point& at) {
                const Box box = box_around(Point{z, at.y * size.y, at.x * size.x} + middle(size), size, whole);
                copy(plane.view().crop({0, box.origin.y, box.origin.x}, box.shape), tile.view());
                found.emplace(statistics(tile).sum, box);
            });
        }
        std::vector<Box> tiles;
        for (auto entry = found.begin(); entry != found.end() && tiles.size() < kMostTiles; ++entry)
            tiles.push_back(entry->second);
        return tiles;
    }

    static void add(const Volume& part, float factor, Volume& sum) {
        for (std::size_t i = 0; i < sum.values().size(); ++i) sum.values()[i] += factor * part.values()[i];
    }

    static Volume moved_back(const Volume& image, const Point& shift) {
        Volume moved(image.shape());
        for_each_point(image.shape(), [&](const Point& at) {
            moved[at] = image[box_around(at + shift, {1, 1, 1}, image.shape()).origin];
        });
        return moved;
    }

    Point climb(const Volume& details, const Volume& image) const {
        std::map<std::pair<Index, Index>, double> products;
        const auto product = [&](const Point& shift) {
            const auto [entry, added] = products.try_emplace({shift.y, shift.x});
            if (added) entry->second = product_at(details.view(), image.view(), shift, reach_);
            return entry->second;
        };
        for (Point best;;) {
            const Point from = best;
            for_each_point({1, 3, 3}, [&](const Point& step) {
                const Point next = from + step - Point{0, 1, 1};
                if (std::max(std::abs(next.y), std::abs(next.x)) <= reach_ && product(next) > product(best))
                    best = next;
            });
            if (best == from) return best;
        }
    }

    /// Tells how much better an element matches at `shift` than where it is, against what its noise could bring about.
    double in_units_of_noise(const Volume& details, const Volume& image, const Point& shift) const {
        const auto product = [&](const Volume& one, const Volume& other, const Point& by) {
            return product_at(one.view(), other.view(), by, reach_);
        };
        if (shift == Point{}) return 0;
        const Shape inner = image.shape() - Shape{0, 2 * reach_, 2 * reach_};
        double variance = 0;
        for_each_point(inner, [&](const Point& at) {
            const float* pixel = &image[at + Point{0, reach_, reach_}];
            variance += std::pow(pixel[0] - (pixel[-1] + pixel[1]) / 2, 2) / 1.5 / static_cast<double>(voxels(inner));
        });
        const double change = 2 * (product(details, details, {}) - product(details, details, shift));
        return (product(details, image, shift) - product(details, image, {})) /
               std::sqrt(std::max(variance * change, 1e-30));
    }

    std::vector<Volume> images_;
    Index reach_ = 0;
};

class ReassignedSource final : public Source {
public:
    ReassignedSource(SourcePtr elements, const std::vector<Index>& detector_of)
        : elements_(std::move(elements)), info_(elements_->info()) {
        std::vector<Index> firsts;
        for (Index c = 0; c < std::ssize(detector_of); ++c) {
            if (c == 0 || detector_of[c] != detector_of[c - 1]) {
                firsts.push_back(c);
                detectors_.push_back(std::make_unique<Detector>());
            }
            detectors_.back()->elements.push_back(c);
        }
        keep_channels(info_, firsts);
        info_.type = SampleType::Float32;
        info_.bit_depth.reset();
        info_.optics.resize(info_.channels);
        for (Index c = 0; c < info_.channels; ++c) {
            if (detectors_[c]->elements.size() == 1) continue;
            // The pinhole that the file states stands wide open, since the detector is the smaller of the two.
            Optics& optics = info_.optics[c];
            std::tie(optics.modality, optics.pinhole_au, optics.pinhole_um) =
                std::tuple(Modality::Airyscan, std::nullopt, std::nullopt);
        }
    }

    const ImageInfo& info() const override { return info_; }
    Shape block() const override { return elements_->block(); }
    std::uint64_t block_bytes() const override { return elements_->block_bytes(); }
    std::string sha256(const Monitor& monitor) const override { return elements_->sha256(monitor); }

    void read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const override {
        Detector& detector = *detectors_.at(id.c);
        std::unique_lock lock(detector.measuring);
        if (detector.shifts.empty())
            detector.shifts = detector.elements.size() > 1 ? ShiftSearch(*elements_, detector.elements).shifts()
                                                           : std::vector<Point>(1);
        lock.unlock();
        const View sum = View::dense(reinterpret_cast<float*>(samples.data()), box.shape);
        fill(sum, 0);
        for (std::size_t i = 0; i < detector.elements.size(); ++i) {
            read_clamped(*elements_, {id.t, detector.elements[i]}, {box.origin + detector.shifts[i], box.shape},
                         [&](Index z, Index y, const float* row) {
                             std::transform(row, row + box.shape.x, sum.row(z, y), sum.row(z, y), std::plus());
                         });
        }
    }

private:
    /// Its shifts are measured when it is first read, so that opening the file stays quick.
    struct Detector {
        std::vector<Index> elements;
        std::vector<Point> shifts;
        std::mutex measuring;
    };

    SourcePtr elements_;
    ImageInfo info_;
    std::vector<std::unique_ptr<Detector>> detectors_;
};

}  // namespace

Index take_elements_as_channels(CziDirectory& directory, const std::string& name) {
    std::map<Index, std::set<Index>> phases;
    for (const CziSubblock& subblock : directory.subblocks) phases[subblock.c].insert(subblock.scene[kPhase]);
    if (trim(directory.xml).empty() ||
        std::ranges::all_of(phases, [](const auto& own) { return own.second.size() == 1; }))
        return 1;
    const pugi::xml_document document = parse_xml(directory.xml, name);
    const std::vector<Xml> described =
        children(document, "ImageDocument/Metadata/Information/Image/Dimensions/Channels/Channel");
    bool any = false;
    std::set<Index> previews;
    for (const auto& [c, own] : phases) {
        const Xml channel = c >= 0 && c < std::ssize(described) ? described[c] : Xml();
        const std::string type = value_of(channel, "ChannelType"),
                          mode = value_of(child(channel, "AiryscanSettings"), "Mode");
        const std::string kind = lower_case(fmt::format("{} {}", type, mode));
        if (own.size() == 1) {
            // ZEN describes the channel of a preview with nothing but its number.
            if (kind.starts_with("airyscan") || (c > 0 && !channel.attribute("Name"))) previews.insert(c);
            continue;
        }
        // Structured illumination has phases too, but never that many.
        const bool all_elements =
            c >= 0 && std::ssize(own) == kElements && *own.begin() == 0 && *own.rbegin() == kElements - 1;
        if (!kind.starts_with("airyscan") && !all_elements) return 1;
        if (!all_elements || kind.find("fast") != std::string::npos || kind.find("multiplex") != std::string::npos) {
            throw Error(
                Fault::File,
                fmt::format("{} is a raw Airyscan file of the mode {} with {} elements. Parfocal can reassign only "
                            "the 32 elements of a single focus, not the Fast and Multiplex modes.",
                            name, mode.empty() ? type : mode, own.size()),
                "Use ZEN's Airyscan processing for this file.");
        }
        any = true;
    }
    if (!any) return 1;
    std::erase_if(directory.subblocks, [&](const CziSubblock& subblock) { return previews.contains(subblock.c); });
    for (CziSubblock& subblock : directory.subblocks) {
        const Index element = std::exchange(subblock.scene[kPhase], 0);
        subblock.c = subblock.c * kElements + (phases[subblock.c].size() > 1 ? element : 0);
    }
    return kElements;
}

SourcePtr reassigned(SourcePtr elements, const std::vector<Index>& detector_of) {
    return std::make_unique<ReassignedSource>(std::move(elements), detector_of);
}

}  // namespace parfocal
