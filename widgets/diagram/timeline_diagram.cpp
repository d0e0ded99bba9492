#include "gpu/record/comparison.h"
#include "widgets/diagram/legend.h"
#include "widgets/diagram/ruler.h"
#include "widgets/diagram/schedule.h"
#include "widgets/diagram/selection.h"
#include "widgets/diagram/views.h"
#include "widgets/diagram/wording.h"

#include <algorithm>

namespace wa {
namespace {

/// Pixels that a row needs to be drawn on its own, and a bar to be told from the next.
constexpr double kThinnestRow = 1.5, kNarrowestBar = 3;

/// Content is nanoseconds across, and a unit for each warp of each slot of each SM down.
class TimelineDiagram final : public Diagram {
public:
    TimelineDiagram() : Diagram("Timeline") {}

private:
    QString prepare() override {
        if (!result().comparison)
            return "A timeline is measured, never predicted: it needs a run on a GPU.";
        if (std::exchange(m_recording, result().comparison->recording) != result().comparison->recording)
            m_schedule = Schedule::of(*m_recording);
        if (m_schedule.sms.empty())
            return "The recording has no timeline.";
        const auto warps = double(launch().warpsPerBlock());
        m_rows.levels = {{{launch().warpsPerBlock()},
                          {m_schedule.mostSlots, warps * 0.12},
                          {m_schedule.sms.size(), warps * (0.15 + 0.1 * double(m_schedule.mostSlots))}}};
        return {};
    }

    Arrangement arrange(QSizeF room, double largestCell) override {
        const QSizeF content(double(std::max<std::uint64_t>(m_schedule.end, 1)) * 1.005, m_rows.length());
        const double deepest =
            room.width() / content.width() * std::max(8.0, 32 * content.height() / room.height());
        return {content,
                {48, 3, 22, 22},
                {.largestFit = largestCell,
                 .largest = std::max(deepest, 4.0),
                 .stretchedY = true,
                 .largestY = 14,
                 .largestFitY = 14}};
    }

    QString ownTitle() const override { return "Timeline"; }

    QString ownCaption() const override {
        QString text = QString("%1 ran on %2 in %3")
                           .arg(counted(m_schedule.blocks, complete() ? "block" : "recorded block"),
                                counted(m_schedule.sms.size(), "SM"), duration(double(m_schedule.end)));
        if (complete() && m_schedule.blocks > m_schedule.sms.size())
            text += QString(", up to %1 at a time on each, in %2")
                        .arg(m_schedule.mostSlots)
                        .arg((m_schedule.mostWaves > 2 ? "about " : "") + counted(waves(), "wave"));
        return text + '.';
    }

    bool complete() const { return m_recording->timeline.blocks.size() == launch().blocks(); }
    /// Of an abridged recording: whether the SMs that it has seem to have all their blocks.
    bool showsWaves() const {
        return complete() || double(m_schedule.blocks) * m_recording->device.sms >=
                                 0.85 * double(launch().blocks()) * double(m_schedule.sms.size());
    }
    std::size_t waves() const {
        const std::size_t places = m_schedule.sms.size() * m_schedule.mostSlots;
        return m_schedule.mostWaves > 2 ? (m_schedule.blocks + places - 1) / places : m_schedule.mostWaves;
    }
    bool showsWarps() const { return viewport().scaleY() >= kThinnestRow; }
    bool hasTail() const {
        return complete() && m_schedule.mostWaves > 1 && m_schedule.tailStart < m_schedule.end;
    }

    Status ownStatus() const override { return {"measured on " + qt(m_recording->label())}; }

    void fillLegend(Legend& legend) const override {
        if (showsWarps() || showsWaves()) {
            legend.addFills(showsWarps() ? "a bar to each warp"
                            : m_schedule.mostWaves > waves() + 1
                                ? "a bar to each block, coloured by its turn on the SM"
                                : "a bar to each block, coloured by wave");
            legend.addSwatch(showsWarps() ? "its block" : "SM at work", theme().empty);
        } else {
            legend.addSwatch("a recorded block", barFill(0));
        }
        if (hasTail())
            legend.addRule("the tail begins: an SM has run out of blocks", theme().warning, 1.5);
        if (!complete())
            legend.addNote("partial: " + grouped(m_schedule.blocks) + " of " +
                           counted(launch().blocks(), "block") + " recorded");
        if (m_recording->timeline.guarded)
            legend.addNote("slowed by bounds guards");
        if (const auto step = m_recording->baseline.timerStepNanoseconds; step * viewport().scale() >= 3)
            legend.addNote("timer step " + duration(step));
    }

