#pragma once

#include <QFrame>
#include <QTimer>

class QMenuBar;
class QProgressBar;
class QToolButton;

namespace wa {

class Label;
class Workbench;
struct MainActions;

/// The row at the top of the window: menus, the scene's name or the work in progress, and the main buttons.
class HeaderBar : public QFrame {
public:
    HeaderBar(Workbench& workbench, QMenuBar* menus, const MainActions& actions);

private:
    void showDevice();
    void showActivity();

    Workbench& m_workbench;
    Label* m_name;
    QWidget* m_work;
    Label* m_task;
    QProgressBar* m_progress;
    Label* m_device;
    QToolButton* m_run;
    QTimer m_patience;
};

} // namespace wa
