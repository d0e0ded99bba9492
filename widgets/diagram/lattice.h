#pragma once

#include <QRectF>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace wa {

/// Cells along one direction, in groups within groups: threads in slices, in blocks, in slices of the grid.
struct Axis {
    struct Level {
        std::uint64_t count = 1;
        double gap = 0; ///< between two of its members
    };
    static constexpr std::size_t kLevels = 4;

    std::array<Level, kLevels> levels; ///< innermost first: the members of level 0 are cells
    double cell = 1, origin = 0;

    /// The cells in one member of a level. Level kLevels is the whole axis.
    std::uint64_t cells(std::size_t level = kLevels) const;
    double length(std::size_t level = kLevels) const;
    double start(std::uint64_t index) const;
    /// The last cell that starts at or before a position, or else the first.
    std::uint64_t before(double position) const;
    /// Nothing in a gap.
    std::optional<std::uint64_t> at(double position) const;
};

struct Place {
    std::uint64_t column = 0, row = 0;
    bool operator==(const Place&) const = default;
};

/// Rows and columns of cells, in content coordinates.
struct Lattice {
    Axis x, y;

    QRectF bounds() const { return {x.origin, y.origin, x.length(), y.length()}; }
    QRectF cell(Place place) const { return {x.start(place.column), y.start(place.row), x.cell, y.cell}; }
    std::optional<Place> at(QPointF content) const;
};

/// Lays flat numbers out in rows, and those in slices that stand side by side. It serves for the threads of a
/// block, the blocks of a grid and the elements of a buffer. A last row or row of slices may be short.
struct Fold {
    /// What a column or a row adds to a number, so that a sweep over the cells needs no division.
    struct Part {
        std::uint64_t within = 0, slice = 0;
    };
    static constexpr std::uint64_t kNone = UINT64_MAX;

    std::uint64_t width = 1, sliceSize = 1, slices = 1, sliceColumns = 1;

    std::uint64_t rows() const { return (sliceSize + width - 1) / width; }
    std::uint64_t sliceRows() const { return (slices + sliceColumns - 1) / sliceColumns; }
    std::uint64_t allColumns() const { return width * sliceColumns; }
    std::uint64_t allRows() const { return rows() * sliceRows(); }
    /// The share of the places that hold a number.
    double fullness() const;

    Part column(std::uint64_t index) const { return {index % width, index / width}; }
    Part row(std::uint64_t index) const { return {index % rows() * width, index / rows() * sliceColumns}; }
    std::uint64_t number(Part column, Part row) const {
        const std::uint64_t within = column.within + row.within, slice = column.slice + row.slice;
        return within < sliceSize && slice < slices ? slice * sliceSize + within : kNone;
    }
    std::uint64_t number(Place place) const { return number(column(place.column), row(place.row)); }
    Place place(std::uint64_t number) const;
    bool operator==(const Fold&) const = default;
};

/// Round counts worth trying for a side of a layout: 1, 2, 3, 4, 6, 8, 12 and so on, and `most` itself.
std::vector<std::uint64_t> roundCounts(std::uint64_t most);

} // namespace wa
