#pragma once

#include "gpu/ptx/module.h"

#include <optional>

/// The small pieces of PTX's grammar: literals, operands and declarations.
namespace wa::ptx {

class Lexer;

std::int64_t parseInteger(Lexer& lexer);
std::string parseString(Lexer& lexer);
Operand parseOperand(Lexer& lexer);

std::optional<StateSpace> stateSpace(std::string_view directive);
/// Everything before a variable's name. `bytes` is that of one element.
Variable parseAttributes(Lexer& lexer);
/// The name, dimensions and initialiser.
Variable parseDeclarator(Lexer& lexer, Variable attributes);

/// The bits of a literal when an integer or floating-point type of that width reads it.
std::uint64_t literalBits(const Operand& literal, bool real, unsigned bits);

/// "%r12#3" is number 12 of the family declared as "%r#3".
struct RegisterName {
    std::string family;
    std::optional<std::uint32_t> index;
};
RegisterName splitRegister(std::string_view name);

} // namespace wa::ptx
