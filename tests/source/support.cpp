#include "tests/source/support.h"

#include "gpu/sim/run.h"
#include "gpu/source/shapes.h"
#include "gpu/worker/client.h"
#include "tests/record/jobs.h"

#include <fmt/core.h>

#include <QFile>

namespace wa::test {
namespace {

template <typename Named>
const Named& named(const std::vector<Named>& all, std::string_view name) {
    for (const Named& each : all)
        if (each.name == name)
            return each;
    QTest::qFail(fmt::format("nothing is named {}", name).c_str(), __FILE__, __LINE__);
    static const Named kNone;
    return kNone;
}

} // namespace

CompileResult CountingCompiler::compile(const CompileRequest& request, std::stop_token stop) {
    ++compilations;
    return sharedWorker().compile(request, stop);
}

std::string sample(const char* name) {
    QFile file(QFINDTESTDATA(QString("../data/") + name));
    if (!file.open(QIODevice::ReadOnly))
        throw std::runtime_error(fmt::format("{} cannot be read", name));
    return file.readAll().toStdString();
}

Input code(const std::string& text, std::string_view grid, std::string_view block) {
    return {.form = Input::Form::Code, .code = text, .grid = splitDim(grid), .block = splitDim(block)};
}

Input expression(const std::string& text, std::string_view grid, std::string_view block) {
    return {.expression = text, .grid = splitDim(grid), .block = splitDim(block)};
}

Outcome prepare(const Input& input, Missing missing) {
    return {sharedPreparer().prepare(input, missing)};
}

std::string Outcome::errors() const {
    std::string text;
    for (const Diagnostic& diagnostic : diagnostics)
        if (diagnostic.error)
            text += fmt::format("{}:{} {}\n", diagnostic.line, diagnostic.column, diagnostic.message);
    return text;
}

std::string Outcome::assumed() const {
    std::string text;
    for (const std::string& assumption : assumptions)
        text += assumption + '\n';
    return text;
}

const Job& Outcome::ready() const {
    if (job)
        return *job;
    QTest::qFail(errors().c_str(), __FILE__, __LINE__);
    static const Outcome kStandIn = prepare(expression("0"));
    return kStandIn.job.value();
}

const Setting& Outcome::setting(std::string_view name) const {
    return named(settings, name);
}

const Buffer& Outcome::buffer(std::string_view name) const {
    return named(ready().buffers, name);
}

std::string Outcome::shape(std::string_view name) const {
    return source::shapeText(buffer(name).shape);
}

std::string Outcome::dimensions() const {
    return launch ? toString(launch->grid, 3) + ' ' + toString(launch->block, 3) : errors();
}

std::string Outcome::after(std::string_view name, std::uint64_t count) const {
    const Buffer& wanted = buffer(name);
    if (wanted.name != name)
        return errors();
    const auto memory = sim::run(*job);
    std::vector<std::byte> element(wanted.element.bytes);
    std::string text;
    for (std::uint64_t index = 0; index < count; ++index) {
        sim::read(*memory, static_cast<BufferId>(&wanted - job->buffers.data()), wanted.offsetOf(index),
                  element);
        text += (index == 0 ? "" : " ") + formatValue(wanted.element, element);
    }
    return text;
}

std::string Outcome::findings() const {
    std::string text;
    for (const Finding& finding : predict(ready()).findings)
        if (finding.severity == Severity::Error)
            text += (text.empty() ? "" : " ") + std::string(nameOf(finding.kind));
    return text;
}

Counts Outcome::total(AccessKind kind, Space space) const {
    return predict(ready()).total(space, kind);
}

} // namespace wa::test
