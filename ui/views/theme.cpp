#include "ui/views/theme.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QStyleHints>
#include <QSvgRenderer>
#include <functional>

namespace parfocal::ui {
namespace {

QByteArray resource(const QString& name) {
    QFile file(":/" + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QPalette make_palette(bool dark) {
    const auto pick = [dark](QRgb on_dark, QRgb on_light) { return QColor(dark ? on_dark : on_light); };
    const QColor text = pick(0xE4E7EB, 0x1C2128);
    QPalette palette(pick(0x2F343C, 0xFFFFFF), pick(0x22262C, 0xF3F4F6));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, pick(0x6C737D, 0xA0A6AE));
    }
    palette.setColor(QPalette::Base, pick(0x181B20, 0xFFFFFF));
    palette.setColor(QPalette::AlternateBase, pick(0x1E2227, 0xF7F8FA));
    palette.setColor(QPalette::PlaceholderText, pick(0x858D98, 0x767E89));
    palette.setColor(QPalette::Highlight, pick(0x1F77B4, 0x1668A3));
    palette.setColor(QPalette::Accent, pick(0x1F77B4, 0x1668A3));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, pick(0x6CBDF2, 0x1668A3));
    return palette;
}

/// Draws anew each time, so that an icon is sharp at any scale and in the colour of the moment.
class TintedIcon final : public QIconEngine {
public:
    TintedIcon(QByteArray svg, std::function<QColor()> colour) : svg_(std::move(svg)), colour_(std::move(colour)) {}

    QIconEngine* clone() const override { return new TintedIcon(svg_, colour_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        const QColor colour =
            mode == QIcon::Disabled ? QApplication::palette().color(QPalette::Disabled, QPalette::Text) : colour_();
        QSvgRenderer(QByteArray(svg_).replace("currentColor", colour.name().toLatin1())).render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        if (size.isEmpty()) return {};
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

private:
    QByteArray svg_;
    std::function<QColor()> colour_;
};

QIcon tinted(const QString& name, std::function<QColor()> colour) {
    return QIcon(new TintedIcon(resource("icons/" + name + ".svg"), std::move(colour)));
}

}  // namespace

Tones::Tones() {
    const bool dark = QApplication::palette().window().color().lightness() < 128;
    const auto pick = [dark](QRgb on_dark, QRgb on_light) { return QColor(dark ? on_dark : on_light); };
    line = pick(0x3B414B, 0xD3D7DD);
    muted = pick(0xA0A8B3, 0x59616C);
    good = pick(0x5BC48A, 0x1B7F46);
    caution = pick(0xE8B54D, 0x8F5F00);
    danger = pick(0xF27D72, 0xC0352B);
    first_trace = pick(0xF0A24A, 0xC46A00);
    second_trace = pick(0x5CB8F2, 0x1668A3);
}

void apply_theme(const QString& name) {
    // Images are judged best beside dark surroundings, so that is the choice where the system has none.
    const bool dark =
        name == "dark" || (name != "light" && QApplication::styleHints()->colorScheme() != Qt::ColorScheme::Light);
    qApp->setStyleSheet({});
    QApplication::setStyle("Fusion");
    QApplication::setPalette(make_palette(dark));
    const Tones tones;
    QString sheet = QString::fromUtf8(resource("theme.qss"));
    for (const auto& [key, colour] : {std::pair{"@line", tones.line},
                                      {"@muted", tones.muted},
                                      {"@caution", tones.caution},
                                      {"@danger", tones.danger},
                                      {"@selected", QColor(dark ? 0x27496A : 0xCFE3F3)},
                                      {"@alarm", QColor(dark ? 0x43282A : 0xFCE9E7)}}) {
        sheet.replace(key, colour.name());
    }
    qApp->setStyleSheet(sheet);
}

QIcon icon(const QString& name, QColor Tones::* tone) {
    return tinted(name, [tone] { return tone != nullptr ? Tones().*tone : QApplication::palette().text().color(); });
}

QIcon accent_icon(const QString& name) {
    return tinted(name, [] { return QApplication::palette().highlightedText().color(); });
}

}  // namespace parfocal::ui
