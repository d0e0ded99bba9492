#pragma once

#include "widgets/diagram/cell_grid.h"
#include "widgets/diagram/owner_colours.h"
#include "widgets/diagram/result.h"

namespace wa {

struct ValueRange {
    double low = HUGE_VAL, high = -HUGE_VAL;

    void include(double value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
    bool empty() const { return low > high; }
    double share(double value) const { return high > low ? (value - low) / (high - low) : 0; }
};

/// The span of the values that a colouring shades. It reads them all, so keep it while the result stands.
ValueRange rangeOf(const Result& result, const ViewState& state);

/// False if every thread is known to have done something.
bool mayHaveIdleThreads(const Result& result);

/// The colouring that can be drawn: by warp, if the chosen one lacks its recording or its variable.
ThreadColouring possibleColouring(const Result& result, const ViewState& state);

/// How each thread's cell looks, for one frame. It is quickest when neighbours are asked for in turn.
class ThreadColours {
public:
    ThreadColours(const Result& result, const ViewState& state, const Theme& theme, ValueRange range,
                  double side);

    Cell operator()(ThreadId thread) {
        if (thread.warp() != m_warp)
            enter(thread.warp());
        const LaneMask lane = LaneMask{1} << thread.lane();
        if (m_uniform && (m_plain & lane) != 0)
            return m_cell;
        return cellOf(thread);
    }
    /// What the colour stands for, unless that is the thread's warp or block.
    std::optional<std::int64_t> value(ThreadId thread);
    void fillLegend(Legend& legend, bool idleThreads) const;

private:
    void enter(WarpId warp);
    Cell cellOf(ThreadId thread);
    QColor fillOf(ThreadId thread);
    void addColouring(Legend& legend) const;

    const Result& m_result;
    const Theme& m_theme;
    const ValueRange m_range;
    const ThreadColouring m_chosen, m_colouring;
    const Footprint* m_footprint;
    const KernelVariable* m_variable;
    const bool m_uniform; ///< a warp's lanes share a colour
    const bool m_detailed;
    OwnerColours m_owners;
    Selection m_request; ///< the selected access and pass

    // Of the warp last asked about.
    WarpId m_warp{UINT64_MAX};
    std::optional<LaneMask> m_active;
    const Step* m_step = nullptr;
    bool m_same = true;   ///< as the GPU recorded
    LaneMask m_plain = 0; ///< lanes that look like m_cell
    Cell m_cell;
    std::map<WarpId, const Step*> m_steps;
};

} // namespace wa
