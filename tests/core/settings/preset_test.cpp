#include "core/settings/preset.h"

#include "core/io/bytes/unicode.h"
#include "tests/support/fixtures.h"

namespace parfocal::test {
namespace {

Settings unusual() {
    return {.method = Method::RichardsonLucy,
            .iterations = 45,
            .tv = 0.002,
            .background = 102.5,
            .saturation = 4095,
            .boundary = Boundary::Periodic,
            .psf_as_is = true,
            .z_correction = ZCorrection::None,
            .depth_psfs = 1};
}

TEST(Preset, Format1OpensWhole) {
    Settings expected = unusual();
    expected.simple_psf = true;
    expected.chunking = Chunking::Exact;
    EXPECT_EQ(load_preset(std::filesystem::path(PARFOCAL_FIXTURES) / "preset-1.json", {}), expected);
}

TEST(Preset, OneOfFormat1RunsWithoutSmoothingAndThePreferencesMoveOn) {
    const std::string text =
        R"({"format": 1, "settings": {"iterations": "auto", "background": "auto", "z_correction": "none"}})";
    const Settings stored = parse_preset(text, {.sharpness = 2}, "old.json");
    EXPECT_EQ(
        stored,
        (Settings{.background = std::nullopt, .z_correction = ZCorrection::None, .smoothing = 0, .simple_psf = true}));
    EXPECT_EQ(without_former_defaults(stored), Settings());
    // The skew belongs to the image, so only a record or a settings file keeps it off.
    Settings repeated = stored;
    repeated.skew_deg = kNotSkewed;
    EXPECT_EQ(with_defaults_of(recipe_from(Json::parse(text), "old.json"), {}), repeated);
}

TEST(Preset, CarriesNeitherTheImageNorTheComputer) {
    const TemporaryFolder folder;
    Settings saved = unusual();
    saved.device = "cpu";
    saved.channels = {1};
    write_bytes(folder / "dim.json", preset_text(saved));

    Settings expected = unusual();
    expected.device = "radeon";
    expected.voxel_size.z = 0.3;
    EXPECT_EQ(load_preset(folder / "dim.json", {.voxel_size = expected.voxel_size, .device = "radeon"}), expected);
}

TEST(Preset, ARecordServesAsOne) {
    const Settings base{.iterations = 999, .tv = 0.5};
    EXPECT_NE(load_preset(std::filesystem::path(PARFOCAL_FIXTURES) / "record-1.json", base).iterations, 999);
}

TEST(Preset, SurvivesNotepad) {
    const std::string text = "\xEF\xBB\xBF{\r\n\"format\": 1,\r\n\"settings\": {\"iterations\": 7}\r\n}\r\n";
    EXPECT_EQ(parse_preset(text, {}, "mine.json").iterations, 7);
}

TEST(Preset, TakesAnyLetterCaseUtf16AndTheSettingsAlone) {
    const std::string text = "{\"Method\": \"RL\", \"psf-as-is\": \"True\"}\r\n";
    for (const std::string& saved : {text, "\xFF\xFE" + to_utf16(text)})
        EXPECT_EQ(parse_preset(saved, {}, "mine.json"),
                  (Settings{.method = Method::RichardsonLucy, .psf_as_is = true}));
}

TEST(Preset, EachFaultHasItsOwnMessage) {
    const auto refused = [](const std::string& text, const std::string& words) {
        return fails([&] { parse_preset(text, {}, "mine.json"); }, Fault::File, {"mine.json", words});
    };
    EXPECT_TRUE(refused("", "not a preset"));
    EXPECT_TRUE(refused("[1]", "not a preset"));
    EXPECT_TRUE(refused(std::string(100000, '['), "not a preset"));
    EXPECT_TRUE(refused(R"({"format": 3, "settings": {}})", "newer"));
    EXPECT_TRUE(refused(R"({"format": 1, "settings": {"iteratons": 3}})", "iteratons"));
    for (const auto& [typed, meant] : {std::pair{"iteratons", "iterations"},
                                       {"iter", "iterations"},
                                       {"backgorund", "background"},
                                       {"emission", "emission_nm"},
                                       {"setings", "settings"}})
        EXPECT_TRUE(refused(std::string("{\"") + typed + "\": 3}", std::string("nearest is '") + meant + "'"));
    EXPECT_TRUE(refused("{\n\"tv\": 0.1\n\"na\": 1\n}", "line 3"));
    EXPECT_TRUE(refused(R"({"format": 1, "settings": {"iterations": 0}})", "from 1 to"));
}

}  // namespace
}  // namespace parfocal::test
