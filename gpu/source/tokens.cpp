#include "gpu/source/tokens.h"

#include "gpu/launch/error.h"

#include <fmt/core.h>

#include <array>

namespace wa::source {
namespace {

constexpr std::string_view kSpaces = " \t\n\r\f\v";
constexpr std::size_t kNowhere = std::string_view::npos;

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

std::size_t numberEnd(std::string_view text, std::size_t at) {
    for (++at; at < text.size(); ++at) {
        const char c = text[at];
        const bool sign = (c == '+' || c == '-') && std::string_view("eEpP").find(text[at - 1]) != kNowhere;
        const bool separator = c == '\'' && at + 1 < text.size() && isWordCharacter(text[at + 1]);
        if (!isWordCharacter(c) && c != '.' && !sign && !separator)
            break;
    }
    return at;
}

std::size_t symbolEnd(std::string_view text, std::size_t at) {
    static constexpr std::array<std::string_view, 24> kLong{
        "<<<", ">>>", "<<=", ">>=", "::", "->", "++", "--", "<<", ">>", "<=", ">=",
        "==",  "!=",  "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
    if (text.substr(at).starts_with(".."))
        return std::min(text.find_first_not_of('.', at), text.size());
    for (const std::string_view symbol : kLong)
        if (symbol[0] == text[at] && text.substr(at).starts_with(symbol))
            return at + symbol.size();
    return at + 1;
}

Token scanToken(std::string_view text, std::size_t at, int line) {
    const char c = text[at];
    Token::Kind kind = Token::Kind::Symbol;
    std::size_t end = at;
    if (isDigit(c) || (c == '.' && at + 1 < text.size() && isDigit(text[at + 1]))) {
        kind = Token::Kind::Number;
        end = numberEnd(text, at);
    } else if (isWordCharacter(c)) {
        kind = Token::Kind::Word;
        while (end < text.size() && isWordCharacter(text[end]))
            ++end;
    } else if (c == '"' || c == '\'') {
        kind = Token::Kind::Literal;
        end = literalEnd(text, at);
    } else {
        end = symbolEnd(text, at);
    }
    return {kind, text.substr(at, end - at), at, line};
}

Directive scanDirective(std::string_view text, std::size_t at, int line) {
    std::size_t end = text.find('\n', at);
    while (end != kNowhere && text[end - 1] == '\\')
        end = text.find('\n', end + 1);
    end = std::min(end, text.size());
    const std::string_view body = trimmed(text.substr(at + 1, end - at - 1));
    std::size_t length = 0;
    while (length < body.size() && isWordCharacter(body[length]))
        ++length;
    return {body.substr(0, length), trimmed(body.substr(length)), at, end, line};
}

InputError tooDeep(const char* what, int line) {
    return InputError(fmt::format("{} nest more than {} deep, which is the limit.", what, kMaxNesting), line);
}

/// Decides which branches of #if give tokens. All do, since the compiler chooses among them, except where
/// that would unbalance the brackets, and under "#if 0".
class Branches {
public:
    bool skipping() const { return !m_open.empty() && m_open.back().skipping; }
    void count(const Token& token) { m_depth += token.opens() ? 1 : token.closes() ? -1 : 0; }

    void follow(std::vector<Directive>& directives) {
        const Directive& directive = directives.back();
        if (directive.name.starts_with("if")) {
            if (m_open.size() == kMaxNesting)
                throw tooDeep("Conditionals", directive.line);
            m_open.push_back({.depth = m_depth, .settled = skipping()});
        } else if (m_open.empty() || !(directive.name.starts_with("el") || directive.name == "endif")) {
            return;
        }
        Conditional& open = m_open.back();
        if (directive.name == "endif") {
            for (const std::size_t test : open.tests)
                directives[test].regionEnd = directive.offset;
            m_open.pop_back();
            return;
        }
        open.tests.push_back(directives.size() - 1);
        open.settled = open.settled || m_depth != open.depth;
        open.skipping = open.settled || directive.rest == "0";
        open.settled = open.settled || directive.rest == "1";
    }

private:
    struct Conditional {
        int depth = 0;
        bool settled = false, skipping = false;
        std::vector<std::size_t> tests;
    };
    std::vector<Conditional> m_open;
    int m_depth = 0;
};

} // namespace

bool Token::endsOperand() const {
    return (word() && !among({"return", "else", "do", "case"})) || kind == Kind::Number ||
           kind == Kind::Literal || among({")", "]", "++", "--"});
}

Tokens::Tokens(std::string_view text) {
    Branches branches;
    int line = 1;
    bool lineStart = true;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
        end = at + 1;
        if (kSpaces.find(text[at]) != kNowhere || text[at] == '\\') {
            lineStart = lineStart || text[at] == '\n';
        } else if (lineStart && text[at] == '#') {
            m_directives.push_back(scanDirective(text, at, line));
            end = m_directives.back().end;
            if (branches.skipping() && listed("include define", m_directives.back().name))
                m_directives.pop_back();
            else
                branches.follow(m_directives);
        } else {
            const Token token = scanToken(text, at, line);
            end = token.end();
            lineStart = false;
            if (!branches.skipping()) {
                branches.count(token);
                m_tokens.push_back(token);
            }
        }
        line += static_cast<int>(std::count(text.data() + at, text.data() + end, '\n'));
    }
    matchBrackets();
}

void Tokens::matchBrackets() {
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < size(); ++at) {
        Token& token = m_tokens[at];
        if (token.opens()) {
            if (open.size() == kMaxNesting)
                throw tooDeep("Brackets", token.line);
            open.push_back(at);
        } else if (token.closes()) {
            // A brace gives up the brackets left open inside it, so that one slip spoils one function.
            while (token == "}" && !open.empty() && m_tokens[open.back()] != "{")
                open.pop_back();
            if (open.empty() || m_tokens[open.back()] != (token == ")" ? "(" : token == "]" ? "[" : "{"))
                continue;
            token.partner = open.back();
            m_tokens[open.back()].partner = at;
            open.pop_back();
        }
    }
}

