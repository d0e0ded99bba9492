#pragma once

#include "gpu/record/gpu.h"
#include "gpu/sim/job.h"

namespace wa {

/// One thread's access, as the GPU logged it.
struct RecordedAccess {
    ThreadId thread;
    std::uint32_t statement = 0; ///< ptx::Statement::id in Recording::ptx
    AccessKind kind = AccessKind::Load;
    BufferId buffer = kNoBuffer;
    std::int64_t offset = 0; ///< bytes from the buffer's start; 0 with no buffer
    bool performed = true;   ///< false if a guard held it back
    bool operator==(const RecordedAccess&) const = default;
};

/// Every access of one block.
struct RecordedBlock {
    static constexpr std::uint8_t kNeverRan = 0xff;

    std::uint64_t block = 0;
    std::vector<std::uint8_t> lanes;      ///< %laneid, by thread ID
    std::vector<RecordedAccess> accesses; ///< by thread, then in the order in which it made them
    bool operator==(const RecordedBlock&) const = default;
};

/// A sum over threads' lanes and accesses. Sums of warps add up to the sum of a group of warps.
struct Checksum {
    std::uint64_t sum = 0, accesses = 0;
    bool operator==(const Checksum&) const = default;
};

struct WarpSpan {
    static constexpr std::uint32_t kNoSm = 0xffffffffU;

    std::uint64_t start = 0, end = 0; ///< nanoseconds since the first warp started
    std::uint32_t sm = kNoSm;         ///< kNoSm if the warp left no record
    bool operator==(const WarpSpan&) const = default;
};

/// Where and when warps ran.
struct Timeline {
    std::vector<std::uint64_t> blocks; ///< ascending; fewer than the launch has if it is huge or abridged
    std::vector<WarpSpan> warps;       ///< Launch::warpsPerBlock() for each of those
    std::uint64_t nanoseconds = 0;     ///< the last end, of all the blocks that were recorded
    bool guarded = false;              ///< taken with guards on every access, which slow it
    bool operator==(const Timeline&) const = default;
};

/// Clock cycles from the issue of a load to the arrival of its value, averaged over a warp's requests.
struct Latencies {
    std::vector<std::uint32_t> statements; ///< the loads, ascending
    std::vector<std::uint64_t> blocks;     ///< ascending
    std::vector<std::uint32_t> cycles;     ///< [block][warp][load]; 0 if the warp never ran that load
    bool operator==(const Latencies&) const = default;
};

/// From CUDA events around launches with no probes, after warm-up.
struct KernelTime {
    double median = 0, low = 0, high = 0; ///< microseconds; the spread is the 10th to the 90th percentile
    std::uint32_t launches = 0;
    bool coldCaches = false;
    bool operator==(const KernelTime&) const = default;
};

/// What tells one job from another.
struct JobIdentity {
    std::uint64_t code = 0;   ///< the instructions
    std::uint64_t source = 0; ///< what NVRTC was given; 0 for PTX from elsewhere
    std::uint64_t setUp = 0;  ///< arguments, and the buffers' shapes
    std::uint64_t contents = 0;
    std::vector<std::uint64_t> extents; ///< the bytes of each buffer that `contents` covers
    bool operator==(const JobIdentity&) const = default;
};

/// What a real GPU did with a job. Nothing in it is predicted.
struct Recording {
    DeviceInfo device;
    Baseline baseline;
    std::string date; ///< "2027-01-02", in UTC
    std::string ptx, entry;
    Build build = Build::Compiled;
    Launch launch;
    JobIdentity identity;
    std::uint32_t registers = 0, staticSharedBytes = 0; ///< of the kernel with no probes

    std::uint64_t warpsPerChecksum = 1; ///< a power of two; more than 1 if the launch is huge or abridged
    std::vector<Checksum> checksums;    ///< the whole launch, by flat warp number
    std::vector<RecordedBlock> detail;  ///< ascending
    /// Statements that are left out of checksums and detail, ascending, and how often threads ran them.
    std::vector<std::uint32_t> orderDependent;
    std::uint64_t orderDependentAccesses = 0;

    Timeline timeline;
    Latencies latencies;            ///< empty if the kernel needs its guards
    std::optional<KernelTime> time; ///< absent if the kernel needs its guards

    /// Null if the warp is not in the timeline.
    const WarpSpan* spanOf(WarpId warp) const;
    /// One for each of Latencies::statements; none if the warp is not among the latencies.
    std::span<const std::uint32_t> cyclesOf(WarpId warp) const;
    const RecordedBlock* detailOf(std::uint64_t block) const;
    /// "NVIDIA H100 80GB HBM3, driver for CUDA 13.0, 2027-01-02"
    std::string label() const;
    bool operator==(const Recording&) const = default;
};

} // namespace wa
