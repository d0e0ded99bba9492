#include "widgets/diagram/canvas.h"

#include <QFontMetricsF>
#include <QGlyphRun>
#include <QPaintEngine>
#include <QPainter>
#include <QPainterPath>
#include <QRawFont>
#include <QTextLayout>

#include <cmath>

namespace wa {
namespace {

/// From the middle of a capital letter down to the baseline, in ems.
constexpr double kBaseline = 0.36;

/// In a square of side 1 about the origin.
QPainterPath shapeOf(Mark mark) {
    QPainterPath path;
    const auto line = [&](double x1, double y1, double x2, double y2) {
        path.moveTo(x1, y1);
        path.lineTo(x2, y2);
    };
    switch (mark) {
    case Mark::None: break;
    case Mark::Slash: line(-0.3, 0.3, 0.3, -0.3); break;
    case Mark::Dot: path.addEllipse(QPointF(), 0.04, 0.04); break;
    case Mark::Ring: path.addEllipse(QPointF(), 0.22, 0.22); break;
    case Mark::Cross:
        line(-0.22, -0.22, 0.22, 0.22);
        line(-0.22, 0.22, 0.22, -0.22);
        break;
    case Mark::Bang:
        line(0, -0.27, 0, 0.05);
        line(0, 0.26, 0, 0.27);
        break;
    case Mark::Tick:
        line(-0.22, 0.02, -0.06, 0.18);
        path.lineTo(0.22, -0.18);
        break;
    case Mark::Unequal:
        line(-0.25, -0.1, 0.25, -0.1);
        line(-0.25, 0.1, 0.25, 0.1);
        line(-0.12, 0.28, 0.12, -0.28);
        break;
    }
    return path;
}

QPen roundPen(const QColor& colour, double width, Qt::PenStyle style = Qt::SolidLine) {
    return colour.isValid() ? QPen(colour, width, style, Qt::RoundCap, Qt::RoundJoin) : QPen(Qt::NoPen);
}

QBrush brushOf(const QColor& colour) {
    return colour.isValid() ? QBrush(colour) : QBrush();
}

/// Unlike QRectF's own operations, these hold for a rectangle with no width.
QRectF cut(const QRectF& rect, const QRectF& clip) {
    return {QPointF(std::max(rect.left(), clip.left()), std::max(rect.top(), clip.top())),
            QPointF(std::min(rect.right(), clip.right()), std::min(rect.bottom(), clip.bottom()))};
}

bool within(const QRectF& rect, const QRectF& clip) {
    constexpr double kSlack = 0.75;
    return rect.left() >= clip.left() - kSlack && rect.right() <= clip.right() + kSlack &&
           rect.top() >= clip.top() - kSlack && rect.bottom() <= clip.bottom() + kSlack;
}

} // namespace

QFont TextStyle::font() const {
    return face == Face::Code ? codeFont(pixels) : textFont(pixels, face == Face::Bold);
}

double TextStyle::width(const QString& text) const {
    return QFontMetricsF(font()).horizontalAdvance(text);
}

QString TextStyle::elided(const QString& text, double room) const {
    return width(text) <= room + 0.5 ? text : QFontMetricsF(font()).elidedText(text, Qt::ElideRight, room);
}

TextStyle TextStyle::shrunk(const QString& text, double room, int least) const {
    TextStyle style = *this;
    while (style.pixels > least && style.width(text) > room)
        --style.pixels;
    return style;
}

QStringList TextStyle::wrapped(const QString& text, double room) const {
    QTextLayout layout(text.simplified(), font());
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    QStringList lines;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid() && !text.isEmpty();
         line = layout.createLine()) {
        line.setLineWidth(room);
        lines << layout.text().mid(line.textStart(), line.textLength()).trimmed();
    }
    layout.endLayout();
    return lines;
}

/// The labels in one style. Shaping each on its own would take most of a frame.
struct Canvas::Glyphs {
    TextStyle style;
    QRawFont font;
    QList<quint32> ascii;
    QList<QPointF> advances;
    QList<quint32> indexes;
    QList<QPointF> positions;
    std::vector<std::pair<QPointF, QString>> texts; ///< in place of glyphs, where text must stay text

