#pragma once

#include "app/window/job_lane.h"
#include "widgets/diagram/result.h"
#include "widgets/diagram/view_state.h"

#include <QTimer>

namespace wa {

class ViewModel;

/// Replays the selected block too where that is cheap, so that the picture appears whole.
Result withSelectedBlock(Result result, const Selection& chosen, const std::stop_token& stop);

/// Partial results of a launch that is slow to check: the blocks on screen first, then ever more of the rest.
class Preview : public QObject {
    Q_OBJECT

public:
    Preview(const ViewModel& model, Activity& activity);

    /// Shows nothing if stop() comes soon.
    void start(const Result& prepared);
    /// For a launch that will never be checked in full: shows its first blocks and those on screen, or
    /// failing that its bare layout.
    void startAlone(const Result& prepared);
    void stop();

signals:
    void made(const wa::Result& partial);

private:
    std::optional<BlockWindow> window() const;
    bool lacksBlocksOnScreen() const;
    void run();

    const ViewModel& m_model;
    std::optional<Result> m_prepared;
    bool m_alone = false;
    std::optional<BlockWindow> m_window; ///< that the latest run is for
    std::uint64_t m_shownBlocks = 0;
    QTimer m_runDelay, m_layoutDelay;
    JobLane m_lane;
};

} // namespace wa
