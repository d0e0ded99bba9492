#pragma once

#include "gpu/record/gpu.h"
#include "gpu/worker/driver.h"

#include <functional>
#include <memory>

namespace wa {

/// Frees itself.
struct DeviceMemory {
    CUdeviceptr address = 0;
    std::shared_ptr<void> owner;
};
using DeviceModule = std::shared_ptr<CUmod_st>;

/// One GPU's primary context, and the things that are done in it. Every call throws GpuError.
class Context {
public:
    Context(const Driver& driver, std::uint32_t device, std::uint64_t l2Bytes);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    const Baseline& baseline() const { return m_baseline; }
    DeviceMemory allocate(std::uint64_t bytes) const;
    /// Several threads may assemble at once.
    DeviceModule assemble(const std::string& ptx, std::uint32_t maxRegisters) const;
    CUfunction function(const DeviceModule& module, const char* name) const;
    /// Queues a launch.
    void launch(CUfunction function, const Launch& launch, void** arguments) const;
    /// The microseconds between CUDA events around what `work` queues, on an idle GPU.
    double time(const std::function<void()>& work, double limitSeconds) const;
    /// Fills the L2 cache with clean lines of other memory.
    void emptyCaches();

private:
    void measureBaseline();

    const Driver& m_driver;
    std::uint64_t m_sweepBytes;
    CUdevice m_device = 0;
    CUcontext m_context = nullptr;
    CUevent m_start = nullptr, m_end = nullptr;
    DeviceModule m_tools;
    DeviceMemory m_sweep;
    Baseline m_baseline;
};

} // namespace wa
