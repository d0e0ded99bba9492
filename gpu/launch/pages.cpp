#include "gpu/launch/pages.h"

#include "gpu/launch/page_forms.h"
#include "gpu/launch/slab.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace wa {
namespace {

/// The smallest thin pages are paid for with their leaf of the table, so that making one shares no counter.
constexpr std::size_t kPrepaidThinBytes = 64;

std::uintptr_t entryFor(const void* page, std::uintptr_t tag = 0) {
    return reinterpret_cast<std::uintptr_t>(page) | tag;
}

} // namespace

Pages::Held::Held(Entry& entry) {
    // A whole page is not locked, so that look() never loses sight of it.
    for (m_value = entry.load(std::memory_order_acquire); m_value == 0 || (m_value & kTags) != 0;
         m_value = entry.load(std::memory_order_acquire)) {
        if ((m_value & kHeld) != 0) {
            std::this_thread::yield();
        } else if (entry.compare_exchange_weak(m_value, m_value | kHeld, std::memory_order_acquire)) {
            m_entry = &entry;
            return;
        }
    }
}

Pages::Held::Held(Pages& pages, std::uint64_t number, std::size_t first, std::size_t count,
                  const Initialise& initialise)
    : Held(pages.makeEntry(number)) {
    if (m_entry != nullptr && (m_value & kForm) != kPacked && !pages.mayBeWhole(number) &&
        (m_cells = pages.thinCells(*this, number, first, count, initialise)) != nullptr)
        return;
    if (m_entry != nullptr)
        pages.makeWhole(*this, number, initialise);
    m_cells = pageOf<std::byte>(m_value) + first * pages.m_cellBytes;
}

Pages::Pages(std::shared_ptr<Budget> budget, std::size_t cellBytes, Packs packs)
    : m_budget(std::move(budget)), m_cellBytes(cellBytes), m_perPage(kPageBytes / cellBytes), m_packs(packs) {
}

Pages::~Pages() {
    for (const auto& [first, leaf] : m_leaves)
        for (const Entry& entry : *leaf)
            if (const std::uintptr_t value = entry.load(std::memory_order_relaxed);
                (value & kForm) == kThin || (value & kForm) == kPacked)
                std::free(pageOf<void>(value));
    m_budget->release(m_committed);
    m_budget->countUnpacked(-std::ssize(m_unpacked));
}

void Pages::commit(std::uint64_t bytes) {
    m_budget->commit(bytes);
    m_committed += bytes;
}

std::size_t Pages::thinBytes(std::size_t capacity) const {
    const std::size_t bytes = capacity * (m_cellBytes + sizeof(std::uint16_t));
    return bytes > kPrepaidThinBytes ? bytes : 0;
}

void Pages::discard(std::uintptr_t entry) {
    if (entry == 0 || (entry & kForm) == kLone)
        return;
    if ((entry & kForm) == 0)
        return m_free.push_back(pageOf<std::byte>(entry));
    const std::size_t bytes = (entry & kForm) == kThin ? thinBytes(pageOf<ThinPage>(entry)->capacity())
                                                       : pageOf<PackedPage>(entry)->bytes();
    m_budget->release(bytes);
    m_committed -= bytes;
    std::free(pageOf<void>(entry));
}

Pages::Entry& Pages::makeEntry(std::uint64_t number) {
    if (Entry* entry = findEntry(number))
        return *entry;
    const std::scoped_lock lock(m_mutex);
    Entry& branch = m_root[number >> 2 * kLevelBits & kLevelMask];
    if (branch == 0)
        branch = entryFor(m_nodes.emplace_back(std::make_unique<Node>()).get());
    Entry& leaf = (*pageOf<Node>(branch))[number >> kLevelBits & kLevelMask];
    if (leaf == 0) {
        commit(sizeof(Node) + (kLevelMask + 1) * kPrepaidThinBytes / 2);
        leaf = entryFor(m_leaves[number & ~std::uint64_t{kLevelMask}] =
                            m_nodes.emplace_back(std::make_unique<Node>()).get());
    }
    return (*pageOf<Node>(leaf))[number & kLevelMask];
}

std::byte* Pages::allocate() {
    const std::scoped_lock lock(m_mutex);
    if (!m_free.empty()) {
        std::byte* page = m_free.back();
        m_free.pop_back();
        return page;
    }
    if (m_slabs.empty() || m_slabs.back()->full()) {
        constexpr std::size_t kSmallSlabs = 8;
        const std::size_t bytes = m_slabs.size() < kSmallSlabs ? kPageBytes : Slab::kLargeBytes;
        commit(bytes);
        m_slabs.push_back(std::make_unique<Slab>(bytes));
    }
    return m_slabs.back()->take();
}

