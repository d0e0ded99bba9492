#pragma once

#include "widgets/diagram/result.h"
#include "widgets/diagram/theme.h"

namespace wa {

/// A row of the table that compares two results.
struct Difference {
    QString what, before, after;
    QString change; ///< "8× fewer", "gone"; empty if there is none, or if a side is partial
    Tone tone = Tone::Plain;
};

/// Counts that either result has, then findings, then measured times.
std::vector<Difference> differences(const Result& before, const Result& after);

} // namespace wa
