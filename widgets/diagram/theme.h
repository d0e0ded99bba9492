#pragma once

#include "widgets/diagram/view_state.h"

#include <QColor>
#include <QFont>

namespace wa {

enum class Tone : std::uint8_t { Plain, Good, Warning, Error };

/// The colours of diagrams, and of the window around them.
struct Theme {
    static constexpr std::size_t kFills = 8;

    Palette palette = Palette::Light;
    QColor window, paper, border; ///< behind the panels, of a panel, and around it
    QColor ink, muted;            ///< text, and secondary text such as rulers
    QColor accent, good, warning, error;
    QColor empty;                     ///< a cell that nothing touched
    QColor cellInk;                   ///< text on a fill
    std::array<QColor, kFills> fills; ///< neighbours differ in lightness as well as in hue
    std::array<QColor, 5> ramp;       ///< low to high
    double scale = 1;                 ///< of text and lines: about 1.5 for a projector

    static Theme of(Palette palette);

    QColor fill(std::uint64_t number) const { return fills[number % kFills]; }
    /// `share` runs from 0 to 1.
    QColor shade(double share) const;
    /// The deeper form of a fill, for what is selected.
    QColor strong(const QColor& fill) const;
    QColor inkOn(const QColor& fill) const;
    QColor colourOf(Tone tone) const;
    bool operator==(const Theme&) const = default;
};

/// `a`, moved towards `b` by a share from 0 to 1.
QColor mix(const QColor& a, const QColor& b, double share);

/// The fonts that ship in the program, so that a figure is the same on every machine.
inline constexpr const char *kTextFamily = "Warp Atlas Sans", *kCodeFamily = "Warp Atlas Mono";
QFont textFont(int pixels, bool bold = false);
QFont codeFont(int pixels);

} // namespace wa
