#pragma once

#include "widgets/diagram/view_state.h"

#include <QSplitter>

class QToolButton;

namespace wa {

class DiagramCard;
class DiagramView;
class PlaybackBar;
class SweepBar;
class ViewModel;

/// The diagrams of one scene: threads beside memory, above one warp's request, the timeline or a sweep.
class Board : public QSplitter {
    Q_OBJECT

public:
    enum class Use : std::uint8_t { Editing, Presenting };

    Board(ViewModel& model, Use use);

    /// A view that is `alone` has no other beside it, even where there is room.
    void setView(View view, bool alone);
    /// Keeps each diagram at the scale of its twin.
    void pairWith(Board& other);
    /// The diagram that has the keyboard, or else the one that the view is named after.
    DiagramView& activeView() const;
    void focusNextView();
    void fit();
    /// Warp or Banks, whichever suits the selected request.
    View requestView() const;
    PlaybackBar& playback() const { return *m_playback; }
    SweepBar& sweepBar() const { return *m_sweep; }

signals:
    void viewRequested(wa::View view);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange();
    void share();

    ViewModel& m_model;
    Use m_use;
    View m_view = View::Overview;
    bool m_alone = false;
    Board* m_partner = nullptr;
    QSplitter* m_top;
    DiagramCard* m_threads;
    DiagramCard* m_memory;
    DiagramCard* m_detail;
    std::map<View, QToolButton*> m_tabs;
    PlaybackBar* m_playback;
    SweepBar* m_sweep;
    std::map<View, double> m_draggedShares; ///< of the height, for the lower card
};

} // namespace wa
