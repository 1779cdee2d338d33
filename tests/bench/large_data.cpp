// The figures for large stacks in docs/performance.md.
//
//   large_data chunks [DEVICE]   the time of chunks beside that of the whole
//   large_data giant [DEVICE]    a stack of over 2^31 voxels
//   large_data streaming FOLDER  parfocal on files far larger than its memory; needs 12 GB in FOLDER
#include <fmt/format.h>
#include <sys/resource.h>

#include <iostream>

#include "core/base/text.h"
#include "core/io/writer.h"
#include "core/record/json.h"
#include "core/record/report.h"
#include "tests/support/program.h"
#include "tests/support/specimens.h"

namespace parfocal::test {
namespace {

/// Noise with one bead near its last voxel, made as it is read.
class Endless final : public Source {
public:
    explicit Endless(const Shape& shape) : info_{.name = "endless", .shape = shape, .type = SampleType::Uint16} {}

    Point bead() const { return info_.shape - Point{5, 7, 9}; }
    const ImageInfo& info() const override { return info_; }
    std::string sha256(const Monitor& /*monitor*/) const override { return {}; }

    void read_samples(const VolumeId& /*id*/, const Box& box, std::span<std::byte> samples) const override {
        const auto out = BasicView<std::uint16_t>::dense(reinterpret_cast<std::uint16_t*>(samples.data()), box.shape);
        for_each_point(box.shape, [&](const Point& at) {
            const Point place = box.origin + at;
            out[at] = static_cast<std::uint16_t>(
                100 + (static_cast<std::uint64_t>(number_at(place, info_.shape)) * 0x9E3779B97F4A7C15 >> 60));
        });
        const Box spot = overlap(box, grown({bead(), {1, 1, 1}}, 3));
        for_each_point(spot.shape, [&](const Point& at) {
            const Point off = spot.origin + at - bead();
            out[spot.origin + at - box.origin] +=
                static_cast<std::uint16_t>(9000 >> (off.z * off.z + off.y * off.y + off.x * off.x));
        });
    }

private:
    ImageInfo info_;
};

/// Keeps only the place of the brightest voxel of the last planes.
struct Spotter final : Sink {
    explicit Spotter(const Shape& whole) : shape(whole) {}

    void write(const VolumeId& /*id*/, const Reader& volume) override {
        Volume planes({8, shape.y, shape.x});
        volume({shape.z - 8, 0, 0}, planes.view());
        brightest = Point{shape.z - 8, 0, 0} +
                    point_at(std::ranges::max_element(planes.values()) - planes.values().begin(), planes.shape());
    }

    Shape shape;
    Point brightest;
};

Job job_on(std::shared_ptr<const Source> image, const Shape& psf, Index iterations, const std::string& device) {
    Job job = make_job(Volume({1, 1, 1}), lopsided_psf(psf), Engine::Cpu);
    job.image = std::move(image);
    job.settings.iterations = iterations;
    job.settings.device = device;
    job.settings.engine.reset();
    return job;
}

void compare_chunks(const std::string& device) {
    const auto image = std::make_shared<Image>(Image::load(Endless({128, 2048, 2048})));
    Machine machine;
    Spotter sink(image->info().shape);
    for (const Index iterations : {50, 200}) {
        // Bright to its edges, so that the margins are as wide as they get.
        Job job = job_on(image, {64, 128, 128}, iterations, device);
        const auto time = [&] {
            if (iterations == 50) run(job, machine, sink);  // To compile the kernels.
            return run(job, machine, sink);
        };
        const Record whole = time();
        fmt::print("{} iterations on {}: whole {:.2f} s in {}\n", iterations, whole.device().name, whole.seconds,
                   format_bytes(whole.peak_device_bytes()));
        job.settings.memory = whole.peak_device_bytes() / 4;
        for (const Chunking chunking : {Chunking::Blend, Chunking::Exact}) {
            if (chunking == Chunking::Exact && iterations > 50) continue;
            job.settings.chunking = chunking;
            const Record chunked = time();
            fmt::print("  {} of {}: {:.2f} s, {:.2f} times as long\n", chunks_text(chunked.tiling),
                       format_shape(chunked.tiling.chunk), chunked.seconds, chunked.seconds / whole.seconds);
        }
    }
}

void find_the_last_bead(const std::string& device) {
    const auto image = std::make_shared<Endless>(Shape{520, 2048, 2048});
    Machine machine;
    Job job = job_on(image, {5, 7, 7}, 3, device);
    for (const auto& [memory, chunking] : {std::pair{"auto", "exact"}, {"4G", "exact"}, {"4G", "blend"}}) {
        find_setting("memory").set(job.settings, memory);
        find_setting("chunking").set(job.settings, chunking);
        Spotter sink(image->info().shape);
        const Record record = run(job, machine, sink);
        fmt::print("{} voxels {}: the bead at {} is found at {}, in {:.1f} s\n", voxels(sink.shape),
                   chunks_text(record.tiling), format_shape(image->bead()), format_shape(sink.brightest),
                   record.seconds);
        if (sink.brightest != image->bead()) throw std::runtime_error("the bead is out of place");
    }
}

void stream(const std::filesystem::path& folder) {
    const auto save = [&](const char* name, const Source& image) {
        const std::unique_ptr<ImageWriter> writer = make_writer(folder / name, image.info(), {true});
        writer->write({}, [&](const Point& origin, View out) { image.read({}, origin, out); });
        Output::publish({&writer->finish()});
    };
    save("psf.tif", Image("", lopsided_psf({9, 15, 15})));
    // The tight cap first, since the system tells only the peak of all runs so far.
    for (const auto& [cap, chunking] : {std::pair{"--host-memory=92M", "blend"},
                                        {"--host-memory=92M", "exact"},
                                        {"--memory=128M", "blend"},
                                        {"--memory=128M", "exact"}}) {
        double first = 0;
        for (const Shape& shape : {Shape{230, 460, 460}, Shape{495, 991, 991}}) {
            const Endless image(shape);
            save("image.tif", image);
            const Finished done = run_program(
                "parfocal",
                {"deconvolve", "image.tif", "--psf=psf.tif", "--psf-as-is", "--iterations=3", "--device=cpu", cap,
                 "--chunking", chunking, "-o", "out.ome.zarr", "--overwrite", "--json"},
                folder);
            if (done.status != 0) throw std::runtime_error(done.err);
            rusage usage{};
            getrusage(RUSAGE_CHILDREN, &usage);
            const Json record = Json::parse(done.out);
            if (first == 0) first = record["seconds"];
            fmt::print("{}, {} in {} {} chunks: {:.1f} s ({:.1f} times the first), at most {} MiB resident so far\n",
                       cap, format_bytes(image.info().bytes()), record["chunks"].get<int>(),
                       record["chunking"].get<std::string>(), record["seconds"].get<double>(),
                       record["seconds"].get<double>() / first, usage.ru_maxrss / 1024);
        }
    }
}

}  // namespace
}  // namespace parfocal::test

int main(int argc, char** argv) try {
    using namespace parfocal::test;
    const std::string what = argc > 1 ? argv[1] : "", where = argc > 2 ? argv[2] : "auto";
    if (what == "chunks") {
        compare_chunks(where);
    } else if (what == "giant") {
        find_the_last_bead(where);
    } else if (what == "streaming" && argc > 2) {
        stream(where);
    } else {
        throw std::runtime_error("give chunks [DEVICE], giant [DEVICE] or streaming FOLDER");
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
