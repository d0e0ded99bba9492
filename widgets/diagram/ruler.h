#pragma once

#include "widgets/diagram/canvas.h"
#include "widgets/diagram/lattice.h"
#include "widgets/diagram/viewport.h"

namespace wa {

/// Grey numbers along an edge of a lattice. They stay in view when that edge is panned away.
struct Ruler {
    static constexpr double kHeight = 16;

    std::uint64_t period = 1; ///< cells after which the numbers start again; 0 for no ruler
    std::uint64_t zero = 0;   ///< the cell that is numbered 0
    std::uint64_t step = 1;   ///< from one cell's number to the next

    void draw(Canvas& canvas, const Viewport& viewport, const Lattice& lattice, Qt::Edge edge) const;
    /// The room that one needs at the left edge.
    double width() const;
};

/// Calls `visit` with the first cell and the pixels of each visible member of a level, cut to the viewport.
void forVisibleGroups(const Viewport& viewport, const Lattice& lattice, std::size_t level,
                      const std::function<void(Place, const QRectF&)>& visit);

/// Steps of 1, 2 or 5 times a power of ten: the smallest that is at least `least`.
double roundStep(double least);

} // namespace wa
