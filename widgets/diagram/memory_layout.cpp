#include "widgets/diagram/memory_layout.h"

#include "gpu/launch/arithmetic.h"

#include <algorithm>
#include <numeric>

namespace wa {
namespace {

using enum Sheet::Slices;

constexpr double kLargestFit = 44, kLargestOwnCell = 12;
constexpr double kTableWidth = 16, kArrowLength = 30, kBetween = 16;
constexpr double kRowGap = 0.22; ///< of a cell, between rows that are separate allocations

struct Option {
    Sheet sheet;
    double merit = 1; ///< less for a fold that hides the true shape
};

Sheet folded(const BufferShape& shape, Sheet::Slices slices, std::uint64_t width, std::uint64_t sliceSize,
             std::uint64_t sliceColumns) {
    Sheet sheet{
        .shape = shape, .slices = slices, .lead = roundUp(shape.before, slices == Whole ? width : sliceSize)};
    const std::uint64_t places = sheet.lead + shape.elements + shape.after;
    sheet.fold = slices == Whole ? Fold{width, places}
                                 : Fold{width, sliceSize, divideUp(places, sliceSize), sliceColumns};
    sheet.lattice.x.levels = {{{width}, {sheet.fold.sliceColumns}}};
    sheet.lattice.y.levels = {{{sheet.fold.rows()}, {sheet.fold.sliceRows()}}};
    sheet.across = {.period = width};
    sheet.down = {.period = sheet.fold.rows(),
                  .zero = slices == Whole ? sheet.lead / width : 0,
                  .step = shape.width == 0 || slices == OneRow ? width : 1};
    return sheet;
}

std::vector<Option> optionsFor(const BufferShape& shape) {
    std::vector<Option> options;
    if (shape.width == 0) {
        // Rows of 32 keep a warp's elements on one line.
        for (std::uint64_t width = 8; width < 2 * shape.elements || width == 8; width *= 2)
            options.push_back(
                {folded(shape, Whole,
                        std::min(width, std::max<std::uint64_t>(shape.elements + shape.after, 1)), 0, 1),
                 width < 32 && width < shape.elements ? 0.3
                 : width == 32                        ? 1.25
                                                      : 1});
    } else if (shape.plane != 0) {
        for (const std::uint64_t columns : roundCounts(divideUp(shape.elements, shape.plane))) {
            const Sheet sheet = folded(shape, Planes, shape.width, shape.plane, columns);
            options.push_back({sheet, std::sqrt(sheet.fold.fullness())});
        }
    } else {
        options.push_back({folded(shape, Whole, shape.width, 0, 1)});
        const std::uint64_t rows = divideUp(shape.elements, shape.width);
        for (std::uint64_t parts = 2; !shape.table && parts * 16 <= rows; parts *= 2)
            options.push_back(
                {folded(shape, SomeRows, shape.width, divideUp(rows, parts) * shape.width, parts), 0.3});
        for (std::uint64_t width = 32; !shape.table && width < shape.width; width *= 2)
            options.push_back({folded(shape, OneRow, width, shape.width, 1), 0.25});
    }
    return options;
}

QMarginsF guttersOf(const Sheet& sheet, bool headed) {
    return {std::max(sheet.down.width(), 26.0) + (sheet.shape.table ? kTableWidth + kArrowLength : 0),
            Ruler::kHeight + (headed ? MemoryLayout::kHeadingHeight : 0) +
                (sheet.slices != Whole ? MemoryLayout::kSliceLabelHeight : 0),
            0, 0};
}

/// Roughly, since only the name must fit.
double headingWidth(const Result& result, const Sheet& sheet) {
    const Buffer& buffer = *result.buffer(sheet.shape.id);
    return 7.5 * double(buffer.describe(std::int64_t(sheet.shape.elements) - 1).size() + 1) +
           (buffer.space == Space::Global ? 0 : 50);
}

void setCell(Sheet& sheet, double cell, bool separateRows) {
    Lattice& lattice = sheet.lattice;
    lattice.x.cell = lattice.y.cell = cell;
    lattice.y.levels[0].gap = separateRows ? kRowGap * cell : 0;
    // Slices that are large enough stand far enough apart for their labels.
    lattice.x.levels[1].gap =
        std::min(12.0, 0.15 * std::max(lattice.x.length(1), sheet.slices == SomeRows ? 4 * cell : 0));
    lattice.y.levels[1].gap = lattice.x.length(1) >= 24 && lattice.y.length(1) >= 16
                                  ? MemoryLayout::kSliceLabelHeight + 5
                                  : 0.15 * lattice.y.length(1);
}

/// The fold that best fills a box of some width to height.
Option bestFor(const std::vector<Option>& options, double aspect) {
    return std::ranges::max(options, {}, [&](const Option& option) {
        return option.merit * std::min(aspect / double(option.sheet.lattice.x.cells()),
                                       1 / double(option.sheet.lattice.y.cells()));
    });
}

/// Sets the sheets in lines, like words, at one scale. Gives the size that they take, gutters included.
QSizeF pack(const Result& result, std::vector<Sheet>& sheets, double cell, double width) {
    const bool headed = sheets.size() > 1;
    const auto places = [](const Sheet& sheet) {
        return double(sheet.fold.sliceSize) * double(sheet.fold.slices);
    };
    const double largest = places(std::ranges::max(sheets, {}, places));
    QSizeF size(0, -kBetween);
    for (std::size_t first = 0, end = 0; first < sheets.size(); first = end) {
        double x = 0, above = 0, height = 0;
        for (; end < sheets.size(); ++end) {
            Sheet& sheet = sheets[end];
            // A small buffer beside a huge one gets a scale of its own, or it would vanish.
            const double ratio = std::sqrt(largest / places(sheet));
            const double own = std::min({cell * ratio * (ratio > 4 ? 0.6 : 0), kLargestOwnCell,
                                         width * 0.6 / double(sheet.lattice.x.cells())});
            setCell(sheet, std::max(cell, own), result.buffer(sheet.shape.id)->separateRows);
            const QMarginsF gutters = guttersOf(sheet, headed);
            const double heading = headed ? std::min(sheet.headingWidth, width - gutters.left()) : 0;
            const double right = x + gutters.left() + std::max(sheet.lattice.x.length(), heading);
            if (end > first && right > width)
                break;
            sheet.lattice.x.origin = x + gutters.left();
            above = std::max(above, gutters.top());
            height = std::max(height, sheet.lattice.y.length());
            size.setWidth(std::max(size.width(), right));
            x = right + kBetween;
        }
        for (std::size_t i = first; i < end; ++i)
            sheets[i].lattice.y.origin = size.height() + kBetween + above;
        size.rheight() += kBetween + above + height;
    }
    return size;
}

/// The largest cell at which the sheets fit; a tiny one if their headings alone are too much.
double largestFitting(const Result& result, std::vector<Sheet>& sheets, QSizeF room, double largestCell) {
    const auto fits = [&](double cell) {
        const QSizeF size = pack(result, sheets, cell, room.width());
        return size.width() <= room.width() && size.height() <= room.height();
    };
    if (fits(largestCell))
        return largestCell;
    double low = largestCell, high = largestCell;
    for (const Sheet& sheet : sheets)
        low = std::min(low, 8 / double(std::max(sheet.lattice.x.cells(), sheet.lattice.y.cells())));
    for (int i = 0; i < 14; ++i) {
        const double middle = std::sqrt(low * high);
        (fits(middle) ? low : high) = middle;
    }
    return low;
}

Sheet tableFor(const Sheet& rows, std::size_t position) {
    const std::uint64_t count = rows.shape.elements / rows.shape.width;
    Sheet table{.shape = {.id = *rows.shape.table, .elements = count},
                .fold = {1, rows.fold.rows()},
                .lead = rows.down.zero,
                .down = rows.down,
                .rows = position};
    table.lattice = {{.cell = kTableWidth, .origin = rows.lattice.x.origin - kArrowLength - kTableWidth},
                     rows.lattice.y};
    return table;
}

} // namespace

MemoryLayout MemoryLayout::choose(const Result& result, const std::vector<BufferShape>& shapes, QSizeF room,
                                  double largestCell) {
    constexpr double kEdge = 5;
    std::vector<std::vector<Option>> options;
    for (const BufferShape& shape : shapes)
        options.push_back(optionsFor(shape));
    room -= QSizeF(kEdge, kEdge);
    MemoryLayout layout;
    double bestScore = -HUGE_VAL, bestCell = 0;
    for (const double stretch : {1.0, 2.0, 0.5, 4.0, 0.25, 16.0}) {
        std::vector<Sheet> sheets;
        double merit = 0;
        for (const std::vector<Option>& choices : options) {
            const Option option = bestFor(choices, room.width() / room.height() * stretch);
            sheets.push_back(option.sheet);
            sheets.back().headingWidth = headingWidth(result, option.sheet);
            merit += std::log(option.merit) / double(options.size());
        }
        const double cell = largestFitting(result, sheets, room, std::min(largestCell, kLargestFit));
        if (std::log(cell) + merit > bestScore + 0.001) {
            bestScore = std::log(cell) + merit;
            bestCell = cell;
            layout.sheets = std::move(sheets);
        }
    }
    // The first gutters become margins, where rulers stay when the content is panned.
    const QSizeF size = pack(result, layout.sheets, bestCell, room.width());
    layout.margins = {layout.sheets[0].down.width(), layout.sheets[0].lattice.y.origin, kEdge, kEdge};
    for (const Sheet& sheet : layout.sheets)
        layout.margins.setLeft(std::min(layout.margins.left(), sheet.lattice.x.origin));
    layout.size = size - QSizeF(layout.margins.left(), layout.margins.top());
    for (Sheet& sheet : layout.sheets) {
        sheet.lattice.x.origin -= layout.margins.left();
        sheet.lattice.y.origin -= layout.margins.top();
    }
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        if (shapes[i].table) {
            layout.sheets.push_back(tableFor(layout.sheets[i], i));
            layout.sheets[i].down.period = 0;
        }
    }
    return layout;
}