    /// Thin bars need more colour than cells do.
    QColor barFill(std::size_t number) const {
        return mix(theme().fill(number), theme().strong(theme().fill(number)),
                   theme().palette == Palette::Greyscale ? 0.3 : 0.45);
    }

    double rowTop(std::size_t sm, std::size_t slot, std::size_t warp = 0) const {
        return m_rows.start((sm * m_schedule.mostSlots + slot) * launch().warpsPerBlock() + warp);
    }

    static QRectF bar(std::uint64_t start, std::uint64_t end, double top, double height) {
        return {double(start), top, double(end - start), height};
    }

    const WarpSpan& spanOf(const Schedule::Block& block, std::size_t warp) const {
        return m_recording->timeline.warps[block.index * launch().warpsPerBlock() + warp];
    }

    /// Visits the visible blocks of a slot. One that is too narrow to see stands for those that it hides.
    template <class Visit>
    void forBlocks(const Schedule::Slot& slot, const Visit& visit) const {
        const QRectF shown = viewport().visible();
        const double least = kNarrowestBar / viewport().scale();
        auto block = std::ranges::lower_bound(slot, shown.left(), {},
                                              [](const Schedule::Block& b) { return double(b.end); });
        while (block != slot.end() && double(block->start) <= shown.right()) {
            const auto first = block++;
            const double limit = double(first->start) + least;
            if (block != slot.end() && double(block->end) < limit)
                block = std::partition_point(block, slot.end(),
                                             [&](const Schedule::Block& b) { return double(b.end) < limit; });
            visit(*first, std::prev(block)->end, std::size_t(first - slot.begin()));
        }
    }

    void draw(Canvas& canvas) const override {
        const Viewport& view = viewport();
        const std::size_t warps = launch().warpsPerBlock(), perSm = m_rows.cells(2);
        const std::size_t firstSm = m_rows.before(view.visible().top()) / perSm,
                          lastSm = m_rows.before(view.visible().bottom()) / perSm;
        const double slotPitch = m_rows.length(1) + m_rows.levels[1].gap;
        // Where slots are too thin to see, the first of several stands for them: it is the busiest.
        const auto stride = std::size_t(
            std::clamp(std::ceil(2 / (slotPitch * view.scaleY())), 1.0, double(m_schedule.mostSlots)));
        const double slotHeight = double(stride - 1) * slotPitch + m_rows.length(1),
                     parting = view.scaleY() >= 4 ? 1 : 0;
        const QRgb empty = theme().empty.rgb();
        std::array<QRgb, Theme::kFills> fills{};
        for (std::size_t i = 0; i < fills.size(); ++i)
            fills[i] = barFill(showsWarps() || showsWaves() ? i : 0).rgb();
        const QPointF origin = view.toPixels(QPointF());
        const double scale = view.scale(), scaleY = view.scaleY();
        std::vector<Canvas::Bar> bars;
        const auto add = [&](std::uint64_t start, std::uint64_t end, double top, double height, QRgb fill) {
            const double width = double(end - start) * scale;
            bars.push_back({{origin.x() + double(start) * scale, origin.y() + top * scaleY,
                             std::max(width - (width > 8 ? 1 : 0), 1.0), height * scaleY},
                            fill});
        };
        for (std::size_t i = firstSm; i <= lastSm; ++i) {
            const Schedule::Sm& sm = m_schedule.sms[i];
            if (!showsWarps() && showsWaves())
                add(sm.start, sm.end, rowTop(i, 0), m_rows.length(2), empty);
            for (std::size_t slot = 0; slot < sm.tracks.size(); slot += stride) {
                const double top = rowTop(i, slot),
                             height = std::min(slotHeight, rowTop(i, 0) + m_rows.length(2) - top);
                if (top > view.visible().bottom() || top + height < view.visible().top())
                    continue;
                const bool byWarp = showsWarps();
                forBlocks(
                    sm.tracks[slot], [&](const Schedule::Block& block, std::uint64_t end, std::size_t wave) {
                        add(block.start, end, top, height, byWarp ? empty : fills[wave % fills.size()]);
                        for (std::size_t warp = 0; byWarp && warp < warps; ++warp)
                            if (const WarpSpan& span = spanOf(block, warp); span.sm != WarpSpan::kNoSm)
                                add(span.start, end == block.end ? span.end : end, top + double(warp),
                                    1 - parting / scaleY, fills[(warps > 1 ? warp : wave) % fills.size()]);
                        if (byWarp && scaleY >= 9.5 && double(block.end - block.start) * scale >= 30)
                            labelWarps(canvas, block, top, fills[0]);
                    });
            }
        }
        drawTimeAxis(canvas);
        canvas.bars(bars);
        if (hasTail())
            canvas.fill(view.toPixels(QRectF(double(m_schedule.tailStart), 0, 1.5 / scale, m_rows.length())),
                        theme().warning);
        for (const auto& [selection, colour] :
             {std::pair{&state().selection, theme().ink}, {&state().hover, theme().accent}}) {
            if (const auto bounds = selection->warp ? boundsOf(*selection->warp) : std::nullopt) {
                const QRectF box = view.toPixels(*bounds);
                canvas.frame(box.adjusted(0, box.height() < 3 ? -1.5 : 0, box.width() < 3 ? 3 : 0,
                                          box.height() < 3 ? 1.5 : 0),
                             colour, 1.5);
            }
        }
        drawSmNames(canvas, firstSm, lastSm);
    }

