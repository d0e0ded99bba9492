#pragma once

#include "gpu/source/values.h"

namespace wa::source {

/// "<float, 256>" for the target's kernel, or nothing if it is no template. Each comes from the kernel's name
/// as given, a value or type of the parameter's name, the launch, or a guess. Throws InputError.
std::string templateArguments(Preparation& preparation, const Program& program, const Target& target,
                              Values& values);

} // namespace wa::source
