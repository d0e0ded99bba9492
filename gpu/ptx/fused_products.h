#pragma once

#include "gpu/ptx/module.h"

namespace wa::ptx {

/// An add or sub that the assembler joins with the mul before it, so that the two round once.
struct FusedProduct {
    std::uint32_t product = 0; ///< Statement::id of the mul
    std::size_t operand = 0;   ///< of the sum: 1 or 2
    bool negated = false;      ///< on its way there
};

/// For an optimised function, by Statement::id of the sum. The rule was measured on an H200: a mul with no
/// rounding modifier is fused if every use of it, through moves and negations, is such a sum in the same
/// basic block. Of two such products in one sum, the first is fused.
std::map<std::uint32_t, FusedProduct> findFusedProducts(const Function& function);

} // namespace wa::ptx
