#pragma once

#include "gpu/source/host_slice.h"

namespace wa::source {

struct Allocation {
    HostPoint at; ///< the name of the function
    Formula bytes;
    std::optional<Formula> rows;   ///< for cudaMallocPitch
    std::optional<Formula> offset; ///< in elements, where "p + n" or "&p[n]" is passed
    bool countsElements = false;   ///< `bytes` is the length of a Thrust vector
};

/// The cudaMalloc that a pointer comes from.
std::optional<Allocation> findAllocation(const Program& program, const HostPoint& point, Span pointer,
                                         const std::string& member = "");

} // namespace wa::source
