#pragma once

#include "gpu/source/program.h"

namespace wa::source {

/// Puts something that compiles in place of each "..." that stands for code or a value, and notes the values
/// as assumptions. `words` are those of the device code.
void fillEllipses(Preparation& preparation, Rewriter& rewriter, const Tokens& tokens, Span span,
                  const Words& words);

} // namespace wa::source
