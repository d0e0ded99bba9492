#include "tests/record/jobs.h"

#include "app/worker/worker_process.h"
#include "gpu/source/prepare.h"

namespace wa {
namespace {

struct Shared {
    std::unique_ptr<WorkerClient> worker = makeWorker();
    Preparer preparer{*worker};
};

std::optional<Shared> shared;

} // namespace

WorkerClient& sharedWorker() {
    return *(shared ? *shared : shared.emplace()).worker;
}

Preparer& sharedPreparer() {
    sharedWorker();
    return shared->preparer;
}

void stopSharedWorker() {
    shared.reset();
}

Input inputOf(std::string code, const char* grid, const char* block,
              const std::vector<std::string>& settings) {
    Input input{.form = Input::Form::Code,
                .code = std::move(code),
                .fileName = "test.cu",
                .grid = splitDim(grid),
                .block = splitDim(block)};
    for (const std::string& setting : settings) {
        const std::size_t first = setting.find_first_of(":="), last = setting.rfind(':');
        const std::string name = setting.substr(0, first);
        if (setting[first] == ':')
            input.buffers[name] = {setting.substr(first + 1, last - first - 1), setting.substr(last + 1)};
        else
            (name == "shared" ? input.sharedBytes : input.values[name]) = setting.substr(first + 1);
    }
    return input;
}

Simulated simulate(const Input& input) {
    const Prepared prepared = sharedPreparer().prepare(input, Missing::Refuse);
    if (!prepared.job)
        throw std::runtime_error(prepared.diagnostics.at(0).message);
    return {*prepared.job, predict(*prepared.job)};
}

} // namespace wa
