#include "gpu/worker/context.h"

#include <algorithm>
#include <chrono>
#include <fmt/core.h>
#include <thread>

namespace wa {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* kTools = R"(
.version 6.3
.target sm_75
.address_size 64

.visible .entry nothing() { ret; }

// Each thread reads one sector. The store never happens, since the memory is zero, but keeps the load.
.visible .entry sweep(.param .u64 base) {
    .reg .b32 %block, %thread, %value; .reg .b64 %at; .reg .pred %p;
    ld.param.u64 %at, [base];
    mov.u32 %block, %ctaid.x; mov.u32 %thread, %tid.x;
    mad.wide.u32 %at, %block, 8192, %at; mad.wide.u32 %at, %thread, 32, %at;
    ld.global.cg.u32 %value, [%at];
    setp.ne.u32 %p, %value, 0;
    @%p st.global.u32 [%at], 0;
    ret;
}

// The smallest step that the timer takes in 16 changes, or in a bounded number of reads.
.visible .entry timerStep(.param .u64 result) {
    .reg .b32 %last, %now, %step, %least, %reads, %changes; .reg .b64 %at; .reg .pred %p;
    mov.u32 %least, 0xffffffff; mov.u32 %reads, 0; mov.u32 %changes, 0;
    mov.u32 %last, %globaltimer_lo;
again:
    mov.u32 %now, %globaltimer_lo;
    sub.u32 %step, %now, %last; mov.u32 %last, %now;
    setp.ne.u32 %p, %step, 0;
    @%p min.u32 %least, %least, %step;
    @%p add.u32 %changes, %changes, 1;
    add.u32 %reads, %reads, 1;
    setp.lt.u32 %p, %changes, 16; setp.lt.and.u32 %p, %reads, 100000, %p;
    @%p bra again;
    ld.param.u64 %at, [result];
    st.global.u32 [%at], %least;
    ret;
}
)";
constexpr std::uint64_t kSweepBlockThreads = 256, kSweepBlockBytes = 8192;
constexpr double kToolSeconds = 10;

double megabytes(std::uint64_t bytes) {
    return static_cast<double>(bytes) / (1 << 20);
}

} // namespace

Context::Context(const Driver& driver, std::uint32_t device, std::uint64_t l2Bytes)
    : m_driver(driver), m_sweepBytes((2 * l2Bytes / kSweepBlockBytes + 1) * kSweepBlockBytes) {
    driver.check(driver.cuDeviceGet(&m_device, static_cast<int>(device)));
    driver.check(driver.cuDevicePrimaryCtxRetain(&m_context, m_device), "The GPU could not be opened");
    driver.check(driver.cuCtxSetCurrent(m_context));
    for (CUevent* event : {&m_start, &m_end})
        driver.check(driver.cuEventCreate(event, CU_EVENT_DEFAULT));
    m_tools = assemble(kTools, 0);
    measureBaseline();
}

Context::~Context() {
    m_sweep = {};
    m_tools.reset();
    m_driver.cuDevicePrimaryCtxRelease(m_device);
}

void Context::measureBaseline() {
    const auto median = [this](std::size_t times, const std::function<void()>& work) {
        std::vector<double> microseconds(times);
        std::ranges::generate(microseconds, [&] { return time(work, kToolSeconds); });
        std::ranges::sort(microseconds);
        return microseconds[times / 2];
    };
    std::size_t free = 0, total = 0;
    m_driver.check(m_driver.cuMemGetInfo(&free, &total));
    // Far larger than the L2 cache, and long enough to hide the launch.
    const std::uint64_t bytes = std::min<std::uint64_t>(free / 4, 1 << 30) & ~std::uint64_t{0xfffff};
    if (bytes >= 2 * m_sweepBytes) {
        const DeviceMemory from = allocate(bytes), to = allocate(bytes);
        const double microseconds =
            median(5, [&] { m_driver.check(m_driver.cuMemcpyDtoD(to.address, from.address, bytes)); });
        m_baseline.copyBytesPerSecond = 2e6 * static_cast<double>(bytes) / microseconds;
    }
    CUfunction nothing = function(m_tools, "nothing");
    m_baseline.launchMicroseconds = median(31, [&] { launch(nothing, {}, nullptr); });

    DeviceMemory step = allocate(sizeof m_baseline.timerStepNanoseconds);
    void* argument = &step.address;
    launch(function(m_tools, "timerStep"), {}, &argument);
    m_driver.check(m_driver.cuMemcpyDtoH(&m_baseline.timerStepNanoseconds, step.address,
                                         sizeof m_baseline.timerStepNanoseconds));
}

