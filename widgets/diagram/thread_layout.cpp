#include "widgets/diagram/thread_layout.h"

#include <algorithm>
#include <bit>

namespace wa {
namespace {

constexpr double kLabel = ThreadLayout::kLabelHeight;

struct Option {
    Fold fold;
    double merit = 1; ///< less for a fold that hides the true shape
};

std::vector<Option> foldsOf(const Dim3& dim, const std::vector<std::uint64_t>& widths, double wrappedMerit) {
    std::vector<Option> options;
    for (const std::uint64_t width : widths) {
        for (const std::uint64_t sliceColumns : roundCounts(dim.z)) {
            const Fold fold{width, dim.x * dim.y, dim.z, sliceColumns};
            const double merit = width == dim.x ? 1 : wrappedMerit * (std::has_single_bit(width) ? 1 : 0.85);
            options.push_back({fold, merit * std::sqrt(fold.fullness())});
        }
    }
    return options;
}

ThreadLayout bare(const Launch& launch, const Fold& block, const Fold& grid) {
    ThreadLayout layout{.block = block, .grid = grid};
    layout.lattice.x.levels = {{{block.width}, {block.sliceColumns}, {grid.width}, {grid.sliceColumns}}};
    layout.lattice.y.levels = {{{block.rows()}, {block.sliceRows()}, {grid.rows()}, {grid.sliceRows()}}};
    // Rulers give coordinates in the grid where the picture has the grid's shape, and threadIdx elsewhere.
    const bool whole = block.width == launch.block.x && grid.width == launch.grid.x && block.slices == 1;
    layout.across.period = block.width * (whole ? grid.width : 1);
    layout.down.period = block.rows() * (whole ? grid.rows() : 1);
    if (block.width != launch.block.x)
        layout.down.step = block.width;
    else if (layout.down.period == 1)
        layout.down.period = 0;
    if (grid.width != launch.grid.x && grid.slices == 1)
        layout.blockNumbers = {.period = grid.rows(), .step = grid.width};
    const double labels = kLabel * (1 + (block.slices > 1) + (grid.slices > 1));
    layout.margins = {std::max(layout.down.width(), layout.blockNumbers.width()), labels + 2, 6,
                      Ruler::kHeight + 1};
    return layout;
}

void setGaps(ThreadLayout& layout, const std::array<QSizeF, 3>& gaps, double scale) {
    for (std::size_t i = 0; i < gaps.size(); ++i) {
        layout.lattice.x.levels[i + 1].gap = gaps[i].width() / scale;
        layout.lattice.y.levels[i + 1].gap = gaps[i].height() / scale;
    }
}

/// Leaves room for labels when fitted, if the blocks are large enough to bear them. Gives the fitted scale.
std::optional<double> spaceForLabels(ThreadLayout& layout, QSizeF room, double largestCell) {
    const double sliced = layout.block.slices > 1 ? kLabel : 0;
    const std::array<QSizeF, 3> gaps{QSizeF(7, kLabel + 3), QSizeF(sliced ? 24 : 16, kLabel + 8 + sliced),
                                     QSizeF(36, 2 * kLabel + 14 + sliced)};
    setGaps(layout, gaps, 1);
    const auto fit = [](const Axis& axis, double pixels) {
        return (pixels - axis.length()) / double(axis.cells()) + 1;
    };
    const double scale =
        std::min({fit(layout.lattice.x, room.width()), fit(layout.lattice.y, room.height()), largestCell});
    if (scale < 2 || scale * double(layout.block.allColumns()) < 34 ||
        scale * double(layout.block.allRows()) < 12)
        return std::nullopt;
    setGaps(layout, gaps, scale);
    return scale;
}

double spaceTightly(ThreadLayout& layout, QSizeF room, double largestCell) {
    const double side = std::sqrt(double(layout.block.width * layout.block.rows()));
    const double gap = std::clamp(0.05 * side, 0.25, 1.0),
                 between = gap * (layout.block.slices > 1 ? 2.5 : 1);
    const double slice = std::min(double(layout.block.allColumns() * layout.grid.width),
                                  double(layout.block.allRows() * layout.grid.rows()));
    const double apart = 2 * between + 0.12 * slice;
    setGaps(layout, {QSizeF(gap, gap), QSizeF(between, between), QSizeF(apart, apart)}, 1);
    return std::min(
        {room.width() / layout.lattice.x.length(), room.height() / layout.lattice.y.length(), largestCell});
}

} // namespace

ThreadLayout ThreadLayout::choose(const Launch& launch, QSizeF room, double largestCell) {
    const bool line = launch.grid.rank() == 1 && launch.block.rank() == 1;
    std::vector<std::uint64_t> blockWidths{launch.block.x},
        gridWidths = roundCounts(launch.grid.x * launch.grid.y);
    if (launch.block.y == 1 && launch.block.x > kWarpSize)
        blockWidths.push_back(kWarpSize);
    gridWidths.insert(gridWidths.begin(), launch.grid.x);
    const std::vector<Option> grids = foldsOf(launch.grid, gridWidths, launch.grid.y == 1 ? 0.8 : 0.25);

    ThreadLayout best;
    double bestScore = -1;
    for (const Option& block : foldsOf(launch.block, blockWidths, line ? 1.3 : 0.5)) {
        for (const Option& grid : grids) {
            ThreadLayout layout = bare(launch, block.fold, grid.fold);
            const QSizeF inside = room.shrunkBy(layout.margins).expandedTo({1, 1});
            ThreadLayout labelled = layout;
            const double tight = spaceTightly(layout, inside, largestCell);
            // Labels are worth smaller cells, the more so if those are still easy to see.
            const double loose = spaceForLabels(labelled, inside, largestCell).value_or(0);
            const double worth = loose * (loose >= 8 ? 2 : 1.45);
            if (worth > tight)
                layout = labelled;
            const double score = std::max(worth, tight) * block.merit * grid.merit;
            if (score > bestScore * 1.001) {
                bestScore = score;
                best = layout;
            }
        }
    }
    return best;
}

Lattice ThreadLayout::blocks() const {
    const auto outer = [](const Axis& axis) {
        return Axis{.levels = {axis.levels[2], axis.levels[3]}, .cell = axis.length(2)};
    };
    return {outer(lattice.x), outer(lattice.y)};
}

Place ThreadLayout::place(ThreadId thread) const {
    const Place outer = grid.place(thread.block), inner = block.place(thread.tid);
    return {outer.column * block.allColumns() + inner.column, outer.row * block.allRows() + inner.row};
}

std::optional<ThreadId> ThreadLayout::threadAt(Place place) const {
    if (place.column >= lattice.x.cells() || place.row >= lattice.y.cells())
        return std::nullopt;
    const std::uint64_t outer = grid.number({place.column / block.allColumns(), place.row / block.allRows()});
    const std::uint64_t inner =
        block.number({place.column % block.allColumns(), place.row % block.allRows()});
    if (outer == Fold::kNone || inner == Fold::kNone)
        return std::nullopt;
    return ThreadId{outer, std::uint32_t(inner)};
}

} // namespace wa
