#include "app/window/stage_area.h"

#include "app/window/workbench.h"
#include "widgets/diagram/differences.h"
#include "widgets/panel/sweep_bar.h"

#include <QBoxLayout>

namespace wa {

namespace {

/// Of two Warp views, one above the other, with their captions.
constexpr int kHeightForStack = 470;

} // namespace

QString summarise(const ViewModel& model) {
    const Result& result = *model.result();
    if (!result.launch())
        return {};
    QStringList parts{launchText(*result.launch())};
    for (const Setting& setting : result.prepared.settings)
        if (!setting.buffer && setting.origin == Origin::User)
            parts << qt(setting.name + " = " + setting.value);
    if (result.input.form == Input::Form::Expression)
        parts << "data[" + qt(result.input.expression).simplified() + ']';
    return parts.join(", ");
}

StageArea::StageArea(Workbench& workbench, Board::Use use)
    : m_workbench(workbench), m_use(use), m_sides(makeRow(nullptr, kGap)),
      m_changes(new Label(workbench.model(), Label::Weight::Normal)) {
    QBoxLayout* column = makeColumn(this, 4);
    column->addLayout(m_sides, 1);
    column->addWidget(m_changes);
    m_current = addSide(workbench.model(), "current");
    m_changes->setAlignment(Qt::AlignCenter);
    m_changes->setAccessibleName("What has changed");
    connect(&board().sweepBar(), &SweepBar::started, this,
            [this] { m_workbench.gpu().sweep(board().sweepBar().axis()); });
    connect(&workbench.model(), &ViewModel::stateChanged, this, &StageArea::showChanges);
    for (const auto signal : {&Workbench::comparingChanged, &Workbench::viewChanged})
        connect(&workbench, signal, this, &StageArea::refresh);
    for (const ViewModel* model : {&workbench.model(), &workbench.pinned()})
        for (const auto signal : {&ViewModel::predictionChanged, &ViewModel::themeChanged})
            connect(model, signal, this, &StageArea::refresh);
    refresh();
}

StageArea::Side StageArea::addSide(ViewModel& model, const char* name) {
    const Side side{new QWidget, new Label(model, Label::Weight::Bold), new Board(model, m_use)};
    side.caption->setContentsMargins(kPadding, 0, 0, 0);
    side.board->setObjectName(name);
    QBoxLayout* column = makeColumn(side.holder, 4);
    column->addWidget(side.caption);
    column->addWidget(side.board, 1);
    side.holder->setSizePolicy(QSizePolicy::Ignored,
                               QSizePolicy::Ignored); // equal halves, whatever they hold
    side.holder->setMinimumSize(280, 200);
    m_sides->insertWidget(0, side.holder, 1);
    connect(side.board, &Board::viewRequested, &m_workbench, &Workbench::setView);
    return side;
}

void StageArea::resizeEvent(QResizeEvent* /*event*/) {
    refresh();
}

void StageArea::refresh() {
    const View view = m_workbench.view();
    const double scale = m_workbench.model().theme().scale;
    // A sweep is a comparison of its own, and belongs to the current scene.
    const bool comparing = m_workbench.comparing() && view != View::Sweep;
    if (comparing && !m_pinned.board) {
        m_pinned = addSide(m_workbench.pinned(), "pinned");
        m_pinned.board->pairWith(board());
    }
    // 32 lanes need the whole width.
    const bool stacked = view == View::Warp && height() >= kHeightForStack * scale;
    m_sides->setDirection(stacked ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
    const auto arrange = [&](const Side& side, const QString& name, const ViewModel& model) {
        side.board->setView(view, comparing);
        side.caption->setScale(scale);
        side.caption->set(name + summarise(model));
        side.caption->setVisible(comparing);
    };
    arrange(m_current, "Current. ", m_workbench.model());
    if (m_pinned.board) {
        arrange(m_pinned, "Pinned. ", m_workbench.pinned());
        m_pinned.holder->setVisible(comparing);
    }
    m_changes->setScale(scale);
    m_changes->setVisible(comparing);
    showChanges();
}

void StageArea::showChanges() {
    const Result &before = *m_workbench.pinned().result(), &after = *m_workbench.model().result();
    QStringList changes;
    if (m_workbench.comparing() && !before.stale && !after.stale &&
        !m_workbench.model().state().hideVerdicts) {
        // Backwards, so that measured times come first and are never cut off.
        for (const Difference& row : differences(before, after))
            if (row.tone != Tone::Plain)
                changes.prepend(row.what + ": " + row.change);
    }
    m_changes->set(changes.join("  ·  "));
}

} // namespace wa
