#pragma once

#include "gpu/sim/job.h"

namespace wa::source {

/// An expression of the position i, ready to run. Its kernel takes i from the thread's number in a 2D grid,
/// and stores 8 bytes at its thread ID in the first buffer.
class Series {
public:
    explicit Series(Job job);
    ~Series();

    const Job& job() const { return m_job; }
    /// The value at each position from `first` on. For any thread. Throws InputError if one never comes.
    std::vector<std::uint64_t> run(std::uint64_t first, std::uint64_t count) const;

private:
    class Runner;
    struct Runners;

    Job m_job;
    std::unique_ptr<Runners> m_idle;
};

} // namespace wa::source
