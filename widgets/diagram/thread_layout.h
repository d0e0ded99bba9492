#pragma once

#include "gpu/launch/launch.h"
#include "widgets/diagram/ruler.h"

#include <QMarginsF>

namespace wa {

/// Where each thread of a launch is drawn. The lattice's levels are threads, slices of a block, blocks, and
/// slices of the grid. A thread is one unit wide.
struct ThreadLayout {
    static constexpr double kLabelHeight = 16;

    Fold block, grid;
    Lattice lattice;
    Ruler across, down;
    Ruler blockNumbers{0}; ///< of the rows of a wrapped grid, for while its blocks have no labels
    QMarginsF margins;

    /// The launch's own shape, unless wrapping it fills `room` much better.
    static ThreadLayout choose(const Launch& launch, QSizeF room, double largestCell);

    /// A cell for each block.
    Lattice blocks() const;
    Place place(ThreadId thread) const;
    QRectF cell(ThreadId thread) const { return lattice.cell(place(thread)); }
    std::optional<ThreadId> threadAt(Place place) const;
};

} // namespace wa
