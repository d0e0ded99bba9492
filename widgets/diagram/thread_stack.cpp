#include "widgets/diagram/thread_stack.h"

#include "gpu/launch/arithmetic.h"
#include "widgets/diagram/wording.h"

namespace wa {
namespace {

constexpr std::uint64_t kMostThreadCubes = 2400, kMostCubesAlong = 16;
constexpr double kCos30 = 0.8660254037844386;
constexpr QPointF kX{kCos30, 0.5}, kY{0, 1}, kZ{kCos30, -0.5};
/// Between the slices of a block, so that they read as a stack.
constexpr double kSliceGap = 0.3;

/// The front, top and right faces of the cube with this corner.
std::array<QPolygonF, 3> facesAt(QPointF corner, double side) {
    const auto face = [&](QPointF from, QPointF a, QPointF b) {
        return QPolygonF({from, from + a * side, from + (a + b) * side, from + b * side});
    };
    return {face(corner, kX, kY), face(corner, kX, kZ), face(corner + kX * side, kZ, kY)};
}

QRectF boxAt(QPointF corner) {
    return {corner.x(), corner.y() - 0.5, 2 * kCos30, 2};
}

std::uint64_t surfaceOf(const Dim3& dim) {
    return dim.volume() - (dim.x - 1) * (dim.y - 1) * (dim.z - 1);
}

/// Visits the places that face the viewer, the farthest first.
template <class Visit>
void forSurface(const Dim3& dim, bool inside, const Visit& visit) {
    for (std::uint64_t z = dim.z; z-- > 0;)
        for (std::uint64_t y = dim.y; y-- > 0;)
            for (std::uint64_t x = 0; x < dim.x; ++x)
                if (inside || z == 0 || y == 0 || x + 1 == dim.x)
                    visit(Dim3{x, y, z});
}

} // namespace

ThreadStack::ThreadStack(const Launch& launch)
    : m_launch(launch),
      m_threads(saturatingProduct(launch.blocks(), surfaceOf(launch.block)) <= kMostThreadCubes) {
    if (m_threads) {
        forSurface(launch.grid, true, [&](const Dim3& block) {
            forSurface(launch.block, false, [&](const Dim3& at) {
                m_cubes.push_back({{launch.grid.flatten(block), std::uint32_t(launch.block.flatten(at))}});
            });
        });
    } else {
        Dim3 cubes;
        for (int axis = 0; axis < 3; ++axis) {
            m_blocksInCube[axis] = divideUp(launch.grid[axis], kMostCubesAlong);
            cubes[axis] = divideUp(launch.grid[axis], m_blocksInCube[axis]);
        }
        forSurface(cubes, false, [&](const Dim3& at) {
            m_cubes.push_back({{launch.grid.flatten(
                {at.x * m_blocksInCube.x, at.y * m_blocksInCube.y, at.z * m_blocksInCube.z})}});
        });
    }
    QRectF all;
    for (const Cube& cube : m_cubes)
        all |= boxAt(cornerOf(cube.thread));
    m_bounds = all;
    for (Cube& cube : m_cubes)
        cube.corner = cornerOf(cube.thread);
}

QPointF ThreadStack::cornerOf(ThreadId thread) const {
    const Dim3 block = m_launch.grid.position(thread.block), at = m_launch.block.position(thread.tid);
    const double gap = 0.6 + 0.45 * std::cbrt(double(m_launch.threadsPerBlock()));
    QPointF corner = -m_bounds.topLeft();
    for (int axis = 0; axis < 3; ++axis) {
        const double pitch = axis == 2 ? 1 + kSliceGap : 1;
        const std::uint64_t cube = block[axis] / m_blocksInCube[axis];
        const double along = m_threads ? double(block[axis]) * (double(m_launch.block[axis]) * pitch + gap) +
                                             double(at[axis]) * pitch
                                       : double(cube) * (axis == 2 ? pitch : 1.08);
        corner += std::array{kX, kY, kZ}[std::size_t(axis)] * along;
    }
    return corner;
}

QString ThreadStack::cubeName() const {
    return m_threads                      ? "thread"
           : m_blocksInCube.volume() == 1 ? "block"
                                          : extents(m_blocksInCube) + " blocks";
}

QRectF ThreadStack::bounds(ThreadId thread) const {
    return boxAt(cornerOf(thread));
}

std::optional<ThreadId> ThreadStack::pick(QPointF content) const {
    for (auto cube = m_cubes.rbegin(); cube != m_cubes.rend(); ++cube)
        if (boxAt(cube->corner).contains(content))
            for (const QPolygonF& face : facesAt(cube->corner, 1))
                if (face.containsPoint(content, Qt::OddEvenFill))
                    return cube->thread;
    return std::nullopt;
}

void ThreadStack::draw(Canvas& canvas, const Viewport& viewport, const ViewState& state,
                       ThreadColours& colours) const {
    const Theme& theme = canvas.theme();
    const double side = viewport.scale();
    for (const Cube& cube : m_cubes) {
        if (!viewport.visible().intersects(boxAt(cube.corner)))
            continue;
        const auto points = [&](const Selection& selection) {
            return selection.warp && (m_threads ? *selection.warp == cube.thread.warp()
                                                : cornerOf({selection.warp->block}) == cube.corner);
        };
        const Cell cell = colours(cube.thread);
        const Dim3 at = m_launch.grid.position(cube.thread.block);
        QColor fill = cell.fill;
        if (m_blocksInCube.volume() > 1 && state.threadColouring <= ThreadColouring::Block)
            fill = theme.fill(at.x / m_blocksInCube.x + 3 * (at.y / m_blocksInCube.y) +
                              6 * (at.z / m_blocksInCube.z));
        const bool selected = points(state.selection);
        if (selected && cell.mark != Mark::Slash && state.threadColouring <= ThreadColouring::Block)
            fill = theme.strong(fill);
        const QColor edge = points(state.hover) ? theme.accent
                            : selected          ? theme.cellInk
                                                : mix(fill, theme.cellInk, 0.4);
        const auto faces = facesAt(viewport.toPixels(cube.corner), side);
        const std::array shades{fill, mix(fill, Qt::white, 0.35), mix(fill, Qt::black, 0.16)};
        for (std::size_t i = 0; i < faces.size(); ++i)
            canvas.polygon(faces[i], shades[i], edge,
                           side < 10                                 ? 0.5
                           : state.selection.thread() == cube.thread ? 2
                                                                     : 0.75);
        if (cell.mark != Mark::None && side >= 10) {
            const QRectF box(faces[0].boundingRect().center() - QPointF(side, side) * 0.35,
                             QSizeF(side, side) * 0.7);
            canvas.marks(std::span(&box, 1), cell.mark, markColour(theme, cell.mark));
        }
    }
    drawAxes(canvas, viewport);
}

void ThreadStack::drawAxes(Canvas& canvas, const Viewport& viewport) const {
    constexpr double kLength = 22;
    const QRectF shown = viewport.toPixels(viewport.visible());
    const QPointF origin(shown.left() - 46, shown.bottom() - 42);
    canvas.setClip(canvas.bounds());
    for (const auto& [name, along] : {std::pair{"x", kX}, {"y", kY}, {"z", kZ}}) {
        canvas.arrow(origin, origin + along * kLength, canvas.theme().muted, 1);
        canvas.text(name, origin + along * (kLength + 9), {11, canvas.theme().muted}, Qt::AlignHCenter);
    }
}

} // namespace wa
