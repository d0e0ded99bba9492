#pragma once

#include "widgets/panel/controls.h"

class QStackedLayout;

namespace wa {

/// A lesson's text, a page at a time, with the way back and on.
class LessonPanel : public Card {
    Q_OBJECT

public:
    /// Plain text, with code between `backticks`.
    struct Text {
        QString title;
        QStringList steps;
        QString tryThis;
        bool hasSequel = false;
        bool operator==(const Text&) const = default;
    };

    explicit LessonPanel(ViewModel& model);
    /// The page after the last step is "Try this".
    void display(const Text& text, int page);

signals:
    void turned(int by);
    void closed();

private:
    void rebuild();

    ViewModel& m_model;
    Text m_text;
    Label* m_title;
    Label* m_position;
    QToolButton* m_back;
    QToolButton* m_next;
    QToolButton* m_close;
    QStackedLayout* m_pages; ///< as tall as the longest, so that the picture below stays still
};

} // namespace wa
