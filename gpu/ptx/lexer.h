#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wa::ptx {

struct Token {
    /// A word includes its dots: "ld.global.f32", "%tid.x", ".reg".
    enum class Kind : std::uint8_t { End, Word, Number, String, Symbol };
    Kind kind = Kind::End;
    std::string_view text;
    std::uint32_t offset = 0;
    int line = 1;
};

class Lexer {
public:
    /// Errors carry their line only if the PTX is the user's own text.
    Lexer(std::string_view text, bool usersText);

    const Token& peek() const { return m_token; }
    Token next();
    bool accept(std::string_view text);
    Token expect(std::string_view text);
    std::string_view word();
    /// Skips the rest of a line, for the directives that have no semicolon.
    void skipLine(int line);
    /// With an opening brace next, skips to its partner without making tokens, and gives that one's offset.
    std::uint32_t skipSection();
    [[noreturn]] void fail(const std::string& expected) const;

private:
    void skipSpace();
    void scan();

    std::string_view m_text;
    std::size_t m_at = 0;
    int m_line = 1;
    bool m_usersText;
    Token m_token;
};

} // namespace wa::ptx
