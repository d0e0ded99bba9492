#pragma once

#include "gpu/source/program.h"

namespace wa::source {

/// A name that a fragment declares and gives no value, as in "float* a;" or "float* a = ...;".
/// It becomes a parameter.
struct OpenDeclaration {
    std::string name, text;
    Span specifiers;
};

/// The loose items of a fragment, by where they go. Host statements go nowhere.
struct Fragment {
    std::vector<const Item*> statements; ///< the kernel's body
    std::vector<const Item*> hoisted;    ///< variables that functions or types need, before the kernel
    std::vector<OpenDeclaration> open;
};

Fragment sortFragment(const Program& program);

} // namespace wa::source
