#pragma once

#include "gpu/analysis/prediction.h"
#include "gpu/source/compiler.h"
#include "gpu/source/prepare.h"
#include "tests/record/support.h"

namespace wa::test {

/// The real compiler, counted.
class CountingCompiler : public Compiler {
public:
    CompileResult compile(const CompileRequest& request, std::stop_token stop) override;
    std::atomic<int> compilations = 0;
};

/// A file under tests/data.
std::string sample(const char* name);

/// Code with a launch. An empty grid or block is left to the code.
Input code(const std::string& text, std::string_view grid = "", std::string_view block = "");
Input expression(const std::string& text, std::string_view grid = "1", std::string_view block = "32");

/// What preparing gave, with short ways to ask about it.
struct Outcome : Prepared {
    /// Each error as "line:column message", one to a line.
    std::string errors() const;
    std::string assumed() const;
    /// If there is no such thing these fail the test, and give a stand-in.
    const Job& ready() const;
    const Setting& setting(std::string_view name) const;
    const Buffer& buffer(std::string_view name) const;
    /// "4x8"
    std::string shape(std::string_view name) const;
    /// "(4, 1, 1) (256, 1, 1)"
    std::string dimensions() const;
    /// The first elements of a buffer after the launch, with spaces between.
    std::string after(std::string_view name, std::uint64_t count) const;
    /// The kinds of the findings that are errors, with spaces between.
    std::string findings() const;
    Counts total(AccessKind kind, Space space = Space::Global) const;
};

Outcome prepare(const Input& input, Missing missing = Missing::Refuse);

} // namespace wa::test

/// Compares as text, so that a failure shows both sides.
#define WA_SAME(actual, expected) QCOMPARE(QString::fromStdString(actual), QString::fromStdString(expected))
