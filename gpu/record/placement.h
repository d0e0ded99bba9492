#pragma once

#include "gpu/analysis/prediction.h"
#include "gpu/record/gpu.h"

#include <cstring>

namespace wa {

/// Of all the buffers that are not zeros.
inline constexpr std::uint64_t kMaxSentBytes = std::uint64_t{4} << 30;

/// A job's buffers on a GPU: one region for each, and after them the probes' output.
class Placement {
public:
    /// Real addresses, or the simulator's, which only a guarded kernel can use.
    enum class Addresses : std::uint8_t { Real, Simulated };

    /// Throws GpuError if there is too much to send.
    Placement(const Job& job, const Prediction& prediction);

    const Job& job() const { return m_job; }
    /// Where the simulator puts the buffers and variables.
    const sim::Memory& layout() const { return *m_layout; }
    /// The bytes of each buffer. One with no size has those that the simulator touched.
    const std::vector<std::uint64_t>& extents() const { return m_extents; }

    /// Allocates the buffers and sends their contents.
    Baseline send(Gpu& gpu, std::uint32_t device, const std::stop_token& stop) const;
    /// The kernel as it is.
    Pass plainPass(Addresses addresses = Addresses::Real) const;
    /// The kernel with probes, which find their output through kOutputSymbol.
    Pass probedPass(std::string ptx, std::uint64_t outputBytes, Addresses addresses = Addresses::Real) const;

private:
    const Job& m_job;
    std::shared_ptr<const sim::Memory> m_layout;
    std::vector<std::uint64_t> m_extents;
    std::vector<Region> m_regions;
};

/// Calls `take(offset, bytes)` with a buffer's initial contents, a piece at a time.
void readInPieces(const Buffer& buffer, std::uint64_t extent,
                  const std::function<void(std::uint64_t, Bytes&)>& take);

/// Item `index` of an array in a pass's output. Throws GpuError if the worker sent too little.
template <class Item>
Item itemOf(std::span<const std::byte> output, std::uint64_t index) {
    if (index >= output.size() / sizeof(Item))
        throw GpuError("The worker sent back less than the probes recorded.");
    Item item;
    std::memcpy(&item, output.data() + index * sizeof(Item), sizeof(Item));
    return item;
}

} // namespace wa
