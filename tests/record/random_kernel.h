#pragma once

#include "gpu/record/recording.h"

namespace wa {

class Compiler;

struct RandomOperation {
    /// The result's type, then those of x, y and z: i, u, L and l for signed and unsigned integers of 32 and
    /// 64 bits; f, d, h and b for float, double, half and bfloat16.
    std::string types;
    std::string expression;
    const char* error = nullptr; ///< the most that two right answers r may differ; null if they are exact
    bool collective = false;     ///< every thread of the block has to run it
};
const std::vector<RandomOperation>& randomOperations();

/// Seeds 0 to kSeedsPerRound - 1 use every operation between them, as does each later run of so many.
inline constexpr std::uint32_t kSeedsPerRound = 6;
inline constexpr std::uint32_t kRandomThreads = 64;

/// A kernel whose every step stores its result, so that a difference names its step.
std::string randomKernel(std::uint32_t seed);

/// A random kernel's PTX, and what a GPU made of it.
struct RandomSample {
    std::string source;
    Recording recording;
    std::vector<Bytes> buffers;
};
std::string compileRandomKernel(Compiler& compiler, const std::string& source, Build build);
Job randomJob(const std::string& ptx);
/// Where the simulator disagrees with the sample, a line each. It needs neither NVRTC nor a GPU.
std::vector<std::string> differencesFrom(const RandomSample& sample);

void saveSample(const RandomSample& sample, const std::string& path);
RandomSample loadSample(const std::string& path);

} // namespace wa
