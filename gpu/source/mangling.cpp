#include "gpu/source/mangling.h"

#include <charconv>

namespace wa::source {
namespace {

/// Takes a length and that many characters off the front, or nothing.
std::string_view takeIdentifier(std::string_view& rest) {
    std::size_t length = 0;
    const auto digits = static_cast<std::size_t>(
        std::from_chars(rest.data(), rest.data() + rest.size(), length).ptr - rest.data());
    if (length == 0 || length > rest.size() - digits)
        return {};
    const std::string_view identifier = rest.substr(digits, length);
    rest.remove_prefix(digits + length);
    return identifier;
}

} // namespace

std::string unqualifiedName(std::string_view symbol) {
    if (!symbol.starts_with("_Z"))
        return std::string(symbol);
    const bool nested = symbol.starts_with("_ZN");
    std::string_view rest = symbol.substr(nested || symbol.starts_with("_ZL") ? 3 : 2), name = symbol;
    for (std::string_view next = takeIdentifier(rest); !next.empty();
         next = nested ? takeIdentifier(rest) : "")
        name = next;
    return std::string(name);
}

} // namespace wa::source