    explicit Glyphs(const TextStyle& textStyle) : style(textStyle), font(QRawFont::fromFont(style.font())) {
        QString characters;
        for (char16_t c = 0; c < 128; ++c)
            characters += QChar(std::max(c, u' '));
        ascii = font.glyphIndexesForString(characters);
        advances = font.advancesForGlyphIndexes(ascii, QRawFont::UseDesignMetrics);
    }
};

Canvas::Canvas(QPainter& painter, const Theme& theme, const QRectF& bounds)
    : m_painter(painter), m_theme(theme), m_bounds(bounds), m_clip(bounds),
      m_vector(painter.paintEngine()->type() != QPaintEngine::Raster),
      m_ratio(m_vector ? 2 : painter.deviceTransform().m11()),
      m_origin(m_vector ? QPointF() : painter.deviceTransform().map(QPointF())) {
    m_painter.save();
    m_painter.setRenderHint(QPainter::Antialiasing);
    // A reader scales the images of a vector file; ours are drawn pixel for pixel.
    m_painter.setRenderHint(QPainter::SmoothPixmapTransform, m_vector);
}

Canvas::~Canvas() {
    for (const auto& [key, glyphs] : m_labels) {
        m_painter.setPen(glyphs->style.colour);
        m_painter.setFont(glyphs->style.font());
        for (const auto& [at, text] : glyphs->texts)
            m_painter.drawText(at, text);
        if (glyphs->indexes.isEmpty())
            continue;
        QGlyphRun run;
        run.setRawFont(glyphs->font);
        run.setGlyphIndexes(glyphs->indexes);
        run.setPositions(glyphs->positions);
        m_painter.drawGlyphRun({}, run);
    }
    m_painter.restore();
}

bool Canvas::affordShapes(std::size_t count) {
    const bool afforded = m_vector && count <= m_shapesLeft;
    m_shapesLeft -= afforded ? count : 0;
    return afforded;
}

QRect Canvas::toDevice(const QRectF& rect) const {
    // The small bias keeps two sums for one edge from rounding apart when they fall on a half.
    const auto snap = [&](double at, double origin) {
        return int(std::floor(at * m_ratio + origin + 0.503));
    };
    const QPoint from(snap(rect.left(), m_origin.x()), snap(rect.top(), m_origin.y()));
    return {from, QSize(std::max(snap(rect.right(), m_origin.x()) - from.x(), 1),
                        std::max(snap(rect.bottom(), m_origin.y()) - from.y(), 1))};
}

QRectF Canvas::snapped(const QRectF& rect) const {
    const QRectF device = toDevice(rect);
    return {(device.topLeft() - m_origin) / m_ratio, device.size() / m_ratio};
}

void Canvas::fill(std::span<const QRectF> rects, const QColor& colour) {
    QPainterPath path;
    path.setFillRule(Qt::WindingFill);
    m_painter.setRenderHint(QPainter::Antialiasing, m_vector);
    for (const QRectF& rect : rects) {
        const QRectF shown = cut(rect, m_clip);
        if (shown.width() <= 0 || shown.height() <= 0)
            continue;
        // One path is a fraction of the size of many rectangles in a file, and has no seams.
        if (m_vector)
            path.addRect(snapped(shown));
        else
            m_painter.fillRect(snapped(shown), colour);
    }
    m_painter.setRenderHint(QPainter::Antialiasing);
    if (!path.isEmpty())
        m_painter.fillPath(path, colour);
}

