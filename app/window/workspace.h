#pragma once

#include "app/window/element_facts.h"

#include <QWidget>

class QSettings;
class QSplitter;

namespace wa {

class Board;
class CodePanel;
class Drawer;
class FindingsPanel;
class LaunchPanel;
class LessonPanel;
class StageArea;
class ValuesPanel;
class Workbench;

/// The panels as they are laid out for editing: inputs and findings on the left, pictures on the right.
class Workspace : public QWidget {
public:
    /// In the order of the drawer's tabs.
    enum class Detail : std::uint8_t { Accesses, Element, Gpu, Output, Ptx, Notes, Differences };

    Workspace(Workbench& workbench, QAction* coldCaches);

    LaunchPanel& launch() const { return *m_launch; }
    CodePanel& code() const { return *m_code; }
    ValuesPanel& values() const { return *m_values; }
    FindingsPanel& findings() const { return *m_findings; }
    Board& board() const;
    void toggleDetail(Detail detail);
    void toggleLesson();

    void saveLayout(QSettings& settings) const;
    void restoreLayout(const QSettings& settings);
    /// Shares the room in a way that suits the window's size.
    void resetLayout();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void addPages(QAction* coldCaches);
    QWidget* page(Detail detail) const { return m_pages.at(static_cast<std::size_t>(detail)); }
    void showLesson();
    void shareRoom();
    void shareInputs();

    Workbench& m_workbench;
    LaunchPanel* m_launch;
    CodePanel* m_code;
    ValuesPanel* m_values;
    FindingsPanel* m_findings;
    LessonPanel* m_lesson;
    StageArea* m_stage;
    Drawer* m_drawer;
    std::vector<QWidget*> m_pages;
    QSplitter* m_columns;
    QSplitter* m_inputs;
    QSplitter* m_pictures;
    /// Sizes in pixels that the user has dragged to; 0 or empty leaves them to the window.
    int m_inputsWidth = 0, m_drawerHeight = 0;
    QByteArray m_inputsState;
    bool m_lessonHidden = false;
    std::optional<ElementFacts> m_elementFacts;
};

} // namespace wa
