#pragma once

#include "gpu/sweep/sweep.h"

namespace wa {

struct Report;

std::string jsonReport(const Report& report);

/// `device` is empty if no GPU was used.
std::string sweepJson(const std::string& varied, std::span<const SweepPoint> points,
                      const std::string& device);

} // namespace wa
