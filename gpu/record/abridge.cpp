#include "gpu/launch/arithmetic.h"
#include "gpu/record/recording_file.h"

#include <algorithm>
#include <map>
#include <set>

namespace wa {
namespace {

/// Keeps the blocks that `wanted` picks by position, with their rows of items.
template <class Item>
void keep(std::vector<std::uint64_t>& blocks, std::vector<Item>& items,
          const std::function<bool(std::size_t)>& wanted) {
    const std::size_t row = blocks.empty() ? 0 : items.size() / blocks.size();
    std::size_t kept = 0;
    for (std::size_t from = 0; from < blocks.size(); ++from) {
        if (!wanted(from))
            continue;
        blocks[kept] = blocks[from];
        std::copy_n(items.data() + from * row, kept != from ? row : 0, items.data() + kept * row);
        ++kept;
    }
    blocks.resize(kept);
    items.resize(kept * row);
}

/// Whole SMs show waves and the tail, which scattered blocks do not. They are taken in the order of their
/// first blocks, which a view opens on. If even one has too many, its first blocks stay.
void keepFirstSms(Timeline& timeline, std::uint64_t warpsPerBlock, std::uint64_t mostBlocks) {
    std::vector<std::uint32_t> sms;
    std::map<std::uint32_t, std::uint64_t> blocksOn;
    for (std::size_t block = 0; block < timeline.blocks.size(); ++block)
        ++blocksOn[sms.emplace_back(timeline.warps[block * warpsPerBlock].sm)];
    std::set<std::uint32_t> chosen;
    std::uint64_t blocks = 0;
    for (const std::uint32_t sm : sms)
        if (!chosen.contains(sm) && ((blocks += blocksOn[sm]) <= mostBlocks || chosen.empty()))
            chosen.insert(sm);
    blocks = 0;
    keep(timeline.blocks, timeline.warps,
         [&](std::size_t block) { return chosen.contains(sms[block]) && ++blocks <= mostBlocks; });
}

} // namespace

Recording abridge(const Recording& recording, std::uint64_t warps) {
    Recording small = recording;
    const auto blocksFor = [&](std::uint64_t rows) {
        return std::max<std::uint64_t>(rows / small.launch.warpsPerBlock(), 1);
    };
    keepFirstSms(small.timeline, small.launch.warpsPerBlock(), blocksFor(warps));
    const std::uint64_t timed =
        blocksFor(warps / std::max<std::size_t>(small.latencies.statements.size(), 2));
    keep(small.latencies.blocks, small.latencies.cycles, [&](std::size_t block) { return block < timed; });

    // Checksums do not compress, so they get the smallest share.
    const std::uint64_t fold = std::bit_ceil(divideUp(recording.checksums.size(), divideUp(warps + 1, 32)));
    small.warpsPerChecksum *= fold;
    small.checksums.assign(divideUp(recording.checksums.size(), fold), {});
    for (std::size_t i = 0; i < recording.checksums.size(); ++i) {
        small.checksums[i / fold].sum += recording.checksums[i].sum;
        small.checksums[i / fold].accesses += recording.checksums[i].accesses;
    }

    std::uint64_t records = 0;
    std::erase_if(small.detail, [&](const RecordedBlock& block) {
        records += block.lanes.size() + block.accesses.size();
        return records > 2 * warps;
    });
    return small;
}

} // namespace wa
