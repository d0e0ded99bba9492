// Highway includes this once for each instruction set, so the guard toggles.
#if defined(WARPATLAS_LANEWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPATLAS_LANEWISE_INL_H
#undef WARPATLAS_LANEWISE_INL_H
#else
#define WARPATLAS_LANEWISE_INL_H
#endif

#include "gpu/sim/vector/operations.h"

#include <hwy/highway.h>

#include <bit>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace wa::sim::HWY_NAMESPACE {

using U32 = std::uint32_t;
using S32 = std::int32_t;
using U64 = std::uint64_t;
using S64 = std::int64_t;

/// 64 bits as the two rows hold them. Arithmetic on the halves needs no shuffling between lanes.
struct Wide {
    U32 low, high;
};

template <typename T>
inline constexpr unsigned kRowsOf = sizeof(T) > 4 ? 2 : 1;

template <typename T>
HWY_INLINE T fetch(const U32* const* rows, unsigned lane) {
    if constexpr (std::is_same_v<T, Wide>)
        return {rows[0][lane], rows[1][lane]};
    else if constexpr (sizeof(T) == 8)
        return std::bit_cast<T>(U64{rows[1][lane]} << 32 | rows[0][lane]);
    else
        return std::bit_cast<T>(rows[0][lane]);
}

template <typename T>
HWY_INLINE void deliver(T value, U32* low, U32* high, unsigned lane) {
    if constexpr (std::is_same_v<T, bool>) {
        low[lane] = value ? ~0U : 0U;
    } else if constexpr (std::is_same_v<T, Wide>) {
        low[lane] = value.low;
        high[lane] = value.high;
    } else if constexpr (sizeof(T) == 8) {
        low[lane] = static_cast<U32>(std::bit_cast<U64>(value));
        high[lane] = static_cast<U32>(std::bit_cast<U64>(value) >> 32);
    } else {
        low[lane] = std::bit_cast<U32>(value);
    }
}

template <typename Function, typename Result, typename... Arguments>
struct Lanewise {
    static constexpr unsigned kInputs = (kRowsOf<Arguments> + ...);
    static constexpr std::array<unsigned, sizeof...(Arguments)> kFirstRow = [] {
        std::array<unsigned, sizeof...(Arguments)> first{};
        unsigned index = 0, row = 0;
        ((first[index++] = row, row += kRowsOf<Arguments>), ...);
        return first;
    }();

    template <std::size_t... Index>
    static HWY_INLINE void apply(const Op& op, Row* file, std::index_sequence<Index...>) {
        const U32* in[kInputs];
        for (unsigned n = 0; n < kInputs; ++n)
            in[n] = file[op.in[n]].data();
        U32* low = file[op.out[0]].data();
        U32* high = file[op.out[kRowsOf<Result> - 1]].data();
        // An output may be one of the inputs, but no lane reads another.
#if defined(__clang__)
#pragma clang loop vectorize(assume_safety)
#elif defined(__GNUC__)
#pragma GCC ivdep
#endif
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
            deliver(Function{}(fetch<Arguments>(in + kFirstRow[Index], lane)...), low, high, lane);
    }

    static HWY_FLATTEN void run(const Op& op, Row* file) {
        apply(op, file, std::index_sequence_for<Arguments...>{});
    }
};

template <typename Function, typename Result, typename... Arguments>
constexpr Operation describe(std::string_view name, Result (Function::*)(Arguments...) const) {
    using Loop = Lanewise<Function, Result, Arguments...>;
    return {name, &Loop::run, Loop::kInputs, kRowsOf<Result>};
}

/// Makes an operation of a lambda for one lane. Its signature says how the rows are read and written.
template <typename Function>
constexpr Operation lanewise(std::string_view name, Function) {
    return describe(name, &Function::operator());
}

} // namespace wa::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
