// Highway includes this once for each instruction set, so the guard toggles.
#if defined(WARPATLAS_MASKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPATLAS_MASKS_INL_H
#undef WARPATLAS_MASKS_INL_H
#else
#define WARPATLAS_MASKS_INL_H
#endif

#include "gpu/sim/row.h"

#include <hwy/highway.h>

#include <cstring>

HWY_BEFORE_NAMESPACE();
/// A row is worked on in pieces of kStep lanes, each starting at a lane `at`.
namespace wa::sim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using WordsTag = hn::CappedTag<std::uint32_t, 16>;
using Words = hn::Vec<WordsTag>;
inline constexpr WordsTag kWords;
inline constexpr hn::RebindToSigned<WordsTag> kSigned;
inline constexpr unsigned kStep = hn::MaxLanes(kWords);

HWY_INLINE Words load(const Row& row, unsigned at) {
    return hn::Load(kWords, &row[at]);
}

HWY_INLINE Words laneNumbers(unsigned at) {
    static constexpr Row kNumbers{{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                   16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}};
    return load(kNumbers, at);
}

HWY_INLINE hn::Mask<WordsTag> toMask(LaneMask lanes, unsigned at) {
    const std::uint64_t bits = lanes >> at;
    return hn::LoadMaskBits(kWords, reinterpret_cast<const std::uint8_t*>(&bits));
}

HWY_INLINE LaneMask toLanes(hn::Mask<WordsTag> mask, unsigned at) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(kWords, mask, reinterpret_cast<std::uint8_t*>(&bits));
    return static_cast<LaneMask>(bits) << at;
}

} // namespace wa::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
