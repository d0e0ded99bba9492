#pragma once

#include "gpu/source/tokens.h"

namespace wa::source {

/// One name that a declaration introduces.
struct Declarator {
    std::size_t name = kNoToken;
    Span specifiers;  ///< "const float", shared with the declaration's other names
    Span whole;       ///< "*p = q"
    Span initialiser; ///< "= q", "(1, 2)" or "{1, 2}"; empty if there is none
    bool pointer = false, array = false;
};

/// Empty unless the span, without its semicolon, looks like a declaration.
std::vector<Declarator> declarators(const Tokens& tokens, Span span);

/// After the statement that starts at `span.begin`, whatever it holds.
std::size_t statementEnd(const Tokens& tokens, Span span);

/// A declaration or a loose statement at namespace scope, or a member of a class.
struct Item {
    enum class Kind : std::uint8_t { Statement, Variable, Function, Type };
    Kind kind = Kind::Statement;
    Span span;
    Span head; ///< up to the body or initialiser
    /// What it declares. Empty for what can be needed without being named, such as an operator.
    std::vector<std::string_view> names;
    std::string scope;           ///< "outer::inner::"
    std::size_t name = kNoToken; ///< of a function
    Span templateParameters, parameters;
    std::size_t body = kNoToken; ///< the opening brace of a function or class
    std::vector<Item> members;

    bool definesFunction() const { return kind == Kind::Function && body != kNoToken; }
};

/// Looks into namespaces and extern "C".
std::vector<Item> outline(const Tokens& tokens);

} // namespace wa::source
