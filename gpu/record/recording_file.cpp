#include "gpu/record/recording_file.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/launch/error.h"
#include "gpu/launch/limits.h"
#include "gpu/record/archive.h"

#include <algorithm>
#include <fmt/core.h>

namespace wa {
namespace {

constexpr std::uint32_t kFormatVersion = 1;

void require(bool condition, const char* fault) {
    if (!condition)
        throw DamagedArchive(fault);
}

/// A list of numbers as differences from the one before, in zigzag LEB128. Neighbouring threads and warps
/// differ little, and alike, so this compresses well.
class Column {
public:
    Bytes bytes;

    void put(std::uint64_t value) {
        const std::uint64_t step = value - std::exchange(m_last, value);
        std::uint64_t rest = step << 1 ^ (0 - (step >> 63));
        for (; rest >= 0x80; rest >>= 7)
            bytes.push_back(static_cast<std::byte>(rest | 0x80));
        bytes.push_back(static_cast<std::byte>(rest));
    }

    std::uint64_t take() {
        std::uint64_t zigzag = 0;
        for (unsigned shift = 0;; shift += 7) {
            require(more() && shift < 64, "a list is cut short");
            const auto next = static_cast<std::uint64_t>(bytes[m_taken++]);
            zigzag |= (next & 0x7f) << shift;
            if (next < 0x80)
                return m_last += zigzag >> 1 ^ (0 - (zigzag & 1));
        }
    }

    bool more() const { return m_taken < bytes.size(); }

private:
    std::uint64_t m_last = 0;
    std::size_t m_taken = 0;
};

/// Reads or writes a recording: small things by name, and each member of a long list as a column.
class Codec {
public:
    Codec(Archive& archive, Recording& recording) : m_archive(archive) {
        Recording& r = recording;
        archive("device", r.device)("baseline", r.baseline)("date", r.date)("ptx", r.ptx)("entry", r.entry);
        archive("build", r.build)("launch", r.launch)("registers", r.registers)("staticSharedBytes",
                                                                                r.staticSharedBytes);
        archive("code", r.identity.code)("source", r.identity.source)("setUp", r.identity.setUp);
        archive("contents", r.identity.contents)("extents", r.identity.extents)("time", r.time);

        archive("warpsPerChecksum", r.warpsPerChecksum)("orderDependent", r.orderDependent);
        archive("orderDependentAccesses", r.orderDependentAccesses);
        column("sums", r.checksums, &Checksum::sum);
        column("counts", r.checksums, &Checksum::accesses);
        detail(r);

        archive("nanoseconds", r.timeline.nanoseconds)("guarded", r.timeline.guarded);
        column("timelineBlocks", r.timeline.blocks);
        column("starts", r.timeline.warps, &WarpSpan::start);
        column("ends", r.timeline.warps, &WarpSpan::end);
        column("sms", r.timeline.warps, &WarpSpan::sm);

        archive("loads", r.latencies.statements);
        column("latencyBlocks", r.latencies.blocks);
        column("cycles", r.latencies.cycles);
    }

private:
    /// The first column of a list that is read gives it its length.
    template <class Item, class Member = std::identity>
    void column(const char* key, std::vector<Item>& items, Member member = {}) {
        Column& column = *m_columns.emplace_back(std::make_unique<Column>());
        if (!m_archive.reading())
            for (Item& item : items)
                column.put(static_cast<std::uint64_t>(std::invoke(member, item)));
        m_archive(key, column.bytes);
        const bool first = items.empty();
        for (std::size_t i = 0; m_archive.reading() && (first ? column.more() : i < items.size()); ++i) {
            auto& value = std::invoke(member, first ? items.emplace_back() : items[i]);
            value = static_cast<std::remove_reference_t<decltype(value)>>(column.take());
        }
    }

