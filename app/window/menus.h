#pragma once

class QAction;
class QMenu;
class QMenuBar;

namespace wa {

class MainWindow;

/// The actions that also have a button.
struct MainActions {
    QAction* run = nullptr;
    QAction* cancel = nullptr;
    QAction* compare = nullptr;
    QAction* present = nullptr;
    QMenu* exports = nullptr;
};

/// Every action of the window, each with a shortcut that works while the menus are hidden too.
MainActions fillMenus(QMenuBar& bar, MainWindow& window, QAction* coldCaches);

} // namespace wa
