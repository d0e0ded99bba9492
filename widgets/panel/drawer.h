#pragma once

#include "widgets/panel/controls.h"

class QStackedWidget;

namespace wa {

/// Pages behind a row of tabs. Closed, it is only that row.
class Drawer : public Card {
    Q_OBJECT

public:
    Drawer();

    void addPage(const QString& name, QWidget* page);
    void open(QWidget* page);
    /// Closes the drawer if the page is open already.
    void toggle(QWidget* page);
    void setOpen(bool open);
    bool isOpen() const;
    /// A page that is not offered has no tab.
    void setOffered(QWidget* page, bool offered);
    void setName(QWidget* page, const QString& name);
    int currentIndex() const;
    void setCurrentIndex(int index);

signals:
    void openChanged(bool open);

private:
    QToolButton* tabOf(QWidget* page) const;
    void showTabs();

    QStackedWidget* m_pages;
    std::vector<QToolButton*> m_tabs;
    QToolButton* m_fold;
};

} // namespace wa
