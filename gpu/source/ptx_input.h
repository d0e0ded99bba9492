#pragma once

#include "gpu/source/preparation.h"

namespace wa::source {

/// Text that starts, after comments, with the .version directive.
bool isPtx(std::string_view text);

/// Throws InputError.
void preparePtx(Preparation& preparation);

} // namespace wa::source
