#include "gpu/launch/arithmetic.h"
#include "gpu/sim/vector/lanewise-inl.h"

#include <algorithm>
#include <cmath>

namespace wa::sim {
namespace {

using namespace HWY_NAMESPACE;

U64 highProduct(U64 a, U64 b) {
    U64 high = 0;
    hwy::Mul128(a, b, &high);
    return high;
}

U64 negate(S64 a) {
    return 0 - static_cast<U64>(a);
}

template <typename T>
T lowBits(U32 count) {
    return count >= 8 * sizeof(T) ? ~T{0} : (T{1} << count) - 1;
}

template <typename T>
T extract(T a, U32 position, U32 length, bool sign) {
    constexpr U32 kBits = 8 * sizeof(T);
    position &= 0xff;
    length &= 0xff;
    const T mask = lowBits<T>(position < kBits ? std::min(length, kBits - position) : 0);
    const bool negative = sign && length > 0 && (a >> std::min(position + length - 1, kBits - 1) & 1) != 0;
    return (a >> position % kBits & mask) | (negative ? ~mask : 0);
}

template <typename T>
T insert(T field, T into, U32 position, U32 length) {
    position &= 0xff;
    if (position >= 8 * sizeof(T))
        return into;
    const T mask = lowBits<T>(length & 0xff) << position;
    return (into & ~mask) | (field << position & mask);
}

template <typename T>
T reverse(T a) {
    T result = 0;
    for (unsigned bit = 0; bit < 8 * sizeof(T); ++bit)
        result = result << 1 | (a >> bit & 1);
    return result;
}

template <typename T>
U32 topBit(T a) {
    return static_cast<U32>(std::bit_width(a)) - 1;
}

U32 permute(U32 a, U32 b, U32 selector) {
    U32 result = 0;
    for (unsigned n = 0; n < 4; ++n, selector >>= 4) {
        const auto byte = static_cast<U32>((U64{b} << 32 | a) >> 8 * (selector & 7) & 0xff);
        result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * n;
    }
    return result;
}

U32 lookUp(U32 a, U32 b, U32 c, U32 table) {
    U32 result = 0;
    for (const unsigned row : Lanes{table & 0xff})
        result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    return result;
}

U32 findNthSet(U32 mask, U32 base, S32 offset) {
    if (offset == 0)
        return base < 32 && hasLane(mask, base) ? base : ~0U;
    const S32 step = offset > 0 ? 1 : -1;
    for (; base < 32; base += static_cast<U32>(step))
        if (hasLane(mask, base) && (offset -= step) == 0)
            return base;
    return ~0U;
}

/// `form` has a's field width in its low byte, then a bit each for: a is signed, b is signed.
U32 dotProduct(U32 a, U32 b, U32 sum, U32 form) {
    const U32 width = (form & 0xff) == 16 ? 16 : 8;
    for (U32 n = 0; n < 32 / width; ++n)
        sum += extract(a, n * width, width, (form & 0x100) != 0) * extract(b, n * 8, 8, (form & 0x200) != 0);
    return sum;
}

/// For short floats, whose product is exact. An inexact sum is made odd, so that rounding it again is right.
double fusedToOdd(double a, double b, double c) {
    const double product = a * b, sum = product + c, part = sum - product;
    const double error = (product - (sum - part)) + (c - part);
    const bool adjust = std::isfinite(sum) && error != 0 && (std::bit_cast<U64>(sum) & 1) == 0;
    return adjust ? std::nextafter(sum, error > 0 ? INFINITY : -INFINITY) : sum;
}

/// Bits of `classes`: NaN, infinite, zero, subnormal, normal.
template <typename Real>
bool belongs(Real a, U32 classes) {
    return hasLane(classes, std::isnan(a) ? 0 : std::isinf(a) ? 1 : a == 0 ? 2 : std::isnormal(a) ? 4 : 3);
}

} // namespace

std::span<const Operation> rareOperations() {
    static constexpr Operation kTable[] = {
        lanewise("div.u64", [](U64 a, U64 b) { return b == 0 ? ~U64{0} : a / b; }),
        lanewise("rem.u64", [](U64 a, U64 b) { return b == 0 ? ~U64{0} : a % b; }),
        lanewise("div.s64",
                 [](S64 a, S64 b) {
                     return b == 0 ? ~U64{0} : b == -1 ? negate(a) : static_cast<U64>(a / b);
                 }),
        lanewise("rem.s64", [](S64 a, S64 b) { return b == 0    ? -1
                                                      : b == -1 ? 0
                                                                : a % b; }),
        lanewise("mul.hi.u64", [](U64 a, U64 b) { return highProduct(a, b); }),
        lanewise("mul.hi.s64",
                 [](U64 a, U64 b) { return highProduct(a, b) - (a >> 63) * b - (b >> 63) * a; }),
        lanewise("min.u64", [](U64 a, U64 b) { return a < b ? a : b; }),
        lanewise("min.s64", [](S64 a, S64 b) { return a < b ? a : b; }),
        lanewise("max.u64", [](U64 a, U64 b) { return a > b ? a : b; }),
        lanewise("max.s64", [](S64 a, S64 b) { return a > b ? a : b; }),
        lanewise("abs.s64", [](S64 a) { return a < 0 ? negate(a) : static_cast<U64>(a); }),
        // The high word is the carry or borrow.
        lanewise("addc", [](U32 a, U32 b, U32 carry) { return U64{a} + b + carry; }),
        lanewise("subc", [](U32 a, U32 b, U32 borrow) { return (U64{a} - b - borrow) & 0x1ffffffffULL; }),

        lanewise("popc.u32", [](U32 a) { return std::popcount(a); }),
        lanewise("popc.u64", [](U64 a) { return std::popcount(a); }),
        lanewise("clz.u32", [](U32 a) { return std::countl_zero(a); }),
        lanewise("clz.u64", [](U64 a) { return std::countl_zero(a); }),
        lanewise("brev.u32", [](U32 a) { return reverse(a); }),
        lanewise("brev.u64", [](U64 a) { return reverse(a); }),
        lanewise("bfind.u32", [](U32 a) { return topBit(a); }),
        lanewise("bfind.u64", [](U64 a) { return topBit(a); }),
        lanewise("bfind.s32", [](S32 a) { return topBit(static_cast<U32>(a < 0 ? ~a : a)); }),
        lanewise("bfind.s64", [](S64 a) { return topBit(static_cast<U64>(a < 0 ? ~a : a)); }),
        lanewise("bfe.u32", [](U32 a, U32 at, U32 length) { return extract(a, at, length, false); }),
        lanewise("bfe.s32", [](U32 a, U32 at, U32 length) { return extract(a, at, length, true); }),
        lanewise("bfe.u64", [](U64 a, U32 at, U32 length) { return extract(a, at, length, false); }),
        lanewise("bfe.s64", [](U64 a, U32 at, U32 length) { return extract(a, at, length, true); }),
        lanewise("bfi.u32", [](U32 a, U32 b, U32 at, U32 length) { return insert(a, b, at, length); }),
        lanewise("bfi.u64", [](U64 a, U64 b, U32 at, U32 length) { return insert(a, b, at, length); }),
        lanewise("prmt.u32", [](U32 a, U32 b, U32 selector) { return permute(a, b, selector); }),
        lanewise("lop3.u32", [](U32 a, U32 b, U32 c, U32 table) { return lookUp(a, b, c, table); }),
        lanewise("fns.u32", [](U32 mask, U32 base, S32 offset) { return findNthSet(mask, base, offset); }),
        lanewise("dot", [](U32 a, U32 b, U32 c, U32 form) { return dotProduct(a, b, c, form); }),

        lanewise("fma.odd.f64", [](double a, double b, double c) { return fusedToOdd(a, b, c); }),
        lanewise("testp.f32", [](float a, U32 classes) { return belongs(a, classes); }),
        lanewise("testp.f64", [](double a, U32 classes) { return belongs(a, classes); }),
    };
    return kTable;
}

} // namespace wa::sim
