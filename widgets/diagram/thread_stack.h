#pragma once

#include "widgets/diagram/thread_colours.h"

namespace wa {

/// A launch in isometric projection: x runs down to the right, y down, and z up to the right. A cube is a
/// thread; in a larger launch it is a block, or a box of blocks.
class ThreadStack {
public:
    explicit ThreadStack(const Launch& launch);

    QSizeF size() const { return m_bounds.size(); }
    bool showsThreads() const { return m_threads; }
    /// "thread", "block", or "4 × 4 × 2 blocks"
    QString cubeName() const;
    void draw(Canvas& canvas, const Viewport& viewport, const ViewState& state, ThreadColours& colours) const;
    std::optional<ThreadId> pick(QPointF content) const;
    QRectF bounds(ThreadId thread) const;

private:
    struct Cube {
        ThreadId thread;
        QPointF corner; ///< the top left of its front face
    };
    QPointF cornerOf(ThreadId thread) const;
    void drawAxes(Canvas& canvas, const Viewport& viewport) const;

    Launch m_launch;
    bool m_threads;
    Dim3 m_blocksInCube;
    std::vector<Cube> m_cubes; ///< those on a surface, the farthest first
    QRectF m_bounds;
};

} // namespace wa
