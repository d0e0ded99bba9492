#include "gpu/record/address_log.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/record/placement.h"
#include "gpu/record/rewriter.h"

#include <algorithm>
#include <fmt/core.h>

namespace wa {
namespace {

/// The output is this head, the checksums, a count of records for each thread in detail, and the records:
/// every such thread's first, then every second, and so on.
struct Head {
    std::uint64_t records, blocked, orderDependent, padding;
};

struct LogRecord {
    std::uint64_t block;
    std::int64_t offset;
    std::uint32_t key, buffer, tid;
    std::uint32_t state; ///< 1 if performed, 2 if held back: never 0, which is an unused record
};

constexpr std::uint64_t kMaxChecksums = 1 << 22;

std::uint64_t warpsOf(const Launch& launch) {
    return launch.blocks() * launch.warpsPerBlock();
}

std::uint64_t warpsPerChecksum(const Launch& launch) {
    return std::bit_ceil(divideUp(warpsOf(launch), kMaxChecksums));
}

std::uint64_t checksumsOf(const Launch& launch) {
    return divideUp(warpsOf(launch), warpsPerChecksum(launch));
}

std::uint64_t bytesBeforeCounts(const Launch& launch) {
    return sizeof(Head) + checksumsOf(launch) * sizeof(Checksum);
}

std::uint64_t threadsInDetail(const Launch& launch, const LogPlan& plan) {
    return (plan.firstBlocks + plan.otherBlocks.size()) * launch.threadsPerBlock();
}

std::uint64_t bytesBeforeRecords(const Launch& launch, const LogPlan& plan) {
    return bytesBeforeCounts(launch) + roundUp(4 * threadsInDetail(launch, plan), sizeof(LogRecord));
}

/// mix(), in place.
std::string mixing(const char* name) {
    const std::string fold = fmt::format("shr.u64 %t, {0}, 32; xor.b64 {0}, {0}, %t;\n", name);
    const std::string multiply = fmt::format("mul.lo.u64 {0}, {0}, {1:#x};\n", name, kMixMultiplier);
    return fold + multiply + fold + multiply + fold;
}

} // namespace

std::string noteRoutine(const Launch& launch, const LogPlan& plan) {
    const std::uint64_t blocks = plan.firstBlocks + plan.otherBlocks.size();
    std::string chosen = fmt::format("setp.lt.u64 %p, %wa_block, {}; selp.b64 %slot, %wa_block, {}, %p;\n",
                                     plan.firstBlocks, blocks);
    for (std::size_t n = 0; n < plan.otherBlocks.size(); ++n)
        chosen += fmt::format("setp.eq.u64 %p, %wa_block, {}; selp.b64 %slot, {}, %slot, %p;\n",
                              plan.otherBlocks[n], plan.firstBlocks + n);
    chosen += fmt::format("setp.lt.and.u64 %detail, %slot, {}, %summed;\n", blocks);
    // The lanes must leave this as they came. So it has no branch, and no atomic that returns a value: the
    // assembler would let the warp's paths overtake each other there, which its caller does not allow for.
    return fmt::format(
        R"(
.func warpatlas_note(.reg .b32 %key, .reg .b32 %buffer, .reg .b64 %offset, .reg .b32 %logging, .reg .b32 %blocked) {{
.reg .b64 %out, %at, %t, %term, %thread, %slot; .reg .b32 %count, %state;
.reg .pred %p, %access, %summed, %detail;
{place}ld.const.u64 %out, [{output}];
setp.ne.u32 %p, %blocked, 0;
@%p red.global.add.u64 [%out+{blockedAt}], 1;
setp.eq.u32 %p, %logging, {countOnly};
@%p red.global.add.u64 [%out+{orderDependentAt}], 1;
setp.eq.u32 %access, %logging, {access}; setp.eq.or.u32 %summed, %logging, {arrival}, %access;

and.b32 %wa_axis, %wa_tid, 31; cvt.u64.u32 %thread, %wa_axis; mad.lo.u64 %thread, %wa_warp, 32, %thread;
mov.b64 %term, {{%key, %buffer}};
{mixing}mad.lo.u64 %term, %term, {keyWeight:#x}, %offset; mad.lo.u64 %term, %thread, {threadWeight:#x}, %term;
{mixing}shr.u64 %at, %wa_warp, {groupShift}; mad.lo.u64 %at, %at, {checksumBytes}, %out;
@%summed red.global.add.u64 [%at+{headBytes}], %term;
@%access red.global.add.u64 [%at+{headBytes}+8], 1;

{chosen}cvt.u64.u32 %t, %wa_tid; mad.lo.u64 %slot, %slot, {blockThreads}, %t;
mad.lo.u64 %at, %slot, 4, %out; add.u64 %at, %at, {countsAt};
mov.u32 %count, 0;
@%detail ld.global.u32 %count, [%at];
add.u32 %state, %count, 1;
@%detail st.global.u32 [%at], %state;
mad.wide.u32 %at, %count, {detailThreads}, %slot; add.u64 %t, %at, 1;
@%detail red.global.max.u64 [%out], %t;
add.u32 %state, %blocked, 1;
setp.lt.and.u64 %p, %at, {capacity}, %detail;
mad.lo.u64 %at, %at, {recordBytes}, %out; add.u64 %at, %at, {recordsAt};
@%p st.global.v2.u64 [%at], {{%wa_block, %offset}};
@%p st.global.v4.u32 [%at+16], {{%key, %buffer, %wa_tid, %state}};
ret;
}}
)",
        fmt::arg("place", placeInLaunch(launch)), fmt::arg("output", kOutputSymbol),
        fmt::arg("blockedAt", offsetof(Head, blocked)),
        fmt::arg("orderDependentAt", offsetof(Head, orderDependent)),
        fmt::arg("countOnly", static_cast<int>(Logging::CountOnly)),
        fmt::arg("access", static_cast<int>(Logging::Access)),
        fmt::arg("arrival", static_cast<int>(Logging::Arrival)), fmt::arg("mixing", mixing("%term")),
        fmt::arg("keyWeight", kKeyWeight), fmt::arg("threadWeight", kThreadWeight),
        fmt::arg("groupShift", std::countr_zero(warpsPerChecksum(launch))),
        fmt::arg("checksumBytes", sizeof(Checksum)), fmt::arg("headBytes", sizeof(Head)),
        fmt::arg("chosen", chosen), fmt::arg("capacity", kLogCapacity),
        fmt::arg("recordBytes", sizeof(LogRecord)), fmt::arg("recordsAt", bytesBeforeRecords(launch, plan)),
        fmt::arg("countsAt", bytesBeforeCounts(launch)), fmt::arg("blockThreads", launch.threadsPerBlock()),
        fmt::arg("detailThreads", threadsInDetail(launch, plan)));
}

void makeRoomForLog(Pass& pass, const LogPlan& plan) {
    pass.outputHeadBytes = bytesBeforeRecords(pass.launch, plan);
    pass.outputRecordBytes = sizeof(LogRecord);
    pass.outputBytes = pass.outputHeadBytes + kLogCapacity * sizeof(LogRecord);
    pass.alarmAt = offsetof(Head, blocked);
}

AddressLog readLog(const Launch& launch, const LogPlan& plan, const PassResult& result) {
    std::span<const std::byte> output = result.output;
    const auto head = itemOf<Head>(output, 0);
    AddressLog log{.warpsPerChecksum = warpsPerChecksum(launch),
                   .overflowed = head.records > kLogCapacity,
                   .blocked = head.blocked,
                   .orderDependentAccesses = head.orderDependent};
    for (std::uint64_t i = 0, count = checksumsOf(launch); i < count; ++i)
        log.checksums.push_back(itemOf<Checksum>(output.subspan(sizeof(Head)), i));
    if (log.overflowed)
        return log;

    const std::vector<std::uint8_t> noLanes(launch.threadsPerBlock(), RecordedBlock::kNeverRan);
    for (std::uint64_t block = 0; block < plan.firstBlocks; ++block)
        log.detail.push_back({block, noLanes});
    for (const std::uint64_t block : plan.otherBlocks)
        log.detail.push_back({block, noLanes});
    output = output.subspan(std::min<std::size_t>(bytesBeforeRecords(launch, plan), output.size()));
    for (std::uint64_t i = 0; i < output.size() / sizeof(LogRecord); ++i) {
        const auto record = itemOf<LogRecord>(output, i);
        const auto block = std::ranges::lower_bound(log.detail, record.block, {}, &RecordedBlock::block);
        if (block == log.detail.end() || block->block != record.block || record.tid >= noLanes.size())
            throw GpuError("The GPU's log names a thread that it was not asked to log.");
        if (record.key == kArrivalKey)
            block->lanes[record.tid] = static_cast<std::uint8_t>(record.offset);
        else
            block->accesses.push_back({{record.block, record.tid},
                                       record.key >> 2,
                                       static_cast<AccessKind>(record.key & 3),
                                       record.buffer,
                                       record.offset,
                                       record.state == 1});
    }
    // A thread's records lie in the order in which it made them, so a stable sort keeps its order.
    for (RecordedBlock& block : log.detail)
        std::ranges::stable_sort(block.accesses, {},
                                 [](const RecordedAccess& access) { return access.thread.tid; });
    return log;
}

} // namespace wa
