#pragma once

#include "widgets/diagram/selection.h"
#include "widgets/panel/controls.h"

#include <QTimer>

class QSlider;

namespace wa {

/// Moves the selection through the requests, loop passes and barriers of the selected warp or its block.
class PlaybackBar : public QWidget {
public:
    explicit PlaybackBar(ViewModel& model);

    /// False if there is no step there.
    bool step(int by);
    void togglePlaying();
    bool playing() const { return m_timer.isActive(); }
    PlaybackScope scope() const { return m_scope; }
    void toggleScope();
    double stepsPerSecond() const;
    /// By a number of notches.
    void changeSpeed(int by);

private:
    void refresh();
    void goTo(int index);
    void setPlaying(bool playing);

    ViewModel& m_model;
    PlaybackScope m_scope = PlaybackScope::Warp;
    int m_speed;
    std::vector<Selection> m_steps;
    int m_index = -1; ///< -1 if the selection stands at no step
    QTimer m_timer;
    QToolButton* m_back;
    QToolButton* m_play;
    QToolButton* m_forward;
    QToolButton* m_options;
    QSlider* m_slider;
    Label* m_position;
};

} // namespace wa
