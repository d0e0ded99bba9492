#include "gpu/launch/arithmetic.h"
#include "gpu/record/comparison.h"
#include "widgets/diagram/selection.h"
#include "widgets/diagram/thread_layout.h"
#include "widgets/diagram/thread_stack.h"
#include "widgets/diagram/views.h"
#include "widgets/diagram/wording.h"

#include <fmt/core.h>

#include <algorithm>

namespace wa {
namespace {

constexpr double kLargestFit = 56;
constexpr double kLabel = ThreadLayout::kLabelHeight;
/// Pixels from which a cell holds its warp's name, its number, two lines, and everything.
constexpr double kNamed = 8.5, kNumbered = 21, kTwoLines = 46, kAllLines = 100;
constexpr double kMostBlocksReplayed = 1024;

std::string compact(const Dim3& at, int rank) {
    std::string text = toString(at, rank);
    std::erase(text, ' ');
    return text;
}

class ThreadsDiagram final : public Diagram {
public:
    ThreadsDiagram() : Diagram("Threads") {}

private:
    QString prepare() override {
        const auto key = std::tuple(result().prediction, result().comparison, result().variableTraces,
                                    state().threadColouring, state().variable,
                                    state().threadColouring == ThreadColouring::Latency
                                        ? selectedAccess(result(), state().selection)
                                        : std::nullopt);
        if (!result().prediction || std::get<0>(m_rangeKey) != result().prediction)
            m_idleThreads = mayHaveIdleThreads(result());
        if (std::exchange(m_rangeKey, key) != key)
            m_range = rangeOf(result(), state());
        const bool stacked = state().isometric && std::max(launch().grid.rank(), launch().block.rank()) == 3;
        if (!stacked)
            m_stack.reset();
        else if (std::exchange(m_stacked, launch()) != launch() || !m_stack)
            m_stack.emplace(launch());
        return {};
    }

    Arrangement arrange(QSizeF room, double largestCell) override {
        const double largest = std::min(largestCell, kLargestFit);
        m_layout = ThreadLayout::choose(launch(), room, largest);
        if (m_stack)
            return {m_stack->size(), {52, 4, 4, 4}, {.largestFit = largest}};
        return {m_layout.lattice.bounds().size(), m_layout.margins, {.largestFit = largest}};
    }

    QString ownTitle() const override { return "Threads"; }

    QString ownCaption() const override {
        if (const ThreadColouring colouring = possibleColouring(result(), state());
            colouring > ThreadColouring::Block)
            return "Each thread is coloured by " +
                   std::array<QString, 8>{
                       "its lane",
                       "the sector that it touches",
                       "the bank that it touches",
                       "whether it takes part",
                       "its value of " + qt(state().variable),
                       "the measured time of its warp",
                       "the SM that it ran on",
                       "its warp's measured cycles for a load"}[std::size_t(colouring) -
                                                                std::size_t(ThreadColouring::Lane)] +
                   '.';
        QString text =
            QString("%1 of %2, each block in %3")
                .arg(counted(launch().blocks(), "block"), counted(launch().threadsPerBlock(), "thread"),
                     counted(launch().warpsPerBlock(), "warp"));
        if (launch().lastWarpLanes() < kWarpSize)
            text += QString(launch().warpsPerBlock() > 1 ? "; the last has only %1 of 32"
                                                         : " that has only %1 of 32")
                        .arg(counted(launch().lastWarpLanes(), "lane"));
        return text + '.';
    }

    Status ownStatus() const override { return overlayStatus(result()); }

    ThreadColours colours() const {
        if (!m_stack)
            return {result(), state(), theme(), m_range, viewport().scale()};
        if (m_stack->showsThreads())
            return {result(), state(), theme(), m_range, std::max(viewport().scale(), CellGrid::kDetailed)};
        ViewState byBlock = state();
        if (byBlock.threadColouring == ThreadColouring::Warp)
            byBlock.threadColouring = ThreadColouring::Block;
        return {result(), byBlock, theme(), m_range, CellGrid::kDetailed};
    }

