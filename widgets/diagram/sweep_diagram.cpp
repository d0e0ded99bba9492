#include "gpu/sweep/sweep.h"
#include "widgets/diagram/legend.h"
#include "widgets/diagram/ruler.h"
#include "widgets/diagram/views.h"
#include "widgets/diagram/wording.h"

#include <algorithm>

namespace wa {
namespace {

constexpr double kHeadingHeight = 22, kLabelsHeight = 30, kScaleWidth = 44;

enum class Quantity : std::uint8_t { Sectors, Wavefronts, Time };

std::optional<double> amount(const SweepPoint& point, Quantity quantity) {
    if (quantity == Quantity::Time)
        return point.time ? std::optional(point.time->median) : std::nullopt;
    return point.predicted
               ? std::optional(double(quantity == Quantity::Sectors ? point.sectors : point.wavefronts))
               : std::nullopt;
}

QString abbreviated(double value) {
    const auto [unit, suffix] = value >= 1e9   ? std::pair{1e9, "G"}
                                : value >= 1e6 ? std::pair{1e6, "M"}
                                : value >= 1e4 ? std::pair{1e3, "k"}
                                               : std::pair{1.0, ""};
    return QString::number(value / unit, 'g', 5) + suffix;
}

/// Predicted counts are bars and measured times are dots, each on a chart of its own that starts at zero.
class SweepDiagram final : public Diagram {
public:
    SweepDiagram() : Diagram("Sweep") {}

private:
    struct Chart {
        Quantity quantity;
        double highest = 0;
        QRectF plot;
    };

    const std::vector<SweepPoint>& points() const { return *result().sweep.points; }
    bool timed() const { return m_charts.back().quantity == Quantity::Time; }

    QString prepare() override {
        m_charts.clear();
        if (!result().sweep.points || points().empty())
            return "Start a sweep to see how the block shape, or a value, changes the cost.";
        for (const Quantity quantity : {Quantity::Sectors, Quantity::Wavefronts, Quantity::Time}) {
            Chart chart{quantity};
            for (const SweepPoint& point : points())
                chart.highest = std::max(chart.highest, quantity == Quantity::Time && point.time
                                                            ? point.time->high
                                                            : amount(point, quantity).value_or(0));
            if (chart.highest > 0)
                m_charts.push_back(chart);
        }
        if (!m_charts.empty())
            return {};
        return points()[0].problem.empty() ? "No point of the sweep touches memory."
                                           : qt(points()[0].problem);
    }

    Arrangement arrange(QSizeF room, double) override {
        const auto count = double(m_charts.size());
        const bool stacked = room.height() / count >= 150;
        const QSizeF each = stacked ? QSizeF(room.width(), std::min(room.height() / count, 300.0))
                                    : QSizeF(room.width() / count, room.height());
        for (std::size_t i = 0; i < m_charts.size(); ++i)
            m_charts[i].plot =
                QRectF(stacked ? QPointF(0, each.height() * double(i)) : QPointF(each.width() * double(i), 0),
                       each)
                    .adjusted(kScaleWidth, kHeadingHeight, -12, -kLabelsHeight);
        return {{room.width(), each.height() * (stacked ? count : 1)}, {}, {.largestFit = 1, .largest = 1}};
    }

    QString ownTitle() const override {
        return "Sweep of " + (result().sweep.name.empty() ? "the block shape" : qt(result().sweep.name));
    }

    QString ownCaption() const override {
        QStringList parts;
        for (const Chart& chart : m_charts) {
            const auto least = std::ranges::min_element(points(), {}, [&](const SweepPoint& point) {
                return point.problem.empty() ? amount(point, chart.quantity).value_or(HUGE_VAL) : HUGE_VAL;
            });
            parts << std::array{"fewest sectors at ", "fewest wavefronts at ",
                                "shortest measured time at "}[std::size_t(chart.quantity)] +
                         qt(least->label);
        }
        return state().hideVerdicts ? "Which point is best, and why?" : capitalised(parts.join("; ")) + '.';
    }

    Status ownStatus() const override {
        return {timed() ? "" : "predicted only: nothing was timed on a GPU"};
    }

    void fillLegend(Legend& legend) const override {
        legend.addSwatch("predicted ideal", theme().fill(0));
        legend.addSwatch("predicted excess", theme().strong(theme().fill(1)));
        if (timed())
            legend.addSwatch("measured median, with 10th to 90th percentile", theme().paper, Mark::Ring,
                             theme().good);
        if (std::ranges::any_of(points(), [](const SweepPoint& point) { return !point.problem.empty(); }))
            legend.addSwatch("has a problem", theme().paper, Mark::Cross, theme().error);
    }

    QRectF columnOf(const Chart& chart, std::size_t point) const {
        const double width = chart.plot.width() / double(points().size());
        return {chart.plot.left() + width * double(point), chart.plot.top(), width, chart.plot.height()};
    }