    void detail(Recording& recording) {
        std::vector<std::uint8_t> lanes;
        std::vector<RecordedAccess> accesses;
        for (const RecordedBlock& block : recording.detail) {
            lanes.insert(lanes.end(), block.lanes.begin(), block.lanes.end());
            accesses.insert(accesses.end(), block.accesses.begin(), block.accesses.end());
        }
        column("detailBlocks", recording.detail, &RecordedBlock::block);
        column("lanes", lanes);
        column("blocks", accesses, [](RecordedAccess& access) -> auto& { return access.thread.block; });
        column("tids", accesses, [](RecordedAccess& access) -> auto& { return access.thread.tid; });
        column("statements", accesses, &RecordedAccess::statement);
        column("kinds", accesses, &RecordedAccess::kind);
        column("buffers", accesses, &RecordedAccess::buffer);
        column("offsets", accesses, &RecordedAccess::offset);
        column("performed", accesses, &RecordedAccess::performed);
        if (!m_archive.reading())
            return;

        require(!checkLimits(recording.launch), "its launch is invalid");
        const std::uint64_t threads = recording.launch.threadsPerBlock();
        require(lanes.size() == recording.detail.size() * threads, "its lanes do not fit its blocks");
        const std::uint8_t* lane = lanes.data();
        auto access = accesses.cbegin();
        for (RecordedBlock& block : recording.detail) {
            block.lanes.assign(lane, lane + threads);
            lane += threads;
            for (; access != accesses.cend() && access->thread.block == block.block; ++access) {
                require(access->thread.tid < threads && access->kind <= AccessKind::Atomic &&
                            access->offset >> 48 == access->offset >> 63,
                        "an access is impossible");
                block.accesses.push_back(*access);
            }
        }
        require(access == accesses.cend(), "an access is in no block");
    }

    Archive& m_archive;
    std::vector<std::unique_ptr<Column>> m_columns;
};

/// Everything that those who draw and compare a recording rely on.
void checkShape(const Recording& recording) {
    const Launch& launch = recording.launch;
    const std::uint64_t warps = launch.warpsPerBlock();
    const auto checkBlocks = [&](const auto& list, auto number) {
        require(std::ranges::adjacent_find(list, std::ranges::greater_equal(), number) == list.end() &&
                    (list.empty() || std::invoke(number, list.back()) < launch.blocks()),
                "its blocks are out of order");
    };
    checkBlocks(recording.detail, &RecordedBlock::block);
    checkBlocks(recording.timeline.blocks, std::identity());
    checkBlocks(recording.latencies.blocks, std::identity());
    require(std::has_single_bit(recording.warpsPerChecksum) &&
                recording.checksums.size() ==
                    divideUp(saturatingProduct(launch.blocks(), warps), recording.warpsPerChecksum),
            "its checksums do not cover its launch");
    require(recording.timeline.warps.size() == recording.timeline.blocks.size() * warps,
            "its timeline does not fit its blocks");
    require(recording.latencies.cycles.size() ==
                recording.latencies.blocks.size() * warps * recording.latencies.statements.size(),
            "its latencies do not fit its blocks");
    require(std::ranges::is_sorted(recording.orderDependent) &&
                std::ranges::is_sorted(recording.latencies.statements),
            "its statements are out of order");
    constexpr std::uint32_t kMostSms = 4096;
    for (const WarpSpan& span : recording.timeline.warps)
        require(span.start <= span.end && span.end <= recording.timeline.nanoseconds &&
                    (span.sm < kMostSms || span.sm == WarpSpan::kNoSm),
                "a warp's time or SM is impossible");
    const auto sane = [](double figure) { return figure >= 0 && figure < 1e18; };
    const KernelTime time = recording.time.value_or(KernelTime());
    require(sane(time.median) && sane(time.low) && sane(time.high) &&
                sane(recording.baseline.launchMicroseconds) && sane(recording.baseline.copyBytesPerSecond) &&
                recording.device.sms <= kMostSms && recording.timeline.nanoseconds >> 32 == 0 &&
                recording.build <= Build::Written,
            "a figure is impossible");
}

} // namespace

static void describe(Archive& archive, KernelTime& time) {
    archive("median", time.median)("low", time.low)("high", time.high)("launches", time.launches)(
        "coldCaches", time.coldCaches);
}

std::string saveRecording(const Recording& recording) {
    Archive archive;
    std::uint32_t version = kFormatVersion;
    archive("recording", version);
    const Codec codec(archive, const_cast<Recording&>(recording)); // writing changes nothing
    std::string bytes;
    archive.packInto(bytes);
    return bytes;
}

Recording loadRecording(std::string_view bytes) {
    try {
        Archive archive(bytes);
        std::uint32_t version = 0;
        archive("recording", version);
        if (version > kFormatVersion)
            throw InputError(
                fmt::format("The recording has format {}, from a newer Warp Atlas; this one reads format {}.",
                            version, kFormatVersion));
        Recording recording;
        const Codec codec(archive, recording);
        checkShape(recording);
        return recording;
    } catch (const DamagedArchive& damage) {
        throw InputError(fmt::format("The recording is damaged: {}.", damage.what()));
    }
}

} // namespace wa
