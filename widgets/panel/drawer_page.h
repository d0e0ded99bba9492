#pragma once

#include <QWidget>

namespace wa {

class ViewModel;

/// A page of the drawer. It refreshes only while it is on screen, so that a closed one costs nothing.
class DrawerPage : public QWidget {
public:
    void refreshIfShown() {
        if (isVisible())
            refresh();
    }

protected:
    explicit DrawerPage(ViewModel& model) : m_model(model) {}
    virtual void refresh() = 0;
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

    ViewModel& m_model;
};

} // namespace wa
