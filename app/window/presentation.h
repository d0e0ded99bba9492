#pragma once

#include <QWidget>

namespace wa {

class Board;
class CodeEditor;
class Label;
class LessonPanel;
class StageArea;
class Workbench;

/// The pictures alone, in large type, for a projector. A keyboard or a clicker drives it.
class Presentation : public QWidget {
    Q_OBJECT

public:
    /// Of text and lines, so that 1280 by 720 can be read from the back of a room.
    static constexpr double kScale = 1.45;

    explicit Presentation(Workbench& workbench);
    Board& board() const;

signals:
    void ended();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void advance(int by);
    void refresh();

    Workbench& m_workbench;
    LessonPanel* m_lesson;
    QWidget* m_codeCard;
    CodeEditor* m_code;
    StageArea* m_stage;
    Label* m_line;
    Label* m_verdict;
    Label* m_keys;
};

} // namespace wa
