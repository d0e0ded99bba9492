#include "widgets/panel/gpu_page.h"

#include "gpu/record/comparison.h"
#include "gpu/record/timing.h"
#include "widgets/panel/controls.h"
#include "widgets/panel/diagram_view.h"
#include "widgets/panel/view_model.h"

#include <QBoxLayout>
#include <QScrollArea>

namespace wa {

namespace {

void showIfAny(Label& label, const QString& text, Tone tone = Tone::Plain) {
    label.set(text, tone);
    label.setVisible(!text.isEmpty());
}

} // namespace

GpuPage::GpuPage(ViewModel& model, QAction* coldCaches, const FillMenu& architectures)
    : DrawerPage(model), m_architecture(makeMenuButton("Architecture for occupancy", architectures)),
      m_timeline(new DiagramView(model, View::Timeline)) {
    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content);
    const auto paragraph = [&](const QString& name, Label::Weight weight) {
        auto* label = new Label(model, weight, Label::Fit::Wrap);
        label->setAccessibleName(name);
        label->hide();
        column->addWidget(label);
        return label;
    };
    m_verdict = paragraph("GPU comparison", Label::Weight::Normal);
    m_timing = paragraph("Kernel time", Label::Weight::Normal);
    m_source = paragraph("Source of the recording", Label::Weight::Muted);
    m_occupancy = paragraph("Occupancy", Label::Weight::Normal);
    QBoxLayout* controls = makeRow();
    controls->addWidget(m_architecture);
    controls->addWidget(makeActionButton(coldCaches, Look::Flat, "cold caches"));
    controls->addStretch();
    column->addLayout(controls);
    m_absence = paragraph("Why there is no GPU", Label::Weight::Muted);
    column->addStretch();

    QBoxLayout* row = makeRow(this, kPadding);
    row->addWidget(makeScroller(content), 3);
    row->addWidget(m_timeline, 2);
    connect(&model, &ViewModel::predictionChanged, this, &DrawerPage::refreshIfShown);
    connect(&model, &ViewModel::stateChanged, this,
            [this] { m_timing->setVisible(!m_timing->text().isEmpty() && !m_model.state().hideVerdicts); });
}

void GpuPage::setAbsence(const QString& reason) {
    showIfAny(*m_absence, reason);
}

void GpuPage::setOccupancy(const QString& architecture, const QString& sentence) {
    m_architecture->setText(literal("occupancy on " + architecture));
    showIfAny(*m_occupancy, sentence);
}

void GpuPage::refresh() {
    const Result& result = *m_model.result();
    const GpuComparison* comparison = result.comparison.get();
    QStringList sentences;
    if (const auto report =
            comparison ? reportTiming(*comparison->recording, *result.prediction) : std::nullopt)
        for (const std::string& sentence : report->sentences)
            sentences << qt(sentence);
    else if (comparison)
        sentences << "There is no kernel time: this kernel is never launched without its guards.";
    showIfAny(*m_timing, sentences.join(' '));
    if (m_model.state().hideVerdicts)
        m_timing->hide();
    showIfAny(*m_verdict, comparison ? qt(comparison->summary()) : QString(),
              comparison && comparison->mismatches > 0 ? Tone::Error : Tone::Good);
    showIfAny(*m_source, comparison
                             ? "Measured on " + qt(comparison->recording->label())
                             : "This code and launch have not run on a GPU. Every figure is a prediction.");
    m_timeline->setVisible(comparison != nullptr);
    emit occupancyNeeded();
}

} // namespace wa
