#include "gpu/launch/limits.h"

#include "gpu/launch/arithmetic.h"

#include <fmt/core.h>

#include <algorithm>

namespace wa {
namespace {

void addSentence(std::string& text, const std::string& sentence) {
    text += text.empty() ? sentence : " " + sentence;
}

void checkAxes(std::string& reason, const char* name, const Dim3& dim, const Dim3& limit) {
    for (int axis = 0; axis < 3; ++axis) {
        if (dim[axis] == 0)
            addSentence(reason, fmt::format("{}.{} is 0; it must be at least 1.", name, "xyz"[axis]));
        else if (dim[axis] > limit[axis])
            addSentence(reason, fmt::format("{}.{} is {}; the limit is {}.", name, "xyz"[axis], dim[axis],
                                            limit[axis]));
    }
}

/// Shrinks the block and grows the grid to match. x shrinks last, since it is what keeps a warp in one row.
Launch nearestValid(const Launch& launch) {
    Launch nearest = launch;
    Dim3 size;
    for (int axis = 0; axis < 3; ++axis) {
        size[axis] = saturatingProduct(std::max<std::uint64_t>(launch.grid[axis], 1),
                                       std::max<std::uint64_t>(launch.block[axis], 1));
        nearest.block[axis] = std::clamp<std::uint64_t>(launch.block[axis], 1, kMaxBlock[axis]);
    }
    Dim3& block = nearest.block;
    while (block.volume() > kMaxThreadsPerBlock) {
        std::uint64_t& other = block.z >= block.y ? block.z : block.y;
        std::uint64_t& longest = block.x > std::max<std::uint64_t>(other, kWarpSize) ? block.x : other;
        longest = std::bit_floor(longest - 1);
    }
    for (int axis = 0; axis < 3; ++axis) {
        // A grid that is too long can still cover its threads if the block has room to grow.
        const std::uint64_t others = block.volume() / block[axis];
        const std::uint64_t room = std::min(kMaxBlock[axis], kMaxThreadsPerBlock / others);
        const std::uint64_t needed = divideUp(size[axis], kMaxGrid[axis]);
        if (needed > block[axis] && needed <= room)
            block[axis] = needed;
        nearest.grid[axis] = std::min(divideUp(size[axis], block[axis]), kMaxGrid[axis]);
    }
    return nearest;
}

} // namespace

std::optional<InvalidLaunch> checkLimits(const Launch& launch, std::uint64_t staticSharedBytes) {
    std::string reason;
    if (launch.threadsPerBlock() > kMaxThreadsPerBlock)
        addSentence(reason, fmt::format("Block {} has {} threads; the limit is {}.",
                                        toString(launch.block, launch.block.rank()),
                                        launch.threadsPerBlock() == UINT64_MAX
                                            ? "far too many"
                                            : std::to_string(launch.threadsPerBlock()),
                                        kMaxThreadsPerBlock));
    // The limits on x and y are those on the whole block, which is already named.
    checkAxes(reason, "blockDim", launch.block, {UINT64_MAX, UINT64_MAX, kMaxBlock.z});
    checkAxes(reason, "gridDim", launch.grid, kMaxGrid);
    const std::uint64_t sharedRoom = kMaxSharedBytes - std::min(staticSharedBytes, kMaxSharedBytes);
    if (launch.sharedBytes > sharedRoom || staticSharedBytes > kMaxSharedBytes)
        addSentence(reason,
                    fmt::format("A block asks for {} bytes of static and {} of dynamic shared memory; "
                                "the limit is {} together.",
                                staticSharedBytes, launch.sharedBytes, kMaxSharedBytes));
    if (reason.empty())
        return std::nullopt;
    Launch nearest = nearestValid(launch);
    nearest.sharedBytes = std::min(launch.sharedBytes, sharedRoom);
    return InvalidLaunch{reason, nearest};
}

} // namespace wa
