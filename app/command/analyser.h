#pragma once

#include "app/command/command_line.h"
#include "gpu/record/record.h"
#include "widgets/diagram/result.h"

namespace wa {

class WorkerClient;

/// The code has errors. The message is the diagnostics, each a line that starts with its place.
struct CodeError : std::runtime_error {
    using runtime_error::runtime_error;
};

/// Takes stages through the pipeline for a command, on a GPU too if its options ask for one.
/// Its functions throw CodeError, InputError and GpuError.
class Analyser {
public:
    explicit Analyser(const CommandLine& line);
    ~Analyser();

    /// Gives a result with a job, and prints the compiler's warnings.
    Result prepare(const Input& input);
    /// Adds the prediction.
    void predict(Result& result, PredictOptions options = {});
    /// Lays a new run on the GPU over the prediction or, with no GPU asked for, any of `saved` that matches.
    void record(Result& result, const ViewState& state,
                std::span<const std::shared_ptr<const Recording>> saved);

    /// Threads and warps alone, if there is no NVRTC to give more. It says so on standard error.
    std::optional<Result> layoutWithoutNvrtc(const Input& input);

    /// `input`, compiled for the GPU that it will run on, if that is older than the default target.
    Input forDevice(Input input);
    WorkerClient& compiler() { return *m_compiler; }
    Preparer& preparer() { return m_preparer; }
    /// Null unless a GPU was asked for.
    Gpu* gpu();
    const DeviceInfo& device();
    RecordOptions recordOptions() const;

private:
    const CommandLine& m_line;
    std::unique_ptr<WorkerClient> m_compiler, m_remote;
    Preparer m_preparer;
    std::optional<DeviceInfo> m_device;
};

} // namespace wa
