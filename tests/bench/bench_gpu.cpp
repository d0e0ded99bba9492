#include "gpu/ptx/module.h"
#include "gpu/record/clock_probes.h"
#include "gpu/record/record.h"
#include "gpu/record/recording_file.h"
#include "gpu/worker/client.h"
#include "tests/record/jobs.h"

#include <QCoreApplication>
#include <QFile>
#include <algorithm>
#include <benchmark/benchmark.h>
#include <fmt/core.h>

namespace wa {
namespace {

/// One of the kernels that event_harness.cu times too, on 4096 x 4096 floats or the first `rows` of them.
Simulated timed(const std::string& kernel, std::int64_t rows = 4096) {
    QFile file("bench/timed_kernels.cuh");
    if (!file.open(QIODevice::ReadOnly))
        throw std::runtime_error("Run this from tests/.");
    const std::string size = fmt::format("{}x4096", rows);
    Input input = inputOf(file.readAll().toStdString(), fmt::format("128,{}", rows / 8).c_str(), "32,8",
                          {"n=4096", "in:" + size + ":i", "out:" + size + ":0"});
    input.kernel = kernel;
    return simulate(input);
}

bool skipped(benchmark::State& state) {
    try {
        sharedWorker().open(0, {}, {});
        return false;
    } catch (const GpuError& error) {
        state.SkipWithError(error.what());
        return true;
    }
}

/// Run on GPU for a million threads, with a warm worker. A new comment each time defeats the driver's cache
/// of assembled code.
void millionThreadRun(benchmark::State& state) {
    if (skipped(state))
        return;
    auto [job, prediction] = timed("copy", 256);
    const auto module = std::make_shared<ptx::Module>(*job.kernel->module);
    const auto kernel = std::make_shared<Kernel>(*job.kernel);
    kernel->module = module;
    const std::shared_ptr<const Kernel> original = std::exchange(job.kernel, kernel);
    for ([[maybe_unused]] auto iteration : state) {
        module->text += fmt::format("// {}\n", std::chrono::system_clock::now().time_since_epoch().count());
        benchmark::DoNotOptimize(runOnGpu(sharedWorker(), job, prediction));
    }
}
BENCHMARK(millionThreadRun)->Unit(benchmark::kMillisecond)->UseRealTime()->Iterations(10);

void saveAndLoadRecording(benchmark::State& state) {
    if (skipped(state))
        return;
    const auto [job, prediction] = timed("copy", 256);
    const auto recording = runOnGpu(sharedWorker(), job, prediction).recording;
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(loadRecording(saveRecording(*recording)));
    state.counters["bytes"] = static_cast<double>(saveRecording(*recording).size());
}
BENCHMARK(saveAndLoadRecording)->Unit(benchmark::kMillisecond);

/// Reports kernel time, and what the timeline's probes add to it.
void kernelTime(benchmark::State& state, const char* name) {
    if (skipped(state))
        return;
    const auto [job, prediction] = timed(name);
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(timeOnGpu(sharedWorker(), job, prediction)->median / 1e6);
    const Placement placement(job, prediction);
    placement.send(sharedWorker(), 0, {});
    std::vector<Pass> passes{placement.plainPass(), timelinePass(placement, false)};
    for (Pass& pass : passes)
        pass.warmUps = pass.timings = 41;
    std::vector<double> medians;
    for (PassResult& result : sharedWorker().launch(passes, {})) {
        std::ranges::sort(result.microseconds);
        medians.push_back(result.microseconds[result.microseconds.size() / 2]);
    }
    state.counters["timeline_percent"] = 100 * (medians[1] / medians[0] - 1);
}

} // namespace
} // namespace wa

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    for (const char* name : {"copy", "transposeNaive", "transposeTiled", "blur", "iterate"})
        benchmark::RegisterBenchmark(fmt::format("kernelTime/{}", name).c_str(), wa::kernelTime, name)
            ->Unit(benchmark::kMicrosecond)
            ->UseManualTime()
            ->Iterations(1);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
    wa::stopSharedWorker();
}
