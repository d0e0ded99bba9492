#include "widgets/panel/diagram_view.h"

#include "gpu/sweep/sweep.h"
#include "widgets/diagram/names.h"
#include "widgets/panel/controls.h"
#include "widgets/panel/view_model.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace wa {

namespace {

constexpr double kWheelFactor = 1.4, kPanPixels = 60;
constexpr int kFrameMs = 16;

std::optional<Move> moveOf(int key) {
    switch (key) {
    case Qt::Key_Left: return Move::Left;
    case Qt::Key_Right: return Move::Right;
    case Qt::Key_Up: return Move::Up;
    case Qt::Key_Down: return Move::Down;
    case Qt::Key_PageUp: return Move::Previous;
    case Qt::Key_PageDown: return Move::Next;
    case Qt::Key_Home: return Move::First;
    case Qt::Key_End: return Move::Last;
    default: return std::nullopt;
    }
}

} // namespace

DiagramView::DiagramView(ViewModel& model, View view) : m_model(model), m_view(view) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(120, 60);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setView(view);
    m_zoomTimer.setInterval(kFrameMs);
    connect(&m_zoomTimer, &QTimer::timeout, this, &DiagramView::continueZoom);
    for (const auto signal : {&ViewModel::resultChanged, &ViewModel::stateChanged, &ViewModel::hoverChanged,
                              &ViewModel::themeChanged})
        connect(&model, signal, this, &DiagramView::refresh);
    connect(&model, &ViewModel::stageEntered, this, &DiagramView::fit);
    connect(&model, &ViewModel::revealRequested, this, [this] {
        if (isVisible() && !m_pointer) {
            m_diagram->revealSelection();
            viewportMoved();
        }
    });
}

void DiagramView::setView(View view) {
    if (m_diagram && view == m_view)
        return;
    m_view = view;
    m_diagram = Diagram::make(view);
    setAccessibleName(qt(kViewNames[static_cast<std::size_t>(view)]) + " diagram");
    refresh();
}

void DiagramView::pairWith(DiagramView& other) {
    m_partner = &other;
    other.m_partner = this;
}

DiagramView* DiagramView::partner() const {
    return m_partner && m_partner->isVisible() && m_partner->m_view == m_view ? m_partner.data() : nullptr;
}

void DiagramView::refresh() {
    if (!isVisible())
        return;
    m_stale = m_model.result()->stale;
    m_diagram->show(m_model.result(), m_model.state(), m_model.theme(), size());
    if (DiagramView* other = partner()) {
        if (m_diagram->viewport().fitted() && other->m_diagram->viewport().fitted())
            Diagram::fitTogether(*m_diagram, *other->m_diagram);
        else
            m_diagram->follow(*other->m_diagram);
        other->announce();
    }
    setAccessibleDescription(m_diagram->caption());
    announce();
    showHoverText();
}

void DiagramView::announce() {
    update();
    m_model.setWanted(this, m_diagram->wanted());
    emit shown();
}

void DiagramView::viewportMoved() {
    announce();
    if (DiagramView* other = partner()) {
        other->m_diagram->follow(*m_diagram);
        other->announce();
    }
}

void DiagramView::startZoom(QPointF about, double factor) {
    m_zoomAbout = about;
    m_zoomLeft += std::log(factor);
    if (!m_zoomTimer.isActive()) {
        m_zoomTimer.start();
        continueZoom();
    }
}

void DiagramView::continueZoom() {
    const double step = std::abs(m_zoomLeft) < 0.03 ? m_zoomLeft : m_zoomLeft * 0.4;
    m_zoomLeft -= step;
    if (m_zoomLeft == 0)
        m_zoomTimer.stop();
    m_diagram->zoomAbout(m_zoomAbout, std::exp(step));
    viewportMoved();
    if (m_pointer && !m_zoomTimer.isActive())
        pointAt(m_pointer);
}

void DiagramView::zoomBy(double factor) {
    const std::optional<QRectF> selection = m_diagram->selectionPixels();
    const QRectF all = rect();
    startZoom(selection && all.contains(selection->center()) ? selection->center() : all.center(), factor);
}

void DiagramView::fit() {
    m_zoomTimer.stop();
    m_zoomLeft = 0;
    m_diagram->fit();
    viewportMoved();
}

void DiagramView::zoomToSelection() {
    m_diagram->zoomToSelection();
    viewportMoved();
}

void DiagramView::choose(const Selection& selection) {
    const std::shared_ptr points = m_model.result()->sweep.points;
    if (m_view != View::Sweep)
        m_model.select(selection);
    else if (points && selection.sweepPoint && *selection.sweepPoint < points->size())
        m_model.apply("point of the sweep",
                      [&](Input& input) { input = (*points)[*selection.sweepPoint].input; });
}

void DiagramView::pointAt(std::optional<QPointF> pixel) {
    if (!pixel && !m_pointer)
        return;
    m_pointer = pixel;
    m_model.hover(pixel ? m_diagram->pick(*pixel).value_or(Selection{}) : Selection{});
    showHoverText();
}

