// Whole launches with every check on. Buffers are filled and kernels compiled before the clock starts.
#include "gpu/launch/error.h"
#include "tests/engine/scenario.h"

#include <QCoreApplication>
#include <benchmark/benchmark.h>

#include <fstream>
#include <mutex>
#include <sstream>

namespace {

using namespace wa;

struct Case {
    const char *name, *settings;
};
constexpr Case kCases[] = {
    {"saxpy", "grid=4096 block=256 n=1048576 a=2 x[]=1048576:i y[]=1048576:1"},
    {"transpose", "grid=32,32 block=32,8 n=1024 in[]=1024x1024:i out[]=1024x1024"},
    {"matmul", "grid=16,16 block=16,16 n=256 a[]=256x256:i b[]=256x256:1 c[]=256x256"},
    {"stencil", "grid=32,128 block=32,8 n=1024 in[]=1024x1024:i out[]=1024x1024"},
    {"reduce", "grid=4096 block=256 in[]=1048576:1 out[]=4096"},
    {"gather", "grid=4096 block=256 n=1048576 in[]=1048576:i out[]=1048576"},
    {"layout", "grid=4096 block=256 c=24 h=37 w=41 n=1019424 in[]=1019424:i out[]=1019424"},
    {"tiled", "grid=16,16 block=16,16 n=256 a[]=256x256:i b[]=256x256:1 c[]=256x256"},
    {"interleaved", "grid=4096 block=256 in[]=1048576:1 out[]=1"},
    {"histogram", "grid=4096 block=256 in[]=1048576:1 out[]=256"},
};

/// Read once, since loading NVRTC changes the current folder.
const std::string& kernels() {
    static const std::string code = (std::ostringstream() << std::ifstream("bench/kernels.cu").rdbuf()).str();
    return code;
}

void launch(benchmark::State& state, const std::string& kernel, const std::string& settings, Build build,
            const PredictOptions& options) {
    const Job job = test::jobOf(test::inputOf(kernels(), "kernel=" + kernel + " " + settings, build));
    if (predict(job).hasErrors())
        return state.SkipWithError("the kernel has errors");
    for ([[maybe_unused]] const auto pass : state)
        benchmark::DoNotOptimize(predict(job, options));
    state.counters["threads"] = static_cast<double>(job.launch.threads());
}

/// From the request to stop until the cores and the memory are free.
void cancel(benchmark::State& state) {
    const Job job =
        test::jobOf(test::inputOf(kernels(), "kernel=saxpy grid=1048576 block=256 n=268435456 a=2"));
    for ([[maybe_unused]] const auto pass : state) {
        std::stop_source stop;
        std::once_flag once;
        std::chrono::steady_clock::time_point asked;
        const auto progress = [&](double share) {
            if (share > 0.25)
                std::call_once(once, [&] {
                    asked = std::chrono::steady_clock::now();
                    stop.request_stop();
                });
        };
        try {
            predict(job, {.footprint = true, .stop = stop.get_token(), .progress = progress});
            state.SkipWithError("the launch was not cancelled");
        } catch (const Cancelled&) {
            state.SetIterationTime(
                std::chrono::duration<double>(std::chrono::steady_clock::now() - asked).count());
        }
    }
}

void add(const std::string& name, const Case& kernel, Build build, const PredictOptions& options) {
    benchmark::RegisterBenchmark((kernel.name + name).c_str(), launch, kernel.name, kernel.settings, build,
                                 options)
        ->Unit(benchmark::kMillisecond)
        ->MeasureProcessCPUTime()
        ->UseRealTime()
        ->MinTime(0.1)
        ->Repetitions(9)
        ->ReportAggregatesOnly();
}

} // namespace

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    benchmark::Initialize(&argc, argv);
    for (const Case& kernel : kCases) {
        add("/compiled", kernel, Build::Compiled, {.cores = 1});
        add("/written", kernel, Build::Written, {.cores = 1});
        add("/two_cores", kernel, Build::Compiled, {.cores = 2});
        add("/footprint", kernel, Build::Compiled, {.footprint = true, .cores = 2});
    }
    add("/ten_times", {"saxpy", "grid=40960 block=256 n=10485760 a=2 x[]=10485760:i y[]=10485760:1"},
        Build::Compiled, {.cores = 1});
    benchmark::RegisterBenchmark("cancel", cancel)
        ->Unit(benchmark::kMillisecond)
        ->UseManualTime()
        ->Iterations(5);
    benchmark::RunSpecifiedBenchmarks();
}