    bool showsPartialWarps() const {
        return !m_stack && launch().lastWarpLanes() < kWarpSize && viewport().scale() >= CellGrid::kDetailed;
    }

    bool numbersBlocks() const {
        return m_layout.blockNumbers.period > 1 &&
               viewport().scale() * m_layout.lattice.y.levels[2].gap < kLabel / 2 + 6;
    }

    void fillLegend(Legend& legend) const override {
        colours().fillLegend(legend, m_idleThreads);
        if (m_stack)
            return legend.addNote("a cube to each " + m_stack->cubeName());
        if (showsPartialWarps())
            legend.addOutline(QString("partial warp: %1").arg(counted(launch().lastWarpLanes(), "lane")),
                              theme().warning);
        if (numbersBlocks())
            legend.addNote(counted(m_layout.grid.width, "block") + " to a row, numbered at the left");
        if (viewport().scale() >= kNumbered && viewport().scale() < kAllLines &&
            possibleColouring(result(), state()) <= ThreadColouring::Block)
            legend.addNote(viewport().scale() < kTwoLines ? "numbers: thread ID"
                                                          : "threadIdx, then warp and lane");
    }

    void draw(Canvas& canvas) const override {
        ThreadColours cellOf = colours();
        if (m_stack)
            return m_stack->draw(canvas, viewport(), state(), cellOf);
        CellGrid grid(canvas, viewport(), m_layout.lattice);
        const bool emphasise =
            possibleColouring(result(), state()) <= ThreadColouring::Block && grid.side() >= 3;
        const Step* step = selectedStep(result(), state().selection);
        const LaneMask active = !step ? kAllLanes : step->barrier ? 0 : step->lanes;
        const WarpId selected = state().selection.warp.value_or(WarpId{UINT64_MAX});
        forThreads(grid, [&](std::size_t column, std::size_t row, ThreadId thread) {
            Cell& cell = grid.at(column, row);
            cell = cellOf(thread);
            if (emphasise && thread.warp() == selected && hasLane(active, thread.lane()) &&
                (cell.mark == Mark::None || cell.mark == Mark::Tick))
                cell.fill = theme().strong(cell.fill).rgb();
        });
        if (grid.side() >= kNamed)
            forThreads(grid, [&](std::size_t column, std::size_t row, ThreadId thread) {
                write(canvas, grid, column, row, thread, cellOf);
            });
        grid.paintFills();
        grid.paintDetail();
        drawHighlights(canvas);
        m_layout.across.draw(canvas, viewport(), m_layout.lattice, Qt::BottomEdge);
        if (numbersBlocks())
            m_layout.blockNumbers.draw(canvas, viewport(), m_layout.blocks(), Qt::LeftEdge);
        else
            m_layout.down.draw(canvas, viewport(), m_layout.lattice, Qt::LeftEdge);
        drawLabels(canvas);
    }

    template <class Visit>
    void forThreads(const CellGrid& grid, const Visit& visit) const {
        const Fold block = m_layout.block, blocks = m_layout.grid;
        std::vector<std::pair<Fold::Part, Fold::Part>> columns;
        for (const CellGrid::Track& track : grid.columns())
            columns.emplace_back(blocks.column(track.index / block.allColumns()),
                                 block.column(track.index % block.allColumns()));
        for (std::size_t row = 0; row < grid.rows().size(); ++row) {
            const std::uint64_t index = grid.rows()[row].index;
            const Fold::Part outer = blocks.row(index / block.allRows()),
                             inner = block.row(index % block.allRows());
            for (std::size_t column = 0; column < columns.size(); ++column) {
                const std::uint64_t number = blocks.number(columns[column].first, outer),
                                    tid = block.number(columns[column].second, inner);
                if (number != Fold::kNone && tid != Fold::kNone)
                    visit(column, row, ThreadId{number, std::uint32_t(tid)});
            }
        }
    }

