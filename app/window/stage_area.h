#pragma once

#include "widgets/panel/board.h"

class QBoxLayout;

namespace wa {

class Label;
class Workbench;

/// The current scene's board, after the pinned one's while comparing.
class StageArea : public QWidget {
public:
    StageArea(Workbench& workbench, Board::Use use);
    Board& board() const { return *m_current.board; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Side {
        QWidget* holder = nullptr;
        Label* caption = nullptr;
        Board* board = nullptr;
    };

    /// Before those that are there.
    Side addSide(ViewModel& model, const char* name);
    void refresh();
    void showChanges();

    Workbench& m_workbench;
    Board::Use m_use;
    QBoxLayout* m_sides;
    Side m_current;
    Side m_pinned; ///< made at the first comparison
    Label* m_changes;
};

/// The launch, the values that were given, and the expression if the code is one.
QString summarise(const ViewModel& model);

} // namespace wa