void Canvas::bars(std::span<const Bar> bars) {
    if (affordShapes(2 * bars.size())) {
        m_painter.setPen(Qt::NoPen);
        for (const Bar& bar : bars) {
            const QRectF shown = cut(bar.rect, m_clip);
            m_painter.setBrush(QColor(bar.fill));
            if (shown.width() > 0 && shown.height() > 0)
                m_painter.drawRect(snapped(shown));
        }
        return;
    }
    const QRect device = toDevice(m_clip);
    QImage picture(device.size(), QImage::Format_ARGB32_Premultiplied);
    picture.fill(0);
    auto* const pixels = reinterpret_cast<QRgb*>(picture.bits());
    const std::ptrdiff_t pitch = picture.bytesPerLine() / qsizetype(sizeof(QRgb));
    for (const Bar& bar : bars) {
        const QRectF shown = cut(bar.rect, m_clip);
        if (shown.width() <= 0 || shown.height() <= 0)
            continue;
        const QRect box = toDevice(shown).translated(-device.topLeft());
        const int width = std::min(box.right() + 1, device.width()) - box.left();
        for (int y = box.top(); y <= box.bottom() && y < device.height(); ++y)
            std::fill_n(pixels + y * pitch + box.left(), width, bar.fill);
    }
    image(m_clip, picture);
}

void Canvas::outline(std::span<const QRectF> cells, const QColor& colour, double width) {
    width = evenWidth(width);
    std::map<std::array<double, 4>, std::pair<QRectF, int>> edges;
    for (const QRectF& cell : cells) {
        for (const QRectF& edge :
             {QRectF(cell.topLeft(), cell.topRight()), QRectF(cell.bottomLeft(), cell.bottomRight()),
              QRectF(cell.topLeft(), cell.bottomLeft()), QRectF(cell.topRight(), cell.bottomRight())}) {
            const auto key = [](double at) { return std::round(at * 4 + 0.123); };
            auto& [line, uses] =
                edges[{key(edge.left()), key(edge.top()), key(edge.right()), key(edge.bottom())}];
            line = edge;
            ++uses;
        }
    }
    std::vector<QRectF> lines;
    for (const auto& [place, edge] : edges)
        if (edge.second == 1)
            lines.push_back(edge.first.adjusted(-width / 2, -width / 2, width / 2, width / 2));
    const QRectF clip = m_clip;
    setClip(clip.adjusted(-width, -width, width, width));
    fill(lines, colour);
    m_clip = clip;
}

void Canvas::locate(const QRectF& rect, const QColor& colour) {
    const QPointF centre = rect.center();
    if (!within(QRectF(centre, centre), m_clip))
        return;
    const QSizeF size = (rect.size() + QSizeF(8, 8)).expandedTo({13, 13});
    const QRectF ring(centre - QPointF(size.width(), size.height()) / 2, size), clip = m_clip;
    setClip(clip.adjusted(-8, -8, 8, 8));
    rounded(ring, 6.5, {}, m_theme.paper, 4);
    rounded(ring, 6.5, {}, colour, 1.75);
    m_clip = clip;
}

void Canvas::rounded(const QRectF& rect, double radius, const QColor& colour, const QColor& edge,
                     double width) {
    const QRectF shown = cut(rect, m_clip);
    if (shown.width() <= 0 || shown.height() <= 0)
        return;
    m_painter.setPen(roundPen(edge, width));
    m_painter.setBrush(brushOf(colour));
    m_painter.drawRoundedRect(snapped(shown), radius, radius);
}

void Canvas::polygon(const QPolygonF& points, const QColor& colour, const QColor& edge, double width) {
    const QRectF box = points.boundingRect();
    if (!box.intersects(m_clip))
        return;
    m_painter.setPen(roundPen(edge, width));
    m_painter.setBrush(brushOf(colour));
    m_painter.drawPolygon(within(box, m_clip) ? points : points.intersected(m_clip));
}

void Canvas::stroke(const QPainterPath& path, const QColor& colour, double width, Qt::PenStyle style) {
    if (!path.isEmpty() && within(path.controlPointRect(), m_clip))
        m_painter.strokePath(path, roundPen(colour, width, style));
}

void Canvas::arrow(QPointF from, QPointF to, const QColor& colour, double width) {
    const QPointF along = (to - from) / QLineF(from, to).length() * (3.5 + width),
                  across(along.y() / 2, -along.x() / 2);
    QPainterPath path(from);
    path.lineTo(to);
    path.moveTo(to - along + across);
    path.lineTo(to);
    path.lineTo(to - along - across);
    stroke(path, colour, width);
}

