#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace wa {

/// Some blocks of a launch, in ascending order: the first ones, and any others.
class BlockSet {
public:
    BlockSet() = default;
    explicit BlockSet(std::uint64_t first, std::vector<std::uint64_t> others = {})
        : m_first(first), m_others(std::move(others)) {
        std::erase_if(m_others, [first](std::uint64_t block) { return block < first; });
        std::sort(m_others.begin(), m_others.end());
        m_others.erase(std::unique(m_others.begin(), m_others.end()), m_others.end());
    }

    std::uint64_t size() const { return m_first + m_others.size(); }
    std::uint64_t first() const { return m_first; }
    const std::vector<std::uint64_t>& others() const { return m_others; }
    std::uint64_t operator[](std::uint64_t position) const {
        return position < m_first ? position : m_others[position - m_first];
    }
    std::optional<std::uint64_t> positionOf(std::uint64_t block) const {
        if (block < m_first)
            return block;
        const auto found = std::lower_bound(m_others.begin(), m_others.end(), block);
        if (found == m_others.end() || *found != block)
            return std::nullopt;
        return m_first + static_cast<std::uint64_t>(found - m_others.begin());
    }
    BlockSet below(std::uint64_t end) const {
        return BlockSet(std::min(m_first, end),
                        {m_others.begin(), std::lower_bound(m_others.begin(), m_others.end(), end)});
    }
    bool operator==(const BlockSet&) const = default;

private:
    std::uint64_t m_first = 0;
    std::vector<std::uint64_t> m_others;
};

} // namespace wa
