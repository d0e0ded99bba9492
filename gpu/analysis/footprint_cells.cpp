#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/analysis/footprint_cells.cpp"
#include <hwy/foreach_target.h>

#include "gpu/analysis/footprint_cells.h"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wa::touch::HWY_NAMESPACE {
namespace {

void addRun(std::uint64_t* cells, std::size_t count, std::uint64_t first) {
    for (std::size_t at = 0; at < count; ++at)
        cells[at] = combine(cells[at], first + (std::uint64_t{at} << kThreadShift));
}

void fold(std::uint64_t* HWY_RESTRICT into, std::span<const std::uint64_t> from) {
    for (std::size_t at = 0; at < from.size(); ++at)
        into[at] = combine(into[at], from[at]) & ((into[at] | from[at]) != 0 ? UINT64_MAX : 0);
}

} // namespace

const Functions* table() {
    static constexpr Functions kTable{addRun, fold};
    return &kTable;
}

} // namespace wa::touch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wa::touch {

HWY_EXPORT(table);

const Functions& functions() {
    return *HWY_DYNAMIC_DISPATCH(table)();
}

} // namespace wa::touch
#endif
