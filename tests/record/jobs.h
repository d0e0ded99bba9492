#pragma once

#include "gpu/analysis/prediction.h"
#include "gpu/source/input.h"

namespace wa {

class WorkerClient;
class Preparer;

/// One worker for all of a program's tests. It must be stopped before the application object goes.
WorkerClient& sharedWorker();
Preparer& sharedPreparer();
void stopSharedWorker();

/// A kernel and its launch. Each of `settings` is "NAME=VALUE", or "NAME:SHAPE:FILL" for a buffer.
Input inputOf(std::string code, const char* grid, const char* block,
              const std::vector<std::string>& settings = {});

struct Simulated {
    Job job;
    Prediction prediction;
};
/// Throws the first diagnostic.
Simulated simulate(const Input& input);

/// A kernel for each kind of access and of fault that the probes have to handle.
struct ProbeCase {
    enum Trait : std::uint8_t { Plain, NeedsGuards, OrderDependent };
    const char* name;
    Input input;
    Trait trait = Plain;
};
const std::vector<ProbeCase>& probeCases();

} // namespace wa
