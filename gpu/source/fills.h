#pragma once

#include "gpu/source/values.h"

namespace wa::source {

inline constexpr std::uint64_t kMaxFillFileBytes = std::uint64_t{1} << 30;

/// Gives a buffer the contents that `fill` describes. A file also gives it a shape if it has none.
/// Throws InputError.
void fillBuffer(Preparation& preparation, Values& values, Buffer& buffer, const std::string& fill);

bool isReal(Scalar scalar);

} // namespace wa::source
