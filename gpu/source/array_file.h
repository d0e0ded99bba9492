#pragma once

#include "gpu/launch/type.h"

#include <string_view>

namespace wa::source {

/// The array in a NumPy .npy file.
struct NpyArray {
    Scalar scalar = Scalar::F32;
    std::vector<std::uint64_t> shape;
    std::string_view data;
};

bool isNpy(std::string_view bytes);
/// `name` is for messages. Throws InputError.
NpyArray readNpy(std::string_view bytes, const std::string& name);

/// Converts as a C++ cast would.
void convertScalar(Scalar from, const char* bytes, Scalar to, std::byte* out);

} // namespace wa::source
