#pragma once

#include "gpu/record/gpu.h"
#include "gpu/source/compiler.h"

#include <memory>

namespace wa {

class Transport;
struct CompileLimits;

/// Speaks to one warpatlas-worker, which it starts at first need and again after any fault. Any thread may
/// call it, and calls take turns, so give compiling and GPU runs a client each where they may overlap.
class WorkerClient final : public Compiler, public Gpu {
public:
    explicit WorkerClient(std::unique_ptr<Transport> transport);
    ~WorkerClient() override;

    CompileResult compile(const CompileRequest& request, std::stop_token stop) override;
    CompileResult compile(const CompileRequest& request, const CompileLimits& limits, std::stop_token stop);
    /// "13.0". Throws InputError, with how to get it, if there is no NVRTC.
    std::string nvrtcVersion(std::stop_token stop = {});

    std::vector<DeviceInfo> devices(std::stop_token stop) override;
    Baseline open(std::uint32_t device, const std::vector<Region>& regions, std::stop_token stop) override;
    void write(std::uint32_t region, std::uint64_t offset, Bytes bytes, std::stop_token stop) override;
    std::vector<PassResult> launch(const std::vector<Pass>& passes, std::stop_token stop) override;

private:
    class Connection;
    std::unique_ptr<Connection> m_connection;
};

} // namespace wa
