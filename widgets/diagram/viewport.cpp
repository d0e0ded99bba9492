#include "widgets/diagram/viewport.h"

#include <algorithm>

namespace wa {

void Viewport::frame(const QRectF& area, const QSizeF& content, const Limits& limits) {
    m_area = QRectF(area.topLeft(), area.size().expandedTo({1, 1}));
    m_content = content.expandedTo({1e-9, 1e-9});
    m_limits = limits;
    look(m_centre, m_fitted ? 0 : m_scale);
}

double Viewport::fittedScale() const {
    const double across = std::min(m_area.width() / m_content.width(), m_limits.largestFit);
    return m_limits.stretchedY ? across : std::min(across, m_area.height() / m_content.height());
}

double Viewport::scaleY() const {
    if (!m_limits.stretchedY)
        return m_scale;
    const double fitted = std::min(m_area.height() / m_content.height(), m_limits.largestFitY);
    return std::max(fitted, std::min(fitted * m_scale / fittedScale(), m_limits.largestY));
}

void Viewport::fit() {
    look(m_centre, 0);
}

void Viewport::look(QPointF centre, double scale) {
    const double least = fittedScale();
    m_fitted = scale <= least * (1 + 1e-9) || m_limits.largest <= least;
    m_scale = m_fitted ? least : std::min(scale, m_limits.largest);
    m_centre = centre;
    keepInBounds();
}

void Viewport::zoomAbout(QPointF pixel, double factor) {
    const QPointF anchor = toContent(pixel), away = pixel - m_area.center();
    look(m_centre, m_scale * factor);
    m_centre = anchor - QPointF(away.x() / m_scale, away.y() / scaleY());
    keepInBounds();
}

void Viewport::panBy(QPointF pixels) {
    m_centre -= QPointF(pixels.x() / m_scale, pixels.y() / scaleY());
    keepInBounds();
}

void Viewport::reveal(const QRectF& part) {
    const QRectF at = toPixels(part);
    // The start of the part wins where all of it does not fit.
    const auto shift = [](double before, double after) { return std::max(before, std::min(after, 0.0)); };
    panBy({shift(m_area.left() - at.left(), m_area.right() - at.right()),
           shift(m_area.top() - at.top(), m_area.bottom() - at.bottom())});
}

void Viewport::keepInBounds() {
    const auto keep = [](double centre, double length, double shown) {
        return shown >= length ? length / 2 : std::clamp(centre, shown / 2, length - shown / 2);
    };
    m_centre = {keep(m_centre.x(), m_content.width(), m_area.width() / m_scale),
                keep(m_centre.y(), m_content.height(), m_area.height() / scaleY())};
}

QPointF Viewport::toPixels(QPointF content) const {
    const QPointF away = content - m_centre;
    return m_area.center() + QPointF(away.x() * m_scale, away.y() * scaleY());
}

QRectF Viewport::toPixels(const QRectF& content) const {
    return {toPixels(content.topLeft()), QSizeF(content.width() * m_scale, content.height() * scaleY())};
}

QPointF Viewport::toContent(QPointF pixel) const {
    const QPointF away = pixel - m_area.center();
    return m_centre + QPointF(away.x() / m_scale, away.y() / scaleY());
}

QRectF Viewport::visible() const {
    return QRectF(toContent(m_area.topLeft()), toContent(m_area.bottomRight())) & QRectF({0, 0}, m_content);
}

} // namespace wa
