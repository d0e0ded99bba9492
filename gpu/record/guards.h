#pragma once

#include "gpu/record/address_log.h"
#include "gpu/record/placement.h"

namespace wa {

class Rewriter;

/// Puts a guard on every access, so that one which is out of bounds or misaligned is not performed: a load
/// gives zero, as in the simulator. With a plan it also logs them all; without, `outputBytes` are for the
/// caller's own probes.
///
/// Real buffers lie side by side, where an overrun cannot be told from an access to the neighbour. So the
/// kernel is given base addresses that are far apart, and each guard turns the address that the GPU computed
/// into a buffer and an offset, and then into a real address. No predicted address takes part.
Pass guardedPass(const Placement& placement, Rewriter& rewriter, std::uint64_t outputBytes,
                 const std::optional<LogPlan>& plan);

} // namespace wa