DeviceMemory Context::allocate(std::uint64_t bytes) const {
    CUdeviceptr address = 0;
    const CUresult result = m_driver.cuMemAlloc(&address, std::max<std::uint64_t>(bytes, 1));
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        std::size_t free = 0, total = 0;
        m_driver.cuMemGetInfo(&free, &total);
        throw GpuError(
            fmt::format("The GPU has too little memory: another {:.0f} MiB were needed, and {:.0f} of "
                        "its {:.0f} MiB were free.",
                        megabytes(bytes), megabytes(free), megabytes(total)));
    }
    m_driver.check(result);
    return {address, {nullptr, [&driver = m_driver, address](void*) { driver.cuMemFree(address); }}};
}

DeviceModule Context::assemble(const std::string& ptx, std::uint32_t maxRegisters) const {
    m_driver.check(m_driver.cuCtxSetCurrent(m_context));
    std::string log(4096, 0);
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                              CU_JIT_MAX_REGISTERS};
    void* values[] = {log.data(), reinterpret_cast<void*>(log.size() - 1),
                      reinterpret_cast<void*>(std::uintptr_t{maxRegisters})};
    CUmodule module = nullptr;
    const CUresult result =
        m_driver.cuModuleLoadDataEx(&module, ptx.c_str(), maxRegisters != 0 ? 3 : 2, options, values);
    log.resize(log.find_first_of(std::string_view("\n\0", 2)));
    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        throw GpuError(
            fmt::format("The NVIDIA driver supports {}, which is older than the compiler that made "
                        "this PTX. Update the driver, or set WARPATLAS_CUDA to an older toolkit.",
                        m_driver.version));
    if (result != CUDA_SUCCESS && !log.empty())
        throw GpuError(fmt::format("The driver could not assemble the kernel: {}", log));
    m_driver.check(result, "The driver could not assemble the kernel");
    return {module, m_driver.cuModuleUnload};
}

CUfunction Context::function(const DeviceModule& module, const char* name) const {
    CUfunction function = nullptr;
    m_driver.check(m_driver.cuModuleGetFunction(&function, module.get(), name), "The kernel was not found");
    return function;
}

void Context::launch(CUfunction function, const Launch& launch, void** arguments) const {
    const auto narrow = [](std::uint64_t number) { return static_cast<unsigned>(number); };
    const CUresult result =
        m_driver.cuLaunchKernel(function, narrow(launch.grid.x), narrow(launch.grid.y), narrow(launch.grid.z),
                                narrow(launch.block.x), narrow(launch.block.y), narrow(launch.block.z),
                                narrow(launch.sharedBytes), nullptr, arguments, nullptr);
    if (result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
        throw GpuError(
            "The GPU refused the launch: a block of this size needs more registers than an SM has.");
    m_driver.check(result, "The GPU refused the launch");
}

double Context::time(const std::function<void()>& work, double limitSeconds) const {
    m_driver.check(m_driver.cuStreamSynchronize(nullptr));
    m_driver.check(m_driver.cuEventRecord(m_start, nullptr));
    work();
    CUresult state = m_driver.cuEventRecord(m_end, nullptr);
    const auto started = Clock::now();
    // The driver has no wait with a time limit.
    while ((state == CUDA_SUCCESS || state == CUDA_ERROR_NOT_READY) &&
           (state = m_driver.cuEventQuery(m_end)) == CUDA_ERROR_NOT_READY) {
        const std::chrono::duration<double> waited = Clock::now() - started;
        if (waited.count() > limitSeconds)
            throw GpuError(fmt::format("The kernel ran on the GPU for more than {:g} s, and was stopped.",
                                       limitSeconds));
        if (waited > std::chrono::milliseconds(5))
            std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    m_driver.check(state, "The kernel faulted on the GPU");
    float milliseconds = 0;
    m_driver.check(m_driver.cuEventElapsedTime(&milliseconds, m_start, m_end));
    return 1000.0 * milliseconds;
}

void Context::emptyCaches() {
    if (m_sweep.address == 0) {
        m_sweep = allocate(m_sweepBytes);
        m_driver.check(m_driver.cuMemsetD8(m_sweep.address, 0, m_sweepBytes));
    }
    void* argument = &m_sweep.address;
    launch(function(m_tools, "sweep"), {{m_sweepBytes / kSweepBlockBytes}, {kSweepBlockThreads}}, &argument);
}

} // namespace wa
