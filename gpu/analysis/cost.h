#pragma once

#include "gpu/launch/buffer.h"
#include "gpu/launch/launch.h"

namespace wa {

inline constexpr unsigned kSectorBytes = 32, kLineBytes = 128, kBanks = 32, kBankBytes = 4;

struct Cost {
    std::uint32_t actual = 0, ideal = 0;
    bool operator==(const Cost&) const = default;
};

/// Sectors of one global request. Each address is that of a lane's first byte.
Cost globalCost(std::span<const std::uint64_t, kWarpSize> addresses, LaneMask lanes, unsigned bytes,
                AccessKind kind);

/// Wavefronts of one shared request.
Cost sharedCost(std::span<const std::uint32_t, kWarpSize> addresses, LaneMask lanes, unsigned bytes,
                AccessKind kind);

/// The lanes that one wavefront serves.
struct Wavefront {
    unsigned phase = 0;
    LaneMask lanes = 0;
};
/// One way to serve a shared request in sharedCost().actual wavefronts.
std::vector<Wavefront> wavefrontsOf(std::span<const std::uint32_t, kWarpSize> addresses, LaneMask lanes,
                                    unsigned bytes, AccessKind kind);

} // namespace wa
