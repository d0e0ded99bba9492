#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/sim/vector/real_operations.cpp"
#include <hwy/foreach_target.h>

#include "gpu/sim/vector/lanewise-inl.h"

#include <cmath>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace wa::sim::HWY_NAMESPACE {
namespace {

/// Single-precision arithmetic on a GPU gives one NaN, whatever went in.
HWY_INLINE U32 canonical(float value) {
    return std::isnan(value) ? 0x7fffffffU : std::bit_cast<U32>(value);
}

/// A number beats a NaN, and -0 is less than +0.
template <bool Larger, typename Bits, typename Real>
HWY_INLINE Real extreme(Real a, Real b) {
    const Bits x = std::bit_cast<Bits>(a), y = std::bit_cast<Bits>(b);
    const Real equal = std::bit_cast<Real>(Larger ? x & y : x | y);
    return a == b ? equal : ((Larger ? a > b : a < b) | std::isnan(b)) ? a : b;
}

/// Saturates. A NaN gives 0 between 32-bit types, and otherwise the top bit alone.
template <typename Integer, typename Real>
HWY_INLINE Integer truncate(Real value) {
    using Limits = std::numeric_limits<Integer>;
    constexpr Real kAbove = Real{2} * static_cast<Real>(Integer{1} << (Limits::digits - 1));
    constexpr auto kTopBit = static_cast<Integer>(U64{1} << (8 * sizeof(Integer) - 1));
    const bool fits = (value > static_cast<Real>(Limits::min())) & (value < kAbove);
    const Integer outside = std::isnan(value) ? (sizeof(Integer) + sizeof(Real) == 8 ? 0 : kTopBit)
                            : value > 0       ? Limits::max()
                                              : Limits::min();
    const auto inside = static_cast<Integer>(fits ? value : Real{0});
    return fits ? inside : outside;
}

} // namespace

