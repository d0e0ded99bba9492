#pragma once

#include "gpu/launch/budget.h"

#include <utility>

namespace wa {

/// A run of pages, handed out one at a time. They hold anything until they are written.
class Slab {
public:
    /// A large slab is one huge page: a single fault, where 512 would cost more than the simulation.
    static constexpr std::size_t kLargeBytes = std::size_t{2} << 20;

    /// `bytes` is kPageBytes or kLargeBytes. Throws InputError if the machine has no more memory.
    explicit Slab(std::size_t bytes);
    Slab(const Slab&) = delete;
    Slab& operator=(const Slab&) = delete;
    ~Slab();

    bool full() const { return m_taken + kPageBytes > m_bytes; }
    /// Pages lie a little apart. Otherwise lanes whose stride is a power of two would all fight for one set
    /// of the host's cache.
    std::byte* take() { return m_memory + std::exchange(m_taken, m_taken + kPageBytes + 128); }

private:
    std::byte* m_memory = nullptr;
    std::size_t m_taken = 0, m_bytes;
};

} // namespace wa
