#include "ui/model/batch/report.h"

#include "core/base/system.h"
#include "core/base/text.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {
namespace {

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>Parfocal batch</title>
<style>
body { font: 15px sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
section { border-top: 1px solid #ccc } img { max-width: 100% } figure { margin: 1em 0 }
.danger { color: #b3261e; font-weight: bold } .facts, figcaption { color: #555 }
</style>
<h1>Before and after</h1>
)";

QString paragraph(const QString& text, const QString& kind = {}) {
    return text.isEmpty() ? QString() : "<p class=\"" + kind + "\">" + text.toHtmlEscaped() + "</p>\n";
}

QString section(const BatchRow& row) {
    QString html = "<section><h2>" + row.name().toHtmlEscaped() + "</h2>\n";
    if (row.error)
        return html + paragraph("Not deconvolved. " + briefly(row.error->what(), row), "danger") + "</section>\n";
    html += paragraph(row.verdict);
    for (const Message& message : messages_of(row))
        html += paragraph(message.details.join(' '), message.danger ? "danger" : "advice");
    html += paragraph("Result: " + qt(to_utf8(row.output.filename())) +
                          ". Optics: " + QString(row.check->optics).replace('\n', ", ") + ". PSF: " + row.check->psf +
                          ". Settings: " + row.check->settings + '.',
                      "facts");
    for (const auto& [name, png] : row.pictures) {
        html += R"(<figure><img alt="Before and after" src="data:image/png;base64,)" +
                QByteArray::fromStdString(png).toBase64() + "\"><figcaption>" + name.toHtmlEscaped() +
                "</figcaption></figure>\n";
    }
    return html + "</section>\n";
}

}  // namespace

QString briefly(const std::string& message, const BatchRow& row) {
    return briefly(
        without_folder(without_folder(qt(message), to_utf8(row.input.path)), to_utf8(row.output)).toStdString(),
        row.job);
}

std::vector<Message> messages_of(const BatchRow& row) {
    std::vector<Warning> warnings =
        row.state == BatchRow::State::Done || !row.check ? row.warnings : row.check->warnings;
    for (Warning& warning : warnings)
        warning.message = without_folder(qt(warning.message), to_utf8(row.input.path)).toStdString();
    return messages_of(warnings, row.job);
}

std::string report_html(const std::vector<BatchRow>& rows) {
    QString html = kHead + paragraph("Made by Parfocal " + qt(version()) +
                                     ". Each picture has the raw image on the left and the result on the right, as "
                                     "maximum projections of the first "
                                     "time point from above and from the side. Each half has its own contrast.");
    for (const BatchRow& row : rows) {
        if (row.state == BatchRow::State::Done || row.state == BatchRow::State::Failed) html += section(row);
    }
    return (html + "</html>\n").toStdString();
}

}  // namespace parfocal::ui
