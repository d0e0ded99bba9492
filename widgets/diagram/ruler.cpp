#include "widgets/diagram/ruler.h"

#include "gpu/launch/arithmetic.h"

namespace wa {
namespace {

constexpr int kPixels = 10;
constexpr double kDigitWidth = 6.4;

double textWidth(const Ruler& ruler) {
    return kDigitWidth * double(std::to_string((ruler.period - 1) * ruler.step).size() + (ruler.zero > 0));
}

} // namespace

double Ruler::width() const {
    return period == 0 ? 3 : textWidth(*this) + 8;
}

void Ruler::draw(Canvas& canvas, const Viewport& viewport, const Lattice& lattice, Qt::Edge edge) const {
    const QRectF shown = viewport.visible() & lattice.bounds(), pixels = viewport.toPixels(shown);
    const bool left = edge == Qt::LeftEdge;
    const Axis& axis = left ? lattice.y : lattice.x;
    const double cell = axis.cell * viewport.scale(),
                 room = left ? (period <= 16 ? 12 : 18) : textWidth(*this) + 12;
    if (shown.isEmpty() || double(period) * cell < (left ? 11 : room))
        return;
    // Number every cell if there is room, and otherwise only a few.
    std::uint64_t spacing = 1;
    while (double(spacing) * cell < (spacing == 1 ? room : std::max(room, 44.0)) && spacing < period)
        spacing *= 2;
    // A row of nothing but zeros says nothing.
    if (spacing >= period && axis.cells() > period)
        return;
    const QRectF clip = canvas.clip();
    canvas.setClip(canvas.bounds());
    const std::uint64_t last = axis.before(left ? shown.bottom() : shown.right());
    double previous = -HUGE_VAL;
    for (std::uint64_t i = axis.before(left ? shown.top() : shown.left()); i <= last; ++i) {
        const std::uint64_t base = i / period * period, phase = zero % spacing;
        const std::uint64_t next = roundUp(i - base + spacing - phase, spacing) + phase - spacing;
        i = base + std::min(next, period - 1);
        if (next >= period || i > last)
            continue;
        const QPointF middle = viewport.toPixels(lattice.cell({left ? 0 : i, left ? i : 0}).center());
        const double along = left ? middle.y() : middle.x();
        if (along < (left ? pixels.top() : pixels.left()) ||
            along > (left ? pixels.bottom() : pixels.right()) || along - previous < room * 0.7)
            continue;
        previous = along;
        const auto number = (std::int64_t(next) - std::int64_t(zero)) * std::int64_t(step);
        const std::string text = std::to_string(number);
        const double width = kDigitWidth * double(text.size()) + 2;
        const QPointF at =
            left ? QPointF(pixels.left() - 4 - width / 2, along)
                 : QPointF(along, edge == Qt::TopEdge ? pixels.top() - 8 : pixels.bottom() + 10);
        canvas.label(text, {at.x() - width, at.y() - 8, 2 * width, 16}, {kPixels, canvas.theme().muted});
    }
    canvas.setClip(clip);
}

void forVisibleGroups(const Viewport& viewport, const Lattice& lattice, std::size_t level,
                      const std::function<void(Place, const QRectF&)>& visit) {
    const QRectF shown = viewport.visible();
    const std::uint64_t across = lattice.x.cells(level), down = lattice.y.cells(level);
    const QSizeF size(lattice.x.length(level), lattice.y.length(level));
    for (std::uint64_t row = lattice.y.before(shown.top()) / down;
         row <= lattice.y.before(shown.bottom()) / down; ++row) {
        for (std::uint64_t column = lattice.x.before(shown.left()) / across;
             column <= lattice.x.before(shown.right()) / across; ++column) {
            const Place first{column * across, row * down};
            const QRectF part = QRectF(lattice.cell(first).topLeft(), size) & shown;
            if (!part.isEmpty())
                visit(first, viewport.toPixels(part));
        }
    }
}

double roundStep(double least) {
    const double power = std::pow(10.0, std::floor(std::log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

} // namespace wa
