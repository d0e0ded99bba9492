#pragma once

#include "gpu/source/selection.h"

#include <variant>

namespace wa::source {

using Number = std::variant<std::int64_t, double>;

std::string toText(const Number& number);
double toDouble(const Number& number);
/// A plain number such as 42, -0x10, 1e6, 0.5f or true, which needs no compiler.
/// Throws InputError if it does not fit in 64 bits.
std::optional<Number> parseLiteral(std::string_view text);

/// Values by the names that expressions use. They are run-time inputs, so a change does not recompile.
using Inputs = std::map<std::string, Number>;

struct Outcome {
    std::optional<Number> number;
    std::string error;
    std::vector<std::string> undefined; ///< the names that the compiler did not know
};

class Series;
struct SeriesOutcome {
    std::shared_ptr<const Series> series;
    Outcome failure; ///< if there is no series
};

/// Works out C++ expressions by compiling them into a kernel and simulating that. They may use the macros
/// and constants of the program.
class Evaluator {
public:
    /// The program is null for PTX.
    Evaluator(Preparation& preparation, const Program* program)
        : m_preparation(preparation), m_program(program) {}

    /// Each expression is one line. They share a compilation, and one that fails does not spoil the others.
    std::vector<Outcome> evaluate(const std::vector<std::string>& expressions, const Inputs& inputs);
    /// Its values are doubles if `real`, and else 64-bit integers.
    SeriesOutcome series(const std::string& expression, const Inputs& inputs, bool real);

private:
    std::shared_ptr<Compilation> compile(const std::string& body, const Inputs& inputs);
    void evaluate(const std::vector<std::string>& expressions, const Inputs& inputs,
                  std::vector<std::size_t> open, std::vector<Outcome>& outcomes);

    Preparation& m_preparation;
    const Program* m_program;
};

} // namespace wa::source
