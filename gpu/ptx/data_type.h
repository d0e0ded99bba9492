#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace wa::ptx {

/// A type that a modifier names, such as "s32" or "f16x2".
struct DataType {
    enum class Kind : std::uint8_t { Predicate, Bits, Unsigned, Signed, Float, Bfloat };
    Kind kind = Kind::Bits;
    std::uint8_t bits = 32; ///< of one value
    std::uint8_t count = 1; ///< 2 for a packed pair

    constexpr unsigned bytes() const { return bits * count / 8U; }
    constexpr bool real() const { return kind == Kind::Float || kind == Kind::Bfloat; }
    constexpr bool isSigned() const { return kind == Kind::Signed; }
    constexpr bool operator==(const DataType&) const = default;
};

constexpr std::optional<DataType> dataType(std::string_view name) {
    using enum DataType::Kind;
    if (name == "pred")
        return DataType{Predicate, 1};
    DataType type;
    if (name.ends_with("x2")) {
        type.count = 2;
        name.remove_suffix(2);
    }
    if (name == "bf16")
        return DataType{Bfloat, 16, type.count};
    const std::size_t letter = name.empty() ? std::string_view::npos : std::string_view("busf").find(name[0]);
    if (letter == std::string_view::npos)
        return std::nullopt;
    type.kind = static_cast<DataType::Kind>(letter + 1);
    name.remove_prefix(1);
    type.bits = name == "8"     ? 8
                : name == "16"  ? 16
                : name == "32"  ? 32
                : name == "64"  ? 64
                : name == "128" ? 128
                                : 0;
    const bool exists = type.bits != 0 && (type.count == 1 || type.bits == 16) &&
                        (type.bits != 128 || type.kind == Bits) && (type.bits != 8 || type.kind != Float);
    return exists ? std::optional(type) : std::nullopt;
}

} // namespace wa::ptx
