#include "gpu/analysis/cost.h"

#include "gpu/analysis/request_cost.h"
#include "gpu/launch/arithmetic.h"

#include <algorithm>

namespace wa {
namespace {

using SharedAddresses = std::span<const std::uint32_t, kWarpSize>;

/// Idle lanes repeat the first active one. `repeats` are the lanes at the address of a lower lane.
Cost sectorsOf(const sim::Row& offsets, LaneMask lanes, LaneMask repeats, unsigned bytes, AccessKind kind) {
    sim::Row sectors;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
        sectors[lane] = offsets[lane] / kSectorBytes;
    const LaneMask firstInSector = lanes & ~sim::rowFunctions().repeats(sectors, lanes);
    Cost cost{laneCount(firstInSector),
              (laneCount(lanes & ~repeats) * bytes + kSectorBytes - 1) / kSectorBytes};
    if (kind != AccessKind::Atomic || repeats == 0)
        return cost;
    // A sector is sent once for each lane on its most contended address. No layout would avoid that, so it
    // is part of the ideal too.
    std::array<std::uint8_t, kWarpSize> turns{}, extra{};
    for (const unsigned lane : Lanes{repeats}) {
        unsigned address = kWarpSize, sector = kWarpSize;
        for (const unsigned other : Lanes{lanes & ~repeats}) {
            address = offsets[other] == offsets[lane] ? other : address;
            sector = sectors[other] == sectors[lane] ? other : sector;
        }
        if (++turns[address] > extra[sector]) {
            ++extra[sector];
            ++cost.actual;
            ++cost.ideal;
        }
    }
    return cost;
}

/// Whether every active lane n has lane n ^ distance idle or on the same address.
bool pairsUp(SharedAddresses addresses, LaneMask lanes, unsigned distance) {
    for (const unsigned lane : Lanes{lanes})
        if (hasLane(lanes, lane ^ distance) && addresses[lane ^ distance] != addresses[lane])
            return false;
    return true;
}

/// Calls visit(phase, wavefront within the phase, lane) for each active lane, in order.
void serve(SharedAddresses addresses, LaneMask lanes, unsigned bytes, AccessKind kind, auto visit) {
    // A wide access is aligned, so it takes a whole group of neighbouring banks.
    const unsigned unit = std::bit_floor(std::clamp(bytes, kBankBytes, 16U)),
                   groups = kBanks * kBankBytes / unit;
    unsigned width = groups;
    if (width < kWarpSize && kind == AccessKind::Load &&
        (pairsUp(addresses, lanes, 1) || pairsUp(addresses, lanes, 2)))
        width *= 2;
    for (unsigned begin = 0; begin < kWarpSize; begin += width) {
        std::array<std::array<std::uint32_t, kWarpSize>, kBanks> queued;
        std::array<std::uint8_t, kBanks> depth{};
        for (const unsigned lane : Lanes{lanes & (kAllLanes >> (kWarpSize - width) << begin)}) {
            const std::uint32_t word = addresses[lane] >> std::countr_zero(unit), group = word & (groups - 1);
            unsigned place = 0;
            // Lanes share a word's turn, but not in an atomic.
            while (place < depth[group] && (queued[group][place] != word || kind == AccessKind::Atomic))
                ++place;
            if (place == depth[group])
                queued[group][depth[group]++] = word;
            visit(begin / width, place, lane);
        }
    }
}

} // namespace

Cost globalCost(std::span<const std::uint64_t, kWarpSize> addresses, LaneMask lanes, unsigned bytes,
                AccessKind kind) {
    if (lanes == 0)
        return {};
    // Only equality matters, so a sector is renamed after the first lane in it.
    sim::Row offsets;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const std::uint64_t address = addresses[hasLane(lanes, lane) ? lane : firstLane(lanes)];
        Lanes other{lanes};
        while (addresses[*other] / kSectorBytes != address / kSectorBytes)
            ++other;
        offsets[lane] = *other * kSectorBytes + static_cast<std::uint32_t>(address % kSectorBytes);
    }
    return sectorsOf(offsets, lanes, sim::rowFunctions().repeats(offsets, lanes), bytes, kind);
}

