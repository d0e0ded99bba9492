#include "widgets/diagram/theme.h"

#include <QFontDatabase>

#include <algorithm>

namespace wa {
namespace {

// After Paul Tol's "light" scheme, ordered so that a darker fill follows a lighter one.
constexpr std::array<QRgb, Theme::kFills> kHues{0x77aadd, 0xffc09a, 0x44bb99, 0xeedd88,
                                                0xa590dd, 0xaae4ff, 0xa0b030, 0xffccd8};
constexpr std::array<int, Theme::kFills> kGreys{188, 224, 172, 216, 180, 232, 196, 220};

QFont shippedFont(const QString& family, int pixels) {
    static const bool loaded = [] {
        for (const char* file : {"sans-regular.otf", "sans-bold.otf", "mono-regular.ttf"})
            QFontDatabase::addApplicationFont(QStringLiteral(":/fonts/") + file);
        return true;
    }();
    Q_UNUSED(loaded)
    QFont font(family);
    font.setPixelSize(pixels);
    // Unhinted widths scale exactly, so one layout serves every resolution.
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    return font;
}

Theme light() {
    Theme theme{.window = 0xf1f3f5,
                .paper = 0xffffff,
                .border = 0xdde1e6,
                .ink = 0x1b2130,
                .muted = 0x667085,
                .accent = 0x1f5fc4,
                .good = 0x157a52,
                .warning = 0xa85800,
                .error = 0xc4202f,
                .empty = 0xeceef2,
                .cellInk = 0x1b2130,
                .ramp = {0xfdf0b8, 0xb5e0b0, 0x5fbfbf, 0x3382bb, 0x2c3f8f}};
    for (std::size_t i = 0; i < Theme::kFills; ++i)
        theme.fills[i] = mix(kHues[i], theme.paper, 0.3);
    return theme;
}

Theme dark() {
    Theme theme{.palette = Palette::Dark,
                .window = 0x111419,
                .paper = 0x1b1f27,
                .border = 0x323845,
                .ink = 0xeef1f6,
                .muted = 0x9aa4b5,
                .accent = 0x6ea8ff,
                .good = 0x5fd3a1,
                .warning = 0xf2b155,
                .error = 0xff6673,
                .empty = 0x2b313d,
                .cellInk = 0x10131a,
                .ramp = {0x3b4f9e, 0x3382bb, 0x52b3b3, 0xa5d6a0, 0xf7e9a8}};
    for (std::size_t i = 0; i < Theme::kFills; ++i)
        theme.fills[i] = mix(kHues[i], theme.paper, 0.17);
    return theme;
}

Theme greyscale() {
    Theme theme{.palette = Palette::Greyscale,
                .window = 0xf2f2f2,
                .paper = 0xffffff,
                .border = 0xdddddd,
                .ink = 0x111111,
                .muted = 0x666666,
                .accent = 0x333333,
                .good = 0x333333,
                .warning = 0x444444,
                .error = 0x111111,
                .empty = 0xf5f5f5,
                .cellInk = 0x111111,
                .ramp = {0xe2e2e2, 0xbbbbbb, 0x949494, 0x686868, 0x3a3a3a}};
    for (std::size_t i = 0; i < Theme::kFills; ++i)
        theme.fills[i] = QColor(kGreys[i], kGreys[i], kGreys[i]);
    return theme;
}

} // namespace

Theme Theme::of(Palette palette) {
    return palette == Palette::Light ? light() : palette == Palette::Dark ? dark() : greyscale();
}

QColor Theme::shade(double share) const {
    const double at = std::clamp(share, 0.0, 1.0) * double(ramp.size() - 1);
    const std::size_t below = std::min(std::size_t(at), ramp.size() - 2);
    return mix(ramp[below], ramp[below + 1], at - double(below));
}

QColor Theme::strong(const QColor& fill) const {
    if (palette == Palette::Greyscale)
        return {0x84, 0x84, 0x84};
    const float saturation = std::min(fill.lightnessF() > 0.8F ? 0.82F : 0.7F,
                                      fill.hslSaturationF() * 1.2F + (palette == Palette::Dark ? 0.25F : 0));
    // At one HSL lightness, green looks lighter than other hues and violet and pink darker.
    const int hue = fill.hslHue();
    const float lightness = hue > 230                  ? 0.72F
                            : palette == Palette::Dark ? 0.66F
                            : hue > 58 && hue < 180    ? 0.52F
                                                       : 0.63F;
    return QColor::fromHslF(fill.hslHueF(), saturation, lightness).toRgb();
}

QColor Theme::inkOn(const QColor& fill) const {
    return qGray(fill.rgb()) < 116 ? QColor(Qt::white) : cellInk;
}

QColor Theme::colourOf(Tone tone) const {
    return std::array{muted, good, warning, error}[std::size_t(tone)];
}

QColor mix(const QColor& a, const QColor& b, double share) {
    const auto channel = [&](int from, int to) { return qRound(from + (to - from) * share); };
    return {channel(a.red(), b.red()), channel(a.green(), b.green()), channel(a.blue(), b.blue())};
}

QFont textFont(int pixels, bool bold) {
    QFont font = shippedFont(kTextFamily, pixels);
    font.setBold(bold);
    return font;
}

QFont codeFont(int pixels) {
    return shippedFont(kCodeFamily, pixels);
}

} // namespace wa
