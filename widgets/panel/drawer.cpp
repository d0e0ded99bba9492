#include "widgets/panel/drawer.h"

#include <QBoxLayout>
#include <QStackedWidget>

namespace wa {

Drawer::Drawer()
    : Card("Details"), m_pages(new QStackedWidget),
      m_fold(makeButton(Glyph::Down, "Show or hide the details")) {
    heading()->setSpacing(2);
    heading()->addStretch();
    heading()->addWidget(m_fold);
    body()->addWidget(m_pages, 1);
    m_pages->setMinimumHeight(60);
    m_pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    connect(m_fold, &QToolButton::clicked, this, [this] { setOpen(!isOpen()); });
}

void Drawer::addPage(const QString& name, QWidget* page) {
    QToolButton* tab = makeButton(name, Look::Flat);
    tab->setCheckable(true);
    heading()->insertWidget(m_pages->addWidget(page), tab);
    m_tabs.push_back(tab);
    connect(tab, &QToolButton::clicked, this, [this, page] { toggle(page); });
    showTabs();
}

QToolButton* Drawer::tabOf(QWidget* page) const {
    return m_tabs.at(static_cast<std::size_t>(m_pages->indexOf(page)));
}

void Drawer::open(QWidget* page) {
    m_pages->setCurrentWidget(page);
    setOpen(true);
}

void Drawer::toggle(QWidget* page) {
    if (isOpen() && m_pages->currentWidget() == page)
        setOpen(false);
    else
        open(page);
}

bool Drawer::isOpen() const {
    return m_pages->isVisibleTo(this);
}

void Drawer::setOpen(bool open) {
    const bool changed = open != isOpen();
    m_pages->setVisible(open);
    setMaximumHeight(open ? QWIDGETSIZE_MAX : layout()->totalMinimumSize().height());
    showTabs();
    if (changed)
        emit openChanged(open);
}

void Drawer::setOffered(QWidget* page, bool offered) {
    tabOf(page)->setVisible(offered);
    if (!offered && m_pages->currentWidget() == page)
        setCurrentIndex(0);
}

void Drawer::setName(QWidget* page, const QString& name) {
    tabOf(page)->setText(literal(name));
}

int Drawer::currentIndex() const {
    return m_pages->currentIndex();
}

void Drawer::setCurrentIndex(int index) {
    if (index >= 0 && index < m_pages->count() && m_tabs[static_cast<std::size_t>(index)]->isVisibleTo(this))
        m_pages->setCurrentIndex(index);
    showTabs();
}

void Drawer::showTabs() {
    for (QToolButton* tab : m_tabs)
        tab->setChecked(isOpen() && tab == tabOf(m_pages->currentWidget()));
    m_fold->setIcon(iconOf(isOpen() ? Glyph::Down : Glyph::Up));
}

} // namespace wa