Cost sharedCost(SharedAddresses addresses, LaneMask lanes, unsigned bytes, AccessKind kind) {
    std::array<unsigned, 4> wavefronts{};
    serve(addresses, lanes, bytes, kind, [&](unsigned phase, unsigned place, unsigned) {
        wavefronts[phase] = std::max(wavefronts[phase], place + 1);
    });
    Cost cost;
    for (const unsigned count : wavefronts)
        cost = {cost.actual + count, cost.ideal + (count > 0 ? 1 : 0)};
    if (kind != AccessKind::Atomic)
        return cost;
    // Lanes on one word must take turns whatever the layout, so only different words in a bank are excess.
    const Cost asStore = sharedCost(addresses, lanes, bytes, AccessKind::Store);
    return {cost.actual, cost.actual - (asStore.actual - asStore.ideal)};
}

std::vector<Wavefront> wavefrontsOf(SharedAddresses addresses, LaneMask lanes, unsigned bytes,
                                    AccessKind kind) {
    std::vector<Wavefront> wavefronts;
    std::size_t phaseBegin = 0;
    serve(addresses, lanes, bytes, kind, [&](unsigned phase, unsigned place, unsigned lane) {
        if (wavefronts.empty() || wavefronts.back().phase != phase)
            phaseBegin = wavefronts.size();
        if (phaseBegin + place == wavefronts.size())
            wavefronts.push_back({phase});
        wavefronts[phaseBegin + place].lanes |= 1U << lane;
    });
    return wavefronts;
}

std::uint64_t placeOf(const sim::Part& part, unsigned lane, Space space, const sim::Memory& memory) {
    const auto offset = static_cast<std::uint64_t>(part.offset(lane));
    if (part.buffer == kNoBuffer)
        return offset;
    const sim::Memory::Array& array = memory.arrays()[part.buffer];
    return offset + (space == Space::Shared ? array.sharedOffset : array.address);
}

AccessKind servedAs(const Site& site, Space space) {
    const bool atOnce = site.atomicForm == AtomicForm::Combined ||
                        (site.atomicForm == AtomicForm::Counting && space == Space::Shared);
    return atOnce ? AccessKind::Store : site.kind;
}

Cost costOf(const sim::Request& request, const Site& site, const sim::Memory& memory) {
    if (request.space == Space::Constant) {
        Cost cost{0, 1};
        for (const sim::Part& part : request.parts)
            cost.actual += laneCount(part.lanes & ~part.repeats);
        return cost;
    }
    const AccessKind kind = servedAs(site, request.space);
    if (request.space == Space::Global && request.parts.size() == 1) {
        const sim::Part& part = request.parts[0];
        sim::Row offsets;
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
            offsets[lane] = static_cast<std::uint32_t>(part.base) + (*part.delta)[lane];
        return sectorsOf(offsets, part.lanes, part.repeats, site.bytes, kind);
    }
    std::array<std::uint64_t, kWarpSize> places{};
    for (const sim::Part& part : request.parts)
        for (const unsigned lane : Lanes{part.lanes})
            places[lane] = placeOf(part, lane, request.space, memory);
    if (request.space == Space::Global)
        return globalCost(places, request.lanes, site.bytes, kind);
    std::array<std::uint32_t, kWarpSize> packed;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
        packed[lane] =
            static_cast<std::uint32_t>(places[lane]) + static_cast<std::uint32_t>(site.countedOffset);
    const Cost cost = sharedCost(packed, request.lanes, site.countedBytes, kind);
    return site.atomicForm == AtomicForm::Swapping ? Cost{2 * cost.actual, 2 * cost.ideal} : cost;
}

} // namespace wa
