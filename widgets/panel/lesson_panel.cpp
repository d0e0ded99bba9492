#include "widgets/panel/lesson_panel.h"

#include "widgets/panel/view_model.h"

#include <QBoxLayout>
#include <QStackedLayout>

namespace wa {

namespace {

constexpr int kLessonPixels = 14;

QString toHtml(const QString& text, const Theme& theme) {
    QString html;
    bool code = false;
    for (const QString& part : text.trimmed().split('`')) {
        html += code ? QString("<span style=\"font-family: '%1'; font-size: %2px; color: %3\">")
                               .arg(kCodeFamily)
                               .arg(qRound((kLessonPixels - 1) * theme.scale))
                               .arg(theme.accent.name()) +
                           part.toHtmlEscaped() + "</span>"
                     : part.toHtmlEscaped().replace("\n\n", "<br>");
        code = !code;
    }
    return html;
}

} // namespace

LessonPanel::LessonPanel(ViewModel& model)
    : Card("Lesson"), m_model(model), m_title(new Label(model, Label::Weight::Bold)),
      m_position(new Label(model, Label::Weight::Muted)), m_back(makeButton("Back")),
      m_next(makeButton("Next", Look::Primary)), m_close(makeButton(Glyph::Close, "Hide the lesson")),
      m_pages(new QStackedLayout) {
    m_position->setAccessibleName("Position in the lesson");
    m_back->setAccessibleName("Previous step of the lesson");
    m_next->setAccessibleName("Next step of the lesson");
    heading()->setSpacing(6);
    heading()->addWidget(m_title);
    heading()->addSpacing(4);
    heading()->addWidget(m_position);
    heading()->addStretch();
    for (QToolButton* button : {m_back, m_next, m_close})
        heading()->addWidget(button);
    body()->addLayout(m_pages);
    body()->addSpacing(2);
    connect(m_back, &QToolButton::clicked, this, [this] { emit turned(-1); });
    connect(m_next, &QToolButton::clicked, this, [this] { emit turned(1); });
    connect(m_close, &QToolButton::clicked, this, &LessonPanel::closed);
    connect(&model, &ViewModel::themeChanged, this, &LessonPanel::rebuild);
}

void LessonPanel::rebuild() {
    const Theme& theme = m_model.theme();
    const int page = m_pages->currentIndex();
    while (m_pages->count() > 0)
        delete m_pages->widget(0);
    const auto add = [&](const QString& html) {
        auto* label = new QLabel(html);
        label->setTextFormat(Qt::RichText);
        label->setWordWrap(true);
        label->setAlignment(Qt::AlignTop);
        label->setFont(textFont(qRound(kLessonPixels * theme.scale)));
        label->setAccessibleName("Lesson text");
        label->setMinimumWidth(1);
        m_pages->addWidget(label);
    };
    for (const QString& step : std::as_const(m_text.steps))
        add(toHtml(step, theme));
    if (!m_text.tryThis.isEmpty())
        add("<b>Try this.</b> " + toHtml(m_text.tryThis, theme));
    m_pages->setCurrentIndex(page);
    m_title->setScale(theme.scale);
    m_position->setScale(theme.scale);
    for (QToolButton* button : {m_back, m_next, m_close})
        button->setVisible(theme.scale == 1); // a presentation is driven by keys
}

void LessonPanel::display(const Text& text, int page) {
    if (std::exchange(m_text, text) != text)
        rebuild();
    const bool last = page + 1 >= m_pages->count();
    m_pages->setCurrentIndex(page);
    m_title->set(text.title);
    m_position->set(page < text.steps.size() ? QString("step %1 of %2").arg(page + 1).arg(text.steps.size())
                                             : "your turn");
    m_back->setEnabled(page > 0);
    m_next->setEnabled(!last || text.hasSequel);
    m_next->setText(last && text.hasSequel ? "Next lesson" : "Next");
}

} // namespace wa
