#include "widgets/panel/diagram_card.h"

#include "widgets/panel/colouring_menus.h"
#include "widgets/panel/diagram_view.h"
#include "widgets/panel/view_model.h"

#include <QBoxLayout>
#include <QMenu>

namespace wa {

DiagramCard::DiagramCard(ViewModel& model, View view)
    : Card({}), m_model(model), m_view(new DiagramView(model, view)),
      m_title(new Label(model, Label::Weight::Bold)), m_status(new Label(model, Label::Weight::Muted)),
      m_fit(makeButton(Glyph::Fit, "Fit")), m_expand(makeButton(Glyph::Expand, "Show this view alone")) {
    m_colouring = makeMenuButton("Colouring", [this](QMenu& menu) {
        (m_view->view() == View::Threads ? fillThreadColourings : fillMemoryColourings)(menu, m_model);
        menu.addSeparator();
        addChoice(menu, "3D as an isometric stack", m_model.state().isometric,
                  [this] { toggleIsometric(m_model); });
    });
    m_status->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_status->setAccessibleName("Status");
    heading()->addWidget(m_title);
    heading()->addSpacing(kGap);
    heading()->addWidget(m_status, 1);
    for (QToolButton* button : {m_fit, m_colouring, m_expand})
        heading()->addWidget(button);
    body()->addWidget(m_view, 1);

    connect(m_fit, &QToolButton::clicked, m_view, &DiagramView::fit);
    connect(m_expand, &QToolButton::clicked, this, &DiagramCard::expandToggled);
    connect(m_view, &DiagramView::shown, this, &DiagramCard::refresh);
    refresh();
}

void DiagramCard::setExpanded(std::optional<bool> expanded) {
    m_expand->setVisible(expanded.has_value());
    m_expand->setIcon(iconOf(expanded == true ? Glyph::Shrink : Glyph::Expand));
    m_expand->setToolTip(expanded == true ? "Back to the overview" : "Show this view alone");
}

void DiagramCard::resizeEvent(QResizeEvent* /*event*/) {
    refresh();
}

void DiagramCard::refresh() {
    const Diagram& diagram = m_view->diagram();
    const Status status = diagram.status();
    const View view = m_view->view();
    const double scale = m_model.theme().scale;
    m_title->setScale(scale);
    m_status->setScale(scale);
    m_title->set(diagram.title());
    // "stale: from before the last change" comes down to its first word.
    const bool brief = status.tone == Tone::Warning && width() < 700;
    m_status->set(brief ? status.text.section(':', 0, 0) : status.text, status.tone);
    m_status->setToolTip(tip(status.text));
    // A warning matters more than the end of a long title.
    m_status->setMinimumWidth(
        status.tone < Tone::Warning ? 0 : std::min(m_status->sizeHint().width(), width() * 3 / 10));
    m_fit->setVisible(!diagram.viewport().fitted());
    m_colouring->setVisible((view == View::Threads || view == View::Memory) && scale == 1);
    const QString colouring =
        view == View::Threads ? threadColouringName(m_model) : memoryColouringName(m_model);
    m_colouring->setText(width() < (view == View::Threads ? 360 : 520) ? "colour"
                                                                       : "by " + colouring.left(16));
    const int room = width() - m_title->sizeHint().width() -
                     (m_colouring->isHidden() ? 0 : m_colouring->sizeHint().width()) - 72;
    if (status.tone == Tone::Good && m_model.result()->comparison && m_status->sizeHint().width() > room)
        m_status->set("✓ GPU", Tone::Good);
    setAccessibleName(diagram.title());
}

} // namespace wa
