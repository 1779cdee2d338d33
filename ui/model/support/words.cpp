#include "ui/model/support/words.h"

#include <QLocale>
#include <QRegularExpression>
#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/settings/settings.h"

namespace parfocal::ui {

namespace {

QString replaced(const QString& text, const QRegularExpression& pattern,
                 const std::function<QString(const QRegularExpressionMatch&)>& by) {
    QString done;
    qsizetype end = 0;
    for (const QRegularExpressionMatch& match : pattern.globalMatch(text)) {
        done += text.mid(end, match.capturedStart() - end) + by(match);
        end = match.capturedEnd();
    }
    return done + text.mid(end);
}

QString reversed(const QString& list, const QString& separator, const QString& joint) {
    QStringList parts = list.split(separator);
    std::ranges::reverse(parts);
    return parts.join(joint);
}

}  // namespace

QString window_words(const std::string& message) {
    static const QRegularExpression aside(R"( \([a-z ]*--[a-z][^)]*\)| with --psf FILE)"),
        flag(R"((?<![^\s(])--([a-z][a-z-]*)( [0-9?][0-9?,.]*[0-9?])?)"),
        sizes(R"((?<![\w.])[0-9.?]+( x [0-9.?]*[0-9?]){2,4})"),
        triple(R"(([-0-9.e]+, [-0-9.e]+, [-0-9.e]+)(?=( voxels)? \(Z, Y, X\)| times as large))");
    QString text = replaced(qt(message).remove(aside), flag, [](const QRegularExpressionMatch& match) {
        const auto setting = std::ranges::find(all_settings(), match.captured(1).toStdString(), &Setting::name);
        return setting != all_settings().end() ? '\'' + qt(setting->label) + '\'' : match.captured(1).replace('-', ' ');
    });
    text = replaced(text, sizes,
                    [](const QRegularExpressionMatch& match) { return reversed(match.captured(), " x ", " × "); });
    text = replaced(text, triple,
                    [](const QRegularExpressionMatch& match) { return reversed(match.captured(), ", ", ", "); });
    return text.replace("(T, C, Z, Y, X)", "(X, Y, Z, C, T)").replace("(Z, Y, X)", "(X, Y, Z)");
}

QString qt(const std::string& utf8) { return QString::fromStdString(utf8); }

std::filesystem::path path_of(const QString& name) { return to_path(name.toStdString()); }

QString file_name(const std::string& path) { return qt(to_utf8(to_path(path).filename())); }

QString without_folder(QString message, const std::string& path) { return message.replace(qt(path), file_name(path)); }

QString local(const std::string& figure) { return qt(figure).replace('.', QLocale().decimalPoint()); }

QString number_text(double value, int digits) {
    const bool large = std::abs(value) >= std::pow(10, digits - 1) && std::abs(value) < 1e10;
    return local((large ? QString::number(value, 'f', 0) : QString::number(value, 'g', digits)).toStdString());
}

std::string typed_number(const QString& text) {
    QString plain = text.trimmed().replace(QLocale().decimalPoint(), ".");
    for (QChar& letter : plain) {
        if (letter.isDigit()) letter = QChar('0' + letter.digitValue());
    }
    return plain.toStdString();
}

QString length_text(double voxels, const std::optional<double>& voxel_um) {
    return voxel_um ? number_text(voxels * *voxel_um, 3) + " µm" : number_text(voxels, 3) + " voxels";
}

QString counted(Index count, const QString& thing) {
    return QString::number(count) + ' ' + thing + (count == 1 ? "" : "s");
}

QString channel_name(const ImageInfo& info, Index channel) {
    const bool named = !info.channel_names.empty() && !info.channel_names[channel].empty();
    return named ? qt(info.channel_names[channel]) : QString("Channel %1").arg(channel + 1);
}

QString image_sizes(const ImageInfo& info) {
    QStringList sizes{QString("%1 × %2 × %3 voxels").arg(info.shape.x).arg(info.shape.y).arg(info.shape.z)};
    if (info.channels > 1) sizes << counted(info.channels, "channel");
    if (info.times > 1) sizes << counted(info.times, "time point");
    return sizes.join(", ");
}

QString with_own_keys(QString text) {
#ifdef __APPLE__
    text.replace("Ctrl+", "Cmd+").replace("Alt+", "Option+");
#endif
    return text;
}

}  // namespace parfocal::ui
