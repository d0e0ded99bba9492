#include "widgets/panel/sweep_bar.h"

#include "widgets/panel/view_model.h"

#include <QBoxLayout>

namespace wa {

SweepBar::SweepBar(ViewModel& model) : m_values(new LineEdit("Values to sweep")) {
    m_choice = makeMenuButton("What to vary", [this, &model](QMenu& menu) {
        addChoice(menu, "Block shape, with the grid following", m_name.empty(), [this] { vary({}); });
        for (const Setting& setting : model.prepared().settings)
            if (!setting.buffer)
                addChoice(menu, qt(setting.name), m_name == setting.name,
                          [this, name = setting.name] { vary(name); });
    });
    QToolButton* start = makeButton("Run sweep");
    QBoxLayout* row = makeRow(this);
    row->addWidget(m_choice);
    row->addWidget(m_values, 1);
    row->addWidget(start);
    connect(start, &QToolButton::clicked, this, &SweepBar::started);
    connect(m_values, &LineEdit::returnPressed, this, &SweepBar::started);
    connect(&model, &ViewModel::preparedChanged, this, [this, &model] {
        const std::vector<Setting>& settings = model.prepared().settings;
        if (model.prepared().job && !m_name.empty() &&
            std::ranges::count(settings, m_name, &Setting::name) == 0)
            vary({});
    });
    vary({});
}

void SweepBar::vary(const std::string& name) {
    m_name = name;
    m_choice->setText("vary " + (name.empty() ? "block shape" : qt(name)));
    m_values->clear();
    m_values->setPlaceholderText(name.empty() ? "usual shapes, or 32x8, 16x16"
                                              : "powers of two, or 1, 2, 3 or 1..32");
}

std::string SweepBar::axis() const {
    const std::string values = m_values->text().trimmed().toStdString();
    return (m_name.empty() ? "block" : m_name) + (values.empty() ? "" : '=' + values);
}

} // namespace wa
