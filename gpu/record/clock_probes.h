#pragma once

#include "gpu/record/placement.h"
#include "gpu/record/recording.h"

namespace wa {

/// Records each warp's SM, start and end. With `guarded`, no bad access is performed.
Pass timelinePass(const Placement& placement, bool guarded);
/// Empty if the kernel ran so long that the 32-bit times wrapped.
Timeline readTimeline(const Launch& launch, const PassResult& result);

/// The statements of the loads that ran, ascending.
std::vector<std::uint32_t> timedLoads(const Job& job, const Prediction& prediction);
/// Reads the clock around each of those loads.
Pass latencyPass(const Placement& placement, const std::vector<std::uint32_t>& loads);
Latencies readLatencies(const Launch& launch, const std::vector<std::uint32_t>& loads,
                        const PassResult& result);

} // namespace wa
