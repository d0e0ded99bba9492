#include "gpu/ptx/lexer.h"

#include "gpu/launch/error.h"

#include <fmt/core.h>

#include <algorithm>

namespace wa::ptx {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool inWord(char c) {
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '.';
}

} // namespace

Lexer::Lexer(std::string_view text, bool usersText) : m_text(text), m_usersText(usersText) {
    scan();
}

Token Lexer::next() {
    const Token token = m_token;
    if (token.kind == Token::Kind::End)
        fail("more");
    scan();
    return token;
}

bool Lexer::accept(std::string_view text) {
    if (m_token.text != text)
        return false;
    scan();
    return true;
}

Token Lexer::expect(std::string_view text) {
    if (m_token.text != text)
        fail(fmt::format("'{}'", text));
    return next();
}

std::string_view Lexer::word() {
    if (m_token.kind != Token::Kind::Word)
        fail("a name");
    return next().text;
}

void Lexer::skipLine(int line) {
    while (m_token.kind != Token::Kind::End && m_token.line == line)
        scan();
}

std::uint32_t Lexer::skipSection() {
    if (m_token.text != "{")
        fail("'{'");
    // Comments may quote names with braces in them.
    for (skipSpace(); m_at < m_text.size() && m_text[m_at] != '}'; skipSpace())
        m_at = std::min(m_text.find_first_of("}/\n", m_at + 1), m_text.size());
    scan();
    return expect("}").offset;
}

void Lexer::fail(const std::string& expected) const {
    const std::string found = m_token.kind == Token::Kind::End
                                  ? "the end of the text"
                                  : fmt::format("'{}'", m_token.text.substr(0, 60));
    throw InputError(fmt::format("The PTX cannot be read at its line {}: expected {}, found {}.",
                                 m_token.line, expected, found),
                     m_usersText ? m_token.line : 0);
}

void Lexer::skipSpace() {
    while (m_at < m_text.size()) {
        const std::string_view rest = m_text.substr(m_at);
        std::size_t length = 1;
        if (rest.starts_with("//"))
            length = std::min(rest.find('\n'), rest.size());
        else if (rest.starts_with("/*"))
            length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
        else if (static_cast<unsigned char>(rest[0]) > ' ')
            return;
        m_line += static_cast<int>(std::count(rest.begin(), rest.begin() + length, '\n'));
        m_at += length;
    }
}

void Lexer::scan() {
    skipSpace();
    const std::string_view rest = m_text.substr(m_at);
    m_token = {Token::Kind::End, {}, static_cast<std::uint32_t>(m_at), m_line};
    if (rest.empty())
        return;
    std::size_t length = 1;
    const auto at = [&](std::size_t index) { return index < rest.size() ? rest[index] : '\0'; };
    if (rest[0] == '"') {
        m_token.kind = Token::Kind::String;
        while (length < rest.size() && rest[length] != '"' && rest[length] != '\n')
            length += rest[length] == '\\' ? 2 : 1;
        length = std::min(length + 1, rest.size());
    } else if (isDigit(rest[0])) {
        m_token.kind = Token::Kind::Number;
        while (inWord(at(length)))
            ++length;
        const bool exponent =
            (rest[length - 1] | ' ') == 'e' && (isDigit(at(1)) || at(1) == '.' || length == 2);
        if (exponent && (at(length) == '-' || at(length) == '+'))
            for (++length; isDigit(at(length));)
                ++length;
    } else if (inWord(rest[0]) || rest[0] == '%') {
        m_token.kind = Token::Kind::Word;
        // Attributes may run together, as in ".ptr.global.align", so a directive ends at the next dot.
        while ((inWord(at(length)) && (rest[0] != '.' || at(length) != '.')) ||
               (at(length) == ':' && at(length + 1) == ':'))
            length += at(length) == ':' ? 2 : 1;
    } else {
        m_token.kind = Token::Kind::Symbol;
    }
    m_token.text = rest.substr(0, length);
    m_at += length;
}

} // namespace wa::ptx
