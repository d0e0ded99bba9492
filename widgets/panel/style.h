#pragma once

#include "widgets/diagram/theme.h"

#include <QIcon>

namespace wa {

inline constexpr int kTextPixels = 13, kCodePixels = 12;
/// Between cards, and from a card's edge to what it holds.
inline constexpr int kGap = 8, kPadding = 12;

/// Gives every widget of the application the theme's colours and fonts.
void applyStyle(const Theme& theme);

enum class Glyph : std::uint8_t { Play, Pause, Back, Forward, Up, Down, Fit, Expand, Shrink, Close, Copy };

/// A line drawing in a colour of the palette at the time of painting, sharp at any scale.
QIcon iconOf(Glyph glyph, bool onAccent = false);

} // namespace wa
