#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace wa {

inline constexpr unsigned kPageShift = 14;
inline constexpr std::size_t kPageBytes = std::size_t{1} << kPageShift;

/// The most that one run may commit, for buffers and for what is known about them.
inline constexpr std::uint64_t kMaxCommittedBytes = std::uint64_t{8} << 30;

/// The memory that the arrays of one run share. Safe to share between threads.
class Budget {
public:
    /// Whole pages are fastest, and wasteful if little of each is touched. So only this many bytes of them
    /// are made on trust.
    static constexpr std::uint64_t kTrustedBytes = std::uint64_t{48} << 20;
    /// Past this many bytes of whole pages that can be packed, the oldest are.
    static constexpr std::uint64_t kUnpackedBytes = std::uint64_t{48} << 20;

    explicit Budget(std::uint64_t trustedBytes = kTrustedBytes, std::uint64_t unpackedBytes = kUnpackedBytes)
        : m_trust(trustedBytes), m_unpackedLimit(unpackedBytes) {}

    /// Whether one more whole page may be made on trust.
    bool trustPage();

    /// Throws InputError past the limit.
    void commit(std::uint64_t bytes);
    void release(std::uint64_t bytes) { m_committed -= bytes; }
    std::uint64_t committed() const { return m_committed; }

    void countUnpacked(std::int64_t pages) { m_unpacked += static_cast<std::uint64_t>(pages) * kPageBytes; }
    bool wantsPacking() const { return m_unpacked > m_unpackedLimit; }

private:
    const std::uint64_t m_trust, m_unpackedLimit;
    std::atomic<std::uint64_t> m_trusted = 0;
    /// Apart from the above, which every access to a thin page reads.
    alignas(64) std::atomic<std::uint64_t> m_committed = 0;
    std::atomic<std::uint64_t> m_unpacked = 0;
};

} // namespace wa