    /// The lane that bears a warp's name: the first at a left edge, where there is most room.
    unsigned namedLane(std::uint32_t warp) const {
        const std::uint64_t width = m_layout.block.width, first = std::uint64_t{warp} * kWarpSize;
        const std::uint64_t lane = (width - first % m_layout.block.sliceSize % width) % width;
        return lane + 1 < laneCount(launch().lanesOf(warp)) ? unsigned(lane) : 0;
    }

    void write(Canvas& canvas, CellGrid& grid, std::size_t column, std::size_t row, ThreadId thread,
               ThreadColours& cellOf) const {
        Cell& cell = grid.at(column, row);
        const double side = grid.side();
        if (cell.mark == Mark::Unequal)
            return;
        const bool byOwner = possibleColouring(result(), state()) <= ThreadColouring::Block;
        const std::uint32_t warp = thread.warp().warp;
        if (byOwner && side < kTwoLines && thread.lane() == namedLane(warp)) {
            const std::string name = fmt::format("w{}", warp);
            const TextStyle style{int(std::clamp(side * 0.8, 8.0, side < kNumbered ? 11.0 : 10.0)),
                                  cell.mark == Mark::Slash ? theme().muted : theme().inkOn(cell.fill),
                                  Face::Bold};
            const double width = std::max(side, style.pixels * (0.25 + 0.72 * double(name.size())));
            // The name may spread over the next cells, if they are the same warp's.
            const auto spread = std::size_t(side < kNumbered ? std::ceil(width / side - 0.15) : 1);
            if (column + spread > grid.columns().size() ||
                grid.at(column + spread - 1, row).group != cell.group ||
                grid.columns()[column].index % m_layout.block.width + spread > m_layout.block.width)
                return;
            const QRectF box = grid.pixels(column, row);
            canvas.label(name,
                         spread > 1 ? QRectF(box.topLeft(), QSizeF(width, side)) : box.adjusted(-2, 0, 2, 0),
                         style);
            for (std::size_t i = 0; i < spread; ++i)
                grid.at(column + i, row).mark = Mark::None;
            return;
        }
        if (side < (byOwner ? kNumbered : 14) || (cell.mark == Mark::Slash && side < kTwoLines))
            return;
        std::vector<std::string> lines;
        if (const auto value = cellOf.value(thread))
            lines.push_back(std::to_string(*value));
        else if (byOwner && side < kTwoLines)
            lines.push_back(std::to_string(thread.tid));
        if (side >= kTwoLines)
            lines.push_back((side >= kAllLines ? "thread " : "") +
                            compact(launch().block.position(thread.tid), launch().block.rank()));
        if (side >= kAllLines) {
            lines.push_back("block " + compact(launch().grid.position(thread.block), launch().grid.rank()));
            lines.push_back(fmt::format("warp {}, lane {}", warp, thread.lane()));
        } else if (side >= kTwoLines && byOwner) {
            lines.push_back(fmt::format("w{} : {}", warp, thread.lane()));
        }
        // The pale fill alone tells an idle thread whose cell is written on.
        if (!lines.empty() && (cell.mark == Mark::Slash || cell.mark == Mark::Dot))
            cell.mark = Mark::None;
        writeInCell(canvas, grid.pixels(column, row), cell.fill, lines);
    }

    std::vector<QRectF> cellsOf(WarpId warp) const {
        std::vector<QRectF> cells;
        for (const unsigned lane : Lanes{launch().lanesOf(warp.warp)})
            cells.push_back(m_layout.cell({warp.block, warp.warp * kWarpSize + lane}));
        return cells;
    }

