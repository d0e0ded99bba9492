#pragma once

#include "gpu/analysis/prediction.h"
#include "gpu/record/recording.h"

namespace wa {

/// A measured kernel time, put in proportion.
struct TimingReport {
    KernelTime time;
    double floorMicroseconds = 0; ///< the same events around an empty kernel
    /// The global bytes that the kernel asks for (its ideal sectors), over the median.
    double bytesPerSecond = 0;
    double copyBytesPerSecond = 0; ///< 0 if it was not measured
    /// So near the floor that a difference from another kernel means nothing.
    bool tooShort = false;
    /// If too short: about how many times the blocks, and the data, would be long enough. A power of two.
    std::uint64_t growth = 1;
    /// The time and its spread; the bandwidth, if any; and any caveats. Each is a sentence or two.
    std::vector<std::string> sentences;
};

/// Nothing if the recording has no kernel time.
std::optional<TimingReport> reportTiming(const Recording& recording, const Prediction& prediction);

/// "5.1 µs", "2.31 ms"
std::string formatMicroseconds(double microseconds);

} // namespace wa
