#pragma once

#include "gpu/analysis/prediction.h"

namespace wa {

enum class View : std::uint8_t { Overview, Threads, Memory, Warp, Banks, Timeline, Sweep };
enum class ThreadColouring : std::uint8_t {
    Warp,
    Block,
    Lane,
    Sector,
    Bank,
    Activity,
    Variable,
    Duration,
    Sm,
    Latency
};
enum class MemoryColouring : std::uint8_t { Owner, Count, Pass };

struct ElementId {
    BufferId buffer = 0;
    std::int64_t element = 0;
    bool operator==(const ElementId&) const = default;
};

/// What is selected, or under the pointer. A thread implies its warp.
struct Selection {
    std::optional<WarpId> warp;
    std::optional<unsigned> lane;
    std::optional<ElementId> element;
    std::optional<AccessId> access;
    std::uint32_t pass = 0; ///< of that access
    std::optional<std::size_t> finding;
    /// While playback stands at a barrier: its position in the trace of the warp's block.
    std::optional<std::size_t> barrier;
    std::optional<std::size_t> sweepPoint;

    std::optional<ThreadId> thread() const {
        return warp && lane ? std::optional(ThreadId{warp->block, warp->warp * kWarpSize + *lane})
                            : std::nullopt;
    }
    bool operator==(const Selection&) const = default;
};

enum class Palette : std::uint8_t { Light, Dark, Greyscale };

/// The choices that decide what the diagrams show.
struct ViewState {
    Selection selection, hover;
    ThreadColouring threadColouring = ThreadColouring::Warp;
    std::string variable; ///< for ThreadColouring::Variable
    MemoryColouring memoryColouring = MemoryColouring::Owner;
    std::string buffer;        ///< show only this one; empty shows all
    bool isometric = false;    ///< 3D as a stack, not as slices
    bool hideVerdicts = false; ///< the quiz switch
    bool operator==(const ViewState&) const = default;
};

} // namespace wa
