#include "widgets/panel/differences_page.h"

#include "widgets/diagram/differences.h"
#include "widgets/panel/controls.h"
#include "widgets/panel/view_model.h"

#include <QBoxLayout>
#include <QTableWidget>

namespace wa {

DifferencesPage::DifferencesPage(ViewModel& pinned, ViewModel& current)
    : DrawerPage(current), m_pinned(pinned), m_table(new QTableWidget) {
    makeColumn(this)->addWidget(m_table);
    styleTable(*m_table, "Table of differences", {"", "Pinned", "Current", "Change"});
    m_table->setSelectionMode(QAbstractItemView::NoSelection);
    connect(&pinned, &ViewModel::predictionChanged, this, &DrawerPage::refreshIfShown);
    for (const auto signal :
         {&ViewModel::predictionChanged, &ViewModel::stateChanged, &ViewModel::themeChanged})
        connect(&current, signal, this, &DrawerPage::refreshIfShown);
}

void DifferencesPage::refresh() {
    const Result &before = *m_pinned.result(), &after = *m_model.result();
    const Theme& theme = m_model.theme();
    const bool stale = before.stale || after.stale, secret = m_model.state().hideVerdicts;
    std::vector<Difference> rows = differences(before, after);
    // What has changed comes first.
    for (auto next = rows.begin(), each = next; !secret && each != rows.end(); ++each)
        if (!each->change.isEmpty())
            std::rotate(next++, each, each + 1);
    m_table->horizontalHeaderItem(0)->setText(stale ? "(stale)" : "");
    m_table->setRowCount(static_cast<int>(rows.size()));
    int row = 0;
    for (const Difference& difference : rows) {
        int column = 0;
        for (const QString& text :
             {difference.what, difference.before, difference.after, difference.change}) {
            QTableWidgetItem& cell = cellOf(*m_table, row, column);
            cell.setText(secret && column > 1 ? "?" : text);
            cell.setForeground(stale || secret ? theme.muted
                               : column == 3   ? theme.colourOf(difference.tone)
                                               : theme.ink);
            ++column;
        }
        ++row;
    }
}

} // namespace wa
