#pragma once

#include <QRectF>

namespace wa {

/// Maps a diagram's content onto an area of the screen or page, for painting, hit-testing and export.
/// Content can be 2^42 cells wide, so never hand its coordinates to QPainter, which holds about 2^23.
class Viewport {
public:
    struct Limits {
        double largestFit = 48;  ///< pixels to a unit when fitted, so that a tiny launch is not a wall
        double largest = 160;    ///< when zoomed in
        bool stretchedY = false; ///< y has a scale of its own, which fills the area, as beside a time axis
        double largestY = 0;     ///< how far that scale follows a zoom
        double largestFitY = 1e9;
    };

    /// A fitted viewport stays fitted. A zoomed one keeps its scale and centre.
    void frame(const QRectF& area, const QSizeF& content, const Limits& limits);

    void fit();
    /// The content under `pixel` stays there.
    void zoomAbout(QPointF pixel, double factor);
    void panBy(QPointF pixels);
    /// Moves as little as possible to bring a part of the content into the area.
    void reveal(const QRectF& part);
    /// Centres on a point at a scale, as nearly as the limits allow.
    void look(QPointF centre, double scale);

    QPointF toPixels(QPointF content) const;
    QRectF toPixels(const QRectF& content) const;
    QPointF toContent(QPointF pixel) const;
    /// The part of the content that the area shows.
    QRectF visible() const;

    const QRectF& area() const { return m_area; }
    const QSizeF& content() const { return m_content; }
    QPointF centre() const { return m_centre; }
    double scale() const { return m_scale; } ///< pixels to a unit of x
    double scaleY() const;
    double fittedScale() const;
    bool fitted() const { return m_fitted; }

private:
    void keepInBounds();

    QRectF m_area{0, 0, 1, 1};
    QSizeF m_content{1, 1};
    Limits m_limits;
    QPointF m_centre;
    double m_scale = 1;
    bool m_fitted = true;
};

} // namespace wa
