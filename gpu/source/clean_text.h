#pragma once

#include <string>
#include <string_view>

namespace wa::source {

/// Undoes what slides, chats, blogs and editors do to code, and blanks its comments. Every line keeps its
/// number, and every character its column, but after the rare mark that stands for two, such as a ligature.
std::string cleanText(std::string_view text);

/// The same for a header, which is a file and has no fences or line numbers.
std::string cleanHeader(std::string_view text);

/// The same for an expression or another field of one line, where a leading number is no line number.
std::string cleanField(std::string_view text);

/// How many characters UTF-8 text has.
int countCharacters(std::string_view text);

} // namespace wa::source