    void draw(Canvas& canvas) const override {
        for (const Chart& chart : m_charts) {
            const QRectF plot = viewport().toPixels(chart.plot);
            const double step = std::max(roundStep(chart.highest / std::clamp(plot.height() / 32, 1.0, 6.0)),
                                         chart.quantity == Quantity::Time ? 0.0 : 1.0);
            const int ticks = int(std::ceil(chart.highest / step));
            const auto yOf = [&](double value) {
                return plot.bottom() - plot.height() * value / (ticks * step);
            };
            for (const auto& [selection, share] :
                 {std::pair{&state().hover, 0.94}, {&state().selection, 0.86}})
                if (selection->sweepPoint && *selection->sweepPoint < points().size())
                    canvas.fill(viewport().toPixels(columnOf(chart, *selection->sweepPoint)),
                                mix(theme().accent, theme().paper, share));
            canvas.text(std::array{"Sectors, predicted", "Wavefronts, predicted",
                                   "Kernel time in µs, measured"}[std::size_t(chart.quantity)],
                        {plot.left(), plot.top() - 13}, {12, theme().ink, Face::Bold});
            for (int tick = 0; tick <= ticks; ++tick) {
                canvas.fill(QRectF(plot.left(), yOf(tick * step), plot.width(), 1),
                            tick == 0 ? theme().muted : theme().border);
                canvas.text(abbreviated(tick * step), {plot.left() - 6, yOf(tick * step)},
                            {10, theme().muted}, Qt::AlignRight);
            }
            for (std::size_t i = 0; i < points().size(); ++i)
                drawPoint(canvas, chart.quantity, points()[i], viewport().toPixels(columnOf(chart, i)), yOf);
            drawNames(canvas, chart);
        }
    }

    void drawPoint(Canvas& canvas, Quantity quantity, const SweepPoint& point, const QRectF& column,
                   const std::function<double(double)>& yOf) const {
        const double x = column.center().x(), half = std::min(column.width() * 0.36, 26.0);
        const auto between = [&](double low, double high, double side) {
            return QRectF(QPointF(x - side, yOf(high)), QPointF(x + side, yOf(low)));
        };
        const std::optional<double> value = amount(point, quantity);
        if (value && quantity == Quantity::Time) {
            const double radius = std::clamp(half, 2.0, 4.0);
            canvas.fill(between(point.time->low, point.time->high, 0.75), theme().good);
            canvas.rounded({x - radius, yOf(*value) - radius, 2 * radius, 2 * radius}, radius, theme().paper,
                           theme().good, 2);
        } else if (value) {
            const double ideal = std::min(
                *value, double(quantity == Quantity::Sectors ? point.idealSectors : point.idealWavefronts));
            canvas.fill(between(0, ideal, half), theme().fill(0));
            canvas.fill(between(ideal, *value, half), theme().strong(theme().fill(1)));
            canvas.fill(QRectF(x - half, yOf(ideal), 2 * half, *value > ideal ? 1 : 0), theme().paper);
        }
        if (const QRectF box(x - 8, column.bottom() - 18, 16, 16); !point.problem.empty())
            canvas.marks(std::span(&box, 1), Mark::Cross, theme().error);
    }

    /// In one row if they fit, else in two, else only some.
    void drawNames(Canvas& canvas, const Chart& chart) const {
        const TextStyle style{10, theme().muted};
        double widest = 0;
        for (const SweepPoint& point : points())
            widest = std::max(widest, std::min(style.width(qt(point.label)), 120.0) + 6);
        const double width = columnOf(chart, 0).width();
        const std::size_t rows = widest > width ? 2 : 1,
                          every = std::size_t(std::ceil(widest / width / double(rows)));
        for (std::size_t i = 0; i < points().size(); i += every) {
            const QRectF column = viewport().toPixels(columnOf(chart, i));
            canvas.text(style.elided(qt(points()[i].label), 120),
                        {column.center().x(), column.bottom() + 10 + 12 * double(i / every % rows)}, style,
                        Qt::AlignHCenter);
        }
    }

    Selection selectPoint(std::size_t point) const {
        Selection selection = state().selection;
        selection.sweepPoint = std::min(point, points().size() - 1);
        return selection;
    }

    std::optional<Selection> pickAt(QPointF content) const override {
        for (const Chart& chart : m_charts)
            if (chart.plot.adjusted(0, 0, 0, kLabelsHeight).contains(content))
                return selectPoint(
                    std::size_t((content.x() - chart.plot.left()) / columnOf(chart, 0).width()));
        return std::nullopt;
    }

    QString describeOwn(const Selection& selection) const override {
        if (!selection.sweepPoint || *selection.sweepPoint >= points().size())
            return {};
        const SweepPoint& point = points()[*selection.sweepPoint];
        QStringList lines{qt(point.label), launchText(point.launch)};
        if (point.predicted && point.sectors > 0)
            lines << "Predicted: " + counted(point.sectors, "sector") + ", ideal " +
                         grouped(point.idealSectors);
        if (point.predicted && point.wavefronts > 0)
            lines << "Predicted: " + counted(point.wavefronts, "wavefront") + ", ideal " +
                         grouped(point.idealWavefronts);
        if (point.time)
            lines << QString("Measured: %1 (%2 to %3)")
                         .arg(duration(point.time->median * 1000), duration(point.time->low * 1000),
                              duration(point.time->high * 1000));
        return (lines << qt(point.problem)).join('\n').trimmed();
    }

    Selection movedOwn(Move move) const override {
        const std::optional<std::size_t> current = state().selection.sweepPoint;
        if (!current || move == Move::First || move == Move::Last)
            return selectPoint(move == Move::Last ? SIZE_MAX : 0);
        const bool forward = move == Move::Right || move == Move::Down || move == Move::Next;
        return selectPoint(forward ? *current + 1 : std::max<std::size_t>(*current, 1) - 1);
    }

    std::optional<QRectF> selectionBounds() const override {
        const std::optional<std::size_t> point = state().selection.sweepPoint;
        return point && *point < points().size() ? std::optional(columnOf(m_charts[0], *point))
                                                 : std::nullopt;
    }

    std::vector<Chart> m_charts;
};

} // namespace

std::unique_ptr<Diagram> makeSweepDiagram() {
    return std::make_unique<SweepDiagram>();
}

} // namespace wa
