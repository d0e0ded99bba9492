#pragma once

#include "widgets/diagram/theme.h"

#include <QPolygonF>

#include <cmath>
#include <map>
#include <span>

class QPainter;
class QPainterPath;

namespace wa {

enum class Face : std::uint8_t { Text, Bold, Code };

struct TextStyle {
    int pixels = 12;
    QColor colour;
    Face face = Face::Text;

    QFont font() const;
    double width(const QString& text) const;
    /// The text, cut short with an ellipsis if it is wider than `room`.
    QString elided(const QString& text, double room) const;
    /// The same style, smaller if need be, but no smaller than `least`, for the text to fit.
    TextStyle shrunk(const QString& text, double room, int least) const;
    /// Lines no wider than `room`, broken at spaces where there are any.
    QStringList wrapped(const QString& text, double room) const;
};

/// A sign on a cell, so that colour is never the only cue.
enum class Mark : std::uint8_t { None, Slash, Dot, Ring, Cross, Bang, Tick, Unequal };

/// A QPainter that clips by geometry, since Qt's SVG writer ignores clipping and the raster engine overflows
/// on huge shapes, and that draws many small things quickly.
class Canvas {
public:
    Canvas(QPainter& painter, const Theme& theme, const QRectF& bounds);
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;
    ~Canvas();

    const Theme& theme() const { return m_theme; }
    /// Whether so many things may be drawn as shapes. A vector file has a budget, which keeps it small, and
    /// holds what exceeds it as images.
    bool affordShapes(std::size_t count);
    /// Pixels of an image to one of ours.
    double ratio() const { return m_ratio; }
    /// The thinnest line that looks even.
    double hairline() const { return std::max(1.0, std::floor(m_ratio / 2)) / m_ratio; }
    /// The nearest width that is the same wherever the line falls.
    double evenWidth(double width) const { return std::max(1.0, std::round(width * m_ratio)) / m_ratio; }
    QRect toDevice(const QRectF& rect) const;
    const QRectF& bounds() const { return m_bounds; }
    const QRectF& clip() const { return m_clip; }
    void setClip(const QRectF& clip) { m_clip = clip & m_bounds; }

    /// On whole pixels, and at least one of them each way.
    void fill(const QRectF& rect, const QColor& colour) { fill(std::span(&rect, 1), colour); }
    void fill(std::span<const QRectF> rects, const QColor& colour);
    struct Bar {
        QRectF rect;
        QRgb fill;
    };
    /// Up to some hundred thousand, later ones above earlier ones.
    void bars(std::span<const Bar> bars);
    void frame(const QRectF& rect, const QColor& colour, double width) {
        outline(std::span(&rect, 1), colour, width);
    }
    /// Around a set of cells, leaving out the edges that two of them share.
    void outline(std::span<const QRectF> cells, const QColor& colour, double width);
    /// A ring around something too small to see.
    void locate(const QRectF& rect, const QColor& colour);
    void rounded(const QRectF& rect, double radius, const QColor& colour, const QColor& edge = {},
                 double width = 1);
    void polygon(const QPolygonF& points, const QColor& colour, const QColor& edge = {}, double width = 1);
    /// Left out if it leaves the clip.
    void stroke(const QPainterPath& path, const QColor& colour, double width,
                Qt::PenStyle style = Qt::SolidLine);
    void arrow(QPointF from, QPointF to, const QColor& colour, double width);
    /// The cells must be of one size.
    void marks(std::span<const QRectF> cells, Mark mark, const QColor& colour);
    void image(const QRectF& rect, const QImage& image);

    /// `at` is on the text's vertical middle. Text that would leave the clip is left out. Gives its box.
    QRectF text(const QString& text, QPointF at, const TextStyle& style, Qt::Alignment align = Qt::AlignLeft);
    /// ASCII text, for thousands of cells: centred in `box`, and left out if it does not fit.
    /// Labels lie above everything else.
    void label(std::string_view text, const QRectF& box, const TextStyle& style);

private:
    struct Glyphs;
    QRectF snapped(const QRectF& rect) const;

    QPainter& m_painter;
    const Theme& m_theme;
    QRectF m_bounds, m_clip;
    bool m_vector;
    std::size_t m_shapesLeft = 10'000;
    double m_ratio;
    QPointF m_origin; ///< in the device's pixels
    std::map<std::tuple<int, Face, QRgb>, std::unique_ptr<Glyphs>> m_labels;
};

} // namespace wa
