#pragma once

#include "widgets/panel/drawer_page.h"

class QTableWidget;

namespace wa {

/// Counts, findings and times of the pinned scene beside those of the current one.
class DifferencesPage : public DrawerPage {
public:
    DifferencesPage(ViewModel& pinned, ViewModel& current);

private:
    void refresh() override;

    ViewModel& m_pinned;
    QTableWidget* m_table;
};

} // namespace wa
