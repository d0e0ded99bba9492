#pragma once

#include <bit>
#include <cstdint>

namespace wa {

constexpr std::uint64_t saturatingProduct(std::uint64_t a, std::uint64_t b) {
    return a != 0 && b > UINT64_MAX / a ? UINT64_MAX : a * b;
}

constexpr std::uint64_t divideUp(std::uint64_t a, std::uint64_t b) {
    return a / b + (a % b != 0 ? 1 : 0);
}

constexpr std::uint64_t roundUp(std::uint64_t a, std::uint64_t multiple) {
    return divideUp(a, multiple) * multiple;
}

/// Rounds towards minus infinity; b is positive.
constexpr std::int64_t divideDown(std::int64_t a, std::int64_t b) {
    return a / b - (a % b < 0 ? 1 : 0);
}

/// The set bits of a mask, lowest first: `for (unsigned lane : Lanes{mask})`.
struct Lanes {
    std::uint32_t mask;

    constexpr Lanes begin() const { return *this; }
    static constexpr Lanes end() { return {0}; }
    constexpr unsigned operator*() const { return static_cast<unsigned>(std::countr_zero(mask)); }
    constexpr void operator++() { mask &= mask - 1; }
    constexpr bool operator==(const Lanes&) const = default;
};

constexpr unsigned firstLane(std::uint32_t mask) {
    return *Lanes{mask};
}

constexpr unsigned laneCount(std::uint32_t mask) {
    return static_cast<unsigned>(std::popcount(mask));
}

constexpr bool hasLane(std::uint32_t mask, unsigned lane) {
    return (mask >> lane & 1U) != 0;
}

} // namespace wa
