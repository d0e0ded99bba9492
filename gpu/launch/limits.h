#pragma once

#include "gpu/launch/launch.h"

#include <optional>

namespace wa {

inline constexpr std::uint64_t kMaxThreadsPerBlock = 1024;
inline constexpr Dim3 kMaxBlock{1024, 1024, 64};
inline constexpr Dim3 kMaxGrid{2147483647, 65535, 65535};
/// Static plus dynamic, on compute capability 9.0, for a kernel that opts in.
inline constexpr std::uint64_t kMaxSharedBytes = 232448;

struct InvalidLaunch {
    std::string reason; ///< a sentence for each limit that is broken
    Launch nearest;     ///< valid, and covering the same threads where the limits allow
};

/// Nothing if CUDA accepts the launch.
std::optional<InvalidLaunch> checkLimits(const Launch& launch, std::uint64_t staticSharedBytes = 0);

} // namespace wa
