#pragma once

#include <string>
#include <string_view>

namespace wa {

/// Bytes as lines of text for a scene file: zlib, with the length first, then base 64.
std::string packBytes(std::string_view bytes);

/// Throws InputError if the text is damaged, or would give more than `mostBytes`.
std::string unpackBytes(std::string_view text, std::size_t mostBytes);

} // namespace wa
