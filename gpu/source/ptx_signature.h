#pragma once

#include "gpu/ptx/debug_info.h"

#include <optional>
#include <set>

namespace wa::source {

/// Eight or fewer bytes of a kernel's parameter, and what its instructions do with them.
struct Slot {
    std::size_t parameter = 0;
    std::uint64_t offset = 0;
    Scalar scalar = Scalar::S32; ///< of the value, or of what the pointers lead to
    int pointers = 0;            ///< 1 for T*, 2 for T**
    bool read = false, multiplied = false, compared = false;
};

/// Works out from the instructions which parameters are pointers, and to what. In order.
std::vector<Slot> inferSlots(const ptx::Function& kernel);

/// A Numba array is passed as five words, then its lengths, then its strides in bytes.
struct NumbaArray {
    static constexpr std::size_t kItems = 2, kItemSize = 3, kData = 4, kLengths = 5;
    std::size_t first = 0, rank = 0;
    Scalar scalar = Scalar::F32;
    bool fortran = false;

    std::size_t parameters() const { return kLengths + 2 * rank; }
};

/// From the argument types in a Numba kernel's name. Empty for any other kernel.
std::vector<NumbaArray> findNumbaArrays(const ptx::Function& kernel);

} // namespace wa::source
