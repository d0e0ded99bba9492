#pragma once

#include <string>
#include <string_view>

namespace wa::source {

/// The own name of a function or variable at namespace scope, without namespaces or template arguments.
std::string unqualifiedName(std::string_view symbol);

} // namespace wa::source
