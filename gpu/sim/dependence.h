#pragma once

#include "gpu/sim/job.h"

namespace wa::sim {

/// What may differ from one order of threads to another.
struct Uncertainty {
    bool address = false; ///< or whether the site runs at all
    bool stored = false;  ///< what it leaves in memory
};

/// For each site. It follows from atomics, polls, clocks, and the loads marked in `uncertainLoads`.
std::vector<Uncertainty> findUncertainty(const Kernel& kernel, const std::vector<bool>& uncertainLoads);

} // namespace wa::sim
