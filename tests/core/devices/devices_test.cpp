#include "core/devices/choice.h"
#include "core/solve/richardson_lucy.h"
#include "tests/support/faulty_driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/invented_driver.h"
#include "tests/support/specimens.h"

namespace parfocal::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> ids(const std::vector<InventedDevice>& devices) {
    std::vector<std::string> found;
    for (const Device& device : Machine(invented_drivers(devices)).inventory().devices) found.push_back(device.id);
    return found;
}

Job automatic_job() {
    Job job = make_job(noisy_image({4, 8, 8}), lopsided_psf({3, 3, 3}), Engine::Cpu);
    job.settings.engine.reset();
    return job;
}

TEST(Devices, AutoPrefersDiscreteThenIntegratedThenNativeThenOpenClOnTheCpu) {
    EXPECT_THAT(ids({{.name = "Host", .type = CL_DEVICE_TYPE_CPU},
                     {.name = "Iris(R) Xe", .integrated = true, .memory_bytes = cl_ulong{16} << 30},
                     {.name = "MX150"}}),
                ElementsAre("mx150", "iris-r-xe", "cpu", "opencl-cpu"));
}

TEST(Devices, TwoCardsOfOneNameKeepTheirIdsInAnyOrder) {
    const InventedDevice first{.name = "RTX", .memory_bytes = 2'000'000'000, .bus = 1};
    const InventedDevice second{.name = "RTX", .memory_bytes = 1'000'000'000, .bus = 0x41};
    EXPECT_THAT(ids({first, second}), ElementsAre("rtx-0100", "rtx-4100", "cpu"));
    EXPECT_THAT(ids({second, first}), ElementsAre("rtx-0100", "rtx-4100", "cpu"));
    EXPECT_THAT(ids({{"RTX"}, {"RTX"}}), ElementsAre("rtx", "rtx-2", "cpu"));
}

TEST(Devices, ACardUnderASecondDriverComesAfterItsFirstAndIsNotUsedTwice) {
    const std::vector<InventedDevice> devices{
        {.name = "Layer", .memory_bytes = cl_ulong{8} << 30, .platform = "OpenCLOn12", .vendor = 7},
        {.name = "Native", .integrated = true, .bus = 1, .vendor = 7},
        {.name = "Other", .bus = 2, .platform = "rusticl", .vendor = 7},
        {.name = "Basic Render Driver", .platform = "OpenCLOn12", .vendor = 0x1414}};
    EXPECT_THAT(ids(devices), ElementsAre("other-0200", "native-0100", "layer", "cpu", "opencl-cpu"));
    std::set<std::string> all;
    for (const DeviceUse& use : candidates(Machine(invented_drivers(devices)).inventory(), {.device = "all"}))
        all.insert(use.device.id);
    EXPECT_THAT(all, ElementsAre("cpu", "native-0100", "other-0200"));
}

TEST(Devices, AnUnusableDeviceIsListedLastWithItsReason) {
    const Inventory inventory = Machine(invented_drivers({{.name = "Old", .version = "OpenCL 1.1 Mesa"}})).inventory();
    EXPECT_EQ(inventory.devices.front().id, "cpu");
    EXPECT_THAT(inventory.devices.back().reason, HasSubstr("OpenCL 1.1"));
    EXPECT_TRUE(fails([&] { candidates(inventory, {.device = "old"}); }, Fault::Resource, {"Old", "needs 1.2"}));
}

TEST(Devices, ANameMustFitExactlyOneDevice) {
    const Inventory inventory = Machine(invented_drivers({{"Card A"}, {"Card B"}})).inventory();
    EXPECT_EQ(candidates(inventory, {.device = "D b"}).front().device.name, "Card B");
    EXPECT_TRUE(fails([&] { candidates(inventory, {.device = "card"}); }, Fault::Usage, {"card-a", "card-b"}));
    EXPECT_TRUE(fails([&] { candidates(inventory, {.device = "radeon"}); }, Fault::Resource, {"radeon", "card-a"}));
}

TEST(Devices, WithoutOpenClTheCpuIsUsedAndThatIsSaid) {
    for (const Drivers& drivers : {drivers_without_opencl(), invented_drivers({})}) {
        std::string notes;
        const Monitor monitor{.on_note = [&](const std::string& note) { notes += note; }};
        EXPECT_EQ(solve(automatic_job(), drivers, monitor).record.engine(), Engine::Cpu);
        EXPECT_THAT(notes, testing::AllOf(HasSubstr("OpenCL"), HasSubstr("uses the CPU")));
    }
}

TEST(Devices, ACardThatFailsToStartIsPassedOverUnlessItsEngineWasNamed) {
    Job job = automatic_job();
    const Record record = solve(job, invented_drivers({{"Broken"}})).record;
    EXPECT_EQ(record.engine(), Engine::Cpu);
    EXPECT_THAT(codes(record.warnings), ElementsAre("fallback", "fallback"));

    job.settings.engine = Engine::Fused;
    EXPECT_TRUE(fails([&] { solve(job, invented_drivers({{"Broken"}})); }, Fault::Resource, {"Broken", "start"}));
    EXPECT_TRUE(fails([&] { solve(job, drivers_without_opencl()); }, Fault::Resource, {"No OpenCL library"}));
}

TEST(Devices, AllTakesCardsAndTheCpuAndSeveralMayBeNamed) {
    const Inventory inventory =
        Machine(invented_drivers({{"A"}, {"B"}, {.name = "Host", .type = CL_DEVICE_TYPE_CPU}})).inventory();
    const auto chosen = [&](const std::string& names) {
        std::set<std::string> found;
        for (const DeviceUse& candidate : candidates(inventory, {.device = names})) found.insert(candidate.device.id);
        return found;
    };
    EXPECT_THAT(chosen("all"), ElementsAre("a", "b", "cpu"));
    EXPECT_THAT(chosen("b, opencl-cpu,b"), ElementsAre("b", "opencl-cpu"));
}

}  // namespace
}  // namespace parfocal::test
