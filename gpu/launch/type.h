#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace wa {

enum class Scalar : std::uint8_t { Bool, S8, U8, S16, U16, S32, U32, S64, U64, F16, BF16, F32, F64, Pointer };

struct Field {
    std::string name; ///< "x", "m[2].y"; empty for a plain scalar
    std::uint32_t offset = 0;
    Scalar scalar = Scalar::F32;
    bool operator==(const Field&) const = default;
};

/// A scalar, vector or struct, flattened to its scalars.
struct Type {
    std::string name;
    std::uint32_t bytes = 0;
    std::vector<Field> fields;
    bool operator==(const Type&) const = default;
};

std::uint32_t bytesOf(Scalar scalar);
/// With its C++ name: "float", "unsigned char".
Type typeOf(Scalar scalar);

/// Converts as a C++ cast would, and writes the scalar's bytes.
void storeScalar(Scalar scalar, std::int64_t value, std::byte* to);
void storeScalar(Scalar scalar, double value, std::byte* to);

/// "1.5", or "{x: 1, y: 2}".
std::string formatValue(const Type& type, std::span<const std::byte> bytes);

} // namespace wa