    void labelWarps(Canvas& canvas, const Schedule::Block& block, double top, QRgb fill) const {
        const std::string name = "block " +
                                 toString(launch().grid.position(m_recording->timeline.blocks[block.index]),
                                          launch().grid.rank()) +
                                 ", ";
        for (std::size_t warp = 0; warp < launch().warpsPerBlock(); ++warp) {
            const WarpSpan& span = spanOf(block, warp);
            const QRectF box =
                viewport().toPixels(bar(span.start, span.end, top + double(warp), 1)) & viewport().area();
            const bool roomy = warp == 0 && box.width() > 6.0 * double(name.size() + 3);
            canvas.label((roomy ? name : "") + 'w' + std::to_string(warp), box.adjusted(0, 0, 0, -1),
                         {9, theme().inkOn(fill)});
        }
    }

    void drawTimeAxis(Canvas& canvas) const {
        const QRectF shown = viewport().visible(), pixels = viewport().toPixels(shown);
        const double step = std::max(1.0, roundStep(90 / viewport().scale()));
        const auto [unit, name] = shown.right() >= 2e6   ? std::pair{1e6, " ms"}
                                  : shown.right() >= 2e3 ? std::pair{1e3, " µs"}
                                                         : std::pair{1.0, " ns"};
        const int decimals = std::max(0, int(std::ceil(std::log10(unit / step) - 1e-9)));
        canvas.setClip(canvas.bounds());
        canvas.fill(QRectF(pixels.left(), pixels.bottom() + 3, pixels.width(), 1), theme().muted);
        for (auto tick = std::uint64_t(std::ceil(shown.left() / step)); double(tick) * step <= shown.right();
             ++tick) {
            const double x = viewport().toPixels(QPointF(double(tick) * step, 0)).x();
            canvas.fill(QRectF(x, pixels.top(), 1, pixels.height() + 7), theme().border);
            canvas.text(QString::number(double(tick) * step / unit, 'f', decimals) + name,
                        {x, pixels.bottom() + 15}, {10, theme().muted}, Qt::AlignHCenter);
        }
        canvas.setClip(viewport().area());
    }

    void drawSmNames(Canvas& canvas, std::size_t first, std::size_t last) const {
        canvas.setClip(canvas.bounds());
        const double pitch = (m_rows.length(2) + m_rows.levels[2].gap) * viewport().scaleY();
        const auto every = std::size_t(pitch >= 12 ? 1 : roundStep(20 / pitch));
        for (std::size_t i = (first + every - 1) / every * every; i <= last; i += every) {
            const QRectF rows =
                QRectF(viewport().visible().left(), rowTop(i, 0), 1, m_rows.length(2)) & viewport().visible();
            const QRectF pixels = viewport().toPixels(rows);
            if (!rows.isEmpty() && (pixels.height() >= 8 || pitch < 24))
                canvas.text(QString("SM %1").arg(m_schedule.sms[i].number),
                            {pixels.left() - 7, std::max(pixels.center().y(), 5.0)}, {10, theme().muted},
                            Qt::AlignRight);
        }
    }

