#pragma once

#include "widgets/diagram/wording.h"
#include "widgets/panel/style.h"

#include <QFrame>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

class QBoxLayout;
class QScrollArea;
class QTableWidget;
class QTableWidgetItem;

namespace wa {

class ViewModel;

/// For a button or a menu, where "&" would mark a shortcut.
QString literal(QString text);
/// For a tool tip, which would take "<b>" as markup.
QString tip(const QString& text);
/// Sets a property that the style sheet selects by.
void setLook(QWidget* widget, const char* property, const QVariant& value);
/// Whether this offers an editor the Undo or Redo key, which belong to the scene's one history.
bool offersUndoKey(QEvent* event);

/// Plain text in a colour of the theme. It wraps, or is cut short to fit, and never widens its parent.
class Label : public QLabel {
public:
    enum class Fit : std::uint8_t { Elide, Wrap };
    enum class Weight : std::uint8_t { Muted, Normal, Bold };

    Label(const ViewModel& model, Weight weight, Fit fit = Fit::Elide, const QString& text = {});
    void set(const QString& text, Tone tone = Tone::Plain);
    /// Of the font, as Theme::scale.
    void setScale(double scale);
    Tone tone() const { return m_tone; }
    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    const ViewModel& m_model;
    Weight m_weight;
    Tone m_tone = Tone::Plain;
    double m_scale = 0;
};

/// A line editor that leaves Undo to the scene, and steps a number with the arrow keys.
class LineEdit : public QLineEdit {
public:
    explicit LineEdit(const QString& name, QWidget* parent = nullptr);
    /// Leaves the cursor alone if the text is the same.
    void display(const QString& text);
    QSize sizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
};

enum class Look : std::uint8_t { Framed, Flat, Primary };

QToolButton* makeButton(const QString& text, Look look = Look::Framed);
QToolButton* makeButton(Glyph glyph, const QString& name);
/// Opens a menu, which `fill` makes afresh each time.
QToolButton* makeMenuButton(const QString& name, const std::function<void(QMenu&)>& fill,
                            Look look = Look::Flat);
void refillOnShow(QMenu& menu, const std::function<void(QMenu&)>& fill);
/// One of several choices in a menu.
void addChoice(QMenu& menu, const QString& text, bool chosen, const std::function<void()>& choose);

/// A button that stands for an action of the menus, with words of its own if `text` is given.
QToolButton* makeActionButton(QAction* action, Look look, const QString& text = {});

QBoxLayout* makeRow(QWidget* parent = nullptr, int spacing = 6);
QBoxLayout* makeColumn(QWidget* parent = nullptr, int spacing = 6);
/// Gives a table the look of the others: rows that are selected whole, and no grid.
void styleTable(QTableWidget& table, const QString& name, const QStringList& columns);

/// Makes the cell if need be.
QTableWidgetItem& cellOf(QTableWidget& table, int row, int column);
/// Scrolls `content` up and down, with no frame.
QScrollArea* makeScroller(QWidget* content);

/// A rounded sheet with a heading row above its body.
class Card : public QFrame {
public:
    explicit Card(const QString& name);
    QBoxLayout* heading() const { return m_heading; }
    QBoxLayout* body() const { return m_body; }

private:
    QBoxLayout* m_heading;
    QBoxLayout* m_body;
};

} // namespace wa
