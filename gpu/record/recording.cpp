#include "gpu/record/recording.h"

#include <algorithm>
#include <fmt/core.h>

namespace wa {
namespace {

std::optional<std::size_t> positionOf(const std::vector<std::uint64_t>& blocks, std::uint64_t block) {
    if (block < blocks.size() && blocks[block] == block)
        return block;
    const auto found = std::ranges::lower_bound(blocks, block);
    if (found == blocks.end() || *found != block)
        return std::nullopt;
    return found - blocks.begin();
}

} // namespace

const WarpSpan* Recording::spanOf(WarpId warp) const {
    const auto position = positionOf(timeline.blocks, warp.block);
    if (!position || warp.warp >= launch.warpsPerBlock())
        return nullptr;
    const WarpSpan& span = timeline.warps[*position * launch.warpsPerBlock() + warp.warp];
    return span.sm != WarpSpan::kNoSm ? &span : nullptr;
}

std::span<const std::uint32_t> Recording::cyclesOf(WarpId warp) const {
    const auto position = positionOf(latencies.blocks, warp.block);
    if (!position || warp.warp >= launch.warpsPerBlock())
        return {};
    const std::size_t loads = latencies.statements.size();
    return std::span(latencies.cycles)
        .subspan((*position * launch.warpsPerBlock() + warp.warp) * loads, loads);
}

const RecordedBlock* Recording::detailOf(std::uint64_t block) const {
    const auto found = std::ranges::lower_bound(detail, block, {}, &RecordedBlock::block);
    return found != detail.end() && found->block == block ? &*found : nullptr;
}

std::string Recording::label() const {
    return fmt::format("{}, driver for {}, {}", device.name, device.driver, date);
}

} // namespace wa
