#pragma once

#include "gpu/worker/context.h"

namespace wa {

/// This machine's GPUs, through the driver in this process. Nothing can be stopped, and after a GpuError the
/// process must end.
class LocalGpu final : public Gpu {
public:
    std::vector<DeviceInfo> devices(std::stop_token) override;
    Baseline open(std::uint32_t device, const std::vector<Region>& regions, std::stop_token) override;
    void write(std::uint32_t region, std::uint64_t offset, Bytes bytes, std::stop_token) override;
    std::vector<PassResult> launch(const std::vector<Pass>& passes, std::stop_token) override;

private:
    struct Held {
        Region region;
        DeviceMemory live;    ///< none for a variable
        DeviceMemory initial; ///< none if nothing was written
    };
    class Run;

    Driver m_driver;
    std::uint32_t m_device = 0;
    std::optional<Context> m_context;
    std::vector<Held> m_regions;
    /// Kept here and not by a Run, since freeing them would wait for a kernel that has passed its time limit.
    std::vector<DeviceModule> m_modules;
    std::vector<DeviceMemory> m_temporary;
};

} // namespace wa
