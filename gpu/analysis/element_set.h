#pragma once

#include "gpu/analysis/finding.h"

namespace wa {

/// Elements of a buffer, as the lowest of their runs.
class ElementSet {
public:
    /// Cheapest in ascending order. An empty range adds nothing.
    void add(ElementRange range);
    void add(const ElementSet& other);

    /// The sum of the ranges that were added, so exact if they did not overlap.
    std::uint64_t added() const { return m_added; }
    bool empty() const { return m_ranges.empty(); }
    std::int64_t lowest() const { return m_ranges.front().begin; }
    std::int64_t highest() const { return m_end - 1; }
    bool unbroken() const { return m_ranges.size() == 1 && m_ranges[0].end == m_end; }
    void describe(Finding& finding) const;

private:
    static constexpr std::size_t kMaxRanges = 8192;

    std::vector<ElementRange> m_ranges;
    std::uint64_t m_added = 0;
    std::int64_t m_end = INT64_MIN, m_cut = INT64_MAX; ///< nothing from the cut on is kept
};

} // namespace wa
