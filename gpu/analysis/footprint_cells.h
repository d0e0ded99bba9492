#pragma once

#include "gpu/analysis/footprint.h"

#include <bit>

/// What a footprint knows of one element, in 64 bits. From the top: the thread's number among those that
/// run, the pass, the count, and two flags.
namespace wa::touch {

inline constexpr std::uint64_t kRead = 1, kWritten = 2, kOnce = 4, kCountMask = Touch::kMaxCount * kOnce;
inline constexpr unsigned kPassShift = std::bit_width(kCountMask),
                          kThreadShift = kPassShift + std::bit_width(Touch::kMaxPass);

/// The lower thread keeps the element, with its earliest pass. One of the two may be empty, which wraps.
constexpr std::uint64_t combine(std::uint64_t known, std::uint64_t added) {
    const std::uint64_t owner = std::min(known - 1, added - 1) >> kPassShift << kPassShift;
    return owner | std::min((known & kCountMask) + (added & kCountMask), kCountMask) |
           ((known | added) & (kRead | kWritten));
}

/// In the widest vector instructions that this CPU has.
struct Functions {
    /// Each cell is touched by the next thread, and the first as `first` says.
    void (*addRun)(std::uint64_t* cells, std::size_t count, std::uint64_t first);
    void (*fold)(std::uint64_t* into, std::span<const std::uint64_t> from);
};

const Functions& functions();

} // namespace wa::touch
