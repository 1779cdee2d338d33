#include "core/settings/settings.h"

#include "core/base/text.h"
#include "tests/support/fixtures.h"

namespace parfocal::test {
namespace {

TEST(Settings, EveryValueSurvivesItsText) {
    const Settings unusual{
        Method::RichardsonLucy,
        7,
        0.0025,
        101.5,
        4095,
        Boundary::Periodic,
        true,
        {0.3, {}, 0.1},
        "cpu",
        Engine::Cpu,
        {{2, 5}, {}, {3, {}}},
        {0, 2, 3, 4},
        {7},
        -3.5,
        false,
        ZCorrection::Flicker,
        0.03,
        -1.5,
        true,
        true,
        SampleType::Uint16,
        1536 << 20,
        1000001,
        Chunking::Blend,
        Modality::TwoPhoton,
        1.1,
        1.33,
        1.4,
        0.8,
        2.5,
        12,
        {520, 610.5},
        {900},
        ZDirection::Down,
        4,
        false,
        true,
        2,
        "T3ZC2",
        -31.5,
        kAxisY,
        ResultGeometry::Coverslip,
        {{"flat-field", {{"flat", to_utf8(absolute(to_path("/"))) + "It's \"Flat\" | 1.tif"}, {"keep-counts", "true"}}},
         {"shift", {{"by", "0,1.5;-2,0"}}}},
        {{"iterations", {"7", "auto"}}}};
    Settings copy;
    for (const Setting& setting : all_settings()) {
        EXPECT_NE(setting.format(unusual), setting.usual) << setting.name;
        EXPECT_FALSE(setting.help.empty()) << setting.name;
        setting.set(copy, setting.format(unusual));
    }
    EXPECT_EQ(copy, unusual);
}

TEST(Settings, AWrongValueNamesTheFlagAndChangesNothing) {
    for (const auto& [name, text] : {std::pair{"iterations", "0"},
                                     {"iterations", "2.5"},
                                     {"iterations", "1e99"},
                                     {"tv", "-1"},
                                     {"tv", "nan"},
                                     {"tv", "0,002"},
                                     {"background", "ten"},
                                     {"saturation", "0"},
                                     {"boundary", "mirror"},
                                     {"background", "none"},
                                     {"emission-nm", "0.52"},
                                     {"emission-nm", "520,"},
                                     {"crop", "5:5,:,:"},
                                     {"crop", "0:4,0:4"},
                                     {"crop", "-1:,:,:"},
                                     {"channels", "0"},
                                     {"channels", "3-1"},
                                     {"times", "1,,2"},
                                     {"times", "1-99999999999"},
                                     {"voxel-size", "0.3,0.1"},
                                     {"voxel-size", "0.3,0,0.1"}}) {
        Settings settings;
        const Setting& setting = find_setting(name);
        const std::string value = text;
        EXPECT_TRUE(fails([&] { setting.set(settings, value); }, Fault::Usage, {name, text, "Give"}));
        EXPECT_EQ(settings, Settings());
    }
}

TEST(Settings, ValuesSetInCodeAreCheckedToo) {
    EXPECT_TRUE(fails([] { validate({.iterations = -3}); }, Fault::Usage, {"iterations"}));
}

}  // namespace
}  // namespace parfocal::test