    void drawHighlights(Canvas& canvas) const {
        if (showsPartialWarps() && visibleBlocks() <= 400)
            for (const std::uint64_t block : blocksInView())
                highlight(canvas, viewport(), cellsOf({block, std::uint32_t(launch().warpsPerBlock() - 1)}),
                          theme().warning, 1.5);
        // Sampling would miss one thread among millions.
        if (const GpuComparison* comparison = result().comparison.get();
            comparison && viewport().scale() < kTwoLines)
            for (const ThreadId thread :
                 std::span(comparison->differentThreads)
                     .first(std::min<std::size_t>(comparison->differentThreads.size(), 64)))
                canvas.locate(viewport().toPixels(m_layout.cell(thread)), theme().error);
        for (const auto& [selection, colour] :
             {std::pair{&state().selection, theme().ink}, {&state().hover, theme().accent}}) {
            if (!selection->warp)
                continue;
            // At a barrier the whole block is waiting.
            const QRectF block = m_layout.blocks().cell(m_layout.grid.place(selection->warp->block));
            highlight(canvas, viewport(), selection->barrier ? std::vector{block} : cellsOf(*selection->warp),
                      colour, 2);
            if (const auto thread = selection->thread(); thread && viewport().scale() >= 3)
                canvas.locate(viewport().toPixels(m_layout.cell(*thread)).adjusted(3, 3, -3, -3), colour);
        }
    }

    void drawLabels(Canvas& canvas) const {
        const Lattice& lattice = m_layout.lattice;
        const QRectF area = viewport().area();
        canvas.setClip(canvas.bounds());
        double raise = kLabel / 2;
        for (std::size_t level = 1; level < Axis::kLevels; ++level) {
            if (level != 2 && (level == 1 ? launch().block.z : launch().grid.z) == 1)
                continue;
            const double gapAbove =
                lattice.y.cells(level) == lattice.y.cells() ? HUGE_VAL : firstGap(lattice.y, level);
            const double room =
                (lattice.x.length(level) + firstGap(lattice.x, level)) * viewport().scale() - 5;
            if (gapAbove * viewport().scale() < raise + 6 || room < 16)
                continue;
            const TextStyle style{level == 1 ? 10 : 11, level == 3 ? theme().ink : theme().muted,
                                  level == 3 ? Face::Bold : Face::Text};
            forVisibleGroups(viewport(), lattice, level, [&](Place first, const QRectF& pixels) {
                const auto thread = m_layout.threadAt(first);
                if (!thread || (pixels.height() < 2 * raise + 8 && pixels.top() < area.top() + 1 &&
                                !viewport().fitted()))
                    return;
                const Dim3 block = launch().grid.position(thread->block);
                const QString name = qt(level == 1   ? std::to_string(launch().block.position(thread->tid).z)
                                        : level == 2 ? compact(block, launch().grid.rank())
                                                     : std::to_string(block.z));
                const QString full =
                    std::array{"threadIdx.z = ", "block ", "blockIdx.z = "}[level - 1] + name;
                const double width = room - (lattice.x.length(level) * viewport().scale() - pixels.width());
                for (const QString& text :
                     {full, level == 2 ? name : "z = " + name, level == 2 ? name : "z" + name})
                    if (style.width(text) + (text == full ? 6 : 0) <= width)
                        return void(canvas.text(text, {pixels.left(), pixels.top() - raise}, style));
            });
            raise += kLabel;
        }
    }

    /// The narrowest gap between two members of a level.
    static double firstGap(const Axis& axis, std::size_t level) {
        while (level + 1 < Axis::kLevels && axis.levels[level].count == 1)
            ++level;
        return axis.levels[level].gap;
    }

    double visibleBlocks() const {
        const QRectF shown = viewport().visible();
        return (shown.width() / m_layout.lattice.x.length(2) + 1) *
               (shown.height() / m_layout.lattice.y.length(2) + 1);
    }

    std::vector<std::uint64_t> blocksInView() const {
        std::vector<std::uint64_t> blocks;
        if (m_stack || visibleBlocks() > 4 * kMostBlocksReplayed) {
            for (std::uint64_t block = 0;
                 block < launch().blocks() && double(launch().blocks()) <= kMostBlocksReplayed; ++block)
                blocks.push_back(block);
            return blocks;
        }
        forVisibleGroups(viewport(), m_layout.lattice, 2, [&](Place first, const QRectF&) {
            if (const auto thread = m_layout.threadAt(first))
                blocks.push_back(thread->block);
        });
        return blocks;
    }

