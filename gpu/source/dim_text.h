#pragma once

#include "gpu/source/input.h"

namespace wa {

inline DimText textOf(const Dim3& dim) {
    return {std::to_string(dim.x), std::to_string(dim.y), std::to_string(dim.z)};
}

} // namespace wa
