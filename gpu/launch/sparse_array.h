#pragma once

#include "gpu/launch/pages.h"

namespace wa {

/// One core's notes on a buffer: cells that start as zero bytes. A pointer to one lasts until
/// the next call that is not const.
template <typename Cell>
class SparseArray {
    static_assert(sizeof(Cell) <= Pages::kMaxCellBytes && alignof(Cell) <= 8 && sizeof(Cell) % 4 == 0);

public:
    static constexpr std::uint64_t kPerPage = kPageBytes / sizeof(Cell);

    SparseArray(std::shared_ptr<Budget> budget, Pages::Packs packs)
        : m_pages(std::move(budget), sizeof(Cell), packs) {}

    void expectDense(std::uint64_t cells) { m_pages.expectDense(cells); }

    /// Null unless its page is whole. The cells of that page lie beside it.
    Cell* find(std::uint64_t index) const { return within(m_pages.look(index / kPerPage).whole, index); }
    /// The same, making the page whole if it may be.
    Cell* inWholePage(std::uint64_t index) {
        Cell* cell = find(index);
        return cell != nullptr ? cell : within(m_pages.whole(index / kPerPage), index);
    }
    /// Calls `change(cell)`, which must leave this array alone.
    void update(std::uint64_t index, const auto& change) {
        if (Cell* cell = find(index))
            change(*cell);
        else
            change(*reinterpret_cast<Cell*>(m_pages.hold(index / kPerPage, index % kPerPage, 1).cells()));
    }
    Cell at(std::uint64_t index) const {
        if (const Cell* cell = find(index))
            return *cell;
        Cell copy{};
        m_pages.peek(index / kPerPage, index % kPerPage, reinterpret_cast<std::byte*>(&copy));
        return copy;
    }

    /// Calls `take(first index, cells)`, ascending, for all cells that may not be zero.
    void read(const std::function<void(std::uint64_t, std::span<const Cell>)>& take) const {
        for (const std::uint64_t page : m_pages.numbers())
            m_pages.read(page, visitor(page, take));
    }
    void change(const std::function<void(std::uint64_t, std::span<Cell>)>& take) {
        for (const std::uint64_t page : m_pages.numbers())
            m_pages.change(page, visitor(page, take));
    }
    /// Empties `other`. `fold(into, from)` joins the cells that both may have, in either order. Any may be
    /// zero.
    void absorb(SparseArray& other, const auto& fold) {
        m_pages.absorb(other.m_pages, [&](std::byte* into, std::span<const std::byte> from) {
            fold(reinterpret_cast<Cell*>(into),
                 std::span(reinterpret_cast<const Cell*>(from.data()), from.size() / sizeof(Cell)));
        });
    }

private:
    static Cell* within(std::byte* page, std::uint64_t index) {
        return page != nullptr ? reinterpret_cast<Cell*>(page) + index % kPerPage : nullptr;
    }
    static Pages::Visitor visitor(std::uint64_t page, const auto& take) {
        return [page, &take](std::size_t first, std::span<std::byte> cells) {
            take(page * kPerPage + first,
                 std::span(reinterpret_cast<Cell*>(cells.data()), cells.size() / sizeof(Cell)));
        };
    }

    Pages m_pages;
};

} // namespace wa
