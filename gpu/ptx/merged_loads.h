#pragma once

#include "gpu/ptx/module.h"

namespace wa::ptx {

/// Shared loads, or stores, that the assembler turns into one wider access.
struct MergedLoad {
    std::vector<std::uint32_t> statements; ///< Statement::id, in program order; the first stands for all
    std::int32_t offset = 0;               ///< of the wide access, from the first statement's address
    std::uint32_t bytes = 0;
};

/// For an optimised function.
std::vector<MergedLoad> findMergedLoads(const Module& module, const Function& function);

} // namespace wa::ptx
