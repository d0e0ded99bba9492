#pragma once

#include "widgets/panel/controls.h"

namespace wa {

/// Chooses what a sweep varies, and over which values.
class SweepBar : public QWidget {
    Q_OBJECT

public:
    explicit SweepBar(ViewModel& model);
    /// As parseSweepAxis() reads it.
    std::string axis() const;

signals:
    void started();

private:
    void vary(const std::string& name);

    std::string m_name; ///< empty for the block shape
    QToolButton* m_choice;
    LineEdit* m_values;
};

} // namespace wa
