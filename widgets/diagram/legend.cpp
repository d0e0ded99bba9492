#include "widgets/diagram/legend.h"

namespace wa {
namespace {

constexpr double kSample = 12, kPad = 5, kBetween = 14;

auto strip(std::vector<QColor> colours) {
    return [colours = std::move(colours)](Canvas& canvas, const QRectF& box) {
        const double width = box.width() / double(colours.size());
        for (std::size_t i = 0; i < colours.size(); ++i)
            canvas.fill(QRectF(box.left() + width * double(i), box.top(), width, box.height()), colours[i]);
    };
}

} // namespace

void Legend::addFills(const QString& text) {
    m_entries.push_back({{}, text, 40, strip({m_theme.fills.begin(), m_theme.fills.end()})});
}

void Legend::addRamp(const QString& text, const QString& low, const QString& high) {
    if (low == high)
        return addSwatch(text + ": " + low, m_theme.shade(0));
    std::vector<QColor> colours;
    for (int i = 0; i < 16; ++i)
        colours.push_back(m_theme.shade(i / 15.0));
    m_entries.push_back({text + ": " + low, high, 64, strip(std::move(colours))});
}

void Legend::addSwatch(const QString& text, const QColor& fill, Mark mark, const QColor& markColour) {
    m_entries.push_back({{}, text, kSample, [=](Canvas& canvas, const QRectF& box) {
                             canvas.fill(box, fill);
                             canvas.marks(std::span(&box, 1), mark, markColour);
                         }});
}

void Legend::addOutline(const QString& text, const QColor& colour, double width) {
    m_entries.push_back({{}, text, kSample, [=](Canvas& canvas, const QRectF& box) {
                             canvas.frame(box.adjusted(1, 1, -1, -1), colour, width);
                         }});
}

void Legend::addRule(const QString& text, const QColor& colour, double width) {
    m_entries.push_back(
        {{}, text, width, [=](Canvas& canvas, const QRectF& box) { canvas.fill(box, colour); }});
}

void Legend::addNote(const QString& text) {
    m_entries.push_back({.text = text});
}

std::vector<QRectF> Legend::flow(double width) const {
    std::vector<QRectF> boxes;
    QPointF at;
    for (const Entry& entry : m_entries) {
        const double length = (entry.before.isEmpty() ? 0 : style().width(entry.before) + kPad) +
                              (entry.drawSample ? entry.sampleWidth + kPad : 0) + style().width(entry.text);
        if (at.x() > 0 && at.x() + length > width)
            at = {0, at.y() + kLineHeight};
        boxes.emplace_back(at, QSizeF(std::min(length, width), kLineHeight));
        at.rx() += length + kBetween;
    }
    return boxes;
}

double Legend::height(double width) const {
    return m_entries.empty() ? 0 : flow(width).back().bottom();
}

void Legend::draw(Canvas& canvas, const QRectF& area) const {
    const std::vector<QRectF> boxes = flow(area.width());
    for (std::size_t i = 0; i < boxes.size() && boxes[i].bottom() <= area.height() + 0.5; ++i) {
        const Entry& entry = m_entries[i];
        const QRectF box = boxes[i].translated(area.topLeft());
        QPointF at(box.left(), box.center().y());
        if (!entry.before.isEmpty())
            at.rx() += canvas.text(entry.before, at, style()).width() + kPad;
        if (entry.drawSample) {
            entry.drawSample(canvas, QRectF(at.x(), at.y() - kSample / 2, entry.sampleWidth, kSample));
            at.rx() += entry.sampleWidth + kPad;
        }
        canvas.text(style().elided(entry.text, area.right() - at.x()), at, style());
    }
}

} // namespace wa
