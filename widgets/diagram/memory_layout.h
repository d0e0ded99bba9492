#pragma once

#include "widgets/diagram/buffer_shape.h"
#include "widgets/diagram/ruler.h"

#include <QMarginsF>

namespace wa {

/// Where one buffer's elements are drawn.
struct Sheet {
    /// What a slice of the fold holds.
    enum class Slices : std::uint8_t { Whole, Planes, SomeRows, OneRow };

    BufferShape shape;
    Fold fold;
    Slices slices = Slices::Whole;
    std::uint64_t lead = 0; ///< places before element 0, for accesses below the buffer
    Lattice lattice;
    Ruler across{0}, down{0};
    double headingWidth = 0; ///< pixels
    /// In a row table: the position of the sheet with its rows.
    std::optional<std::size_t> rows;

    /// Nothing for a position that is not drawn.
    std::optional<Place> place(std::int64_t element) const;
    std::optional<std::int64_t> elementAt(Place place) const;
    /// Rectangles that cover a range of elements, one for each row: at most `most` of them.
    std::vector<QRectF> cover(ElementRange range, std::size_t most) const;
};

/// Buffers side by side. A unit of content is a pixel when fitted.
struct MemoryLayout {
    static constexpr double kHeadingHeight = 20, kSliceLabelHeight = 15;

    std::vector<Sheet> sheets;
    QSizeF size;
    QMarginsF margins;

    static MemoryLayout choose(const Result& result, const std::vector<BufferShape>& shapes, QSizeF room,
                               double largestCell);

    const Sheet* sheetOf(BufferId buffer) const;
    std::optional<QRectF> cell(ElementId element) const;
    double smallestCell() const;
    /// Not counting row tables.
    std::size_t buffers() const;
};

} // namespace wa
