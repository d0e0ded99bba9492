#pragma once

#include "widgets/panel/drawer_page.h"

class QTableWidget;

namespace wa {

/// Every access with its counts, sortable by any column. Choosing a row selects its costliest request.
class AccessTable : public DrawerPage {
public:
    explicit AccessTable(ViewModel& model);

private:
    void refresh() override;
    void showSelection();

    QTableWidget* m_table;
    bool m_hidden = false; ///< as the quiz switch was at the last refresh
};

} // namespace wa