    std::optional<QRectF> boundsOf(WarpId warp) const {
        const WarpSpan* span = m_recording->spanOf(warp);
        const auto sm = span ? std::ranges::lower_bound(m_schedule.sms, span->sm, {}, &Schedule::Sm::number)
                             : m_schedule.sms.end();
        for (std::size_t slot = 0; sm != m_schedule.sms.end() && slot < sm->tracks.size(); ++slot) {
            const Schedule::Slot& blocks = sm->tracks[slot];
            for (auto block = std::ranges::lower_bound(blocks, span->end, {}, &Schedule::Block::end);
                 block != blocks.end() && block->start <= span->start; ++block)
                if (m_recording->timeline.blocks[block->index] == warp.block)
                    return bar(span->start, std::max(span->end, span->start + 1),
                               rowTop(std::size_t(sm - m_schedule.sms.begin()), slot, warp.warp), 1);
        }
        return std::nullopt;
    }

    std::optional<Selection> selectAt(std::uint64_t row, double time, double slack) const {
        const std::size_t warps = launch().warpsPerBlock(), slot = row / warps % m_schedule.mostSlots,
                          sm = row / m_rows.cells(2);
        if (sm >= m_schedule.sms.size() || slot >= m_schedule.sms[sm].tracks.size())
            return std::nullopt;
        const Schedule::Slot& blocks = m_schedule.sms[sm].tracks[slot];
        auto block = std::ranges::lower_bound(blocks, time, {},
                                              [](const Schedule::Block& b) { return double(b.end); });
        block -= block == blocks.end() ? 1 : 0;
        if (time < double(block->start) - slack || time > double(block->end) + slack)
            return std::nullopt;
        return Selection{.warp =
                             WarpId{m_recording->timeline.blocks[block->index], std::uint32_t(row % warps)},
                         .access = state().selection.access,
                         .pass = state().selection.pass};
    }

    std::optional<Selection> pickAt(QPointF content) const override {
        return content.y() < 0 || content.y() > m_rows.length()
                   ? std::nullopt
                   : selectAt(m_rows.before(content.y()), content.x(), 2 / viewport().scale());
    }

    QString describeOwn(const Selection& selection) const override {
        return describeSelectedThread(result(), {.warp = selection.warp});
    }

    Selection movedOwn(Move move) const override {
        const Selection& current = state().selection;
        const std::optional<QRectF> from = selectionBounds();
        if (move == Move::Previous || move == Move::Next)
            return selectNeighbourWarp(launch(), current, move == Move::Next);
        if (!from || move == Move::First || move == Move::Last)
            return selectAt(move == Move::Last ? (m_schedule.sms.size() - 1) * m_rows.cells(2) : 0,
                            move == Move::Last ? HUGE_VAL : 0, HUGE_VAL)
                .value_or(current);
        std::uint64_t row = m_rows.before(from->center().y());
        if (move == Move::Left || move == Move::Right) {
            const Schedule::Slot& blocks = m_schedule.sms[row / m_rows.cells(2)]
                                               .tracks[row / launch().warpsPerBlock() % m_schedule.mostSlots];
            const auto here = std::ranges::find(blocks, current.warp->block, [&](const Schedule::Block& b) {
                return m_recording->timeline.blocks[b.index];
            });
            const auto there = std::size_t(here - blocks.begin() + (move == Move::Right ? 1 : -1));
            Selection next = current;
            if (there < blocks.size())
                next.warp->block = m_recording->timeline.blocks[blocks[there].index];
            return next;
        }
        while ((row = stepped({0, row}, move).row) < m_rows.cells())
            if (const auto next = selectAt(row, from->center().x(), HUGE_VAL))
                return *next;
        return current;
    }

    std::optional<QRectF> selectionBounds() const override {
        return state().selection.warp ? boundsOf(*state().selection.warp) : std::nullopt;
    }

    std::shared_ptr<const Recording> m_recording;
    Schedule m_schedule;
    Axis m_rows; ///< warps, slots, SMs
};

} // namespace

std::unique_ptr<Diagram> makeTimelineDiagram() {
    return std::make_unique<TimelineDiagram>();
}

} // namespace wa
