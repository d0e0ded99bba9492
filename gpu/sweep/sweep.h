#pragma once

#include "gpu/record/record.h"
#include "gpu/source/prepare.h"

namespace wa {

/// What to vary.
struct SweepAxis {
    /// A value's name; or empty for the block shape, where the grid follows so as to cover the same threads.
    std::string name;
    /// "32x8" or "4", as typed. Empty picks block shapes of the launch's rank, or powers of two for a value.
    std::vector<std::string> values;
};

/// Reads "block", "block=32x8,16x16", "stride=1,2,4", or ranges: "n=1..32", "n=0..64+8", "n=1..1024*2".
/// Throws InputError.
SweepAxis parseSweepAxis(std::string_view text);

struct SweepPoint {
    std::string label; ///< "32x8"
    Input input;       ///< load this to see the point
    Launch launch;
    bool predicted = false; ///< false if the point could not be analysed, or did not run to its end
    std::uint64_t sectors = 0, idealSectors = 0, wavefronts = 0, idealWavefronts = 0;
    std::optional<KernelTime> time; ///< measured; absent with no GPU
    std::string problem;            ///< an error at this point, or why it has no counts or no time
};

struct SweepOptions {
    Gpu* gpu = nullptr; ///< null gives the predicted half
    RecordOptions record;
    Missing missing = Missing::Refuse;
    std::stop_token stop;
    /// Called on the calling thread after each point, with those done and the number there will be.
    std::function<void(std::span<const SweepPoint>, std::size_t)> progress;
};

/// Throws InputError if the input itself is at fault or has no such value, GpuError and Cancelled.
std::vector<SweepPoint> sweep(const Input& input, const SweepAxis& axis, Preparer& preparer,
                              const SweepOptions& options = {});

} // namespace wa
