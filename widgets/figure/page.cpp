#include "widgets/figure/page.h"

#include "gpu/launch/error.h"
#include "widgets/diagram/names.h"
#include "widgets/diagram/thread_colours.h"
#include "widgets/diagram/wording.h"
#include "widgets/figure/page_words.h"

#include <QPainter>
#include <fmt/core.h>

#include <algorithm>

namespace wa {
namespace {

constexpr double kMargin = 18, kBetweenColumns = 30, kBetweenRows = 14;
constexpr double kTitleLine = 27, kTextLine = 19, kRemarkLine = 17, kPanelTitle = 26, kSideLabel = 32;
constexpr int kNarrowest = 320, kLowest = 200, kLargest = 8192;

TextStyle titleStyle(const Theme& theme) {
    return {20, theme.ink, Face::Bold};
}

TextStyle textStyle(const QColor& colour) {
    return {13, colour};
}

TextStyle panelStyle(const Theme& theme) {
    return {14, theme.ink, Face::Bold};
}

TextStyle remarkStyle(const QColor& colour) {
    return {12, colour};
}

TextStyle refusalStyle(const Theme& theme) {
    return {13, theme.error, Face::Bold};
}

/// Views that stretch to any width, and do not decide a page's.
bool elastic(View view) {
    return view != View::Threads && view != View::Memory;
}

QStringList atMost(const TextStyle& style, const QString& text, double room, qsizetype count) {
    QStringList lines = style.wrapped(text, room);
    if (lines.size() > count) {
        lines[count - 1] = style.elided(lines[count - 1] + ' ' + lines[count], room);
        lines.resize(count);
    }
    return lines;
}

} // namespace

Page::Page(Figure figure, std::stop_token stop)
    : m_figure(std::move(figure)), m_theme(Theme::of(m_figure.palette)) {
    for (const auto& [length, least] : {std::pair{m_figure.width, kNarrowest}, {m_figure.height, kLowest}})
        if (length != 0 && (length < least || length > kLargest))
            throw InputError(fmt::format("A figure's size must be from {}x{} to {}x{} pixels.", kNarrowest,
                                         kLowest, kLargest, kLargest));
    if (m_figure.sides.empty() || m_figure.sides.size() > 2 ||
        std::ranges::count(m_figure.sides, nullptr, &Figure::Side::result) > 0)
        throw InputError("A figure shows one result, or compares two.");
    m_title = m_figure.title.isEmpty() ? titleOf(m_figure) : m_figure.title;
    if (m_figure.sides.size() == 1 && m_figure.sides[0].result->launch()) {
        m_subtitle = provenanceOf(*m_figure.sides[0].result).join(" · ");
        showNearestValidLaunch();
    }
    for (Figure::Side& side : m_figure.sides) {
        Selection& selection = side.state.selection;
        selection = validSelection(*side.result, selection);
        side.state.hover = {};
        if (selection.warp)
            side.result = withDetail(side.result, {.traces = {selection.warp->block}}, stop);
    }
    addRows();
    if (m_figure.sides.size() == 2 && !m_figure.sides[0].state.hideVerdicts)
        m_differences = differences(*m_figure.sides[0].result, *m_figure.sides[1].result);
    checkDrawable();
    layOut();
    replayWanted(stop);
}

/// An invalid launch has no picture of its own, so the page gives the reason and draws the way out.
void Page::showNearestValidLaunch() {
    Figure::Side& side = m_figure.sides[0];
    const std::optional<InvalidLaunch> invalid = side.result->prepared.refusal();
    if (!invalid || m_figure.view > View::Threads)
        return;
    m_subtitle = launchText(*side.result->launch());
    m_refusal = "✗ CUDA refuses this launch. " + qt(invalid->reason);
    side = {std::make_shared<const Result>(Result{.prepared = {.launch = invalid->nearest}}),
            {.isometric = side.state.isometric}};
    m_figure.view = View::Threads;
}

void Page::addRows() {
    const auto add = [&](std::initializer_list<View> views, double tallest) {
        Row row{.tallest = tallest};
        for (const View view : views) {
            for (std::size_t side = 0; side < m_figure.sides.size(); ++side) {
                row.panels.push_back({view, side, Diagram::make(view)});
                show(row.panels.back(), {800, 600});
            }
        }
        // The overview leaves out a view with nothing to draw.
        const auto empty = [](const Panel& panel) { return !panel.diagram->obstacle().isEmpty(); };
        if (m_figure.view == View::Overview && m_figure.sides.size() == 1)
            std::erase_if(row.panels,
                          [&](const Panel& panel) { return panel.view != View::Threads && empty(panel); });
        if (m_rows.empty() || !std::ranges::all_of(row.panels, empty))
            m_rows.push_back(std::move(row));
    };
    if (m_figure.view != View::Overview)
        return add({m_figure.view}, m_figure.view == View::Warp       ? 220
                                    : m_figure.view == View::Timeline ? 560
                                                                      : 680);
    if (m_figure.sides.size() == 1) {
        add({View::Threads, View::Memory}, 600);
    } else {
        add({View::Threads}, 380);
        add({View::Memory}, 380);
    }
    add({View::Warp}, 175);
}

void Page::checkDrawable() const {
    for (const Panel& panel : m_rows.front().panels) {
        const Figure::Side& side = m_figure.sides[panel.side];
        // A comparison has something to say as long as one side has.
        if (std::ranges::none_of(m_rows.front().panels,
                                 [](const Panel& other) { return other.diagram->obstacle().isEmpty(); }))
            throw InputError(panel.diagram->obstacle().toStdString());
        const ThreadColouring colouring = side.state.threadColouring;
        if (panel.view != View::Threads || possibleColouring(*side.result, side.state) == colouring)
            continue;
        throw InputError(
            colouring == ThreadColouring::Variable
                ? fmt::format("The kernel has no integer variable named '{}'.", side.state.variable)
                : fmt::format("Colouring by {} needs {}.", kThreadColouringNames[std::size_t(colouring)],
                              colouring == ThreadColouring::Bank     ? "an access to shared memory"
                              : colouring == ThreadColouring::Sector ? "an access to global memory"
                                                                     : "a measurement from a GPU"));
    }
}

void Page::replayWanted(const std::stop_token& stop) {
    bool changed = false;
    for (std::size_t i = 0; i < m_figure.sides.size(); ++i) {
        Wanted wanted;
        for (const Row& row : m_rows)
            for (const Panel& panel : row.panels)
                if (panel.side == i)
                    wanted.add(panel.diagram->wanted());
        ResultPtr& result = m_figure.sides[i].result;
        const ResultPtr detailed = withDetail(result, wanted, stop);
        changed |= std::exchange(result, detailed) != detailed;
    }
    if (changed)
        layOut();
}

void Page::show(Panel& panel, QSizeF size) {
    const Figure::Side& side = m_figure.sides[panel.side];
    panel.diagram->show(side.result, side.state, m_theme, size);
}

void Page::showInBoxes() {
    for (Row& row : m_rows) {
        for (Panel& panel : row.panels)
            show(panel, panel.box.size());
        if (m_figure.sides.size() == 2)
            Diagram::fitTogether(*row.panels[0].diagram, *row.panels[1].diagram);
        for (Panel& panel : row.panels)
            if (m_figure.zoomToSelection)
                panel.diagram->zoomToSelection();
    }
}

/// Gives each panel its part of `width`, and gives the width that the row can use.
double Page::shareWidth(Row& row, double width) {
    const double room = width - kBetweenColumns * double(row.panels.size() - 1);
    const auto snug = [&](Panel& panel, double share, double height) {
        show(panel, {room * share, height});
        return panel.diagram->snugSize();
    };
    if (row.panels.size() == 1 || m_figure.sides.size() == 2) {
        const auto count = double(row.panels.size());
        double widest = 0;
        for (Panel& panel : row.panels) {
            widest = std::max(widest, snug(panel, 1 / count, row.tallest).width());
            panel.box.setWidth(room / count);
        }
        return width - room + widest * count;
    }
    // Threads beside memory: both as large as can be, with little of the page left empty.
    const auto merit = [](double cell) { return std::log(std::min(cell, 22.0)) + 0.3 * std::log(cell); };
    double bestScore = -HUGE_VAL;
    QSizeF left, right;
    for (const double height : {row.tallest, row.tallest * 0.75, row.tallest * 0.55}) {
        for (const double share : {0.5, 0.42, 0.58, 0.34, 0.66}) {
            const QSizeF a = snug(row.panels[0], share, height), b = snug(row.panels[1], 1 - share, height);
            const double meritA = merit(row.panels[0].diagram->fittedCell()),
                         meritB = merit(row.panels[1].diagram->fittedCell());
            const double filled = (a.width() * a.height() + b.width() * b.height()) /
                                  ((a.width() + b.width()) * std::max(a.height(), b.height()));
            const double score = meritA + meritB - 0.15 * std::abs(meritA - meritB) + 1.4 * std::log(filled);
            if (score > bestScore + 0.02) {
                bestScore = score;
                left = a;
                right = b;
            }
        }
    }
    row.tallest = std::max(left.height(), right.height()) + 1;
    row.panels[0].box.setWidth(std::floor(room * left.width() / (left.width() + right.width())));
    row.panels[1].box.setWidth(room - row.panels[0].box.width());
    return width - room + left.width() + right.width();
}

void Page::layOut() {
    const bool comparing = m_figure.sides.size() == 2;
    const double usual = comparing ? 1400 : m_figure.view == View::Overview ? 1240 : 1000;
    double width = (m_figure.width != 0 ? m_figure.width : usual) - 2 * kMargin;
    if (m_figure.width == 0 && !m_figure.zoomToSelection) {
        double needed = comparing ? 760 : 480;
        for (Row& row : m_rows)
            needed = std::max(needed, !elastic(row.panels[0].view)      ? shareWidth(row, width)
                                      : m_rows.size() == 1 || comparing ? width
                                                                        : 900);
        width = std::ceil(needed);
    }
    for (Row& row : m_rows)
        shareWidth(row, width);

    m_caption =
        m_figure.caption.isEmpty() ? captionOf(m_figure, *m_rows[0].panels[0].diagram) : m_figure.caption;
    m_titleLines = atMost(titleStyle(m_theme), m_title, width, 3);
    m_subtitleLines = atMost(textStyle(m_theme.muted), m_subtitle, width, 3);
    m_refusalLines = atMost(refusalStyle(m_theme), m_refusal, width, 8);
    m_captionLines = atMost(textStyle(m_theme.ink), m_caption, width, 8);
    m_bodyTop = m_sidesTop = kMargin + kTitleLine * double(m_titleLines.size()) +
                             kTextLine * double(m_subtitleLines.size() + m_refusalLines.size()) + 10;
    if (comparing)
        m_bodyTop += kSideLabel + kRemarkLine * double(std::max(originLines(m_rows[0].panels[0]).size(),
                                                                originLines(m_rows[0].panels[1]).size()));
    const double table =
        m_differences.empty() ? 0 : kTextLine * double(m_differences.size() + 1) + kBetweenRows + 4;
    const double foot = table + kTextLine * double(m_captionLines.size()) + kMargin - 4;

    std::vector<double> heights;
    double titles = 0, bodies = 0;
    for (Row& row : m_rows) {
        for (Panel& panel : row.panels)
            show(panel, {panel.box.width(), row.tallest});
        if (comparing)
            Diagram::fitTogether(*row.panels[0].diagram, *row.panels[1].diagram);
        double height = 0;
        for (const Panel& panel : row.panels)
            height = std::max(height, m_figure.zoomToSelection && !elastic(panel.view)
                                          ? row.tallest
                                          : panel.diagram->snugSize().height() + 1);
        heights.push_back(height);
        bodies += height;
        row.titleHeight = titleHeight(row);
        titles += kBetweenRows + row.titleHeight;
    }
    const double room = m_figure.height - m_bodyTop - foot - titles;
    // A low page keeps the main pictures, and gives up the warp beneath them.
    if (m_figure.height != 0 && m_rows.size() > 1 && room < 210 * double(m_rows.size())) {
        m_rows.pop_back();
        return layOut();
    }
    if (m_figure.height != 0 && room < 60)
        throw InputError(fmt::format("This figure needs a height of at least {} pixels.",
                                     int(std::ceil(m_figure.height - room + 60))));
    const double fixed = m_rows.size() > 1 && elastic(m_rows.back().panels[0].view)
                             ? heights.back() * std::min(1.0, std::sqrt(std::max(room, 0.0) / bodies))
                             : 0;
    double y = m_bodyTop;
    for (std::size_t i = 0; i < m_rows.size(); ++i) {
        double height = heights[i], x = kMargin;
        if (m_figure.height != 0)
            height = fixed > 0 && i + 1 == m_rows.size()
                         ? fixed
                         : height * (room - fixed) / (bodies - (fixed > 0 ? heights.back() : 0));
        y += m_rows[i].titleHeight;
        for (Panel& panel : m_rows[i].panels) {
            // Pictures hang from their titles, each with its legend just beneath it.
            const bool hangs = !m_figure.zoomToSelection && m_figure.height == 0;
            panel.box = {std::round(x), y, panel.box.width(),
                         std::floor(hangs ? panel.diagram->snugSize().height() + 1 : height)};
            x += panel.box.width() + kBetweenColumns;
        }
        y += std::floor(height) + kBetweenRows;
    }
    m_tableTop = y;
    m_captionTop = y + table - 4;
    m_size = {int(width + 2 * kMargin), m_figure.height != 0 ? m_figure.height : int(y + foot - 4)};
    showInBoxes();
}

void Page::showStep(std::size_t side, const Selection& selection, const QString& caption) {
    m_figure.sides[side].state.selection = selection;
    m_caption = caption;
    m_captionLines = atMost(textStyle(m_theme.ink), caption, m_size.width() - 2 * kMargin,
                            std::max<qsizetype>(m_captionLines.size(), 1));
    showInBoxes();
}

QStringList Page::originLines(const Panel& panel) const {
    return atMost(remarkStyle({}), provenanceOf(*m_figure.sides[panel.side].result).join(" · "),
                  panel.box.width(), 4);
}

QString Page::nameOf(const Panel& panel) const {
    return m_refusal.isEmpty()
               ? panel.diagram->title()
               : "Nearest valid launch: " + launchText(*m_figure.sides[0].result->launch()).toLower();
}

/// A status stands beside its title, or under it if the two do not fit.
double Page::titleHeight(const Row& row) const {
    bool needed = m_figure.view != View::Threads || !m_refusal.isEmpty(), crowded = false;
    for (const Panel& panel : row.panels) {
        const QString status = panel.diagram->status().text;
        needed |= !status.isEmpty();
        crowded |=
            !status.isEmpty() &&
            panelStyle(m_theme).width(nameOf(panel)) + remarkStyle({}).width(status) + 16 > panel.box.width();
    }
    return !needed ? 0 : kPanelTitle + (crowded ? kRemarkLine : 0);
}

void Page::paintPanelTitle(Canvas& canvas, const Panel& panel, double height) const {
    const Status status = panel.diagram->status();
    const QString name = nameOf(panel);
    const bool beneath = height > kPanelTitle;
    const TextStyle remark = remarkStyle(m_theme.colourOf(status.tone));
    const double y = panel.box.top() - height + kPanelTitle / 2 - 1;
    const double room =
        panel.box.width() - (beneath || status.text.isEmpty() ? 0 : remark.width(status.text) + 16);
    const TextStyle title = panelStyle(m_theme).shrunk(name, room, 11);
    canvas.text(title.elided(name, room), {panel.box.left(), y}, title);
    canvas.text(remark.elided(status.text, panel.box.width()),
                beneath ? QPointF(panel.box.left(), y + kRemarkLine) : QPointF(panel.box.right(), y), remark,
                beneath ? Qt::AlignLeft : Qt::AlignRight);
}

void Page::paintDifferences(Canvas& canvas) const {
    const double width = std::min(m_size.width() - 2 * kMargin, 720.0);
    double y = m_tableTop + kTextLine / 2;
    const auto line = [&](const Difference& row, Face face) {
        const TextStyle style{12, m_theme.ink, face},
            change{12, row.tone == Tone::Plain ? m_theme.muted : m_theme.colourOf(row.tone), Face::Bold};
        canvas.text(style.elided(row.what, width * 0.34), {kMargin, y}, style);
        canvas.text(style.elided(row.before, width * 0.18), {kMargin + width * 0.53, y}, style,
                    Qt::AlignRight);
        canvas.text(style.elided(row.after, width * 0.18), {kMargin + width * 0.72, y}, style,
                    Qt::AlignRight);
        canvas.text(change.elided(row.change, width * 0.24), {kMargin + width * 0.76, y}, change);
        canvas.fill(QRectF(kMargin, y + kTextLine / 2, width, 1),
                    face == Face::Bold ? m_theme.muted : m_theme.border);
        y += kTextLine;
    };
    line({"Whole launch", "A", "B"}, Face::Bold);
    for (const Difference& row : m_differences)
        line(row, Face::Text);
}

void Page::paint(QPainter& painter) const {
    const QRectF bounds({0, 0}, m_size);
    Canvas canvas(painter, m_theme, bounds);
    if (!m_figure.transparent)
        canvas.fill(bounds, m_theme.paper);
    const auto write = [&](const QStringList& lines, const TextStyle& style, double top, double pitch) {
        for (qsizetype i = 0; i < lines.size(); ++i)
            canvas.text(lines[i], {kMargin, top + pitch * (double(i) + 0.5)}, style);
        return top + pitch * double(lines.size());
    };
    double y = write(m_titleLines, titleStyle(m_theme), kMargin - 4, kTitleLine);
    y = write(m_subtitleLines, textStyle(m_theme.muted), y, kTextLine);
    write(m_refusalLines, refusalStyle(m_theme), y + 4, kTextLine);
    write(m_captionLines, textStyle(m_theme.ink), m_captionTop, kTextLine);
    for (const Row& row : m_rows) {
        for (const Panel& panel : row.panels) {
            if (row.titleHeight > 0)
                paintPanelTitle(canvas, panel, row.titleHeight);
            painter.save();
            painter.translate(panel.box.topLeft());
            panel.diagram->paint(painter);
            painter.restore();
        }
    }
    if (m_figure.sides.size() < 2)
        return;
    for (const Panel& panel : m_rows[0].panels) {
        const QString text = sideLabel(m_figure, panel.side);
        const TextStyle label = TextStyle{15, m_theme.accent, Face::Bold}.shrunk(text, panel.box.width(), 11);
        canvas.text(label.elided(text, panel.box.width()), {panel.box.left(), m_sidesTop + 9}, label);
        y = m_sidesTop + 11;
        for (const QString& line : originLines(panel))
            canvas.text(line, {panel.box.left(), y += kRemarkLine}, remarkStyle(m_theme.muted));
        canvas.fill(QRectF(panel.box.left(), m_bodyTop - 7, panel.box.width(), 1), m_theme.border);
    }
    if (!m_differences.empty())
        paintDifferences(canvas);
}

} // namespace wa
