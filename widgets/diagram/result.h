#pragma once

#include "gpu/analysis/trace.h"
#include "gpu/source/prepare.h"
#include "widgets/diagram/block_window.h"

namespace wa {

struct GpuComparison;
struct SweepPoint;

struct Sweep {
    std::string name; ///< of the value that varies; empty for the block shape
    std::shared_ptr<const std::vector<SweepPoint>> points;
};

using BlockTraces = std::map<std::uint64_t, std::shared_ptr<const BlockTrace>>;

/// Everything that diagrams draw. Any part may be missing: a launch alone gives threads and warps.
/// It is shared as const. To add to one, copy it, which is cheap.
struct Result {
    Input input;
    Prepared prepared;
    /// Made with PredictOptions::footprint. One that is not complete is drawn as partial.
    std::shared_ptr<const Prediction> prediction;
    BlockTraces traces;         ///< by block; see withDetail()
    BlockTraces variableTraces; ///< of the written build, with the registers of Prepared::variables
    std::shared_ptr<const GpuComparison> comparison; ///< a recording, laid over the prediction
    Sweep sweep;
    bool stale = false; ///< the input has changed since

    const Launch* launch() const;
    const Job* job() const { return prepared.job ? &*prepared.job : nullptr; }
    /// Each of these is null if there is no such thing, so a selection may outlive its result.
    const BlockTrace* trace(std::uint64_t block) const;
    const Buffer* buffer(BufferId id) const;
    const Access* access(std::optional<AccessId> id) const;
    const Finding* finding(std::optional<std::size_t> index) const;
};
using ResultPtr = std::shared_ptr<const Result>;

/// "sectors", "wavefronts" or "addresses".
const char* costUnit(Space space);
/// Of the first word that a lane asks for in shared memory.
unsigned bankOf(const Step& step, unsigned lane);

/// Blocks that a diagram needs replayed, the most urgent first.
struct Wanted {
    std::vector<std::uint64_t> traces, variables;
    /// What is on screen, if that is not the whole launch. A slow launch shows those blocks first.
    std::optional<BlockWindow> window;

    bool empty() const { return traces.empty() && variables.empty(); }
    void add(const Wanted& more);
    bool operator==(const Wanted&) const = default;
};

/// Replays what `result` lacks of `wanted`, and gives a result that has it; the same one if nothing was
/// lacking. Traces that are not wanted may be dropped, to bound memory. Slow: not for the window's thread.
/// Throws Cancelled.
ResultPtr withDetail(const ResultPtr& result, const Wanted& wanted, std::stop_token stop = {});

/// The part of `wanted` that withDetail() would replay.
Wanted lacking(const Result& result, const Wanted& wanted);

} // namespace wa
