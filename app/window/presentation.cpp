#include "app/window/presentation.h"

#include "app/window/stage_area.h"
#include "app/window/workbench.h"
#include "widgets/panel/badges.h"
#include "widgets/panel/diagram_view.h"
#include "widgets/panel/playback_bar.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QTextBlock>

namespace wa {

namespace {

/// The one thing to say under the picture.
Status remarkOn(Workbench& workbench) {
    const ViewModel& model = workbench.model();
    const Result& result = *model.result();
    if (model.state().hideVerdicts)
        return {"What do you expect?"};
    const auto& diagnostics = model.prepared().diagnostics;
    if (const auto error = std::ranges::find_if(diagnostics, &Diagnostic::error); error != diagnostics.end())
        return {qt(error->message), Tone::Error};
    if (result.stale || workbench.comparing())
        return {};
    const Finding* finding = result.finding(model.selection().finding.value_or(0));
    return finding ? Status{qt(finding->title),
                            finding->severity == Severity::Error ? Tone::Error : Tone::Warning}
                   : Status{};
}

} // namespace

Presentation::Presentation(Workbench& workbench)
    : m_workbench(workbench), m_lesson(new LessonPanel(workbench.model())), m_codeCard(new QFrame),
      m_code(new CodeEditor), m_stage(new StageArea(workbench, Board::Use::Presenting)),
      m_line(new Label(workbench.model(), Label::Weight::Normal)),
      m_verdict(new Label(workbench.model(), Label::Weight::Bold)),
      m_keys(
          new Label(workbench.model(), Label::Weight::Muted, Label::Fit::Elide,
                    "→ next    ← back    ↑↓ playback    P play    1–7 views    C code    Q quiz    Z zoom    "
                    "Esc leave")) {
    setAccessibleName("Presentation");
    setFocusPolicy(Qt::StrongFocus);
    m_code->setReadOnly(true);
    m_code->setFocusPolicy(Qt::NoFocus);
    m_code->setAccessibleName("Code");
    m_codeCard->setObjectName("card");
    m_codeCard->hide();
    QBoxLayout* inside = makeRow(m_codeCard);
    inside->setContentsMargins(kGap, kGap, kGap, kGap);
    inside->addWidget(m_code);
    m_line->setFont(codeFont(qRound(kTextPixels * kScale)));
    m_line->setAccessibleName("Current line");
    m_verdict->setScale(kScale);
    m_verdict->setAccessibleName("Verdict");
    m_keys->setAlignment(Qt::AlignCenter);

    QBoxLayout* middle = makeRow(nullptr, kGap);
    middle->addWidget(m_codeCard, 1);
    middle->addWidget(m_stage, 1);
    QBoxLayout* footer = makeRow(nullptr, 2 * kPadding);
    footer->setContentsMargins(kPadding, 0, kPadding, 0);
    footer->addWidget(m_line);
    footer->addStretch();
    footer->addWidget(m_verdict);
    QBoxLayout* column = makeColumn(this, kGap);
    column->setContentsMargins(kGap, kGap, kGap, kGap);
    column->addWidget(m_lesson);
    column->addLayout(middle, 1);
    column->addLayout(footer);
    column->addWidget(m_keys);

    connect(&workbench, &Workbench::lessonChanged, this, &Presentation::refresh);
    connect(&workbench, &Workbench::comparingChanged, this, &Presentation::refresh);
    connect(&workbench, &Workbench::noticePosted, this, [this](const Notice& notice) {
        if (isVisible()) {
            m_keys->set(notice.text, notice.tone);
            m_keys->show();
        }
    });
    for (const auto signal :
         {&ViewModel::resultChanged, &ViewModel::stateChanged, &ViewModel::preparedChanged})
        connect(&workbench.model(), signal, this, &Presentation::refresh);
    connect(&workbench.model(), &ViewModel::themeChanged, this,
            [this] { m_code->setTheme(m_workbench.model().theme()); });
}

Board& Presentation::board() const {
    return m_stage->board();
}

void Presentation::showEvent(QShowEvent* /*event*/) {
    m_code->setTheme(m_workbench.model().theme());
    refresh();
}

void Presentation::refresh() {
    if (!isVisible())
        return;
    const ViewModel& model = m_workbench.model();
    const Input& input = model.input();
    const bool expression = input.form == Input::Form::Expression, stale = model.result()->stale;
    m_lesson->display(m_workbench.lessonText(), static_cast<int>(m_workbench.document().page()));
    m_lesson->setVisible(m_workbench.document().pages() > 0);
    const int line = expression || stale ? 0 : model.selectedLine();
    m_code->display(qt(expression ? input.expression : input.code));
    m_code->setBadges(model.state().hideVerdicts || stale ? std::map<int, Badge>{}
                                                          : badgesOf(*model.result()));
    m_code->markLine(line);
    m_code->scrollToLine(line);
    const QString code = m_code->document()->findBlockByNumber(line - 1).text().trimmed();
    m_line->set(line > 0                  ? QString("%1  %2").arg(line).arg(code)
                : m_workbench.comparing() ? ""
                                          : summarise(model));
    const Status verdict = remarkOn(m_workbench);
    m_verdict->set(verdict.text, verdict.tone);
}

void Presentation::advance(int by) {
    if (by > 0 && m_workbench.model().state().hideVerdicts)
        m_workbench.reveal();
    else if (m_workbench.document().pages() > 0)
        m_workbench.turn(by);
    else
        board().playback().step(by);
}

void Presentation::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    m_keys->hide();
    switch (key) {
    case Qt::Key_Right:
    case Qt::Key_PageDown:
    case Qt::Key_Space:
    case Qt::Key_Return: advance(1); break;
    case Qt::Key_Left:
    case Qt::Key_PageUp:
    case Qt::Key_Backspace: advance(-1); break;
    case Qt::Key_Down: board().playback().step(1); break;
    case Qt::Key_Up: board().playback().step(-1); break;
    case Qt::Key_P: board().playback().togglePlaying(); break;
    case Qt::Key_C: m_codeCard->setVisible(m_codeCard->isHidden()); break;
    case Qt::Key_Q: m_workbench.setQuiz(!m_workbench.quiz()); break;
    case Qt::Key_Z:
        if (DiagramView& view = board().activeView(); view.diagram().viewport().fitted())
            view.zoomToSelection();
        else
            view.fit();
        break;
    case Qt::Key_Escape: emit ended(); break;
    default:
        if (key >= Qt::Key_1 && key <= Qt::Key_1 + static_cast<int>(View::Sweep))
            m_workbench.setView(static_cast<View>(key - Qt::Key_1));
        else
            m_keys->setVisible(key == Qt::Key_Question || key == Qt::Key_H);
    }
}

} // namespace wa
