#include "gpu/ptx/syntax.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/ptx/data_type.h"
#include "gpu/ptx/lexer.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace wa::ptx {
namespace {

constexpr int kMaxNesting = 64;
constexpr std::uint64_t kMaxAlignment = 1 << 16;
using Kind = Operand::Kind;

std::int64_t wrappingSum(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

Operand parseLiteral(Lexer& lexer) {
    const bool negative = lexer.accept("-");
    std::string_view text = lexer.peek().text;
    if (lexer.peek().kind != Token::Kind::Number)
        lexer.fail("a number");
    Operand literal{Kind::Integer};
    const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | ' ') : '\0';
    const bool prefixed = prefix == 'x' || prefix == 'f' || prefix == 'd' || prefix == 'b';
    std::uint64_t bits = 0;
    std::from_chars_result read{};
    if (!prefixed && text.find_first_of(".eE") != std::string_view::npos) {
        double value = 0;
        read = std::from_chars(text.data(), text.data() + text.size(), value);
        literal.kind = Kind::Double;
        bits = std::bit_cast<std::uint64_t>(value);
    } else {
        if (text.ends_with('U'))
            text.remove_suffix(1);
        const int base = prefix == 'b' ? 2 : prefixed ? 16 : text[0] == '0' ? 8 : 10;
        read = std::from_chars(text.data() + (prefixed ? 2 : 0), text.data() + text.size(), bits, base);
        literal.kind = prefix == 'f' ? Kind::Float : prefix == 'd' ? Kind::Double : Kind::Integer;
    }
    if (read.ec != std::errc() || read.ptr != text.data() + text.size())
        lexer.fail("a number");
    lexer.next();
    if (negative)
        bits =
            literal.kind == Kind::Integer ? 0 - bits : bits ^ 1ULL << (literal.kind == Kind::Float ? 31 : 63);
    literal.value = static_cast<std::int64_t>(bits);
    return literal;
}

void addOffsets(Lexer& lexer, Operand& operand) {
    while (lexer.accept("+") || lexer.peek().text == "-")
        operand.value = wrappingSum(operand.value, parseInteger(lexer));
}

Operand parseNested(Lexer& lexer, int depth);

Operand parseGroup(Lexer& lexer, Kind kind, std::string_view close, int depth) {
    Operand group{kind};
    if (lexer.peek().text != close) {
        do
            group.parts.push_back(parseNested(lexer, depth + 1));
        while (lexer.accept(","));
    }
    lexer.expect(close);
    return group;
}

Operand parseNested(Lexer& lexer, int depth) {
    if (depth > kMaxNesting)
        lexer.fail("less nesting");
    Operand operand;
    if (lexer.accept("[")) {
        // Textures and tensors have several parts. Only the first is an address.
        Operand group = parseGroup(lexer, Kind::Address, "]", depth);
        if (group.parts.empty())
            lexer.fail("an address");
        return {Kind::Address, false, group.parts[0].name, group.parts[0].value};
    }
    if (lexer.accept("("))
        return parseGroup(lexer, Kind::List, ")", depth);
    if (lexer.accept("{")) {
        operand = parseGroup(lexer, Kind::Vector, "}", depth);
    } else if (lexer.peek().kind == Token::Kind::Number || lexer.peek().text == "-") {
        operand = parseLiteral(lexer);
    } else {
        operand.negated = lexer.accept("!");
        operand.name = lexer.word();
    }
    addOffsets(lexer, operand);
    if (lexer.accept("|"))
        return {.kind = Kind::Pair, .parts = {operand, parseNested(lexer, depth + 1)}};
    return operand;
}

/// "name", "generic(name)" and either plus an offset.
Variable::Relocation parseReference(Lexer& lexer, std::uint64_t at) {
    Operand reference{.name = std::string(lexer.word())};
    if (reference.name == "generic" && lexer.accept("(")) {
        reference.name = lexer.word();
        lexer.expect(")");
    }
    addOffsets(lexer, reference);
    return {at, reference.name, reference.value};
}

void parseInitialiser(Lexer& lexer, Variable& variable, DataType type, int depth) {
    if (depth > kMaxNesting)
        lexer.fail("less nesting");
    if (lexer.accept("{")) {
        while (!lexer.accept("}")) {
            parseInitialiser(lexer, variable, type, depth + 1);
            lexer.accept(",");
        }
        return;
    }
    const std::size_t at = variable.initialiser.size();
    variable.initialiser.resize(at + type.bytes());
    if (lexer.peek().kind == Token::Kind::Word) {
        variable.relocations.push_back(parseReference(lexer, at));
        return;
    }
    const Operand literal = parseLiteral(lexer);
    if (lexer.accept("(")) {
        // A packed struct spells an address as eight masked bytes: 0xff(p), 0xff00(p) and so on.
        const Variable::Relocation reference = parseReference(lexer, at);
        if (literal.value == 0xff)
            variable.relocations.push_back(reference);
        lexer.expect(")");
        return;
    }
    const std::uint64_t bits = literalBits(literal, type.real(), type.bits);
    std::copy_n(reinterpret_cast<const std::byte*>(&bits), std::min(type.bytes(), 8U),
                variable.initialiser.data() + at);
}

} // namespace

