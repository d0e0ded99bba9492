#pragma once

#include "widgets/diagram/lattice.h"

namespace wa {

/// A rectangle of blocks, as the threads view lays them out.
struct BlockWindow {
    Fold grid;
    Place first, last;

    /// Row by row.
    std::vector<std::uint64_t> blocks(std::uint64_t most) const {
        std::vector<std::uint64_t> found;
        for (Place at = first; at.row <= last.row && found.size() < most; ++at.row)
            for (at.column = first.column; at.column <= last.column && found.size() < most; ++at.column)
                if (const std::uint64_t block = grid.number(at); block != Fold::kNone)
                    found.push_back(block);
        return found;
    }
    bool operator==(const BlockWindow&) const = default;
};

} // namespace wa
