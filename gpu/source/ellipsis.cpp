#include "gpu/source/ellipsis.h"

#include "gpu/source/guess.h"

#include <fmt/core.h>

namespace wa::source {
namespace {

struct Filling {
    std::string code;
    std::string meaning; ///< empty if nothing is made up
};

Filling fillingAt(const Tokens& tokens, std::size_t at, const Words& words) {
    const Token &before = tokens[at - 1], &after = tokens[at + 1];
    if (before == "(" && after == ")") {
        const Token& owner = tokens[at - 2];
        if (owner == "for")
            return {"int warpatlas_once = 0; warpatlas_once < 1; ++warpatlas_once", "one pass"};
        if (owner == "while")
            return {"0", "false"};
        if (owner == "if")
            return {"1", "true"};
    }
    if (before == "else" || (before == ")" && tokens[before.partner - 1].among({"if", "for", "while"})))
        return {";"};
    if (before.endsOperand() || before.among({"", ";", "{", "}", ":"}) || before.ellipsis())
        return {""};
    if (before.among({"*", "/", "%", "*=", "/=", "%=", "&&"}) || after.among({"*", "&&"}))
        return {"1", "1"};
    // The same index in every thread would show conflicts that the real code does not have.
    if (before == "=" && after == ";" && isTypeKeyword(tokens[at - 3].text) &&
        !tokens[at - 3].among({"float", "double"}))
        if (const std::string coordinate = guessCoordinate(tokens[at - 2].text, words); !coordinate.empty())
            return {coordinate, coordinate};
    return {before == "=" && after == ";" && tokens[at - 2] == "]" ? "{}" : "0", "0"};
}

} // namespace

void fillEllipses(Preparation& preparation, Rewriter& rewriter, const Tokens& tokens, Span span,
                  const Words& words) {
    for (std::size_t at = span.begin; at < span.end; ++at) {
        if (!tokens[at].ellipsis())
            continue;
        // Among a function's parameters it stands for some that do not matter.
        const std::size_t close = tokens.find({at, span.end}, {")", ";", "}"});
        if (tokens[close] == ")" && tokens[close + 1] == "{" && tokens.isName(tokens[close].partner - 1) &&
            tokens[at - 1].among({"(", ","})) {
            rewriter.blank(tokens[at - 1] == "," ? Span{at - 1, at + 1}
                                                 : Span{at, at + (tokens[at + 1] == "," ? 2 : 1)});
            continue;
        }
        const Filling filling = fillingAt(tokens, at, words);
        // Code after a value that is left out usually has lost its semicolon too.
        const bool unfinished = !filling.meaning.empty() &&
                                (tokens[at + 1].word() || tokens[at + 1] == "}") &&
                                tokens[at + 1].line > tokens[at].line;
        rewriter.replace({at, at + 1}, filling.code + (unfinished ? ";" : ""));
        if (!filling.meaning.empty())
            preparation.assume(
                fmt::format("The ... on line {} stands for {}.", tokens[at].line, filling.meaning));
    }
}

} // namespace wa::source
