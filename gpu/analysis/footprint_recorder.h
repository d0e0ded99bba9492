#pragma once

#include "gpu/analysis/block_set.h"
#include "gpu/analysis/footprint_cells.h"
#include "gpu/launch/sparse_array.h"
#include "gpu/sim/memory.h"
#include "gpu/sim/observer.h"

namespace wa {

/// One core's share of a footprint. After absorb() and finish() it is the whole.
class FootprintRecorder final : public Footprint {
public:
    /// It shows the sites in `only`, or all if that is empty.
    FootprintRecorder(std::shared_ptr<const sim::Memory> memory, const Launch& launch, BlockSet blocks,
                      std::span<const SiteId> only);

    void beginBlock(std::uint64_t block);
    /// `access` numbers the access in the source, densely.
    void record(const sim::Request& request, const Site& site, std::uint32_t access);
    void mark(std::uint32_t warp, LaneMask lanes);

    /// Empties `other`.
    void absorb(FootprintRecorder& other);
    /// With the blocks that ran, which are those given at the start, or the lowest of them.
    void finish(BlockSet blocks) { m_blocks = std::move(blocks); }

    Touch at(BufferId buffer, std::uint64_t element) const override;
    std::optional<LaneMask> activeLanes(WarpId warp) const override;

private:
    using Cells = SparseArray<std::uint64_t>;
    struct Activity {
        LaneMask accessed, marked;
    };
    /// Neighbouring lanes on neighbouring elements, each with the same number of higher lanes beside it.
    struct Run {
        std::int32_t element = 0; ///< from the first active lane's
        std::uint32_t length = 0;
        std::uint64_t added = 0; ///< to the cell of lane 0, for the run's first lane and its count
    };
    /// A site mostly repeats its pattern. The runs are found when it first does.
    struct Memo {
        std::uint64_t pattern = 0;
        std::vector<Run> runs;
    };

    static std::vector<Run> runsOf(const sim::Part& part, int shift);
    void record(const sim::Request& request, const sim::Part& part, unsigned bytes, std::uint64_t laneZero);
    void addRun(Cells& cells, std::uint64_t element, std::uint64_t length, std::uint64_t first) const;

    std::shared_ptr<const sim::Memory> m_memory;
    const touch::Functions& m_functions = touch::functions();
    std::uint64_t m_threadsPerBlock, m_warpsPerBlock;
    Launch m_launch;
    BlockSet m_blocks;
    std::vector<bool> m_shown;
    std::vector<Memo> m_memos; ///< by site
    std::vector<std::unique_ptr<Cells>> m_cells;
    SparseArray<Activity> m_activity;
    bool m_anyAccess = false, m_anyMark = false;
    std::vector<std::uint32_t> m_passes; ///< by access, then by warp
    std::uint64_t m_position = 0;        ///< of the block, in m_blocks
};

} // namespace wa
