#pragma once

#include "gpu/analysis/trace.h"
#include "widgets/diagram/view_state.h"
#include "widgets/panel/drawer_page.h"

class QTableWidget;

namespace wa {

class Label;

/// The selected element: its value before and after the launch, and every thread that touched it.
class ElementPage : public DrawerPage {
    Q_OBJECT

public:
    explicit ElementPage(ViewModel& model);

    void showValues(const QString& before, const QString& after);
    void showTouchers(Touchers touchers);

signals:
    /// Earlier answers are no longer wanted.
    void cleared();
    /// A shared element belongs to `block`.
    void factsNeeded(wa::ElementId element, std::uint64_t block, std::size_t mostListed);

private:
    struct Subject {
        std::weak_ptr<const Prediction> prediction;
        ElementId element;
        std::uint64_t block = 0;
    };

    void refresh() override;
    void listMore();

    std::optional<Subject> m_subject;
    Touchers m_touchers;
    Label* m_name;
    Label* m_values;
    Label* m_count;
    QTableWidget* m_table;
};

} // namespace wa
