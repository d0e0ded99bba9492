#include "app/worker/worker_process.h"
#include "gpu/record/record.h"
#include "gpu/record/recording_file.h"
#include "tests/record/random_kernel.h"

#include <QCoreApplication>
#include <fmt/core.h>

namespace wa {
namespace {

constexpr const char* kUsage = R"(Runs seeded random kernels on a GPU and in the simulator, which must agree.

  random_kernels source SEED                  print one kernel
  random_kernels record FOLDER FIRST COUNT    run seeds in both builds on the GPU, save each, and check it
  random_kernels check FILE...                check the simulator against saved results, with no GPU
)";

/// False if `sampleOf` throws or its sample differs.
bool report(const std::string& path, const std::function<RandomSample()>& sampleOf) {
    std::vector<std::string> differences;
    try {
        differences = differencesFrom(sampleOf());
    } catch (const std::exception& error) {
        differences.emplace_back(error.what());
    }
    for (const std::string& difference : differences)
        fmt::print("{}: {}\n", path, difference);
    return differences.empty();
}

RandomSample record(WorkerClient& worker, std::uint32_t seed, Build build, const std::string& path) {
    RandomSample sample{randomKernel(seed)};
    const Job job = randomJob(compileRandomKernel(worker, sample.source, build));
    const Prediction prediction = predict(job);
    if (prediction.hasErrors())
        throw std::runtime_error(
            fmt::format("line {}: {}", prediction.findings[0].line, prediction.findings[0].message));
    const GpuComparison comparison = runOnGpu(worker, job, prediction);
    sample.recording =
        comparison.mismatches == 0 ? abridge(*comparison.recording, 64) : *comparison.recording;
    sample.buffers = buffersFromGpu(worker, job, prediction);
    saveSample(sample, path);
    return sample;
}

int run(const std::vector<std::string>& words) {
    const auto number = [&](std::size_t at) {
        return static_cast<std::uint32_t>(std::atoi(words[at].c_str()));
    };
    std::vector<bool> agreed;
    if (words.size() == 2 && words[0] == "source") {
        fmt::print("{}", randomKernel(number(1)));
        return EXIT_SUCCESS;
    }
    if (words.size() == 4 && words[0] == "record") {
        const auto worker = makeWorker();
        for (std::uint32_t seed = number(2); seed < number(2) + number(3); ++seed)
            for (const Build build : {Build::Compiled, Build::Written}) {
                const std::string path = fmt::format("{}/{}-{}.sample", words[1], seed, nameOf(build));
                agreed.push_back(report(path, [&] { return record(*worker, seed, build, path); }));
            }
    } else if (words.size() > 1 && words[0] == "check") {
        for (const std::string& path : std::span(words).subspan(1))
            agreed.push_back(report(path, [&] { return loadSample(path); }));
    } else {
        fmt::print(stderr, "{}", kUsage);
        return 2;
    }
    const auto differing = std::ranges::count(agreed, false);
    fmt::print("{} kernels, {} with a difference\n", agreed.size(), differing);
    return differing == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace
} // namespace wa

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    return wa::run({argv + 1, argv + argc});
}
