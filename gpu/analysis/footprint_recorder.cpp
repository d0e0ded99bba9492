#include "gpu/analysis/footprint_recorder.h"

#include "gpu/launch/arithmetic.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <utility>

namespace wa {

using namespace touch;

FootprintRecorder::FootprintRecorder(std::shared_ptr<const sim::Memory> memory, const Launch& launch,
                                     BlockSet blocks, std::span<const SiteId> only)
    : m_memory(std::move(memory)), m_threadsPerBlock(launch.threadsPerBlock()),
      m_warpsPerBlock(launch.warpsPerBlock()), m_launch(launch), m_blocks(std::move(blocks)),
      m_shown(m_memory->kernel().sites.size(), only.empty()), m_memos(m_shown.size()),
      m_activity(m_memory->budget(), Pages::Packs::Yes) {
    for (const SiteId site : only)
        if (site < m_shown.size())
            m_shown[site] = true;
    for (const sim::Memory::Array& array : m_memory->arrays()) {
        m_cells.push_back(std::make_unique<Cells>(m_memory->budget(), Pages::Packs::Yes));
        m_cells.back()->expectDense(array.denseBytes / array.buffer.element.bytes);
    }
    m_activity.expectDense(UINT64_MAX);
}

void FootprintRecorder::beginBlock(std::uint64_t block) {
    m_position = m_blocks.positionOf(block).value();
    std::fill(m_passes.begin(), m_passes.end(), 0);
}

void FootprintRecorder::record(const sim::Request& request, const Site& site, std::uint32_t access) {
    m_anyAccess = true;
    m_activity.update(m_position * m_warpsPerBlock + request.warp.warp,
                      [&](Activity& activity) { activity.accessed |= request.lanes; });
    if (request.space == Space::Shared)
        return;
    m_passes.resize(std::max<std::size_t>(m_passes.size(), (access + 1) * m_warpsPerBlock));
    std::uint32_t& passes = m_passes[access * m_warpsPerBlock + request.warp.warp];
    const std::uint64_t pass = passes, thread = m_position * m_threadsPerBlock +
                                                std::uint64_t{request.warp.warp} * kWarpSize;
    passes = std::min(passes + 1, Touch::kMaxPass);
    const std::uint64_t flags =
        (site.kind != AccessKind::Store ? kRead : 0) | (site.kind != AccessKind::Load ? kWritten : 0);
    for (const sim::Part& part : request.parts)
        if (m_shown[request.site] && part.performed() != 0)
            record(request, part, site.bytes, thread << kThreadShift | pass << kPassShift | kOnce | flags);
}

std::vector<FootprintRecorder::Run> FootprintRecorder::runsOf(const sim::Part& part, int shift) {
    const sim::Row& delta = *part.delta;
    std::vector<Run> runs;
    for (const unsigned lane : Lanes{part.lanes & ~part.repeats}) {
        Run own{static_cast<std::int32_t>(delta[lane]) >> shift, 1, std::uint64_t{lane} << kThreadShift};
        for (const unsigned other : Lanes{part.repeats})
            own.added += delta[other] == delta[lane] ? kOnce : 0;
        if (Run* last = runs.empty() ? nullptr : &runs.back();
            last != nullptr && own.element - last->element == std::int64_t{last->length} &&
            own.added == last->added + (std::uint64_t{last->length} << kThreadShift))
            ++last->length;
        else
            runs.push_back(own);
    }
    return runs;
}

inline void FootprintRecorder::addRun(Cells& cells, std::uint64_t element, std::uint64_t length,
                                      std::uint64_t first) const {
    if (length > 1 && element % Cells::kPerPage + length <= Cells::kPerPage)
        if (std::uint64_t* row = cells.inWholePage(element))
            return m_functions.addRun(row, length, first);
    for (std::uint64_t at = 0; at < length; ++at)
        cells.update(element + at,
                     [&](std::uint64_t& cell) { cell = combine(cell, first + (at << kThreadShift)); });
}

void FootprintRecorder::record(const sim::Request& request, const sim::Part& part, unsigned bytes,
                               std::uint64_t laneZero) {
    const Buffer& buffer = m_memory->arrays()[part.buffer].buffer;
    Cells& cells = *m_cells[part.buffer];
    const auto cellOf = [&](unsigned lane) { return laneZero + (std::uint64_t{lane} << kThreadShift); };
    if (bytes != buffer.element.bytes || buffer.separateRows) {
        for (const unsigned lane : Lanes{part.performed()}) {
            const std::int64_t last = buffer.elementAt(part.offset(lane) + bytes - 1);
            for (std::int64_t element = buffer.elementAt(part.offset(lane)); element <= last; ++element)
                addRun(cells, static_cast<std::uint64_t>(element), 1, cellOf(lane));
        }
        return;
    }
    const int shift = std::countr_zero(bytes);
    Memo& memo = m_memos[request.site];
    if (std::exchange(memo.pattern, request.pattern) != request.pattern) {
        memo.runs.clear();
    } else if (request.parts.size() == 1 && part.performed() == part.lanes) {
        if (memo.runs.empty())
            memo.runs = runsOf(part, shift);
        for (const Run& run : memo.runs)
            addRun(cells, static_cast<std::uint64_t>((part.base >> shift) + run.element), run.length,
                   laneZero + run.added);
        return;
    }
    const auto elementOf = [&](unsigned lane) {
        return static_cast<std::uint64_t>(part.offset(lane)) >> shift;
    };
    for (const unsigned lane : Lanes{part.performed()})
        hwy::Prefetch(cells.find(elementOf(lane)));
    for (const unsigned lane : Lanes{part.performed()})
        addRun(cells, elementOf(lane), 1, cellOf(lane));
}

void FootprintRecorder::mark(std::uint32_t warp, LaneMask lanes) {
    m_anyMark = true;
    m_activity.update(m_position * m_warpsPerBlock + warp,
                      [&](Activity& activity) { activity.marked |= lanes; });
}

void FootprintRecorder::absorb(FootprintRecorder& other) {
    for (std::size_t buffer = 0; buffer < m_cells.size(); ++buffer)
        m_cells[buffer]->absorb(*other.m_cells[buffer], m_functions.fold);
    m_activity.absorb(other.m_activity, [](Activity* into, std::span<const Activity> from) {
        std::transform(from.begin(), from.end(), into, into, [](Activity a, Activity b) {
            return Activity{a.accessed | b.accessed, a.marked | b.marked};
        });
    });
    m_anyAccess |= other.m_anyAccess;
    m_anyMark |= other.m_anyMark;
}

Touch FootprintRecorder::at(BufferId buffer, std::uint64_t element) const {
    const std::uint64_t cell =
        buffer < m_cells.size() && element < kMaxBufferBytes ? m_cells[buffer]->at(element) : 0;
    if (cell == 0)
        return {};
    const std::uint64_t thread = cell >> kThreadShift;
    return {static_cast<std::uint32_t>((cell & kCountMask) / kOnce),
            {m_blocks[thread / m_threadsPerBlock], static_cast<std::uint32_t>(thread % m_threadsPerBlock)},
            static_cast<std::uint32_t>(cell >> kPassShift) & Touch::kMaxPass,
            (cell & kRead) != 0,
            (cell & kWritten) != 0};
}

std::optional<LaneMask> FootprintRecorder::activeLanes(WarpId warp) const {
    const std::optional<std::uint64_t> position = m_blocks.positionOf(warp.block);
    if (!position)
        return std::nullopt;
    if (!m_anyAccess && !m_anyMark)
        return m_launch.lanesOf(warp.warp);
    const Activity activity = m_activity.at(*position * m_warpsPerBlock + warp.warp);
    return m_anyAccess ? activity.accessed : activity.marked;
}

} // namespace wa
