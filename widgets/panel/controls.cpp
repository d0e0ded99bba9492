#include "widgets/panel/controls.h"

#include "widgets/panel/view_model.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QScrollArea>
#include <QTableWidget>
#include <QTextDocument>
#include <QToolTip>

namespace wa {

QString literal(QString text) {
    return text.replace('&', "&&");
}

QString tip(const QString& text) {
    return text.isEmpty() ? text : Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal);
}

void setLook(QWidget* widget, const char* property, const QVariant& value) {
    if (widget->property(property) == value)
        return;
    widget->setProperty(property, value);
    if (widget->testAttribute(Qt::WA_WState_Polished)) {
        widget->style()->unpolish(widget);
        widget->style()->polish(widget);
        widget->update();
    }
}

bool offersUndoKey(QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride)
        return false;
    const auto* key = static_cast<QKeyEvent*>(event);
    return key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo);
}

Label::Label(const ViewModel& model, Weight weight, Fit fit, const QString& text)
    : m_model(model), m_weight(weight) {
    setTextFormat(Qt::PlainText);
    setWordWrap(fit == Fit::Wrap);
    setAlignment(Qt::AlignLeft | (fit == Fit::Wrap ? Qt::AlignTop : Qt::AlignVCenter));
    setScale(1);
    setText(text);
}

void Label::setScale(double scale) {
    if (std::exchange(m_scale, scale) != scale)
        setFont(textFont(qRound(scale * (m_weight == Weight::Muted ? kTextPixels - 1 : kTextPixels)),
                         m_weight == Weight::Bold));
}

void Label::set(const QString& text, Tone tone) {
    setText(text);
    if (std::exchange(m_tone, tone) != tone)
        update();
}

QSize Label::minimumSizeHint() const {
    return {0, fontMetrics().height()};
}

bool Label::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || wordWrap() || sizeHint().width() <= width())
        return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), tip(text()), this);
    return true;
}

void Label::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = m_model.theme();
    QPainter painter(this);
    painter.setPen(m_tone != Tone::Plain       ? theme.colourOf(m_tone)
                   : m_weight == Weight::Muted ? theme.muted
                                               : theme.ink);
    const int flags = static_cast<int>(alignment());
    if (wordWrap())
        painter.drawText(contentsRect(), flags | Qt::TextWordWrap, text());
    else
        painter.drawText(contentsRect(), flags,
                         fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width() + 1));
}

LineEdit::LineEdit(const QString& name, QWidget* parent) : QLineEdit(parent) {
    setAccessibleName(name);
}

void LineEdit::display(const QString& text) {
    if (text != this->text())
        setText(text);
}

QSize LineEdit::sizeHint() const {
    return {64, QLineEdit::sizeHint().height()};
}

bool LineEdit::event(QEvent* event) {
    return !offersUndoKey(event) && QLineEdit::event(event);
}

void LineEdit::keyPressEvent(QKeyEvent* event) {
    bool isNumber = false;
    const int number = text().toInt(&isNumber);
    const bool up = event->key() == Qt::Key_Up;
    if (!isNumber || isReadOnly() || (!up && event->key() != Qt::Key_Down)) {
        QLineEdit::keyPressEvent(event);
        return;
    }
    const qint64 wide = number;
    const bool doubling = event->modifiers().testFlag(Qt::ShiftModifier);
    selectAll();
    insert(QString::number(doubling ? (up ? wide * 2 : wide / 2) : wide + (up ? 1 : -1)));
}

QToolButton* makeButton(const QString& text, Look look) {
    auto* button = new QToolButton;
    button->setText(literal(text));
    button->setToolButtonStyle(Qt::ToolButtonTextOnly);
    button->setFocusPolicy(Qt::TabFocus);
    if (look != Look::Framed)
        button->setProperty("look", look == Look::Flat ? "flat" : "primary");
    return button;
}

QToolButton* makeButton(Glyph glyph, const QString& name) {
    QToolButton* button = makeButton(name, Look::Flat);
    button->setToolButtonStyle(Qt::ToolButtonIconOnly);
    button->setIcon(iconOf(glyph));
    button->setToolTip(name);
    button->setFixedSize(24, 24);
    return button;
}

QToolButton* makeActionButton(QAction* action, Look look, const QString& text) {
    QToolButton* button = makeButton({}, look);
    if (!text.isEmpty())
        action->setIconText(text);
    button->setDefaultAction(action);
    return button;
}

QToolButton* makeMenuButton(const QString& name, const std::function<void(QMenu&)>& fill, Look look) {
    QToolButton* button = makeButton(name, look);
    button->setAccessibleName(name);
    button->setIcon(iconOf(Glyph::Down));
    button->setIconSize({14, 14});
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setLayoutDirection(Qt::RightToLeft); // puts the arrow after the text
    button->setPopupMode(QToolButton::InstantPopup);
    auto* menu = new QMenu(button);
    menu->setLayoutDirection(Qt::LeftToRight);
    refillOnShow(*menu, fill);
    button->setMenu(menu);
    return button;
}

void refillOnShow(QMenu& menu, const std::function<void(QMenu&)>& fill) {
    QObject::connect(&menu, &QMenu::aboutToShow, &menu, [&menu, fill] {
        menu.clear();
        fill(menu);
    });
}

void addChoice(QMenu& menu, const QString& text, bool chosen, const std::function<void()>& choose) {
    QAction* action = menu.addAction(literal(text), &menu, choose);
    action->setCheckable(true);
    action->setChecked(chosen);
}

namespace {

QBoxLayout* makeBox(QBoxLayout::Direction direction, QWidget* parent, int spacing) {
    auto* box = new QBoxLayout(direction, parent);
    box->setContentsMargins(0, 0, 0, 0);
    box->setSpacing(spacing);
    return box;
}

} // namespace

QBoxLayout* makeRow(QWidget* parent, int spacing) {
    return makeBox(QBoxLayout::LeftToRight, parent, spacing);
}

QBoxLayout* makeColumn(QWidget* parent, int spacing) {
    return makeBox(QBoxLayout::TopToBottom, parent, spacing);
}

void styleTable(QTableWidget& table, const QString& name, const QStringList& columns) {
    table.setAccessibleName(name);
    table.setColumnCount(static_cast<int>(columns.size()));
    table.setHorizontalHeaderLabels(columns);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setEditTriggers(QAbstractItemView::NoEditTriggers);
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setSelectionMode(QAbstractItemView::SingleSelection);
    table.setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.setMinimumHeight(40);
    table.verticalHeader()->hide();
    table.verticalHeader()->setDefaultSectionSize(25);
    QHeaderView* header = table.horizontalHeader();
    header->setSectionResizeMode(QHeaderView::Stretch);
    header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    header->setHighlightSections(false);
    header->setFont(textFont(kTextPixels - 1));
}

QTableWidgetItem& cellOf(QTableWidget& table, int row, int column) {
    if (!table.item(row, column))
        table.setItem(row, column, new QTableWidgetItem);
    return *table.item(row, column);
}

QScrollArea* makeScroller(QWidget* content) {
    auto* scroller = new QScrollArea;
    content->setObjectName("content");
    scroller->setWidget(content);
    scroller->setWidgetResizable(true);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setMinimumHeight(40);
    return scroller;
}

Card::Card(const QString& name) : m_heading(makeRow(nullptr, 4)), m_body(makeColumn(this, 4)) {
    setObjectName("card");
    setAccessibleName(name);
    m_body->setContentsMargins(kPadding, 7, kPadding - 4, 7);
    m_body->addLayout(m_heading);
    m_heading->addStrut(24);
}

} // namespace wa
