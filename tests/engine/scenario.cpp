#include "tests/engine/scenario.h"

#include "gpu/launch/error.h"
#include "gpu/sim/run.h"
#include "gpu/worker/nvrtc_compiler.h"

#include <QTemporaryDir>
#include <fmt/core.h>
#include <hwy/targets.h>

#include <algorithm>
#include <sstream>

namespace wa::test {

Input inputOf(std::string code, const std::string& settings, std::optional<Build> build) {
    Input input{
        .form = Input::Form::Code, .code = std::move(code), .grid = {"1"}, .block = {"32"}, .build = build};
    std::istringstream words(settings);
    for (std::string word; words >> word;) {
        const std::string name = word.substr(0, word.find('=')), value = word.substr(name.size() + 1);
        const std::size_t colon = value.find(':');
        if (name == "grid" || name == "block")
            (name == "grid" ? input.grid : input.block) = splitDim(value);
        else if (name == "shared" || name == "kernel")
            (name == "shared" ? input.sharedBytes : input.kernel) = value;
        else if (name == "steps")
            input.stepLimit = std::stoull(value);
        else if (name.ends_with("[]"))
            input.buffers[name.substr(0, name.size() - 2)] = {
                value.substr(0, colon), colon == std::string::npos ? "" : value.substr(colon + 1)};
        else
            input.values[name] = value;
    }
    return input;
}

Preparer& preparer() {
    // In this process, because ThreadSanitizer stops reporting once QProcess has started a worker.
    static const QTemporaryDir scratch;
    static NvrtcCompiler compiler(scratch.path().toStdString());
    static Preparer shared = [] {
        // The simulator picks its vector instructions once, so each narrower set needs a process of its own.
        const QString widest = qEnvironmentVariable("WARPATLAS_TEST_VECTORS");
        hwy::DisableTargets(widest == "avx2" ? HWY_AVX3 : widest == "baseline" ? HWY_AVX3 | HWY_AVX2 : 0);
        return Preparer(compiler);
    }();
    return shared;
}

Job jobOf(const Input& input) {
    Prepared prepared = preparer().prepare(input, Missing::Refuse);
    for (const Diagnostic& diagnostic : prepared.diagnostics)
        if (diagnostic.error)
            throw InputError(diagnostic.message, diagnostic.line);
    return std::move(prepared.job).value_or(Job{});
}

BufferId bufferNamed(const Job& job, const std::string& name) {
    return static_cast<BufferId>(std::ranges::find(job.buffers, name, &Buffer::name) - job.buffers.begin());
}

std::string valuesOf(const Job& job, const Prediction& prediction, const std::string& name) {
    const BufferId id = bufferNamed(job, name);
    const Buffer& buffer = job.buffers.at(id);
    std::string text;
    std::vector<std::byte> bytes(buffer.element.bytes);
    for (std::uint64_t element = 0; element < buffer.elements(); ++element) {
        sim::read(*prediction.memory, id, buffer.offsetOf(element), bytes);
        text += (text.empty() ? "" : " ") + formatValue(buffer.element, bytes);
    }
    return text;
}

std::string summaryOf(const Job& job, const Prediction& prediction) {
    std::string text;
    for (const Finding& finding : prediction.findings)
        if (finding.kind != FindingKind::Uncoalesced && finding.kind != FindingKind::BankConflict)
            text += fmt::format(
                "{}{}{}:{}:{}", text.empty() ? "" : " ", nameOf(finding.kind),
                finding.kind == FindingKind::WriteConflict && finding.severity == Severity::Warning ? "?"
                                                                                                    : "",
                finding.buffer == kNoBuffer ? "" : job.buffers[finding.buffer].name, finding.count);
    return text;
}

} // namespace wa::test
