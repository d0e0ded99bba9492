#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace wa::source {

/// Brackets, conditionals and includes may nest this deep.
inline constexpr std::size_t kMaxNesting = 256;
inline constexpr std::size_t kNoToken = SIZE_MAX / 2;
/// Stands for the one-character ellipsis in clean text.
inline constexpr std::string_view kEllipsis = "\x01";

struct Token {
    enum class Kind : std::uint8_t { None, Word, Number, Literal, Symbol };
    Kind kind = Kind::None;
    std::string_view text;
    std::size_t offset = 0;
    int line = 0;
    std::size_t partner = kNoToken; ///< the matching bracket

    bool word() const { return kind == Kind::Word; }
    std::size_t end() const { return offset + text.size(); }
    bool operator==(std::string_view other) const { return text == other; }
    bool among(std::initializer_list<std::string_view> texts) const {
        return std::find(texts.begin(), texts.end(), text) != texts.end();
    }
    bool opens() const { return among({"(", "[", "{"}); }
    bool closes() const { return among({")", "]", "}"}); }
    bool ellipsis() const { return text.starts_with("..") || text == kEllipsis; }
    /// =, += and their kin.
    bool assigns() const { return text.ends_with('=') && !among({"==", "!=", "<=", ">="}); }
    /// It can end an operand, so that a * or & after it is binary.
    bool endsOperand() const;
};

/// Positions of tokens, the end excluded.
struct Span {
    std::size_t begin = 0, end = 0;

    bool empty() const { return begin >= end; }
    std::size_t size() const { return empty() ? 0 : end - begin; }
    bool contains(std::size_t at) const { return at >= begin && at < end; }
};

/// A preprocessor line, continuations included.
struct Directive {
    std::string_view name, rest; ///< "define", "N 32"
    std::size_t offset = 0, end = 0;
    int line = 0;
    /// For #if and its kin: the offset of the #endif.
    std::size_t regionEnd = 0;

    bool tests() const { return name.starts_with("if") || name.starts_with("elif"); }
};

/// The tokens of a text that has no comments, and which must outlive them. This is no parser: it knows
/// enough to find where things begin and end, and the compiler reads the rest.
class Tokens {
public:
    /// Throws InputError past kMaxNesting.
    explicit Tokens(std::string_view text);

    /// An empty token outside the text, so that neighbours can be looked at freely.
    const Token& operator[](std::size_t at) const { return at < m_tokens.size() ? m_tokens[at] : m_none; }
    std::size_t size() const { return m_tokens.size(); }
    Span all() const { return {0, size()}; }
    auto begin() const { return m_tokens.begin(); }
    auto end() const { return m_tokens.end(); }
    const std::vector<Directive>& directives() const { return m_directives; }

    /// After a token, or after the whole group that it opens.
    std::size_t next(std::size_t at) const;
    /// Between a bracket and its partner.
    Span inside(std::size_t open) const { return {open + 1, std::min((*this)[open].partner, size())}; }
    /// After the template arguments that start at `open`; kNoToken if they do not close.
    std::size_t afterAngles(std::size_t open) const;
    /// The first of `texts` outside brackets, or the span's end.
    std::size_t find(Span span, std::initializer_list<std::string_view> texts) const;
    bool mentions(Span span, std::initializer_list<std::string_view> texts) const;
    /// At the commas outside brackets and template arguments.
    std::vector<Span> split(Span span) const;
    /// The first token that ends after a byte offset.
    std::size_t atOffset(std::size_t offset) const;
    /// The first bracket without a partner, or kNoToken.
    std::size_t unmatched() const;
    /// A word that is no member and has no qualifier.
    bool isName(std::size_t at) const;
    /// After "a.b.c".
    std::size_t afterPath(std::size_t at) const;
    /// On one line, with a space wherever the text has any.
    std::string text(Span span) const;

private:
    void matchBrackets();

    std::vector<Token> m_tokens;
    std::vector<Directive> m_directives;
    Token m_none;
};

bool isWordCharacter(char c);
bool isKeyword(std::string_view word);
/// A keyword that names a type or qualifies one.
bool isTypeKeyword(std::string_view word);
/// The end of the string or character literal whose quote is at `quote`. An open one ends with its line.
std::size_t literalEnd(std::string_view text, std::size_t quote);
std::string_view trimmed(std::string_view text);
std::string lowered(std::string_view text);
/// Whether `word` is in a list that spaces separate.
bool listed(std::string_view list, std::string_view word);

template <typename Visit>
void forEachWord(std::string_view list, Visit visit) {
    for (std::size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
        end = std::min(list.find(' ', begin), list.size());
        visit(list.substr(begin, end - begin));
    }
}

} // namespace wa::source