const Sheet* MemoryLayout::sheetOf(BufferId buffer) const {
    const auto found = std::ranges::find(sheets, buffer, [](const Sheet& sheet) { return sheet.shape.id; });
    return found == sheets.end() ? nullptr : &*found;
}

std::optional<QRectF> MemoryLayout::cell(ElementId element) const {
    const Sheet* sheet = sheetOf(element.buffer);
    const auto place = sheet ? sheet->place(element.element) : std::nullopt;
    return place ? std::optional(sheet->lattice.cell(*place)) : std::nullopt;
}

std::size_t MemoryLayout::buffers() const {
    return std::size_t(std::ranges::count_if(sheets, [](const Sheet& sheet) { return !sheet.rows; }));
}

double MemoryLayout::smallestCell() const {
    return std::accumulate(sheets.begin(), sheets.end(), HUGE_VAL, [](double least, const Sheet& sheet) {
        return std::min(least, sheet.lattice.y.cell);
    });
}

std::optional<Place> Sheet::place(std::int64_t element) const {
    const std::uint64_t number = std::uint64_t(element) + lead;
    return number < fold.sliceSize * fold.slices ? std::optional(fold.place(number)) : std::nullopt;
}

std::optional<std::int64_t> Sheet::elementAt(Place place) const {
    const std::uint64_t number =
        place.column < fold.allColumns() && place.row < fold.allRows() ? fold.number(place) : Fold::kNone;
    const auto element = std::int64_t(number - lead);
    const bool drawn = number != Fold::kNone && element >= -std::int64_t(shape.before) &&
                       element < std::int64_t(shape.elements + shape.after);
    return drawn ? std::optional(element) : std::nullopt;
}

std::vector<QRectF> Sheet::cover(ElementRange range, std::size_t most) const {
    std::vector<QRectF> rects;
    for (std::int64_t element = std::max(range.begin, -std::int64_t(lead));
         element < range.end && rects.size() < most;) {
        const std::optional<Place> first = place(element);
        if (!first)
            break;
        const std::uint64_t within = (std::uint64_t(element) + lead) % fold.sliceSize;
        const std::uint64_t count = std::min(
            {std::uint64_t(range.end - element), fold.width - within % fold.width, fold.sliceSize - within});
        rects.push_back(lattice.cell(*first) | lattice.cell({first->column + count - 1, first->row}));
        element += std::int64_t(count);
    }
    return rects;
}

} // namespace wa
