#pragma once

#include "widgets/panel/controls.h"

namespace wa {

class DiagramView;

/// A diagram under its title, its status and the few controls that belong to it.
class DiagramCard : public Card {
    Q_OBJECT

public:
    DiagramCard(ViewModel& model, View view);

    DiagramView& view() const { return *m_view; }
    /// Whether the card has the board to itself; nothing hides the button that changes that.
    void setExpanded(std::optional<bool> expanded);

signals:
    void expandToggled();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();

    ViewModel& m_model;
    DiagramView* m_view;
    Label* m_title;
    Label* m_status;
    QToolButton* m_colouring;
    QToolButton* m_fit;
    QToolButton* m_expand;
};

} // namespace wa
