#include "widgets/diagram/diagram.h"

#include "widgets/diagram/legend.h"
#include "widgets/diagram/selection.h"
#include "widgets/diagram/views.h"
#include "widgets/diagram/wording.h"

#include <QPainter>

#include <cmath>

namespace wa {
namespace {

constexpr double kLegendGap = 5, kLegendInset = 2;
constexpr double kNarrowestPage = 340;
constexpr double kReadableCell = 26;

QString launchObstacle(const Result* result) {
    if (!result || !result->launch())
        return QStringLiteral("Nothing to draw yet.");
    if (const auto invalid = result->prepared.refusal())
        return "CUDA refuses this launch. " + qt(invalid->reason) +
               " Nearest valid launch: " + launchText(invalid->nearest).toLower() + '.';
    if (const Finding* finding = result->finding(0); finding && finding->kind == FindingKind::InvalidLaunch)
        return QString::fromStdString(finding->message);
    return {};
}

} // namespace

std::unique_ptr<Diagram> Diagram::make(View view) {
    switch (view) {
    case View::Overview:
    case View::Threads: break;
    case View::Memory: return makeMemoryDiagram();
    case View::Warp: return makeWarpDiagram();
    case View::Banks: return makeBanksDiagram();
    case View::Timeline: return makeTimelineDiagram();
    case View::Sweep: return makeSweepDiagram();
    }
    return makeThreadsDiagram();
}

void Diagram::show(ResultPtr result, const ViewState& state, const Theme& theme, QSizeF size) {
    size /= theme.scale;
    const bool sameLaunch =
        result && m_result && result->launch() && m_result->launch() && *result->launch() == launch();
    if (!sameLaunch || state.isometric != m_state.isometric || state.buffer != m_state.buffer)
        m_viewport.fit();
    if (!sameLaunch || result->prediction != m_result->prediction || size != m_size)
        m_largestCell.reset();
    m_result = std::move(result);
    m_state = state;
    m_theme = theme;
    m_size = size;
    m_obstacle = launchObstacle(m_result.get());
    if (!m_obstacle.isEmpty())
        return;
    // A selection may come from an earlier launch.
    for (Selection* selection : {&m_state.selection, &m_state.hover})
        if (selection->warp || selection->element)
            *selection = validSelection(*m_result, *selection);
    m_obstacle = prepare();
    layOut();
}

void Diagram::layOut() {
    if (!m_obstacle.isEmpty())
        return;
    // The legend depends on the zoom, so its room is that of the fitted picture: zooming then moves nothing.
    const Viewport before = m_viewport;
    const auto frame = [&](Viewport viewport) {
        const QSizeF room(m_size.width(), m_size.height() - m_legendHeight - kLegendGap);
        m_arrangement = arrange(room.expandedTo({80, 50}), m_largestCell.value_or(HUGE_VAL));
        viewport.frame(QRectF({0, 0}, room) - m_arrangement.margins, m_arrangement.content,
                       m_arrangement.limits);
        m_viewport = viewport;
    };
    m_legendHeight = Legend::kLineHeight;
    frame({});
    m_legendHeight = std::min(legend().height(m_size.width() - 2 * kLegendInset),
                              Legend::kLineHeight *
                                  std::max(1.0, std::floor(m_size.height() / 2.75 / Legend::kLineHeight)));
    frame(before);
}

Legend Diagram::legend() const {
    Legend entries(m_theme);
    fillLegend(entries);
    return entries;
}

void Diagram::paint(QPainter& painter) const {
    painter.save();
    painter.scale(m_theme.scale, m_theme.scale);
    {
        const QRectF bounds({0, 0}, m_size);
        Canvas canvas(painter, m_theme, bounds);
        if (m_obstacle.isEmpty()) {
            canvas.setClip(m_viewport.area());
            draw(canvas);
            canvas.setClip(bounds);
            legend().draw(canvas,
                          bounds.adjusted(kLegendInset, bounds.height() - m_legendHeight, -kLegendInset, 0));
        } else {
            const TextStyle style{13, m_theme.muted};
            const QStringList lines = style.wrapped(m_obstacle, std::min(m_size.width() - 24, 520.0));
            for (qsizetype i = 0; i < lines.size(); ++i)
                canvas.text(lines[i],
                            bounds.center() + QPointF(0, 19 * (double(i) - double(lines.size() - 1) / 2)),
                            style, Qt::AlignHCenter);
        }
    }
    painter.restore();
}

QString Diagram::title() const {
    return m_obstacle.isEmpty() ? ownTitle() : m_name;
}

QString Diagram::caption() const {
    return m_obstacle.isEmpty() ? ownCaption() : m_obstacle;
}

Status Diagram::status() const {
    if (m_result && m_result->stale)
        return {"stale: from before the last change", Tone::Warning};
    if (!m_obstacle.isEmpty())
        return {};
    const Status own = ownStatus();
    if (m_result->prediction && !m_result->prediction->complete && own.tone != Tone::Error)
        return {"partial: not every thread has run to its end", Tone::Warning};
    return own;
}

Wanted Diagram::wanted() const {
    Wanted wants;
    for (const Selection* selection : {&m_state.selection, &m_state.hover})
        if (selection->warp)
            wants.add({.traces = {selection->warp->block}});
    if (m_obstacle.isEmpty())
        wants.add(ownWants());
    return wants;
}

std::optional<Selection> Diagram::pick(QPointF pixel) const {
    pixel /= m_theme.scale;
    if (!m_obstacle.isEmpty() || !m_viewport.area().contains(pixel))
        return std::nullopt;
    return pickAt(m_viewport.toContent(pixel));
}

QString Diagram::describe(const Selection& selection) const {
    if (!m_obstacle.isEmpty() || selection == Selection{})
        return {};
    return describeOwn(validSelection(*m_result, selection));
}

Selection Diagram::moved(Move move) const {
    return m_obstacle.isEmpty() ? movedOwn(move) : m_state.selection;
}

std::optional<QRectF> Diagram::selectionPixels() const {
    const auto bounds = m_obstacle.isEmpty() ? selectionBounds() : std::nullopt;
    if (!bounds)
        return std::nullopt;
    const QRectF pixels = m_viewport.toPixels(*bounds);
    return QRectF(pixels.topLeft() * m_theme.scale, pixels.size() * m_theme.scale);
}

void Diagram::fit() {
    m_viewport.fit();
}

void Diagram::zoomAbout(QPointF pixel, double factor) {
    m_viewport.zoomAbout(pixel / m_theme.scale, factor);
}

void Diagram::panBy(QPointF pixels) {
    m_viewport.panBy(pixels / m_theme.scale);
}

void Diagram::revealSelection() {
    if (const auto bounds = m_obstacle.isEmpty() ? selectionBounds() : std::nullopt)
        m_viewport.reveal(*bounds);
}

void Diagram::zoomToSelection() {
    const auto bounds = m_obstacle.isEmpty() ? selectionBounds() : std::nullopt;
    if (!bounds)
        return;
    const QRectF area = m_viewport.area();
    const double whole =
        0.9 * std::min(area.width() / bounds->width(),
                       m_arrangement.limits.stretchedY ? HUGE_VAL : area.height() / bounds->height());
    const double readable = kReadableCell / m_arrangement.cell;
    m_viewport.look(bounds->center(), std::min(whole, readable));
}

void Diagram::follow(const Diagram& leader) {
    const Viewport& other = leader.m_viewport;
    const QPointF centre(other.centre().x() / other.content().width() * m_viewport.content().width(),
                         other.centre().y() / other.content().height() * m_viewport.content().height());
    m_viewport.look(centre,
                    other.fitted() ? 0 : other.scale() * leader.m_arrangement.cell / m_arrangement.cell);
}

double Diagram::fittedCell() const {
    return m_obstacle.isEmpty() ? m_viewport.fittedScale() * m_arrangement.cell : HUGE_VAL;
}

void Diagram::fitTogether(Diagram& a, Diagram& b) {
    const auto refit = [&](std::optional<double> largestCell) {
        for (Diagram* diagram : {&a, &b}) {
            diagram->m_largestCell = largestCell;
            diagram->fit();
            diagram->layOut();
        }
    };
    refit(std::nullopt);
    refit(std::min(a.fittedCell(), b.fittedCell()));
}

QSizeF Diagram::snugSize() const {
    if (!m_obstacle.isEmpty())
        return QSizeF(m_size.width(), std::min(m_size.height(), 80.0)) * m_theme.scale;
    const QSizeF shown = m_viewport.toPixels(m_viewport.visible()).size().grownBy(m_arrangement.margins);
    const double width = std::min(m_size.width(), std::max(std::ceil(shown.width()), kNarrowestPage));
    return QSizeF(width, std::ceil(shown.height()) + kLegendGap + legend().height(width - 2 * kLegendInset)) *
           m_theme.scale;
}

} // namespace wa
