#pragma once

#include "widgets/diagram/result.h"

namespace wa {

/// A buffer as it is drawn: the matrix or volume that it really is, where that can be told.
struct BufferShape {
    BufferId id = 0;
    std::uint64_t elements = 0;
    std::uint64_t width = 0;     ///< elements in a row; 0 for a flat buffer
    std::uint64_t plane = 0;     ///< elements in a slice; 0 for less than three dimensions
    bool inferred = false;       ///< from the accesses or the values, not declared
    std::uint64_t usedWidth = 0; ///< less than `width` if the rows end in padding
    /// Out-of-bounds accesses near enough to be drawn, in elements.
    std::uint64_t before = 0, after = 0;
    std::optional<BufferId> table; ///< that points to its rows
};

/// The buffers worth drawing, in the job's order. A row table comes with its rows, not on its own.
std::vector<BufferShape> shapesOf(const Result& result);

} // namespace wa