    std::optional<BlockWindow> blockWindow() const {
        if (m_stack || viewport().fitted())
            return std::nullopt;
        const Lattice blocks = m_layout.blocks();
        const auto placeAt = [&](QPointF corner) {
            return Place{blocks.x.before(corner.x()), blocks.y.before(corner.y())};
        };
        return BlockWindow{m_layout.grid, placeAt(viewport().visible().topLeft()),
                           placeAt(viewport().visible().bottomRight())};
    }

    Wanted ownWants() const override {
        Wanted wants{.window = blockWindow()};
        const ThreadColouring colouring = possibleColouring(result(), state());
        if (colouring == ThreadColouring::Sector || colouring == ThreadColouring::Bank ||
            colouring == ThreadColouring::Activity)
            wants.traces = blocksInView();
        for (const Selection* selection : {&state().hover, &state().selection})
            if (selection->thread())
                wants.add({.variables = {selection->warp->block}});
        if (colouring == ThreadColouring::Variable)
            wants.add({.variables = blocksInView()});
        return wants;
    }

    std::optional<Selection> pickAt(QPointF content) const override {
        std::optional<ThreadId> thread;
        if (m_stack)
            thread = m_stack->pick(content);
        else if (viewport().scale() < CellGrid::kDetailed && m_layout.lattice.bounds().contains(content))
            thread = m_layout.threadAt(
                {m_layout.lattice.x.before(content.x()), m_layout.lattice.y.before(content.y())});
        else if (const auto place = m_layout.lattice.at(content))
            thread = m_layout.threadAt(*place);
        return thread ? std::optional(selectThread(*thread, state().selection)) : std::nullopt;
    }

    QString describeOwn(const Selection& selection) const override {
        return describeSelectedThread(result(), selection);
    }

    Selection movedOwn(Move move) const override {
        const Selection& current = state().selection;
        const WarpId warp = current.warp.value_or(WarpId{});
        if (move == Move::First || move == Move::Last)
            return selectThread(move == Move::First ? ThreadId{}
                                                    : ThreadId{launch().blocks() - 1,
                                                               std::uint32_t(launch().threadsPerBlock() - 1)},
                                current);
        if (move == Move::Previous || move == Move::Next)
            return selectNeighbourWarp(launch(), current, move == Move::Next);
        if (!current.thread())
            return selectThread({warp.block, warp.warp * kWarpSize}, current);
        // A short last row leaves places with no thread, which are stepped over.
        Place place = m_layout.place(*current.thread());
        for (std::uint64_t tries = 0; tries < launch().threadsPerBlock(); ++tries) {
            place = stepped(place, move);
            if (const auto thread = m_layout.threadAt(place))
                return selectThread(*thread, current);
        }
        return current;
    }

    std::optional<QRectF> selectionBounds() const override {
        const Selection& selection = state().selection;
        if (!selection.warp)
            return std::nullopt;
        if (m_stack)
            return m_stack->bounds(selection.thread().value_or(
                ThreadId{selection.warp->block, selection.warp->warp * kWarpSize}));
        if (const auto thread = selection.thread())
            return m_layout.cell(*thread);
        QRectF all;
        for (const QRectF& cell : cellsOf(*selection.warp))
            all |= cell;
        return all;
    }

    ThreadLayout m_layout;
    std::optional<ThreadStack> m_stack;
    Launch m_stacked;
    bool m_idleThreads = false;
    ValueRange m_range;
    std::tuple<std::shared_ptr<const Prediction>, std::shared_ptr<const GpuComparison>, BlockTraces,
               ThreadColouring, std::string, std::optional<AccessId>>
        m_rangeKey;
};

} // namespace

std::unique_ptr<Diagram> makeThreadsDiagram() {
    return std::make_unique<ThreadsDiagram>();
}

} // namespace wa
