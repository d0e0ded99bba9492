#pragma once

#include "gpu/launch/launch.h"
#include "gpu/record/device.h"

#include <optional>
#include <span>
#include <stop_token>
#include <vector>

namespace wa {

using Bytes = std::vector<std::byte>;

/// Device memory that a launch uses. Every launch finds it as it was written, and zero elsewhere.
struct Region {
    std::uint64_t bytes = 0;
    /// A variable of the module, which starts as its initialiser. Empty for an allocation.
    std::string symbol;
    bool changes = true; ///< false spares restoring it between timed launches
};

/// `count` pointers from byte `at` on. Pointer n is `offset + n * stride`, plus the address of `target`.
struct Pointers {
    std::uint64_t at = 0, count = 1;
    std::optional<std::uint32_t> target; ///< a region
    std::uint64_t offset = 0, stride = 0;
};

/// Bytes that hold device addresses.
struct Linked {
    Bytes bytes;
    std::vector<Pointers> pointers;
};

/// One version of a kernel, launched once or timed.
struct Pass {
    struct Table {
        std::uint32_t region = 0;
        Pointers pointers;
    };
    struct Symbol {
        std::string name;
        Linked value;
    };
    std::string ptx, entry;
    Launch launch;
    std::uint32_t maxRegisters = 0; ///< 0 leaves it to the assembler
    std::vector<Linked> arguments;
    std::vector<Table> tables;   ///< pointers to put in regions
    std::vector<Symbol> symbols; ///< variables to set before the launch
    /// Zeroed memory for probes. As the target of a pointer, it is the region after the last.
    std::uint64_t outputBytes = 0;
    /// If not 0: the output's first 8 bytes count the records of this size that follow `outputHeadBytes`,
    /// and only those come back, less any that are all zeros.
    std::uint64_t outputRecordBytes = 0, outputHeadBytes = 0;
    /// If the output's 8 bytes at this offset are not zero, no later pass is launched.
    std::optional<std::uint64_t> alarmAt;
    std::vector<std::uint32_t> readBack; ///< regions
    std::uint32_t warmUps = 0, timings = 0;
    bool coldCaches = false;
    double timeLimitSeconds = 10; ///< for one launch
};

struct PassResult {
    Bytes output;
    std::vector<Bytes> regions;       ///< Pass::readBack
    std::vector<double> microseconds; ///< fewer than Pass::timings for a slow kernel; none after an alarm
    std::uint32_t registers = 0, staticSharedBytes = 0;
};

/// What a GPU does with no kernel of the user's.
struct Baseline {
    double launchMicroseconds = 0; ///< CUDA events around an empty kernel
    double copyBytesPerSecond = 0; ///< read plus written, device to device; 0 if there was no room to measure
    std::uint32_t timerStepNanoseconds = 0; ///< of %globaltimer
    bool operator==(const Baseline&) const = default;
};

/// The GPUs of one machine, wherever it is. Each call blocks, and throws GpuError and Cancelled.
class Gpu {
public:
    virtual ~Gpu() = default;
    /// Never empty: with no GPU it throws the reason.
    virtual std::vector<DeviceInfo> devices(std::stop_token stop) = 0;
    /// Makes a context, frees the last regions and allocates these. With none, it only warms up.
    virtual Baseline open(std::uint32_t device, const std::vector<Region>& regions, std::stop_token stop) = 0;
    virtual void write(std::uint32_t region, std::uint64_t offset, Bytes bytes, std::stop_token stop) = 0;
    virtual std::vector<PassResult> launch(const std::vector<Pass>& passes, std::stop_token stop) = 0;
};

} // namespace wa
