#pragma once

#include "gpu/record/recording.h"

namespace wa {

/// What the probes should have logged, according to the simulator.
struct SimulatedLog {
    std::vector<Checksum> checksums;
    std::vector<RecordedBlock> detail;
};

/// Gives the same checksums and blocks as the recording has, and uses nothing else that was recorded.
/// Throws Cancelled.
SimulatedLog simulateLog(const Job& job, const Recording& recording, const std::stop_token& stop);

/// The thread's number in termOf().
std::uint64_t logNumberOf(const Launch& launch, ThreadId thread);

} // namespace wa