bool Pages::mayBeWhole(std::uint64_t number) {
    return number < m_densePages || (m_credit > 0 && m_credit-- > 0) || m_budget->trustPage();
}

void Pages::makeWhole(Held& held, std::uint64_t number, const Initialise& initialise) {
    const std::uintptr_t old = held.m_value;
    const bool packed = (old & kForm) == kPacked;
    // Each page that is needed again lets one more stay unpacked, so no pattern can thrash for long.
    if (packed)
        ++m_keepUnpacked;
    while (m_unpacked.size() > m_keepUnpacked && m_budget->wantsPacking())
        packOldest();
    std::byte* page = allocate();
    if (packed) {
        pageOf<PackedPage>(old)->unpack(page);
    } else {
        std::memset(page, 0, kPageBytes);
        if (initialise)
            initialise(number * kPageBytes, {page, kPageBytes});
        visitEntry(old, [&](std::size_t first, std::span<std::byte> cells) {
            std::ranges::copy(cells, page + first * m_cellBytes);
        });
        ++m_madeWhole;
    }
    held.m_value = entryFor(page);
    discard(old);
    if (m_packs == Packs::Yes) {
        m_unpacked.push_back(number);
        m_budget->countUnpacked(1);
    }
}

void Pages::addThinCell(Held& held, std::size_t rank, std::size_t position, const std::byte* value) {
    auto* thin = pageOf<ThinPage>(held.m_value);
    if (const std::size_t used = thin != nullptr ? thin->count() : 0;
        thin == nullptr || used == thin->capacity()) {
        const std::size_t capacity = std::max<std::size_t>(2 * used, m_cellBytes == kLoneBytes ? 2 : 1);
        if (const std::size_t more = thinBytes(capacity) - thinBytes(used); more > 0)
            commit(more);
        thin = ThinPage::grown(thin, m_cellBytes, capacity);
        held.m_value = entryFor(thin, kThin);
    }
    thin->insert(rank, position, value);
}

/// Null if the page would be too full to be thin.
std::byte* Pages::thinCells(Held& held, std::uint64_t number, std::size_t first, std::size_t count,
                            const Initialise& initialise) {
    alignas(8) std::array<std::byte, kMaxCellBytes> value;
    const auto initial = [&](std::size_t position) {
        value = {};
        if (initialise)
            initialise(number * kPageBytes + position * m_cellBytes, {value.data(), m_cellBytes});
        return value.data();
    };
    if (held.m_value == 0 && count * m_cellBytes == kLoneBytes) {
        std::memcpy(loneCell(held.m_value), initial(first), kLoneBytes);
        held.m_value |= first * (kTags + 1) | kLone;
    }
    if ((held.m_value & kForm) == kLone) {
        if (count == 1 && lonePosition(held.m_value) == first)
            return loneCell(held.m_value);
        std::uintptr_t lone = std::exchange(held.m_value, 0);
        addThinCell(held, 0, lonePosition(lone), loneCell(lone));
    }
    const auto thin = [&] { return pageOf<ThinPage>(held.m_value); };
    const std::size_t rank = thin() != nullptr ? thin()->rankOf(first) : 0;
    for (std::size_t n = 0; n < count; ++n) {
        if (thin() != nullptr && thin()->holds(rank + n, first + n))
            continue;
        if (thin() != nullptr && thin()->count() >= m_perPage / 4) {
            // The array is dense here. If it is not so further on, it grows by half at most.
            m_credit = kLeastCredit + m_madeWhole / 2;
            return nullptr;
        }
        addThinCell(held, rank + n, first + n, initial(first + n));
    }
    return thin()->cell(rank);
}

void Pages::packOldest() {
    Entry& entry = *findEntry(m_unpacked.front());
    m_unpacked.pop_front();
    m_budget->countUnpacked(-1);
    auto* page = pageOf<std::byte>(entry);
    if (PackedPage* packed = PackedPage::pack(page, m_cellBytes)) {
        entry = entryFor(packed, kPacked);
        m_free.push_back(page);
        commit(packed->bytes());
    }
}

