#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace wa {

inline constexpr unsigned kWarpSize = 32;

/// One bit for each lane of a warp, lane 0 lowest.
using LaneMask = std::uint32_t;
inline constexpr LaneMask kAllLanes = 0xffffffffU;

/// Extents, or a position within them. Wider than CUDA's, so that an invalid launch keeps what was typed.
struct Dim3 {
    std::uint64_t x = 1, y = 1, z = 1;

    /// x * y * z, saturating.
    std::uint64_t volume() const;
    /// The flat number of a position: x fastest, then y, then z.
    std::uint64_t flatten(const Dim3& at) const { return at.x + x * (at.y + y * at.z); }
    Dim3 position(std::uint64_t flat) const { return {flat % x, flat / x % y, flat / x / y}; }
    /// 1 to 3: the last axis that is longer than 1.
    int rank() const { return z != 1 ? 3 : y != 1 ? 2 : 1; }
    std::uint64_t operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    std::uint64_t& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    bool operator==(const Dim3&) const = default;
};

/// "(3, 1)": the first `rank` axes. A single axis has no brackets.
std::string toString(const Dim3& dim, int rank);

struct WarpId {
    std::uint64_t block = 0; ///< flat number in the grid
    std::uint32_t warp = 0;  ///< within the block
    auto operator<=>(const WarpId&) const = default;
};

struct ThreadId {
    std::uint64_t block = 0; ///< flat number in the grid
    std::uint32_t tid = 0;   ///< thread ID within the block

    WarpId warp() const { return {block, tid / kWarpSize}; }
    unsigned lane() const { return tid % kWarpSize; }
    auto operator<=>(const ThreadId&) const = default;
};

struct Launch {
    Dim3 grid, block;
    std::uint64_t sharedBytes = 0; ///< dynamic shared memory

    std::uint64_t blocks() const { return grid.volume(); }
    std::uint64_t threadsPerBlock() const { return block.volume(); }
    /// Saturates: the largest legal launch has about 2^73 threads.
    std::uint64_t threads() const;
    std::uint64_t warpsPerBlock() const;
    /// 1 to 32; 0 for an empty block.
    unsigned lastWarpLanes() const;
    /// The lanes of a block's warp that hold a thread.
    LaneMask lanesOf(std::uint32_t warp) const;
    /// blockIdx * blockDim + threadIdx.
    Dim3 coordinates(ThreadId thread) const;
    /// "thread (3, 1) of block (0, 2)"
    std::string describe(ThreadId thread) const;
    /// "warp 1 of block (0, 2)"
    std::string describe(WarpId warp) const;
    bool operator==(const Launch&) const = default;
};

/// The smallest grid of such blocks that has a thread for every position in `size`.
Dim3 gridCovering(const Dim3& size, const Dim3& block);

} // namespace wa
