#include "gpu/analysis/element_set.h"

#include <algorithm>

namespace wa {

void ElementSet::add(ElementRange range) {
    if (range.end <= range.begin)
        return;
    m_added += static_cast<std::uint64_t>(range.end - range.begin);
    m_end = std::max(m_end, range.end);
    if (range.begin >= m_cut)
        return;
    auto first = std::ranges::lower_bound(m_ranges, range.begin, {}, &ElementRange::end), last = first;
    for (; last != m_ranges.end() && last->begin <= range.end; ++last)
        range = {std::min(range.begin, last->begin), std::max(range.end, last->end)};
    if (first == last) {
        m_ranges.insert(first, range);
    } else {
        *first = range;
        m_ranges.erase(first + 1, last);
    }
    if (m_ranges.size() > kMaxRanges) {
        m_cut = std::min(m_cut, m_ranges.back().begin);
        m_ranges.pop_back();
    }
}

void ElementSet::add(const ElementSet& other) {
    const std::uint64_t sum = m_added + other.m_added;
    for (const ElementRange& range : other.m_ranges)
        add(range);
    m_added = sum;
    m_end = std::max(m_end, other.m_end);
    m_cut = std::min(m_cut, other.m_cut);
}

void ElementSet::describe(Finding& finding) const {
    finding.elements = m_ranges;
    finding.moreElements = m_cut != INT64_MAX;
}

} // namespace wa
