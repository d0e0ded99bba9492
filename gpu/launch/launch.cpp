#include "gpu/launch/launch.h"

#include "gpu/launch/arithmetic.h"

#include <fmt/core.h>

#include <algorithm>

namespace wa {

std::uint64_t Dim3::volume() const {
    return saturatingProduct(saturatingProduct(x, y), z);
}

std::string toString(const Dim3& dim, int rank) {
    if (rank <= 1)
        return std::to_string(dim.x);
    return rank == 2 ? fmt::format("({}, {})", dim.x, dim.y)
                     : fmt::format("({}, {}, {})", dim.x, dim.y, dim.z);
}

std::uint64_t Launch::threads() const {
    return saturatingProduct(blocks(), threadsPerBlock());
}

std::uint64_t Launch::warpsPerBlock() const {
    return divideUp(threadsPerBlock(), kWarpSize);
}

unsigned Launch::lastWarpLanes() const {
    const std::uint64_t count = threadsPerBlock();
    return count == 0 ? 0 : static_cast<unsigned>((count - 1) % kWarpSize + 1);
}

LaneMask Launch::lanesOf(std::uint32_t warp) const {
    const std::uint64_t first = std::uint64_t{warp} * kWarpSize, count = threadsPerBlock();
    if (first >= count)
        return 0;
    return count - first >= kWarpSize ? kAllLanes : (LaneMask{1} << (count - first)) - 1;
}

Dim3 Launch::coordinates(ThreadId thread) const {
    const Dim3 b = grid.position(thread.block), t = block.position(thread.tid);
    return {b.x * block.x + t.x, b.y * block.y + t.y, b.z * block.z + t.z};
}

std::string Launch::describe(ThreadId thread) const {
    return fmt::format("thread {} of block {}", toString(block.position(thread.tid), block.rank()),
                       toString(grid.position(thread.block), grid.rank()));
}

std::string Launch::describe(WarpId warp) const {
    return fmt::format("warp {} of block {}", warp.warp, toString(grid.position(warp.block), grid.rank()));
}

Dim3 gridCovering(const Dim3& size, const Dim3& block) {
    Dim3 grid;
    for (int axis = 0; axis < 3; ++axis)
        grid[axis] =
            std::max<std::uint64_t>(1, divideUp(size[axis], std::max<std::uint64_t>(1, block[axis])));
    return grid;
}

} // namespace wa