std::size_t Tokens::next(std::size_t at) const {
    const Token& token = (*this)[at];
    if (token.partner != kNoToken)
        return std::max(token.partner, at) + 1;
    return token == "{" ? size() : at + 1;
}

std::size_t Tokens::afterAngles(std::size_t open) const {
    std::size_t depth = 0;
    for (std::size_t at = open, steps = 0; at < size() && steps < kMaxNesting; at = next(at), ++steps) {
        const Token& token = m_tokens[at];
        if (token == "<") {
            ++depth;
        } else if (token.among({">", ">>", ">>>"})) {
            if (token.text.size() >= depth)
                return token.text.size() == depth ? at + 1 : kNoToken;
            depth -= token.text.size();
        } else if (depth == 0 || token.closes() || token.among({";", "{", "<<<"})) {
            break;
        }
    }
    return kNoToken;
}

std::size_t Tokens::find(Span span, std::initializer_list<std::string_view> texts) const {
    for (std::size_t at = span.begin; at < span.end; at = next(at))
        if ((*this)[at].among(texts))
            return at;
    return span.end;
}

bool Tokens::mentions(Span span, std::initializer_list<std::string_view> texts) const {
    for (std::size_t at = span.begin; at < span.end; ++at)
        if ((*this)[at].among(texts))
            return true;
    return false;
}

std::vector<Span> Tokens::split(Span span) const {
    std::vector<Span> parts;
    std::size_t begin = span.begin;
    for (std::size_t at = begin; at < span.end;) {
        if ((*this)[at] == ",") {
            parts.push_back({begin, at});
            begin = at + 1;
        }
        const std::size_t angles = (*this)[at] == "<" && (*this)[at - 1].word() ? afterAngles(at) : kNoToken;
        at = angles <= span.end ? angles : next(at);
    }
    if (!span.empty())
        parts.push_back({begin, span.end});
    return parts;
}

std::size_t Tokens::atOffset(std::size_t offset) const {
    const auto before = [offset](const Token& token) { return token.end() <= offset; };
    return static_cast<std::size_t>(std::partition_point(begin(), end(), before) - begin());
}

std::size_t Tokens::unmatched() const {
    for (std::size_t at = 0; at < size(); ++at)
        if ((m_tokens[at].opens() || m_tokens[at].closes()) && m_tokens[at].partner == kNoToken)
            return at;
    return kNoToken;
}

bool Tokens::isName(std::size_t at) const {
    return (*this)[at].word() && !(*this)[at - 1].among({".", "->", "::"}) && !isKeyword((*this)[at].text);
}

std::size_t Tokens::afterPath(std::size_t at) const {
    while ((*this)[at + 1] == "." && (*this)[at + 2].word() && (*this)[at + 3] != "(")
        at += 2;
    return at + 1;
}

std::string Tokens::text(Span span) const {
    std::string text;
    for (std::size_t at = span.begin; at < std::min(span.end, size()); ++at) {
        if (at > span.begin && m_tokens[at].offset > m_tokens[at - 1].end())
            text += ' ';
        text += m_tokens[at].text;
    }
    return text;
}

bool isWordCharacter(char c) {
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
           static_cast<unsigned char>(c) >= 0x80;
}

bool isTypeKeyword(std::string_view word) {
    return listed(
        "auto bool char class const constexpr double enum extern float inline int long register short "
        "signed static struct typename union unsigned void volatile __restrict__ __restrict "
        "__shared__ __device__ __constant__ __managed__ __global__ __host__",
        word);
}

bool isKeyword(std::string_view word) {
    return isTypeKeyword(word) ||
           listed("alignof asm break case catch continue decltype default delete do else false for goto if "
                  "namespace new nullptr operator return sizeof switch template this throw true try typedef "
                  "using while static_cast reinterpret_cast const_cast static_assert",
                  word);
}

std::size_t literalEnd(std::string_view text, std::size_t quote) {
    if (text[quote] == '"' && quote > 0 && text[quote - 1] == 'R') {
        constexpr std::size_t kLongestDelimiter = 16;
        const std::string_view start = text.substr(quote + 1, kLongestDelimiter + 1);
        if (const std::size_t open = start.find('(');
            open != kNowhere && start.find_first_of("\" \n") > open) {
            const std::string close = fmt::format("){}\"", start.substr(0, open));
            const std::size_t end = text.find(close, quote);
            return end == kNowhere ? text.size() : end + close.size();
        }
    }
    std::size_t at = quote + 1;
    while (at < text.size() && text[at] != text[quote] && text[at] != '\n')
        at += text[at] == '\\' ? 2 : 1;
    return at < text.size() && text[at] != '\n' ? at + 1 : std::min(at, text.size());
}

std::string_view trimmed(std::string_view text) {
    const std::size_t begin = text.find_first_not_of(kSpaces);
    return begin == kNowhere ? std::string_view()
                             : text.substr(begin, text.find_last_not_of(kSpaces) + 1 - begin);
}

std::string lowered(std::string_view text) {
    std::string lower(text);
    for (char& c : lower)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

bool listed(std::string_view list, std::string_view word) {
    for (std::size_t at = list.find(word); !word.empty() && at != kNowhere; at = list.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' '))
            return true;
    }
    return false;
}

} // namespace wa::source