void Canvas::marks(std::span<const QRectF> cells, Mark mark, const QColor& colour) {
    if (cells.empty() || mark == Mark::None)
        return;
    const double side = std::min(cells.front().width(), cells.front().height());
    const QPainterPath shape = QTransform::fromScale(side, side).map(shapeOf(mark));
    const QPen pen = roundPen(colour, mark == Mark::Slash ? 1 : std::clamp(side / 9, 1.0, 2.2));
    // A single mark, as in a legend, is never worth an image.
    if (affordShapes(cells.size() == 1 ? 0
                                       : cells.size() * (mark == Mark::Ring || mark == Mark::Dot ? 4 : 1))) {
        QPainterPath all;
        for (const QRectF& cell : cells)
            if (within(cell, m_clip))
                all.addPath(shape.translated(snapped(cell).center()));
        m_painter.strokePath(all, pen);
        return;
    }
    // Stroking once and copying is many times faster than stroking each.
    const int pixels = int(std::ceil(side * m_ratio));
    QImage stamp(pixels, pixels, QImage::Format_ARGB32_Premultiplied);
    stamp.fill(Qt::transparent);
    QPainter stamper(&stamp);
    stamper.setRenderHint(QPainter::Antialiasing);
    stamper.translate(pixels / 2.0, pixels / 2.0);
    stamper.scale(m_ratio, m_ratio);
    stamper.strokePath(shape, pen);
    stamper.end();
    const auto stampAll = [&](QPainter& painter) {
        for (const QRectF& cell : cells)
            if (within(cell, m_clip))
                painter.drawImage(
                    snapped({cell.center() - QPointF(pixels, pixels) / 2 / m_ratio, QSizeF()}).topLeft(),
                    stamp);
    };
    stamp.setDevicePixelRatio(m_ratio);
    if (!m_vector)
        return stampAll(m_painter);
    QImage sheet(toDevice(m_clip).size(), QImage::Format_ARGB32_Premultiplied);
    sheet.fill(Qt::transparent);
    stamper.begin(&sheet);
    stamper.scale(m_ratio, m_ratio);
    stamper.translate(-snapped(m_clip).topLeft());
    stampAll(stamper);
    stamper.end();
    image(m_clip, sheet);
}

void Canvas::image(const QRectF& rect, const QImage& image) {
    m_painter.drawImage(QRectF(snapped(rect).topLeft(), QSizeF(image.size()) / m_ratio), image);
}

QRectF Canvas::text(const QString& text, QPointF at, const TextStyle& style, Qt::Alignment align) {
    const double width = style.width(text);
    const double left = at.x() - (align & Qt::AlignRight ? width : align & Qt::AlignHCenter ? width / 2 : 0);
    const QRectF box(left, at.y() - style.pixels * 0.5, width, style.pixels);
    if (!text.isEmpty() && within(box, m_clip)) {
        m_painter.setPen(style.colour);
        m_painter.setFont(style.font());
        m_painter.drawText(snapped({left, at.y() + style.pixels * kBaseline, 0, 0}).topLeft(), text);
    }
    return box;
}

void Canvas::label(std::string_view text, const QRectF& box, const TextStyle& style) {
    auto& glyphs = m_labels[{style.pixels, style.face, style.colour.rgb()}];
    if (!glyphs)
        glyphs = std::make_unique<Glyphs>(style);
    double width = 0;
    for (const char c : text)
        width += glyphs->advances.at(c & 127).x();
    const QRectF used(box.center() - QPointF(width, style.pixels * 0.8) / 2,
                      QSizeF(width, style.pixels * 0.8));
    if (width > box.width() - 1 || used.height() > box.height() || !within(used, m_clip))
        return;
    QPointF at = snapped({used.left(), box.center().y() + style.pixels * kBaseline, 0, 0}).topLeft();
    if (m_vector) {
        glyphs->texts.emplace_back(at, QString::fromLatin1(text.data(), qsizetype(text.size())));
        return;
    }
    for (const char c : text) {
        glyphs->indexes.append(glyphs->ascii.at(c & 127));
        glyphs->positions.append(at);
        at.rx() += glyphs->advances.at(c & 127).x();
    }
}

} // namespace wa
