#pragma once

#include "gpu/record/digest.h"
#include "gpu/record/recording.h"

namespace wa {

/// What a guarded pass logs.
struct LogPlan {
    std::vector<std::uint32_t> orderDependent; ///< statements that are only counted, ascending
    std::uint64_t firstBlocks = 0;             ///< logged in detail, as are the next
    std::vector<std::uint64_t> otherBlocks;    ///< ascending, and not among the first
};

/// The threads in detail share this many records equally. Each needs one, and one for each of its accesses.
inline constexpr std::uint64_t kLogCapacity = 1 << 20;

/// How a probe treats a thread's access.
enum class Logging : std::uint32_t { Off, Access, CountOnly, Arrival };

/// An access instruction, as a probe names it. A cp.async is both a load and a store.
constexpr std::uint32_t keyOf(std::uint32_t statement, AccessKind kind) {
    return statement << 2 | static_cast<std::uint32_t>(kind);
}
/// A thread's start, which is logged with its %laneid for an offset.
inline constexpr std::uint32_t kArrivalKey = 0xffffffffU;

inline constexpr std::uint64_t kThreadWeight = 0x9e3779b97f4a7c15ULL, kKeyWeight = 0xbf58476d1ce4e5b9ULL;

/// What one thread's access adds to a checksum. `thread` is 32 times its flat warp number, plus tid % 32.
constexpr std::uint64_t termOf(std::uint64_t thread, std::uint32_t key, BufferId buffer,
                               std::int64_t offset) {
    return mix(thread * kThreadWeight + mix(std::uint64_t{buffer} << 32 | key) * kKeyWeight +
               static_cast<std::uint64_t>(offset));
}

/// The PTX of warpatlas_note(key, buffer, offset, logging, blocked), which adds to checksums and the log.
std::string noteRoutine(const Launch& launch, const LogPlan& plan);
/// Gives a pass its output. The pass raises its alarm if a guard held an access back.
void makeRoomForLog(Pass& pass, const LogPlan& plan);

struct AddressLog {
    std::uint64_t warpsPerChecksum = 1;
    std::vector<Checksum> checksums;
    std::vector<RecordedBlock> detail; ///< none if the log overflowed
    bool overflowed = false;
    std::uint64_t blocked = 0, orderDependentAccesses = 0;
};
AddressLog readLog(const Launch& launch, const LogPlan& plan, const PassResult& result);

} // namespace wa
