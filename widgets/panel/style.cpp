#include "widgets/panel/style.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>
#include <QStyle>
#include <QToolTip>

namespace wa {

namespace {

constexpr auto kSheet = R"(
QFrame#card { background: @paper; border: 1px solid @border; border-radius: 8px; }
QFrame#header { background: @paper; border-bottom: 1px solid @border; }
QFrame#notice { background: @tint; border: 1px solid @selected; border-radius: 8px; }
QFrame#row { border-radius: 6px; border: 1px solid transparent; }
QFrame#row[selected="true"] { background: @tint; }
QFrame#row:focus { border-color: @accent; }
QLabel#hover { background: @paper; border: 1px solid @line; border-radius: 6px; padding: 6px; }
QSplitter::handle { background: transparent; }
QScrollArea, QScrollArea > QWidget > QWidget#content { background: transparent; border: none; }
QPlainTextEdit, QAbstractItemView { background: @paper; border: none; outline: none;
    selection-background-color: @selected; selection-color: @ink; }
QPlainTextEdit#notes { border: 1px solid @border; border-radius: 6px; }

QLineEdit { background: @paper; border: 1px solid @border; border-radius: 6px; padding: 3px 6px;
    selection-background-color: @selected; selection-color: @ink; }
QLineEdit:hover { border-color: @line; }
QLineEdit:focus { border-color: @accent; }
QLineEdit:read-only { background: @window; }
QLineEdit[source="code"] { color: @muted; }
QLineEdit[source="guess"] { color: @warning; border-style: dashed; border-color: @warning; }
QLineEdit[source="invalid"] { color: @error; border-color: @error; }
QAbstractItemView QLineEdit { border-radius: 4px; padding: 0 2px; }

QPushButton, QToolButton { background: @paper; border: 1px solid @border; border-radius: 6px; }
QPushButton { padding: 5px 12px; outline: none; }
QToolButton { padding: 4px 8px; }
QPushButton:hover, QToolButton:hover { background: @hover; }
QPushButton:pressed, QToolButton:pressed { background: @border; }
QPushButton:focus, QToolButton:focus { border-color: @accent; }
QPushButton:disabled, QToolButton:disabled { color: @line; }
QToolButton:checked { background: @tint; color: @accent; border-color: @selected; }
QToolButton::menu-indicator { image: none; width: 0; }
QToolButton[look="flat"] { background: transparent; border-color: transparent; color: @muted; padding: 2px 4px; }
QToolButton[look="flat"]:hover { background: @hover; color: @ink; }
QToolButton[look="flat"]:focus { border-color: @accent; }
QToolButton[look="flat"]:checked { background: @tint; color: @accent; }
QToolButton[look="primary"], QPushButton:default { background: @accent; border-color: @accent; color: @paper; }
QToolButton[look="primary"]:hover, QPushButton:default:hover { background: @deep; }
QToolButton[look="quiet"] { color: @muted; }
QToolButton[look="primary"]:focus { border-color: @ink; }
QToolButton[look="primary"]:disabled { background: @hover; border-color: @border; color: @muted; }

QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QMenuBar { background: transparent; }
QMenuBar::item { padding: 5px 8px; border-radius: 6px; background: transparent; }
QMenuBar::item:selected { background: @hover; }
QMenu { background: @paper; border: 1px solid @line; padding: 4px; }
QMenu::item { padding: 5px 20px 5px 12px; border-radius: 4px; }
QMenu::item:selected { background: @tint; color: @ink; }
QMenu::item:disabled { color: @line; }
QMenu::separator { height: 1px; background: @border; margin: 4px 8px; }
QToolTip { background: @paper; color: @ink; border: 1px solid @line; padding: 6px; }

QHeaderView { background: @paper; }
QHeaderView::section { background: @paper; color: @muted; border: none; border-bottom: 1px solid @border;
    padding: 3px 4px; }
QTableView::item { border-bottom: 1px solid @hover; padding: 0 2px; }
QTableView::item:selected { background: @tint; }

QScrollBar { background: transparent; border: none; }
QScrollBar:vertical { width: 9px; }
QScrollBar:horizontal { height: 9px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 1px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:hover { background: @line; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
QAbstractScrollArea::corner { background: transparent; }

QSlider { min-height: 18px; }
QSlider::groove:horizontal { height: 4px; background: @border; border-radius: 2px; }
QSlider::sub-page:horizontal { background: @selected; border-radius: 2px; }
QSlider::handle:horizontal { width: 14px; margin: -5px 0; border-radius: 7px; background: @accent; }
QSlider::handle:horizontal:focus { background: @deep; }
QSlider::handle:horizontal:disabled { background: @border; }
QProgressBar { background: @border; border: none; border-radius: 2px; max-height: 4px; }
QProgressBar::chunk { background: @accent; border-radius: 2px; }
)";

/// In a box of 16 by 16.
QPainterPath outlineOf(Glyph glyph) {
    QPainterPath path;
    const auto line = [&](std::initializer_list<QPointF> points) { path.addPolygon(QList<QPointF>(points)); };
    switch (glyph) {
    case Glyph::Play: line({{5, 3.5}, {12, 8}, {5, 12.5}, {5, 3.5}}); break;
    case Glyph::Pause:
        path.addRect(4.5, 4, 1.5, 8);
        path.addRect(10, 4, 1.5, 8);
        break;
    case Glyph::Back: line({{10, 4}, {6, 8}, {10, 12}}); break;
    case Glyph::Forward: line({{6, 4}, {10, 8}, {6, 12}}); break;
    case Glyph::Up: line({{4.5, 10}, {8, 6.5}, {11.5, 10}}); break;
    case Glyph::Down: line({{4.5, 6.5}, {8, 10}, {11.5, 6.5}}); break;
    case Glyph::Fit:
        line({{3, 6}, {3, 3}, {6, 3}});
        line({{10, 3}, {13, 3}, {13, 6}});
        line({{13, 10}, {13, 13}, {10, 13}});
        line({{6, 13}, {3, 13}, {3, 10}});
        break;
    case Glyph::Expand:
        line({{9, 3.5}, {12.5, 3.5}, {12.5, 7}});
        line({{3.5, 9}, {3.5, 12.5}, {7, 12.5}});
        break;
    case Glyph::Shrink:
        line({{9.5, 3}, {9.5, 6.5}, {13, 6.5}});
        line({{3, 9.5}, {6.5, 9.5}, {6.5, 13}});
        break;
    case Glyph::Close:
        line({{4.5, 4.5}, {11.5, 11.5}});
        line({{11.5, 4.5}, {4.5, 11.5}});
        break;
    case Glyph::Copy:
        path.addRoundedRect(6, 6, 7, 7, 1.5, 1.5);
        line({{3, 10}, {3, 3}, {10, 3}});
        break;
    }
    return path;
}

class GlyphEngine final : public QIconEngine {
public:
    GlyphEngine(Glyph glyph, bool onAccent) : m_glyph(glyph), m_onAccent(onAccent) {}

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        const QPalette::ColorRole role = mode == QIcon::Disabled ? QPalette::Mid
                                         : m_onAccent            ? QPalette::Base
                                                                 : QPalette::PlaceholderText;
        const QColor colour = QApplication::palette().color(role);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->translate(rect.topLeft());
        painter->scale(rect.width() / 16.0, rect.height() / 16.0);
        painter->setPen(QPen(colour, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter->setBrush(m_glyph == Glyph::Play || m_glyph == Glyph::Pause ? QBrush(colour) : QBrush());
        painter->drawPath(outlineOf(m_glyph));
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap pixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(&painter, pixmap.rect(), mode, state);
        return pixmap;
    }

    QIconEngine* clone() const override { return new GlyphEngine(m_glyph, m_onAccent); }

private:
    Glyph m_glyph;
    bool m_onAccent;
};

} // namespace

void applyStyle(const Theme& theme) {
    const QColor line = mix(theme.border, theme.muted, 0.45), selected = mix(theme.paper, theme.accent, 0.28);
    QString sheet = kSheet;
    for (const auto& [name, colour] :
         std::initializer_list<std::pair<const char*, QColor>>{{"@window", theme.window},
                                                               {"@paper", theme.paper},
                                                               {"@border", theme.border},
                                                               {"@ink", theme.ink},
                                                               {"@muted", theme.muted},
                                                               {"@accent", theme.accent},
                                                               {"@warning", theme.warning},
                                                               {"@error", theme.error},
                                                               {"@line", line},
                                                               {"@selected", selected},
                                                               {"@hover", mix(theme.paper, theme.ink, 0.06)},
                                                               {"@tint", mix(theme.paper, theme.accent, 0.1)},
                                                               {"@deep", mix(theme.accent, theme.ink, 0.2)}})
        sheet.replace(name, colour.name());
    if (sheet == qApp->styleSheet())
        return;

    QPalette palette(theme.ink, theme.paper, theme.paper, theme.muted, line, theme.ink, theme.error,
                     theme.paper, theme.window);
    palette.setColor(QPalette::AlternateBase, theme.window);
    palette.setColor(QPalette::PlaceholderText, theme.muted);
    palette.setColor(QPalette::Highlight, selected);
    palette.setColor(QPalette::HighlightedText, theme.ink);
    palette.setColor(QPalette::Link, theme.accent);
    palette.setColor(QPalette::ToolTipBase, theme.paper);
    palette.setColor(QPalette::ToolTipText, theme.ink);
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle("Fusion");
        QApplication::setFont(textFont(kTextPixels));
        QToolTip::setFont(textFont(kTextPixels - 1));
    }
    QApplication::setPalette(palette);
    qApp->setStyleSheet(sheet);
}

QIcon iconOf(Glyph glyph, bool onAccent) {
    return QIcon(new GlyphEngine(glyph, onAccent));
}

} // namespace wa
