#include <QApplication>
#include <QClipboard>
#include <QTextBlock>
#include <QTextBrowser>

#include "tests/ui/driver/driver.h"

namespace parfocal::test {
namespace {

using testing::HasSubstr;

struct Help : testing::Test, Driver {};

TEST_F(Help, TheManualIsBuiltInWithItsPictures) {
    window.findChild<QAction*>("manual")->trigger();
    auto& manual = find<QTextBrowser>("Manual");
    EXPECT_THAT(manual.toPlainText().toStdString(), HasSubstr("Troubleshooting"));
    emit manual.anchorClicked(QUrl("window.md"));
    EXPECT_THAT(manual.toPlainText().toStdString(), HasSubstr("Earlier iterations"));
    EXPECT_FALSE(manual.loadResource(QTextDocument::ImageResource, QUrl("images/filter.png")).value<QImage>().isNull());
    click("Back");
    EXPECT_EQ(manual.source().fileName(), "README.md");
}

TEST_F(Help, ALinkLeadsToItsHeading) {
    window.findChild<QAction*>("manual")->trigger();
    auto& manual = find<QTextBrowser>("Manual");
    settle();
    emit manual.anchorClicked(QUrl("stored-files.md#records-of-filters"));
    settle();
    EXPECT_EQ(manual.cursorForPosition({40, 10}).block().text().toStdString(), "Records of filters");
}

TEST_F(Help, ThePluginIsInstalledIntoTheFolderThatIsChosen) {
    std::filesystem::create_directories(folder / "Fiji.app/plugins");
    trigger("install-plugin");
    pick(folder.path());
    settle();
    EXPECT_GT(std::filesystem::file_size(folder / "Fiji.app/plugins/Parfocal_.jar"), 1000U);
}

TEST_F(Help, DiagnosticsSayWhatIsMissing) {
    window.findChild<QAction*>("diagnostics")->trigger();
    settle();
    click("Copy the report");
    const std::string report = QApplication::clipboard()->text().toStdString();
    for (const char* part :
         {"Parfocal 0.", "Self-test of cpu: passed", "To use a graphics card", "Qt 6.", "VTK 9.", "OpenGL"})
        EXPECT_THAT(report, HasSubstr(part));
}

}  // namespace
}  // namespace parfocal::test