std::int64_t parseInteger(Lexer& lexer) {
    const Operand literal = parseLiteral(lexer);
    if (literal.kind != Kind::Integer)
        lexer.fail("an integer before this");
    return literal.value;
}

std::string parseString(Lexer& lexer) {
    const std::string_view text = lexer.peek().text;
    if (lexer.peek().kind != Token::Kind::String || text.size() < 2)
        lexer.fail("a string");
    lexer.next();
    std::string result;
    for (std::size_t at = 1; at + 1 < text.size(); ++at) {
        unsigned char octal = 0;
        if (text[at] == '\\' && ++at + 3 < text.size() &&
            std::from_chars(&text[at], &text[at + 3], octal, 8).ptr == &text[at + 3]) {
            result += static_cast<char>(octal);
            at += 2;
        } else {
            result += text[at];
        }
    }
    return result;
}

Operand parseOperand(Lexer& lexer) {
    return parseNested(lexer, 0);
}

std::optional<StateSpace> stateSpace(std::string_view directive) {
    static constexpr std::string_view kNames[] = {".reg",   ".param",  ".local", ".shared",
                                                  ".const", ".global", ".tex"};
    const auto* found = std::find(std::begin(kNames), std::end(kNames), directive);
    return found == std::end(kNames) ? std::nullopt : std::optional(static_cast<StateSpace>(found - kNames));
}

Variable parseAttributes(Lexer& lexer) {
    const auto space = stateSpace(lexer.peek().text);
    if (!space)
        lexer.fail("a state space such as .param");
    lexer.next();
    Variable variable{.space = *space};
    std::uint64_t lanes = 1, alignment = 0;
    while (lexer.peek().text.starts_with('.')) {
        const std::string_view word = lexer.word().substr(1);
        if (const auto type = dataType(word)) {
            variable.type = word;
            variable.bytes = type->bytes();
        } else if (word == "align") {
            const auto value = static_cast<std::uint64_t>(parseInteger(lexer));
            if (!std::has_single_bit(value) || value > kMaxAlignment)
                lexer.fail("a power of two before this");
            // After .ptr it describes what is pointed to.
            alignment = variable.pointer ? alignment : value;
        } else if (word == "v2" || word == "v4") {
            lanes = word == "v2" ? 2 : 4;
        } else if (word == "ptr") {
            variable.pointer = true;
        } else if (word == "attribute") {
            parseOperand(lexer);
        } else if (word == "texref" || word == "surfref" || word == "samplerref") {
            variable = {.space = StateSpace::Texture, .type = "b64", .bytes = 8};
        }
    }
    if (variable.type.empty())
        lexer.fail("a type before this");
    variable.bytes *= lanes;
    variable.alignment = static_cast<std::uint32_t>(std::max({alignment, variable.bytes, std::uint64_t{1}}));
    return variable;
}

Variable parseDeclarator(Lexer& lexer, Variable attributes) {
    Variable variable = std::move(attributes);
    variable.order = lexer.peek().offset;
    variable.name = lexer.word();
    if (lexer.accept("<")) {
        variable.registers = static_cast<std::uint32_t>(parseInteger(lexer));
        lexer.expect(">");
    }
    while (lexer.accept("[")) {
        const std::int64_t length = lexer.peek().text == "]" ? 0 : parseInteger(lexer);
        variable.bytes = saturatingProduct(variable.bytes, static_cast<std::uint64_t>(length));
        lexer.expect("]");
    }
    if (lexer.accept("=")) {
        parseInitialiser(lexer, variable, dataType(variable.type).value_or(DataType{}), 0);
        variable.bytes = std::max<std::uint64_t>(variable.bytes, variable.initialiser.size());
    }
    return variable;
}

std::uint64_t literalBits(const Operand& literal, bool real, unsigned bits) {
    const auto raw = static_cast<std::uint64_t>(literal.value);
    if (!real || bits < 32 || literal.kind == (bits == 32 ? Kind::Float : Kind::Double))
        return raw;
    const double value = literal.kind == Kind::Integer ? static_cast<double>(literal.value)
                         : literal.kind == Kind::Float ? std::bit_cast<float>(static_cast<std::uint32_t>(raw))
                                                       : std::bit_cast<double>(raw);
    return bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                      : std::bit_cast<std::uint64_t>(value);
}

RegisterName splitRegister(std::string_view name) {
    const std::string_view plain = name.substr(0, name.find('#'));
    const std::size_t digits = plain.find_last_not_of("0123456789") + 1;
    std::uint32_t index = 0;
    if (std::from_chars(plain.data() + digits, plain.data() + plain.size(), index).ec != std::errc())
        return {std::string(name), std::nullopt};
    return {std::string(plain.substr(0, digits)).append(name.substr(plain.size())), index};
}

} // namespace wa::ptx
