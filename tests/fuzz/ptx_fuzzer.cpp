#include "gpu/analysis/prediction.h"
#include "gpu/launch/error.h"
#include "gpu/ptx/module.h"

namespace {

/// Gives each 8-byte parameter a buffer, and each other one the value 40.
wa::Job jobFor(const std::shared_ptr<const wa::ptx::Module>& module, const wa::ptx::Function& entry) {
    wa::Job job{
        .kernel = wa::decodeKernel(module, entry.name), .launch = {{2}, {40}, 256}, .stepLimit = 20'000};
    for (const wa::ptx::Variable& parameter : entry.parameters) {
        wa::Argument& argument = job.arguments.emplace_back();
        argument.bytes.resize(8);
        if (parameter.bytes == 8) {
            argument.pointers.push_back({0, static_cast<wa::BufferId>(job.buffers.size())});
            job.buffers.push_back({.name = "buffer", .element = wa::typeOf(wa::Scalar::F32), .shape = {100}});
        } else {
            argument.bytes[0] = std::byte{40};
        }
    }
    wa::declareVariables(job);
    return job;
}

} // namespace

/// Any text is refused, or runs without touching the host's memory. The corpus is the compiler's PTX.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        const auto module =
            wa::ptx::parse({reinterpret_cast<const char*>(data), size}, size % 2 == 0 ? "" : "k.cu");
        for (const wa::ptx::Function& function : module->functions)
            if (function.kernel)
                wa::predict(jobFor(module, function), {.footprint = true, .cores = 1});
    } catch (const wa::InputError&) {
        return 0;
    }
    return 0;
}