std::byte* Pages::whole(std::uint64_t number, const Initialise& initialise) {
    Entry& entry = makeEntry(number);
    const std::uintptr_t seen = entry.load(std::memory_order_acquire);
    if ((seen == 0 || (seen & kTags) != 0) && (seen & kForm) != kPacked && !mayBeWhole(number))
        return nullptr;
    Held held(entry);
    if (held.m_entry != nullptr)
        makeWhole(held, number, initialise);
    return pageOf<std::byte>(held.m_value);
}

void Pages::unpack(std::uint64_t number) {
    if ((entryOf(number) & kForm) != kPacked)
        return;
    const std::size_t keep = m_keepUnpacked;
    whole(number);
    m_keepUnpacked = keep;
}

bool Pages::peek(std::uint64_t number, std::size_t position, std::byte* to) const {
    std::uintptr_t entry = entryOf(number);
    const std::byte* cell = nullptr;
    if ((entry & kForm) == kLone) {
        cell = lonePosition(entry) == position ? loneCell(entry) : nullptr;
    } else if ((entry & kForm) == kThin) {
        auto* thin = pageOf<ThinPage>(entry);
        const std::size_t rank = thin->rankOf(position);
        cell = thin->holds(rank, position) ? thin->cell(rank) : nullptr;
    } else if (entry != 0) {
        cell = ((entry & kForm) == kPacked ? pageOf<PackedPage>(entry)->view() : pageOf<std::byte>(entry)) +
               position * m_cellBytes;
    }
    if (cell != nullptr)
        std::memcpy(to, cell, m_cellBytes);
    return cell != nullptr;
}

std::vector<std::uint64_t> Pages::numbers() const {
    std::vector<std::uint64_t> found;
    for (const auto& [first, leaf] : m_leaves)
        for (std::size_t within = 0; within < leaf->size(); ++within)
            if ((*leaf)[within].load(std::memory_order_relaxed) != 0)
                found.push_back(first + within);
    return found;
}

void Pages::visitEntry(std::uintptr_t entry, const Visitor& visitor) const {
    if ((entry & kForm) == kLone) {
        visitor(lonePosition(entry), {loneCell(entry), kLoneBytes});
    } else if ((entry & kForm) == kThin) {
        auto* thin = pageOf<ThinPage>(entry);
        for (std::size_t rank = 0; rank < thin->count(); ++rank)
            visitor(thin->positions()[rank], {thin->cell(rank), m_cellBytes});
    } else if ((entry & kForm) == kPacked) {
        alignas(64) std::array<std::byte, kPageBytes> page;
        pageOf<PackedPage>(entry)->unpack(page.data());
        visitor(0, {page.data(), m_perPage * m_cellBytes});
    } else if (entry != 0) {
        visitor(0, {pageOf<std::byte>(entry), m_perPage * m_cellBytes});
    }
}

void Pages::change(std::uint64_t number, const Visitor& edit) {
    unpack(number);
    if (const std::uintptr_t entry = entryOf(number); (entry & kForm) == kLone)
        edit(lonePosition(entry), {hold(number, lonePosition(entry), 1).cells(), kLoneBytes});
    else
        visitEntry(entry, edit);
}

void Pages::absorb(Pages& other,
                   const std::function<void(std::byte* into, std::span<const std::byte> from)>& fold) {
    // The last slab is the one that still hands out pages.
    m_slabs.insert(m_slabs.begin(), std::move_iterator(other.m_slabs.begin()),
                   std::move_iterator(other.m_slabs.end()));
    other.m_slabs.clear();
    m_free.insert(m_free.end(), other.m_free.begin(), other.m_free.end());
    other.m_free.clear();
    m_committed += other.m_committed.exchange(0);
    m_budget->countUnpacked(-std::ssize(std::exchange(other.m_unpacked, {})));
    for (const std::uint64_t number : other.numbers()) {
        Entry &ours = makeEntry(number), &theirs = *other.findEntry(number);
        // The smaller page is folded into the larger.
        if (const std::uintptr_t own = ours.load(std::memory_order_relaxed);
            own == 0 || ((own & kThin) != 0 && (theirs & kThin) == 0)) {
            ours.store(theirs.load(std::memory_order_relaxed), std::memory_order_relaxed);
            theirs.store(own, std::memory_order_relaxed);
        }
        if (theirs.load(std::memory_order_relaxed) == 0)
            continue;
        unpack(number);
        visitEntry(theirs, [&](std::size_t first, std::span<std::byte> cells) {
            fold(hold(number, first, cells.size() / m_cellBytes).cells(), cells);
        });
        discard(theirs.exchange(0));
    }
}

} // namespace wa
