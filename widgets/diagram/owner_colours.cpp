#include "widgets/diagram/owner_colours.h"

#include "widgets/diagram/wording.h"

#include <bit>

namespace wa {

OwnerColours::OwnerColours(const Launch& launch, const Theme& theme, ThreadColouring colouring, double side)
    : m_grid(launch.grid) {
    for (std::size_t i = 0; i < Theme::kFills; ++i)
        m_fills[i] = theme.fills[i].rgb();
    // Until the user zooms in, the launch alone decides, so that views of different sizes agree.
    const double threads = double(launch.blocks()) * double(launch.threadsPerBlock());
    const bool warpsShow = threads <= 32768 || side >= 4;
    if (warpsShow) {
        m_byWarp = colouring != ThreadColouring::Block && launch.warpsPerBlock() > 1;
        m_warpIsBlock = colouring != ThreadColouring::Block && !m_byWarp;
        return;
    }
    if (launch.blocks() <= (launch.grid.rank() == 1 ? 64 : 1024))
        return;
    const auto shiftFor = [](double cells, std::uint64_t each, std::uint64_t count) {
        unsigned shift = 0;
        while (std::ldexp(double(each), int(shift)) < cells && (std::uint64_t{2} << shift) < count)
            ++shift;
        return shift;
    };
    if (launch.grid.rank() == 1) {
        // A line of blocks is wrapped, so a tile must be several rows long to show as a band.
        const double band = std::min(threads / 32, std::sqrt(threads) * 40 / side);
        m_shift[0] = side >= 2.5 ? 0 : shiftFor(band, launch.threadsPerBlock(), launch.grid.x);
        return;
    }
    const double cells = std::min(std::sqrt(threads) / 32, 24 / side);
    m_shift = {shiftFor(cells, launch.block.x, launch.grid.x),
               shiftFor(cells, launch.block.y, launch.grid.y)};
    // Slices that are thinner than a tile are gathered too.
    if (const std::uint64_t slice = launch.block.y * launch.grid.y;
        launch.grid.z > 64 && double(slice) < cells) {
        m_shift[1] = unsigned(std::bit_width(launch.grid.y - 1));
        m_shift[2] = shiftFor(2 * cells, slice, launch.grid.z);
    }
}

void OwnerColours::enter(std::uint64_t block) {
    const Dim3 at = m_grid.rank() == 1 ? Dim3{block, 0, 0} : m_grid.position(block);
    m_block = block;
    // Neighbours along every axis get different colours.
    m_blockFill = m_fills[((at.x >> m_shift[0]) + 3 * (at.y >> m_shift[1]) +
                           (m_shift[2] > 0 ? 3 : 6) * (at.z >> m_shift[2])) %
                          Theme::kFills];
}

QString OwnerColours::unit() const {
    if (m_byWarp || m_warpIsBlock)
        return "warp";
    Dim3 tile;
    for (int axis = 0; axis < 3; ++axis)
        tile[axis] = std::min(m_grid[axis], std::uint64_t{1} << m_shift[std::size_t(axis)]);
    return tile.volume() == 1 ? "block" : extents(tile) + " blocks";
}

} // namespace wa
