#include "widgets/panel/notice_bar.h"

#include "widgets/panel/view_model.h"

#include <QBoxLayout>

namespace wa {

namespace {

constexpr int kBriefMs = 3500;

} // namespace

NoticeBar::NoticeBar(const ViewModel& model)
    : m_text(new Label(model, Label::Weight::Normal, Label::Fit::Wrap)), m_offers(makeRow()) {
    setObjectName("notice");
    m_text->setAccessibleName("Notice");
    m_text->setAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    QToolButton* close = makeButton(Glyph::Close, "Close the notice");
    QBoxLayout* row = makeRow(this);
    row->setContentsMargins(kPadding, 5, kGap, 5);
    row->addWidget(m_text, 1);
    row->addLayout(m_offers);
    row->addWidget(close);
    connect(close, &QToolButton::clicked, this, [this] {
        m_notices.pop_back();
        refresh();
    });
    m_briefly.setSingleShot(true);
    m_briefly.setInterval(kBriefMs);
    connect(&m_briefly, &QTimer::timeout, this, &NoticeBar::dropPassing);
    connect(&model, &ViewModel::inputChanged, this, &NoticeBar::dropPassing);
    hide();
}

void NoticeBar::post(Notice notice) {
    dropPassing();
    std::erase_if(m_notices, [&](const Notice& old) { return old.text == notice.text; });
    if (notice.life == Notice::Life::Brief)
        m_briefly.start();
    m_notices.push_back(std::move(notice));
    refresh();
}

void NoticeBar::dropPassing() {
    m_briefly.stop();
    if (std::erase_if(m_notices, [](const Notice& old) { return old.life != Notice::Life::UntilAnswered; }) >
        0)
        refresh();
}

void NoticeBar::refresh() {
    while (const std::unique_ptr<QLayoutItem> item{m_offers->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    setVisible(!m_notices.empty());
    if (m_notices.empty())
        return;
    m_text->set(m_notices.back().text, m_notices.back().tone);
    for (const Notice::Offer& offer : m_notices.back().offers) {
        QToolButton* button = makeButton(offer.label);
        m_offers->addWidget(button);
        connect(button, &QToolButton::clicked, this, [this, take = offer.take] {
            m_notices.pop_back();
            refresh();
            take();
        });
    }
}

} // namespace wa
