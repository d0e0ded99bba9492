#pragma once

#include "widgets/diagram/diagram.h"

#include <QPointer>
#include <QTimer>
#include <QWidget>

class QLabel;

namespace wa {

class ViewModel;

/// Hosts one diagram: zoom, pan, hover, and selection by mouse and keyboard.
class DiagramView : public QWidget {
    Q_OBJECT

public:
    DiagramView(ViewModel& model, View view);

    View view() const { return m_view; }
    void setView(View view);
    const Diagram& diagram() const { return *m_diagram; }
    /// Keeps this and `other` at one scale while both are on screen.
    void pairWith(DiagramView& other);

    /// About the selection if it is in sight, and else about the centre.
    void zoomBy(double factor);
    void fit();
    void zoomToSelection();

signals:
    /// The title, status or zoom may have changed.
    void shown();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    DiagramView* partner() const;
    void refresh();
    void announce();
    void viewportMoved();
    void choose(const Selection& selection);
    void pointAt(std::optional<QPointF> pixel);
    void showHoverText();
    void startZoom(QPointF about, double factor);
    void continueZoom();

    ViewModel& m_model;
    View m_view;
    std::unique_ptr<Diagram> m_diagram;
    QPointer<DiagramView> m_partner;
    QPointer<QLabel> m_hoverText; ///< a child of the window, so that a small view does not clip it
    std::optional<QPointF> m_pointer, m_dragFrom;
    bool m_dragged = false, m_focusRing = false, m_stale = false;
    QTimer m_zoomTimer;
    QPointF m_zoomAbout;
    double m_zoomLeft = 0; ///< the logarithm of the factor still to go
};

} // namespace wa
