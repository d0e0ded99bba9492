#include "gpu/launch/page_forms.h"

#include <lz4.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

namespace wa {
namespace {

using Word = std::uint64_t;
constexpr std::size_t kPageWords = kPageBytes / sizeof(Word);

template <typename Page>
Page* resized(Page* page, std::size_t bytesAfter) {
    void* memory = std::realloc(page, sizeof(Page) + bytesAfter);
    if (memory == nullptr)
        throw std::bad_alloc();
    return static_cast<Page*>(memory);
}

Word wordAt(const std::byte* page, std::size_t index) {
    Word word = 0;
    std::memcpy(&word, page + index * sizeof word, sizeof word);
    return word;
}

/// Calls `convert(at, previous)` for each word, column by column of the cells. It gives the word as it is
/// unpacked, and `previous` is the last of those in its column that was not zero.
void forEachWord(std::size_t cellWords, const auto& convert) {
    for (std::size_t column = 0; column < cellWords; ++column) {
        Word previous = 0;
        for (std::size_t at = column; at < kPageWords; at += cellWords) {
            const Word word = convert(at, previous);
            previous = word != 0 ? word : previous;
        }
    }
}

/// The step to an unused cell differs every time, so it trades places with one step that is rare.
Word traded(Word step, Word previous) {
    constexpr Word kUnused = Word{1} << 63;
    return step == 0 - previous ? kUnused : step == kUnused ? 0 - previous : step;
}

} // namespace

ThinPage* ThinPage::grown(ThinPage* page, std::size_t cellBytes, std::size_t capacity) {
    const std::size_t count = page != nullptr ? page->m_count : 0,
                      before = page != nullptr ? page->m_capacity : 0;
    page = resized(page, capacity * (cellBytes + sizeof(std::uint16_t)));
    page->m_count = static_cast<std::uint16_t>(count);
    page->m_capacity = static_cast<std::uint16_t>(capacity);
    page->m_cellBytes = static_cast<std::uint16_t>(cellBytes);
    std::memmove(page->keys(), page->cell(before), count * sizeof(std::uint16_t));
    return page;
}

std::size_t ThinPage::rankOf(std::size_t position) const {
    const std::span<const std::uint16_t> all = positions();
    if (all.empty() || all.back() < position)
        return all.size();
    return static_cast<std::size_t>(std::lower_bound(all.begin(), all.end(), position) - all.begin());
}

void ThinPage::insert(std::size_t rank, std::size_t position, const std::byte* value) {
    if (const std::size_t later = m_count - rank; later > 0) {
        std::memmove(cell(rank + 1), cell(rank), later * m_cellBytes);
        std::memmove(keys() + rank + 1, keys() + rank, later * sizeof(std::uint16_t));
    }
    std::memcpy(cell(rank), value, m_cellBytes);
    keys()[rank] = static_cast<std::uint16_t>(position);
    ++m_count;
}

PackedPage* PackedPage::pack(const std::byte* page, std::size_t cellBytes) {
    static std::atomic<std::uint64_t> serials = 0;
    const std::size_t lag = std::max<std::size_t>(cellBytes / sizeof(Word), 1);
    std::array<Word, kPageWords> steps;
    forEachWord(lag, [&](std::size_t at, Word previous) {
        steps[at] = traded(wordAt(page, at) - previous, previous);
        return wordAt(page, at);
    });
    std::array<char, kPageBytes / 2> packed;
    const auto size = static_cast<std::uint32_t>(LZ4_compress_default(
        reinterpret_cast<const char*>(steps.data()), packed.data(), kPageBytes, packed.size()));
    if (size == 0)
        return nullptr;
    auto* made = resized<PackedPage>(nullptr, size);
    made->m_serial = ++serials;
    made->m_size = size;
    made->m_cellWords = static_cast<std::uint32_t>(lag);
    std::memcpy(reinterpret_cast<char*>(made + 1), packed.data(), size);
    return made;
}

void PackedPage::unpack(std::byte* page) const {
    LZ4_decompress_safe(reinterpret_cast<const char*>(this + 1), reinterpret_cast<char*>(page),
                        static_cast<int>(m_size), kPageBytes);
    forEachWord(m_cellWords, [page](std::size_t at, Word previous) {
        const Word word = previous + traded(wordAt(page, at), previous);
        std::memcpy(page + at * sizeof word, &word, sizeof word);
        return word;
    });
}

const std::byte* PackedPage::view() const {
    // A picture of slices side by side comes back to several pages in each of its rows.
    struct Viewed {
        std::uint64_t serial = 0;
        std::vector<std::byte> page;
    };
    thread_local std::array<Viewed, 61> recent;
    Viewed& viewed = recent[m_serial % recent.size()];
    viewed.page.resize(kPageBytes);
    if (std::exchange(viewed.serial, m_serial) != m_serial)
        unpack(viewed.page.data());
    return viewed.page.data();
}

} // namespace wa
