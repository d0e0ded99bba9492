#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <string>

namespace wa::source {

/// Keeps what was used last, up to a number of entries and a total weight. The newest entry always stays.
template <typename Value>
class Cache {
public:
    Cache(std::size_t maxEntries, std::size_t maxWeight) : m_maxEntries(maxEntries), m_maxWeight(maxWeight) {}

    /// Null if the key is not there.
    std::shared_ptr<Value> find(const std::string& key) {
        const auto found = std::find_if(m_entries.begin(), m_entries.end(),
                                        [&](const Entry& entry) { return entry.key == key; });
        if (found == m_entries.end())
            return nullptr;
        m_entries.splice(m_entries.begin(), m_entries, found);
        return found->value;
    }

    std::shared_ptr<Value> add(std::string key, std::shared_ptr<Value> value, std::size_t weight) {
        weight = std::min(weight + key.size(), m_maxWeight);
        m_entries.push_front({std::move(key), value, weight});
        for (m_weight += weight; m_entries.size() > m_maxEntries || m_weight > m_maxWeight;
             m_entries.pop_back())
            m_weight -= m_entries.back().weight;
        return value;
    }

private:
    struct Entry {
        std::string key;
        std::shared_ptr<Value> value;
        std::size_t weight;
    };
    std::list<Entry> m_entries;
    std::size_t m_maxEntries, m_maxWeight, m_weight = 0;
};

} // namespace wa::source
