#pragma once

#include "gpu/record/comparison.h"

namespace wa {

struct RecordOptions {
    std::uint32_t device = 0; ///< a position in Gpu::devices()
    /// The blocks that the user is looking at. They are logged in detail first, and others as room allows.
    std::vector<std::uint64_t> blocks;
    bool coldCaches = false;      ///< empty the L2 cache before each measured launch
    double timeLimitSeconds = 10; ///< for one launch
    std::stop_token stop;
};

/// Why a job may not go to a GPU, such as a loop that never ended in the simulator. Nothing if it may.
std::optional<std::string> whyNotLaunchable(const Prediction& prediction);

/// Run on GPU: records addresses, timeline, latencies and kernel time in separate launches, and compares the
/// addresses with the simulator's. Throws GpuError and Cancelled.
GpuComparison runOnGpu(Gpu& gpu, const Job& job, const Prediction& prediction,
                       const RecordOptions& options = {});

/// Kernel time alone. Nothing if the kernel needs its guards.
std::optional<KernelTime> timeOnGpu(Gpu& gpu, const Job& job, const Prediction& prediction,
                                    const RecordOptions& options = {});

/// The bytes of each buffer after one launch, gaps between rows included; none for shared memory.
std::vector<Bytes> buffersFromGpu(Gpu& gpu, const Job& job, const Prediction& prediction,
                                  const RecordOptions& options = {});

} // namespace wa
