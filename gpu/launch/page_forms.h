#pragma once

#include "gpu/launch/budget.h"

#include <span>

/// The two small forms of a page of cells. Each is one block from malloc(), for std::free().
namespace wa {

/// A page of which few cells are in use: those cells side by side in ascending order, then their positions.
class alignas(8) ThinPage {
public:
    /// Gives a page with the same cells and room for `capacity`. `page` may be null, and is no longer valid.
    static ThinPage* grown(ThinPage* page, std::size_t cellBytes, std::size_t capacity);

    std::size_t count() const { return m_count; }
    std::size_t capacity() const { return m_capacity; }
    std::span<const std::uint16_t> positions() const {
        return {const_cast<ThinPage*>(this)->keys(), m_count};
    }
    std::byte* cell(std::size_t rank) { return reinterpret_cast<std::byte*>(this + 1) + rank * m_cellBytes; }

    /// How many cells lie before a position.
    std::size_t rankOf(std::size_t position) const;
    bool holds(std::size_t rank, std::size_t position) const {
        return rank < m_count && positions()[rank] == position;
    }
    /// Needs room.
    void insert(std::size_t rank, std::size_t position, const std::byte* value);

private:
    std::uint16_t* keys() { return reinterpret_cast<std::uint16_t*>(cell(m_capacity)); }

    std::uint16_t m_count, m_capacity, m_cellBytes;
};

/// A page that is not in use just now, compressed. What is known of neighbouring elements mostly differs by
/// a step that repeats, so the differences of the cells take a hundredth of the room.
class alignas(8) PackedPage {
public:
    /// Null if that would not save half.
    static PackedPage* pack(const std::byte* page, std::size_t cellBytes);

    void unpack(std::byte* page) const;
    /// Unpacked, until this thread views another.
    const std::byte* view() const;
    std::size_t bytes() const { return sizeof *this + m_size; }

private:
    std::uint64_t m_serial; ///< an address may be used again
    std::uint32_t m_size, m_cellWords;
};

} // namespace wa
