// How the window answers with a large stack open, and what watching a run costs.
#include <fmt/format.h>

#include <QApplication>
#include <QSlider>
#include <algorithm>

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/psf/simulate.h"
#include "tests/support/reference.h"
#include "tests/ui/driver/driver.h"

namespace parfocal::test {
namespace {

class WindowBench : public Driver {
public:
    WindowBench() {
        QObject::connect(&beat_, &QTimer::timeout, &window,
                         [this] { longest_ = std::max(longest_, std::exchange(since_, {}).milliseconds()); });
        beat_.start(2);
    }

    void large_stack(const Shape& shape) {
        write_tiled_demo(shape);
        fmt::print("{} voxels, float32, in a window of {} x {}\n{:28}{:>9}{:>20}\n", format_shape(shape),
                   window.width(), window.height(), "", "seconds", "longest pause, ms");
        measure("Open", [&] { drop({folder / "large.tif", folder / "psf.tif"}); });
        step_through("Z steps, one view");
        measure("Auto contrast", [&] { click("Auto contrast"); });
        measure("Projection", [&] { click("Maximum projection"); });
        click("Maximum projection");
        set("iterations", "20");
        measure("Preview", [&] { click("Preview"); });
        set("iterations", "4");
        measure("Run, 4 iterations", [&] { click("Deconvolve"); });
        click("Orthogonal views");
        step_through("Z steps, six views");
        measure("Save", [&] { session.runs.save(1, folder / "result.tif"); });
        measure("Open another", [&] { click_menu("demo"); });
    }

    void preview() {
        session.viewer.preview_at_cursor();
        settle();
        const auto shown = [this] { return session.runs.find(ui::kPreviewLayer)->shown().find({}); };
        for (const auto& [name, value] : {std::pair{"iterations", "auto"},
                                          {"sharpness", "-1"},
                                          {"sharpness", "0.5"},
                                          {"sharpness", "1"},
                                          {"sharpness", "2"}}) {
            const ui::StackPtr before = shown();
            const Stopwatch watch;
            set(name, value);
            wait_until([&] { return shown() != before; });
            window.repaint();
            const double followed = watch.seconds();
            const Volume first = volume_of(*shown());
            wait_until([this] { return !session.runs.previewing(); });
            const double exact = watch.seconds();
            settle();
            fmt::print(
                "Preview of {} with {} {}: shown after {:.2f} s, {:.2g} off; exact after {:.2f} s; idle after "
                "{:.2f} s\n",
                format_shape(first.shape()), name, value, followed, relative_error(first, volume_of(*shown())), exact,
                watch.seconds());
        }
    }

    /// The same job in turns, watched in the window and not watched at all.
    void cost_of_watching() {
        write_tiled_demo({60, 384, 384});
        session.document.open_image(folder / "large.tif", {folder / "psf.tif"});
        set("iterations", "40");
        set("device", "cpu");
        settle();
        std::vector<double> ratios;
        for (int round = 0; round < 5; ++round) {
            const double plain = solve(session.document.job()).record.seconds;
            const ui::Result& watched = run();
            ratios.push_back(watched.record.seconds / plain);
            session.runs.remove(watched.id);
        }
        std::ranges::sort(ratios);
        fmt::print("A watched run of 60 x 384 x 384 takes {:.3f} times as long as an unwatched one (median of 5)\n",
                   ratios[2]);
    }

    void first_plane() {
        write_image(folder / "long.tif", Image(ImageInfo{.shape = {10'000, 256, 256}}));
        const Stopwatch watch;
        session.document.open_image(folder / "long.tif");
        wait_until([&] { return session.document.glimpse() != nullptr; });
        window.repaint();
        const double first = watch.seconds();
        settle();
        fmt::print("Of 10,000 pages the first shows after {:.2f} s, and all after {:.1f} s\n", first, watch.seconds());
    }

private:
    void click_menu(const QString& id) const { window.findChild<QAction*>(id)->trigger(); }

    void write_tiled_demo(const Shape& shape) const {
        const Simulation demo = simulate();
        const Shape& tile = demo.image.shape();
        Volume volume(shape);
        for_each_point(
            shape, [&](const Point& at) { volume[at] = demo.image[{at.z % tile.z, at.y % tile.y, at.x % tile.x}]; });
        for (const char* name : {"large.tif", "psf.tif"}) std::filesystem::remove(folder / name);
        write_image(folder / "large.tif", Image("", volume, demo.voxel_um));
        write_image(folder / "psf.tif", Image("", demo.psf, demo.voxel_um));
    }

    void measure(const std::string& name, const ui::Call& action) {
        const Stopwatch watch;
        since_ = {};
        longest_ = 0;
        action();
        QApplication::processEvents();
        settle();
        if (!error().empty()) throw std::runtime_error(error());
        fmt::print("{:28}{:9.2f}{:20.0f}\n", name, watch.seconds(), longest_);
    }

    void step_through(const std::string& name) {
        auto& slider = find<QSlider>("Z");
        const Stopwatch watch;
        constexpr int kFrames = 120;
        for (int frame = 0; frame < kFrames; ++frame) {
            slider.setValue(frame % (slider.maximum() + 1));
            window.repaint();
            QApplication::processEvents();
        }
        fmt::print("{:28}{:9.0f} frames a second\n", name, kFrames / watch.seconds());
    }

    QTimer beat_;
    Stopwatch since_;
    double longest_ = 0;
};

}  // namespace
}  // namespace parfocal::test

int main(int argc, char** argv) try {
    const QApplication application(argc, argv);
    parfocal::test::WindowBench bench;
    bench.first_plane();
    bench.large_stack({60, 2048, 2048});
    bench.preview();
    bench.cost_of_watching();
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