void DiagramView::showHoverText() {
    QStringList lines = m_pointer ? m_diagram->describe(m_model.state().hover).split('\n', Qt::SkipEmptyParts)
                                  : QStringList();
    if (lines.isEmpty()) {
        if (m_hoverText)
            m_hoverText->hide();
        return;
    }
    if (!m_hoverText) {
        m_hoverText = new QLabel(window());
        m_hoverText->setObjectName("hover");
        m_hoverText->setTextFormat(Qt::RichText);
        m_hoverText->setAttribute(Qt::WA_TransparentForMouseEvents);
    }
    for (QString& line : lines)
        line = line.toHtmlEscaped();
    lines.front() = "<b>" + lines.front() + "</b>";
    m_hoverText->setFont(textFont(qRound((kTextPixels - 1) * m_model.theme().scale)));
    m_hoverText->setText(lines.join("<br>"));
    m_hoverText->adjustSize();
    const QPoint pointer = mapTo(window(), m_pointer->toPoint());
    QRect box(pointer + QPoint(18, 20), m_hoverText->size());
    if (box.right() > window()->width() - kGap)
        box.moveRight(std::max(pointer.x() - 14, box.width()));
    if (box.bottom() > window()->height() - kGap)
        box.moveBottom(std::max(pointer.y() - 14, box.height()));
    m_hoverText->move(box.topLeft());
    m_hoverText->raise();
    m_hoverText->show();
}

bool DiagramView::event(QEvent* event) {
    switch (event->type()) {
    case QEvent::Show:
    case QEvent::Resize: refresh(); break;
    case QEvent::Hide:
        if (!event->spontaneous()) {
            pointAt(std::nullopt);
            m_diagram->show(nullptr, {}, m_model.theme(), size()); // lets go of the result's memory
            m_model.setWanted(this, {});
        }
        break;
    case QEvent::Leave: pointAt(std::nullopt); break;
    case QEvent::FocusIn:
    case QEvent::FocusOut: {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        m_focusRing = hasFocus() && (reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason ||
                                     reason == Qt::ShortcutFocusReason);
        break;
    }
    case QEvent::NativeGesture:
        if (const auto* pinch = static_cast<QNativeGestureEvent*>(event);
            pinch->gestureType() == Qt::ZoomNativeGesture) {
            m_diagram->zoomAbout(pinch->position(), std::exp(pinch->value()));
            viewportMoved();
        }
        break;
    default: break;
    }
    return QWidget::event(event);
}

void DiagramView::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = m_model.theme();
    QPainter painter(this);
    painter.fillRect(rect(), theme.paper);
    m_diagram->paint(painter);
    if (m_stale) {
        QColor veil = theme.paper;
        veil.setAlphaF(0.5F);
        painter.fillRect(rect(), veil);
    }
    if (m_focusRing) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(theme.accent);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
    }
}

void DiagramView::mousePressEvent(QMouseEvent* event) {
    m_dragFrom = event->position();
    m_dragged = false;
}

void DiagramView::mouseMoveEvent(QMouseEvent* event) {
    if (!m_dragFrom || event->buttons() == Qt::NoButton) {
        pointAt(event->position());
        return;
    }
    const QPointF by = event->position() - *m_dragFrom;
    if (!m_dragged && by.manhattanLength() < QApplication::startDragDistance())
        return;
    m_dragged = true;
    m_dragFrom = event->position();
    setCursor(Qt::ClosedHandCursor);
    pointAt(std::nullopt);
    m_diagram->panBy(by);
    viewportMoved();
}

void DiagramView::mouseReleaseEvent(QMouseEvent* event) {
    const bool click = m_dragFrom && !m_dragged && event->button() == Qt::LeftButton;
    m_dragFrom.reset();
    unsetCursor();
    if (const auto picked = click ? m_diagram->pick(event->position()) : std::nullopt)
        choose(*picked);
}

void DiagramView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (m_diagram->pick(event->position()))
        zoomToSelection();
    else
        fit();
}

void DiagramView::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (std::abs(notches.x()) > std::abs(notches.y())) {
        m_diagram->panBy({notches.x() * kPanPixels, 0});
        viewportMoved();
    } else {
        startZoom(event->position(), std::pow(kWheelFactor, notches.y()));
    }
}

void DiagramView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const std::optional<Move> move = moveOf(key);
    pointAt(std::nullopt);
    if (move && event->modifiers().testFlag(Qt::ShiftModifier)) {
        m_diagram->panBy(kPanPixels * QPointF((key == Qt::Key_Left) - (key == Qt::Key_Right),
                                              (key == Qt::Key_Up) - (key == Qt::Key_Down)));
        viewportMoved();
    } else if (move) {
        choose(m_diagram->moved(*move));
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoomBy(key == Qt::Key_Minus ? 0.5 : 2);
    } else if (key == Qt::Key_0) {
        fit();
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        zoomToSelection();
    } else if (key == Qt::Key_Escape) {
        m_model.select({});
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace wa
