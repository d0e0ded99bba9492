#pragma once

#include "gpu/analysis/cost.h"
#include "gpu/sim/memory.h"
#include "gpu/sim/observer.h"

namespace wa {

/// A lane's address as the counting rules see it: in the block's packed shared memory, or in the simulated
/// address space.
std::uint64_t placeOf(const sim::Part& part, unsigned lane, Space space, const sim::Memory& memory);

/// The kind whose counting rule applies to a site.
AccessKind servedAs(const Site& site, Space space);

Cost costOf(const sim::Request& request, const Site& site, const sim::Memory& memory);

} // namespace wa
