#pragma once

#include "widgets/diagram/legend.h"

namespace wa {

/// The colour that stands for a thread, in Threads and in Memory alike: that of its warp; of its block where
/// warps are too small to see; of a tile of blocks where those are too.
class OwnerColours {
public:
    /// `side` is the pixels that one thread or element takes.
    OwnerColours(const Launch& launch, const Theme& theme, ThreadColouring colouring, double side);

    QRgb operator()(ThreadId thread) {
        if (m_byWarp)
            return m_fills[thread.tid / kWarpSize % Theme::kFills];
        if (thread.block != m_block)
            enter(thread.block);
        return m_blockFill;
    }
    /// "warp", "block" or "4 × 4 blocks"
    QString unit() const;

private:
    void enter(std::uint64_t block);

    Dim3 m_grid;
    std::array<QRgb, Theme::kFills> m_fills{};
    bool m_byWarp = false, m_warpIsBlock = false;
    std::array<unsigned, 3> m_shift{}; ///< log2 of a tile's blocks along each axis
    std::uint64_t m_block = UINT64_MAX;
    QRgb m_blockFill = 0;
};

} // namespace wa