std::span<const Operation> realTable() {
    static constexpr Operation kTable[] = {
        lanewise("add.f32", [](float a, float b) { return canonical(a + b); }),
        lanewise("sub.f32", [](float a, float b) { return canonical(a - b); }),
        lanewise("mul.f32", [](float a, float b) { return canonical(a * b); }),
        lanewise("div.f32", [](float a, float b) { return canonical(a / b); }),
        lanewise("fma.f32", [](float a, float b, float c) { return canonical(std::fma(a, b, c)); }),
        lanewise("sqrt.f32", [](float a) { return canonical(std::sqrt(a)); }),
        lanewise("rcp.f32", [](float a) { return canonical(1 / a); }),
        lanewise("rsqrt.f32",
                 [](float a) { return canonical(static_cast<float>(1 / std::sqrt(double{a}))); }),
        lanewise("neg.f32", [](float a) { return canonical(-a); }),
        lanewise("abs.f32", [](float a) { return canonical(std::fabs(a)); }),
        lanewise("min.f32", [](float a, float b) { return canonical(extreme<false, U32>(a, b)); }),
        lanewise("max.f32", [](float a, float b) { return canonical(extreme<true, U32>(a, b)); }),
        lanewise("sat.f32", [](float a) { return a > 1   ? 1.0F
                                                 : a > 0 ? a
                                                         : 0.0F; }),
        lanewise("ftz.f32", [](U32 a) { return (a & 0x7f800000U) == 0 ? a & 0x80000000U : a; }),
        lanewise("rni.f32", [](float a) { return canonical(std::nearbyint(a)); }),
        lanewise("rzi.f32", [](float a) { return canonical(std::trunc(a)); }),
        lanewise("rmi.f32", [](float a) { return canonical(std::floor(a)); }),
        lanewise("rpi.f32", [](float a) { return canonical(std::ceil(a)); }),
        lanewise("eq.f32", [](float a, float b) { return a == b; }),
        lanewise("ne.f32", [](float a, float b) -> bool { return (a < b) | (a > b); }),
        lanewise("lt.f32", [](float a, float b) { return a < b; }),
        lanewise("le.f32", [](float a, float b) { return a <= b; }),
        lanewise("nan.f32", [](float a, float b) { return std::isunordered(a, b); }),

        lanewise("add.f64", [](double a, double b) { return a + b; }),
        lanewise("sub.f64", [](double a, double b) { return a - b; }),
        lanewise("mul.f64", [](double a, double b) { return a * b; }),
        lanewise("div.f64", [](double a, double b) { return a / b; }),
        lanewise("fma.f64", [](double a, double b, double c) { return std::fma(a, b, c); }),
        lanewise("sqrt.f64", [](double a) { return std::sqrt(a); }),
        lanewise("rcp.f64", [](double a) { return 1 / a; }),
        lanewise("rsqrt.f64", [](double a) { return 1 / std::sqrt(a); }),
        lanewise("neg.f64", [](double a) { return -a; }),
        lanewise("abs.f64", [](double a) { return std::fabs(a); }),
        lanewise("min.f64", [](double a, double b) { return extreme<false, U64>(a, b); }),
        lanewise("max.f64", [](double a, double b) { return extreme<true, U64>(a, b); }),
        lanewise("sat.f64", [](double a) { return a > 1   ? 1.0
                                                  : a > 0 ? a
                                                          : 0.0; }),
        lanewise("rni.f64", [](double a) { return std::nearbyint(a); }),
        lanewise("rzi.f64", [](double a) { return std::trunc(a); }),
        lanewise("rmi.f64", [](double a) { return std::floor(a); }),
        lanewise("rpi.f64", [](double a) { return std::ceil(a); }),
        lanewise("eq.f64", [](double a, double b) { return a == b; }),
        lanewise("ne.f64", [](double a, double b) -> bool { return (a < b) | (a > b); }),
        lanewise("lt.f64", [](double a, double b) { return a < b; }),
        lanewise("le.f64", [](double a, double b) { return a <= b; }),
        lanewise("nan.f64", [](double a, double b) { return std::isunordered(a, b); }),

        lanewise("cvt.f32.f64", [](double a) { return static_cast<float>(a); }),
        lanewise("cvt.f64.f32", [](float a) { return double{a}; }),
        lanewise("cvt.f32.s32", [](S32 a) { return static_cast<float>(a); }),
        lanewise("cvt.f32.u32", [](U32 a) { return std::fabs(static_cast<float>(a)); }), // never -0
        lanewise("cvt.f32.s64", [](S64 a) { return static_cast<float>(a); }),
        lanewise("cvt.f32.u64", [](U64 a) { return std::fabs(static_cast<float>(a)); }),
        lanewise("cvt.f64.s32", [](S32 a) { return static_cast<double>(a); }),
        lanewise("cvt.f64.u32", [](U32 a) { return std::fabs(static_cast<double>(a)); }),
        lanewise("cvt.f64.s64", [](S64 a) { return static_cast<double>(a); }),
        lanewise("cvt.f64.u64", [](U64 a) { return std::fabs(static_cast<double>(a)); }),
        lanewise("cvt.s32.f32", [](float a) { return truncate<S32>(a); }),
        lanewise("cvt.u32.f32", [](float a) { return truncate<U32>(a); }),
        lanewise("cvt.s64.f32", [](float a) { return truncate<S64>(a); }),
        lanewise("cvt.u64.f32", [](float a) { return truncate<U64>(a); }),
        lanewise("cvt.s32.f64", [](double a) { return truncate<S32>(a); }),
        lanewise("cvt.u32.f64", [](double a) { return truncate<U32>(a); }),
        lanewise("cvt.s64.f64", [](double a) { return truncate<S64>(a); }),
        lanewise("cvt.u64.f64", [](double a) { return truncate<U64>(a); }),

        lanewise("cvt.f64.f16", [](U32 a) { return kHalf.toDouble(static_cast<std::uint16_t>(a)); }),
        lanewise("cvt.f64.bf16", [](U32 a) { return kBfloat16.toDouble(static_cast<std::uint16_t>(a)); }),
        lanewise("cvt.f16.f64",
                 [](double a, U32 mode) -> U32 { return kHalf.fromDouble(a, static_cast<Rounding>(mode)); }),
        lanewise(
            "cvt.bf16.f64",
            [](double a, U32 mode) -> U32 { return kBfloat16.fromDouble(a, static_cast<Rounding>(mode)); }),

        // PTX documents only the error of these. The exact function is within it.
        lanewise("ex2.f32", [](float a) { return canonical(std::exp2(a)); }),
        lanewise("lg2.f32", [](float a) { return canonical(std::log2(a)); }),
        lanewise("sin.f32", [](float a) { return canonical(std::sin(a)); }),
        lanewise("cos.f32", [](float a) { return canonical(std::cos(a)); }),
        lanewise("tanh.f32", [](float a) { return canonical(std::tanh(a)); }),
        lanewise("ex2.f64", [](double a) { return std::exp2(a); }),
        lanewise("tanh.f64", [](double a) { return std::tanh(a); }),
    };
    return kTable;
}

} // namespace wa::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wa::sim {

HWY_EXPORT(realTable);
std::span<const Operation> realOperations() {
    return HWY_DYNAMIC_DISPATCH(realTable)();
}

} // namespace wa::sim
#endif
