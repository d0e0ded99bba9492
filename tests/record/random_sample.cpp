#include "gpu/analysis/prediction.h"
#include "gpu/ptx/module.h"
#include "gpu/record/archive.h"
#include "gpu/record/comparison.h"
#include "gpu/record/digest.h"
#include "gpu/record/placement.h"
#include "gpu/record/recording_file.h"
#include "gpu/sim/run.h"
#include "gpu/source/compiler.h"
#include "tests/record/random_kernel.h"

#include <QFile>
#include <cmath>
#include <fmt/core.h>

namespace wa {
namespace {

constexpr std::uint64_t kMostSteps = 96;
enum : BufferId { kIn, kExact, kNear, kTotals };

/// A quarter are edge cases, half are of moderate size, and the rest are any bits.
std::uint64_t inputWord(std::uint64_t index) {
    const std::uint64_t noise = mix(index + 1), kind = index / 256, n = index % 256;
    if (kind == 0) {
        const std::uint64_t edge =
            (std::uint64_t{1} << std::array{0, 1, 5, 7, 8, 15, 16, 24, 31, 32, 53, 63}[n / 4 % 12]) -
            n / 48 % 2;
        return n % 4 == 0   ? (n >= 128 ? 0 - edge : edge)
               : n % 4 == 1 ? noise
               : n % 4 == 2 ? noise % 200 - 100
                            : noise >> (noise % 64);
    }
    const auto [exponentBits, fractionBits] =
        std::array<std::pair<int, int>, 4>{{{8, 23}, {11, 52}, {5, 10}, {8, 7}}}[kind - 1];
    const std::uint64_t top = (std::uint64_t{1} << exponentBits) - 1, one = top / 2,
                        ones = (std::uint64_t{1} << fractionBits) - 1;
    std::uint64_t exponent = n % 4 == 1 ? noise >> 53 & top : one - 6 + (noise >> 53) % 16,
                  fraction = noise & ones;
    if (n % 4 == 0) {
        exponent = std::min(top, std::array{std::uint64_t{0}, top, one, one - 1, one + 1, top - 1, one + 31,
                                            one + 63}[n / 4 % 8]);
        fraction = std::array{std::uint64_t{0}, std::uint64_t{1}, ones,
                              n / 4 % 8 == 4 ? ones / 4 + 1 : ones / 2 + 1}[n / 32 % 4];
    }
    return ((n >> 7 << exponentBits | exponent) << fractionBits) | fraction;
}

std::string stepOf(const std::string& source, std::uint64_t word) {
    const std::size_t at = source.find(fmt::format("/* step {} */", word / kRandomThreads));
    return source.substr(at, source.find('\n', at) - at);
}

bool close(double ours, double theirs, double error) {
    return ours == theirs || (std::isnan(ours) && std::isnan(theirs)) ||
           (std::isfinite(error) && std::abs(ours - theirs) <= error);
}

} // namespace

std::string compileRandomKernel(Compiler& compiler, const std::string& source, Build build) {
    const CompileResult result =
        compiler.compile({.fileName = "random.cu",
                          .source = source,
                          .options = {"-arch=compute_90", "--device-int128", "--pch", "-w",
                                      build == Build::Written ? "-G" : "-lineinfo"}},
                         {});
    if (!result.succeeded)
        throw std::runtime_error(result.log);
    return result.ptx;
}

Job randomJob(const std::string& ptx) {
    const Type word = typeOf(Scalar::U64);
    const Fill fill = [](std::uint64_t first, std::span<std::byte> to) {
        for (std::size_t at = 0; at < to.size(); at += 8)
            storeScalar(Scalar::U64, static_cast<std::int64_t>(inputWord(first + at / 8)), &to[at]);
    };
    Job job{.kernel = decodeKernel(ptx::parse(ptx, "random.cu"), "random"),
            .launch = {.block = {16, kRandomThreads / 16}},
            .buffers = {{"in", Space::Global, word, {std::uint64_t{5} * 256}, makeContents(fill)},
                        {"exact", Space::Global, word, {kMostSteps * kRandomThreads}},
                        {"near", Space::Global, word, {2 * kMostSteps * kRandomThreads}},
                        {"totals", Space::Global, typeOf(Scalar::U32), {16 + 2 * kRandomThreads}}}};
    for (const BufferId id : {kIn, kExact, kNear, kTotals})
        job.arguments.push_back({job.buffers[id].name, Bytes(8), {{0, id}}});
    declareVariables(job);
    return job;
}

std::vector<std::string> differencesFrom(const RandomSample& sample) {
    const Job job = randomJob(sample.recording.ptx);
    const auto memory = sim::run(job);
    std::vector<Bytes> ours = sample.buffers;
    for (const BufferId id : {kExact, kNear, kTotals})
        sim::read(*memory, id, 0, ours.at(id));
    std::vector<std::string> differences;
    for (std::uint64_t word = 0; word < kMostSteps * kRandomThreads; ++word) {
        const auto simulated = itemOf<std::uint64_t>(ours[kExact], word),
                   real = itemOf<std::uint64_t>(sample.buffers[kExact], word);
        if (simulated != real)
            return {fmt::format("thread {} gives {:#x}, but on the GPU {:#x}, at {}", word % kRandomThreads,
                                simulated, real, stepOf(sample.source, word))};
        const auto estimate = itemOf<double>(ours[kNear], 2 * word),
                   measured = itemOf<double>(sample.buffers[kNear], 2 * word);
        if (!close(estimate, measured, itemOf<double>(sample.buffers[kNear], 2 * word + 1)) &&
            differences.empty())
            differences.push_back(fmt::format("thread {} gives {:a}, but on the GPU {:a}, at {}",
                                              word % kRandomThreads, estimate, measured,
                                              stepOf(sample.source, word)));
    }
    if (ours[kTotals] != sample.buffers[kTotals])
        differences.emplace_back("the atomics leave other totals");
    const GpuComparison comparison = compare(job, std::make_shared<Recording>(sample.recording));
    if (comparison.mismatches != 0 || comparison.accessesCompared == 0)
        differences.push_back(comparison.listed.empty() ? comparison.summary()
                                                        : comparison.listed[0].message);
    return differences;
}

void saveSample(const RandomSample& sample, const std::string& path) {
    RandomSample copy = sample;
    std::string recording = saveRecording(sample.recording), packed;
    copy.buffers.resize(kTotals + 1);
    copy.buffers[kIn].clear();
    Archive archive;
    archive("source", copy.source)("recording", recording)("buffers", copy.buffers);
    archive.packInto(packed);
    QFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::WriteOnly) || file.write(qCompress(QByteArray::fromStdString(packed), 9)) < 0 ||
        !file.flush())
        throw std::runtime_error(path + ": " + file.errorString().toStdString());
}

RandomSample loadSample(const std::string& path) {
    QFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::ReadOnly))
        throw std::runtime_error(path + ": " + file.errorString().toStdString());
    const std::string packed = qUncompress(file.readAll()).toStdString();
    RandomSample sample;
    std::string recording;
    Archive archive(packed);
    archive("source", sample.source)("recording", recording)("buffers", sample.buffers);
    sample.recording = loadRecording(recording);
    return sample;
}

} // namespace wa
