#pragma once

#include "gpu/analysis/prediction.h"
#include "gpu/record/recording.h"

namespace wa {

enum class Match : std::uint8_t {
    Same,
    Different,
    /// The checksum that covers the thread differs, and its block has no detail to say which thread is to
    /// blame.
    Suspect,
};

/// One thread's access whose buffer or offset differs, or that only one side has.
struct Mismatch {
    struct Place {
        BufferId buffer = kNoBuffer;
        std::int64_t offset = 0; ///< bytes
    };
    ThreadId thread;
    int line = 0;
    /// Both are absent if the thread never ran, or ran in another lane.
    std::optional<Place> predicted, recorded;
    std::string message; ///< one sentence
};

/// A recording laid over the prediction of the same job. Its look-ups are quick enough for each pixel.
struct GpuComparison {
    std::shared_ptr<const Recording> recording;

    std::uint64_t accessesCompared = 0; ///< threads' accesses, over the whole launch
    std::uint64_t accessesInDetail = 0; ///< those compared one by one; the rest by checksum
    /// Each differing checksum that the detail does not explain counts as one.
    std::uint64_t mismatches = 0;
    std::vector<Mismatch> listed;                ///< the first few
    std::vector<ThreadId> differentThreads;      ///< ascending
    std::vector<std::uint64_t> suspectChecksums; ///< ascending
    std::vector<int> orderDependentLines;        ///< their accesses are not compared
    /// For each of the job's sites, a position in Latencies::statements.
    std::vector<std::optional<std::uint32_t>> loadOfSite;

    Match match(ThreadId thread) const;
    /// The worst of its threads.
    Match match(WarpId warp) const;
    /// Measured cycles of one load, averaged over the warp's requests.
    std::optional<std::uint32_t> cycles(WarpId warp, SiteId site) const;
    /// Averaged over the sites of an access, or with none, over all the warp's loads.
    std::optional<std::uint32_t> cycles(WarpId warp, std::span<const SiteId> sites = {}) const;
    /// Exactly what was compared and how it came out, in one to three sentences.
    std::string summary() const;
};

/// The recording must match the job. It runs the job in the simulator again. Throws Cancelled.
GpuComparison compare(const Job& job, std::shared_ptr<const Recording> recording, std::stop_token stop = {});

} // namespace wa
