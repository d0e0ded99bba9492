#include "widgets/diagram/schedule.h"

#include <algorithm>
#include <unordered_map>

namespace wa {

Schedule Schedule::of(const Recording& recording) {
    const Timeline& timeline = recording.timeline;
    const std::size_t warps = recording.launch.warpsPerBlock();
    std::unordered_map<std::uint32_t, std::vector<Block>> bySm;
    for (std::size_t index = 0; index < timeline.blocks.size(); ++index) {
        Block block{.start = UINT64_MAX, .index = std::uint32_t(index)};
        std::uint32_t sm = WarpSpan::kNoSm;
        for (const WarpSpan& span : std::span(timeline.warps).subspan(index * warps, warps)) {
            if (span.sm == WarpSpan::kNoSm)
                continue;
            sm = span.sm;
            block.start = std::min(block.start, span.start);
            block.end = std::max(block.end, span.end);
        }
        if (sm != WarpSpan::kNoSm)
            bySm[sm].push_back(block);
    }
    Schedule schedule{.tailStart = UINT64_MAX};
    for (auto& [number, blocks] : bySm) {
        if (!std::ranges::is_sorted(blocks, {}, &Block::start))
            std::ranges::stable_sort(blocks, {}, &Block::start);
        Sm sm{.number = number, .start = blocks.front().start};
        std::vector<std::uint64_t> freeFrom;
        for (const Block& block : blocks) {
            const auto slot = std::size_t(
                std::ranges::find_if(freeFrom, [&](std::uint64_t time) { return time <= block.start; }) -
                freeFrom.begin());
            if (slot == freeFrom.size()) {
                freeFrom.emplace_back();
                sm.tracks.emplace_back();
            }
            // A block shorter than the timer's step still needs a place of its own.
            freeFrom[slot] = std::max(block.end, block.start + 1);
            sm.tracks[slot].push_back(block);
            sm.end = std::max(sm.end, block.end);
            schedule.mostWaves = std::max(schedule.mostWaves, sm.tracks[slot].size());
        }
        schedule.blocks += blocks.size();
        schedule.mostSlots = std::max(schedule.mostSlots, sm.tracks.size());
        schedule.end = std::max(schedule.end, sm.end);
        schedule.tailStart = std::min(schedule.tailStart, sm.end);
        schedule.sms.push_back(std::move(sm));
    }
    std::ranges::sort(schedule.sms, {}, &Sm::number);
    return schedule;
}

} // namespace wa
