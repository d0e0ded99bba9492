#include "gpu/launch/type.h"

#include "gpu/launch/half.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace wa {
namespace {

struct ScalarFacts {
    const char* name;
    std::uint32_t bytes;
};
constexpr std::array<ScalarFacts, 14> kScalars{{{"bool", 1},
                                                {"char", 1},
                                                {"unsigned char", 1},
                                                {"short", 2},
                                                {"unsigned short", 2},
                                                {"int", 4},
                                                {"unsigned int", 4},
                                                {"long long", 8},
                                                {"unsigned long long", 8},
                                                {"__half", 2},
                                                {"__nv_bfloat16", 2},
                                                {"float", 4},
                                                {"double", 8},
                                                {"void*", 8}}};

template <typename T>
void put(T value, std::byte* to) {
    std::memcpy(to, &value, sizeof value);
}

template <typename T>
T get(const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

std::string formatScalar(Scalar scalar, const std::byte* from) {
    switch (scalar) {
    case Scalar::Bool: return get<std::uint8_t>(from) != 0 ? "true" : "false";
    case Scalar::S8: return std::to_string(get<std::int8_t>(from));
    case Scalar::U8: return std::to_string(get<std::uint8_t>(from));
    case Scalar::S16: return std::to_string(get<std::int16_t>(from));
    case Scalar::U16: return std::to_string(get<std::uint16_t>(from));
    case Scalar::S32: return std::to_string(get<std::int32_t>(from));
    case Scalar::U32: return std::to_string(get<std::uint32_t>(from));
    case Scalar::S64: return std::to_string(get<std::int64_t>(from));
    case Scalar::U64: return std::to_string(get<std::uint64_t>(from));
    case Scalar::F16: return fmt::format("{:.5g}", kHalf.toDouble(get<std::uint16_t>(from)));
    case Scalar::BF16: return fmt::format("{:.4g}", kBfloat16.toDouble(get<std::uint16_t>(from)));
    case Scalar::F32: return fmt::format("{}", get<float>(from));
    case Scalar::F64: return fmt::format("{}", get<double>(from));
    case Scalar::Pointer: return get<std::uint64_t>(from) == 0 ? "null" : "a pointer";
    }
    return {};
}

} // namespace

std::uint32_t bytesOf(Scalar scalar) {
    return kScalars.at(static_cast<std::size_t>(scalar)).bytes;
}

Type typeOf(Scalar scalar) {
    return {kScalars.at(static_cast<std::size_t>(scalar)).name, bytesOf(scalar), {{"", 0, scalar}}};
}

void storeScalar(Scalar scalar, std::int64_t value, std::byte* to) {
    switch (scalar) {
    case Scalar::Bool: return put(value != 0, to);
    case Scalar::F32: return put(static_cast<float>(value), to);
    case Scalar::F16:
    case Scalar::BF16:
    case Scalar::F64: return storeScalar(scalar, static_cast<double>(value), to);
    default: std::memcpy(to, &value, bytesOf(scalar)); // little-endian, like the GPU
    }
}

void storeScalar(Scalar scalar, double value, std::byte* to) {
    switch (scalar) {
    case Scalar::Bool: return put(value != 0, to);
    case Scalar::F16: return put(kHalf.fromDouble(value), to);
    case Scalar::BF16: return put(kBfloat16.fromDouble(value), to);
    case Scalar::F32: return put(static_cast<float>(value), to);
    case Scalar::F64: return put(value, to);
    default:
        const double bounded = std::isnan(value) ? 0 : std::clamp(value, -0x1p63, std::nextafter(0x1p63, 0));
        storeScalar(scalar, static_cast<std::int64_t>(bounded), to);
    }
}

std::string formatValue(const Type& type, std::span<const std::byte> bytes) {
    std::string text;
    for (const Field& field : type.fields) {
        if (field.offset + bytesOf(field.scalar) > bytes.size())
            continue;
        const std::string value = formatScalar(field.scalar, bytes.data() + field.offset);
        if (field.name.empty() && type.fields.size() == 1)
            return value;
        text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", field.name, value);
    }
    return "{" + text + "}";
}

} // namespace wa
