#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace wa {

enum class Rounding : std::uint8_t { Nearest, Zero, Down, Up };

/// A binary floating-point format of 16 bits.
struct ShortFloat {
    int exponentBits, mantissaBits;

    constexpr int bias() const { return (1 << (exponentBits - 1)) - 1; }
    constexpr std::uint64_t infinity() const {
        return ((std::uint64_t{1} << exponentBits) - 1) << mantissaBits;
    }

    constexpr double toDouble(std::uint16_t bits) const {
        const std::uint64_t magnitude = bits & 0x7fffU, moved = magnitude << (52 - mantissaBits);
        const double lowest = power(1 - bias());
        const double normal =
            std::bit_cast<double>(moved + (static_cast<std::uint64_t>(1023 - bias()) << 52));
        const double value = magnitude >= infinity()          ? std::bit_cast<double>(moved | kDoubleInfinity)
                             : magnitude >> mantissaBits != 0 ? normal
                                                              : 2 * normal - lowest;
        return (bits & 0x8000U) != 0 ? -value : value;
    }

    /// NaN becomes 0x7fff, as on a GPU.
    constexpr std::uint16_t fromDouble(double value, Rounding rounding = Rounding::Nearest) const {
        const std::uint64_t raw = std::bit_cast<std::uint64_t>(value), sign = raw >> 63,
                            magnitude = raw << 1 >> 1;
        const std::int64_t exponent = static_cast<std::int64_t>(magnitude >> 52) - 1023 + bias();
        const std::uint64_t digits = magnitude == 0 ? 0 : (magnitude & (kOne - 1)) | kOne;
        const std::int64_t dropped =
            52 - mantissaBits + std::clamp<std::int64_t>(1 - exponent, 0, mantissaBits + 3);
        const std::uint64_t below = (std::uint64_t{1} << dropped) - 1;
        const bool away = rounding == (sign != 0 ? Rounding::Down : Rounding::Up);
        const std::uint64_t push = rounding == Rounding::Nearest ? below / 2 + (digits >> dropped & 1)
                                   : away                        ? below
                                                                 : 0;
        // The leading one, and any carry out of the mantissa, add to the exponent field.
        const std::uint64_t bits =
            (static_cast<std::uint64_t>(std::max<std::int64_t>(exponent - 1, 0)) << mantissaBits) +
            ((digits + push) >> dropped);
        const bool overflows = rounding == Rounding::Nearest || away || magnitude == kDoubleInfinity;
        const std::uint64_t bounded = std::min(bits, overflows ? infinity() : infinity() - 1);
        return static_cast<std::uint16_t>(magnitude > kDoubleInfinity ? 0x7fff : sign << 15 | bounded);
    }

private:
    static constexpr std::uint64_t kOne = std::uint64_t{1} << 52, kDoubleInfinity = 0x7ffULL << 52;
    static constexpr double power(int exponent) {
        return std::bit_cast<double>(static_cast<std::uint64_t>(1023 + exponent) << 52);
    }
};

inline constexpr ShortFloat kHalf{5, 10}, kBfloat16{8, 7};

} // namespace wa
