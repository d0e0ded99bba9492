#pragma once

#include "widgets/panel/drawer_page.h"

class QMenu;
class QToolButton;

namespace wa {

class DiagramView;
class Label;

/// What a real GPU did: the comparison, the kernel time and the occupancy, beside the timeline.
class GpuPage : public DrawerPage {
    Q_OBJECT

public:
    using FillMenu = std::function<void(QMenu&)>;

    GpuPage(ViewModel& model, QAction* coldCaches, const FillMenu& architectures);

    /// Why there is no GPU; empty if there is one.
    void setAbsence(const QString& reason);
    void setOccupancy(const QString& architecture, const QString& sentence);

signals:
    void occupancyNeeded();

private:
    void refresh() override;

    Label* m_absence;
    Label* m_verdict;
    Label* m_source;
    Label* m_timing;
    Label* m_occupancy;
    QToolButton* m_architecture;
    DiagramView* m_timeline;
};

} // namespace wa
