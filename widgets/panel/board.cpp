#include "widgets/panel/board.h"

#include "widgets/panel/diagram_card.h"
#include "widgets/panel/diagram_view.h"
#include "widgets/panel/playback_bar.h"
#include "widgets/panel/sweep_bar.h"
#include "widgets/panel/view_model.h"

#include <QBoxLayout>

namespace wa {

namespace {

/// The lanes, their elements and the verdict, with the card's heading and playback.
constexpr int kRequestHeight = 246;
constexpr int kWidthForTabs = 680, kHeightForAll = 560;

} // namespace

Board::Board(ViewModel& model, Use use)
    : QSplitter(Qt::Vertical), m_model(model), m_use(use), m_top(new QSplitter),
      m_threads(new DiagramCard(model, View::Threads)), m_memory(new DiagramCard(model, View::Memory)),
      m_detail(new DiagramCard(model, View::Warp)), m_playback(new PlaybackBar(model)),
      m_sweep(new SweepBar(model)) {
    for (QSplitter* splitter : {static_cast<QSplitter*>(this), m_top}) {
        splitter->setHandleWidth(kGap);
        splitter->setChildrenCollapsible(false);
    }
    m_top->setObjectName("threadsAndMemory");
    m_top->addWidget(m_threads);
    m_top->addWidget(m_memory);
    m_top->setSizes({10000, 10000});
    addWidget(m_top);
    addWidget(m_detail);

    QBoxLayout* footer = makeRow(nullptr, 2);
    footer->addStrut(26);
    for (const auto& [view, name] : {std::pair{View::Warp, "Warp"},
                                     {View::Banks, "Banks"},
                                     {View::Timeline, "Timeline"},
                                     {View::Sweep, "Sweep"}}) {
        QToolButton* tab = makeButton(name, Look::Flat);
        tab->setCheckable(true);
        footer->addWidget(tab);
        m_tabs[view] = tab;
        connect(tab, &QToolButton::clicked, this, [this, view = view] {
            emit viewRequested(view == requestView() ? View::Overview : view);
            arrange();
        });
    }
    footer->addSpacing(kGap);
    footer->addWidget(m_playback, 1);
    footer->addWidget(m_sweep, 1);
    m_detail->body()->addLayout(footer);

    for (DiagramCard* card : {m_threads, m_memory, m_detail}) {
        connect(card, &DiagramCard::expandToggled, this, [this, card] {
            emit viewRequested(m_view == card->view().view() ? View::Overview : card->view().view());
        });
        if (use == Use::Presenting)
            card->view().setFocusPolicy(Qt::NoFocus);
    }
    connect(this, &QSplitter::splitterMoved, this, [this] {
        for (Board* board : {this, m_partner}) {
            if (board) {
                board->m_draggedShares[m_view] = static_cast<double>(m_detail->height()) / height();
                board->share();
            }
        }
    });
    connect(&model, &ViewModel::resultChanged, this, &Board::arrange);
    connect(&model, &ViewModel::stateChanged, this, &Board::arrange);
    arrange();
}

void Board::setView(View view, bool alone) {
    m_view = view;
    m_alone = alone;
    arrange();
    share();
}

void Board::pairWith(Board& other) {
    m_partner = &other;
    other.m_partner = this;
    for (DiagramCard* Board::* card : {&Board::m_threads, &Board::m_memory, &Board::m_detail})
        (this->*card)->view().pairWith((other.*card)->view());
}

DiagramView& Board::activeView() const {
    for (const DiagramCard* card : {m_threads, m_memory, m_detail})
        if (card->view().hasFocus())
            return card->view();
    const bool lower = m_view != View::Overview && m_view != View::Threads;
    return (m_view == View::Memory ? m_memory : lower ? m_detail : m_threads)->view();
}

void Board::focusNextView() {
    std::vector<DiagramView*> views;
    for (const DiagramCard* card : {m_threads, m_memory, m_detail})
        if (card->isVisible())
            views.push_back(&card->view());
    const auto focused =
        static_cast<std::size_t>(std::ranges::find_if(views, &QWidget::hasFocus) - views.begin());
    if (!views.empty())
        views[focused + 1 < views.size() ? focused + 1 : 0]->setFocus(Qt::ShortcutFocusReason);
}

void Board::fit() {
    for (const DiagramCard* card : {m_threads, m_memory, m_detail})
        card->view().fit();
}

View Board::requestView() const {
    const Result& result = *m_model.result();
    const Step* step = selectedStep(result, m_model.selection());
    const Access* access = result.access(selectedAccess(result, m_model.selection()));
    if (!access) // at a barrier, or waiting for a replay: stay as we are
        return m_detail->view().view() == View::Banks && (!result.prediction || step) ? View::Banks
                                                                                      : View::Warp;
    return access->space == Space::Shared ? View::Banks : View::Warp;
}

void Board::arrange() {
    const DiagramView* focused = activeView().hasFocus() ? &activeView() : nullptr;
    const bool editing = m_use == Use::Editing;
    const bool lowerNamed = m_tabs.contains(m_view);
    const View lower = lowerNamed ? m_view : requestView();
    m_detail->view().setView(lower);
    m_threads->setVisible(m_view != View::Memory);
    // For a kernel that touches no memory, the overview is its threads.
    const Prediction* prediction = m_model.result()->prediction.get();
    const bool overview =
        m_view == View::Overview && !(prediction && prediction->complete && prediction->accesses.empty());
    m_memory->setVisible(overview || lowerNamed || m_view == View::Memory);
    // A view that was asked for by name has the board to itself, unless there is room for the others too.
    const bool roomy = editing && !m_alone && (m_view == View::Warp || height() >= kHeightForAll);
    m_top->setVisible(roomy || !lowerNamed);
    m_detail->setVisible(lowerNamed || (editing && overview));
    for (DiagramCard* card : {m_threads, m_memory, m_detail})
        card->setExpanded(editing ? std::optional(card->view().view() == m_view) : std::nullopt);
    for (const auto& [view, tab] : m_tabs) {
        tab->setChecked(view == lower);
        tab->setVisible(editing && width() >= kWidthForTabs);
    }
    m_playback->setVisible(lower != View::Sweep);
    m_sweep->setVisible(lower == View::Sweep && editing);
    if (focused && !focused->isVisible()) {
        // Qt has handed the keyboard to whatever came next.
        (m_threads->isVisible() ? m_threads : m_memory->isVisible() ? m_memory : m_detail)->view().setFocus();
    }
}

void Board::share() {
    const auto dragged = m_draggedShares.find(m_view);
    const int usual = m_view == View::Overview ? std::min(kRequestHeight, height() * 45 / 100)
                      : m_view == View::Warp   ? std::min(kRequestHeight * 4 / 3, height() * 52 / 100)
                                               : height() * 60 / 100;
    const int lower = dragged != m_draggedShares.end() ? qRound(dragged->second * height()) : usual;
    setSizes({height() - handleWidth() - lower, lower});
}

void Board::resizeEvent(QResizeEvent* event) {
    QSplitter::resizeEvent(event);
    arrange();
    share();
}

} // namespace wa
