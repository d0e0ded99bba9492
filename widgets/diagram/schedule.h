#pragma once

#include "gpu/record/recording.h"

namespace wa {

/// A recorded timeline, sorted for drawing. Each SM has as many slots as it ever ran blocks at once, and each
/// slot holds blocks that do not overlap, in order, so that the visible ones can be found by search.
struct Schedule {
    struct Block {
        std::uint64_t start = 0, end = 0;
        std::uint32_t index = 0; ///< in Timeline::blocks
    };
    using Slot = std::vector<Block>;
    struct Sm {
        std::uint32_t number = 0;
        std::uint64_t start = 0, end = 0;
        std::vector<Slot> tracks;
    };

    std::vector<Sm> sms; ///< those that ran a block, ascending
    std::size_t mostSlots = 0, mostWaves = 0, blocks = 0;
    std::uint64_t end = 0;
    std::uint64_t tailStart = 0; ///< when the first SM finished its last block

    static Schedule of(const Recording& recording);
};

} // namespace wa
