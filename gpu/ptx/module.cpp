#include "gpu/ptx/module.h"

#include <algorithm>

namespace wa::ptx {

bool Statement::has(std::string_view modifier) const {
    return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

std::string Statement::mnemonic() const {
    std::string result = opcode;
    for (const std::string& modifier : modifiers)
        result += "." + modifier;
    return result;
}

const Function* Module::function(std::string_view name) const {
    const auto found = std::find_if(functions.begin(), functions.end(),
                                    [&](const Function& function) { return function.name == name; });
    return found == functions.end() ? nullptr : &*found;
}

} // namespace wa::ptx
