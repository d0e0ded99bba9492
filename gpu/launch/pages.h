#pragma once

#include "gpu/launch/budget.h"

#include <array>
#include <bit>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace wa {

class Slab;
class ThinPage;

/// A huge array of cells that costs about as much as the cells in use. A page of it is absent, whole, thin
/// or packed (page_forms.h). It is made whole while the budget has trust, once more than a quarter of it is
/// in use, or when the array is expected or has been seen to be dense; otherwise it is thin.
///
/// Unless it packs, threads may share look(), whole() and hold(), and a whole page never moves. If it packs,
/// a pointer lasts until the next call that is not const.
class Pages {
    using Entry = std::atomic<std::uintptr_t>;
    /// An entry is the address of a page, with these in its low bits. A thin page with a lone cell of 4 bytes
    /// has no address: the entry's high half is the cell, and the cell's position lies above these bits.
    enum : std::uint8_t { kThin = 1, kPacked = 2, kLone = kThin | 2, kForm = 3, kHeld = 4, kTags = 7 };
    static_assert(sizeof(Entry) == 8 && std::endian::native == std::endian::little);

public:
    enum class Packs : std::uint8_t { No, Yes };
    static constexpr std::size_t kMaxCellBytes = 64;
    /// Writes, over zeros, what the bytes at an offset start as.
    using Initialise = std::function<void(std::uint64_t offset, std::span<std::byte> bytes)>;
    /// Takes cells that lie side by side, from position `first` of a page.
    using Visitor = std::function<void(std::size_t first, std::span<std::byte> cells)>;

    /// Cells that no other thread can move while this lives.
    class Held {
    public:
        Held(const Held&) = delete;
        Held& operator=(const Held&) = delete;
        ~Held() {
            if (m_entry != nullptr)
                m_entry->store(m_value, std::memory_order_release);
        }
        std::byte* cells() const { return m_cells; }

    private:
        friend class Pages;
        explicit Held(Entry& entry);
        Held(Pages& pages, std::uint64_t number, std::size_t first, std::size_t count,
             const Initialise& initialise);

        Entry* m_entry = nullptr;
        std::uintptr_t m_value = 0;
        std::byte* m_cells = nullptr;
    };

    struct Look {
        std::byte* whole = nullptr;
        bool exists = false;
    };

    Pages(std::shared_ptr<Budget> budget, std::size_t cellBytes, Packs packs = Packs::No);
    ~Pages();

    /// The pages of this many cells, from the first, are whole whatever the budget.
    void expectDense(std::uint64_t cells) { m_densePages = cells / m_perPage; }

    Look look(std::uint64_t number) const {
        const std::uintptr_t entry = entryOf(number);
        return {(entry & kTags) == 0 ? pageOf<std::byte>(entry) : nullptr,
                (entry & ~std::uintptr_t{kHeld}) != 0};
    }
    /// Null if the page is to be thin. This and hold() throw InputError past the budget's limit.
    std::byte* whole(std::uint64_t number, const Initialise& initialise = {});
    /// `count` cells of a page in any form, from position `first`.
    Held hold(std::uint64_t number, std::size_t first, std::size_t count, const Initialise& initialise = {}) {
        return {*this, number, first, count, initialise};
    }

    /// Copies a cell, unless it was never in use.
    bool peek(std::uint64_t number, std::size_t position, std::byte* to) const;
    /// Of the pages that exist, ascending.
    std::vector<std::uint64_t> numbers() const;
    /// Shows every cell of a page that may be in use, ascending.
    void read(std::uint64_t number, const Visitor& visitor) const { visitEntry(entryOf(number), visitor); }
    /// The same, and keeps what `edit` changes.
    void change(std::uint64_t number, const Visitor& edit);

    /// Empties `other`, which has the same budget. `fold` joins cells of pages that both have.
    void absorb(Pages& other,
                const std::function<void(std::byte* into, std::span<const std::byte> from)>& fold);

private:
    static constexpr unsigned kLevelBits = 10, kLevelMask = (1U << kLevelBits) - 1;
    using Node = std::array<Entry, kLevelMask + 1>;
    /// An array may have this many whole pages whatever the budget, so that a small one is never slow.
    static constexpr std::int64_t kLeastCredit = 16;
    static constexpr std::size_t kLeastUnpacked = 64, kLoneBytes = 4;

    template <typename Page>
    static Page* pageOf(std::uintptr_t entry) {
        return reinterpret_cast<Page*>(entry & ~std::uintptr_t{kTags}); // NOLINT(performance-no-int-to-ptr)
    }
    static std::size_t lonePosition(std::uintptr_t entry) {
        return static_cast<std::uint32_t>(entry) / (kTags + 1);
    }
    static std::byte* loneCell(std::uintptr_t& entry) {
        return reinterpret_cast<std::byte*>(&entry) + kLoneBytes;
    }
    Entry* findEntry(std::uint64_t number) const {
        if (number <= kLevelMask)
            return &m_firstLeaf[number];
        Node* node = &m_root;
        for (unsigned shift = 2 * kLevelBits; shift > 0; shift -= kLevelBits) {
            node = pageOf<Node>((*node)[number >> shift & kLevelMask].load(std::memory_order_acquire));
            if (node == nullptr)
                return nullptr;
        }
        return &(*node)[number & kLevelMask];
    }
    std::uintptr_t entryOf(std::uint64_t number) const {
        const Entry* entry = findEntry(number);
        return entry != nullptr ? entry->load(std::memory_order_acquire) : 0;
    }
    Entry& makeEntry(std::uint64_t number);

    bool mayBeWhole(std::uint64_t number);
    void makeWhole(Held& held, std::uint64_t number, const Initialise& initialise);
    std::byte* thinCells(Held& held, std::uint64_t number, std::size_t first, std::size_t count,
                         const Initialise& initialise);
    void addThinCell(Held& held, std::size_t rank, std::size_t position, const std::byte* value);
    void visitEntry(std::uintptr_t entry, const Visitor& visitor) const;
    void packOldest();
    void unpack(std::uint64_t number);
    std::byte* allocate();
    void discard(std::uintptr_t entry);
    std::size_t thinBytes(std::size_t capacity) const;
    void commit(std::uint64_t bytes);

    mutable Node m_firstLeaf{}, m_root{}; ///< most arrays need only the first
    const std::shared_ptr<Budget> m_budget;
    const std::size_t m_cellBytes, m_perPage;
    const Packs m_packs;
    std::atomic<std::uint64_t> m_densePages = 0;
    std::atomic<std::int64_t> m_credit = kLeastCredit; ///< whole pages that need no trust

    alignas(64) std::atomic<std::uint64_t> m_committed = 0;
    std::atomic<std::int64_t> m_madeWhole = 0;
    mutable std::mutex m_mutex;
    std::vector<std::unique_ptr<Node>> m_nodes;
    std::map<std::uint64_t, const Node*> m_leaves{{0, &m_firstLeaf}}; ///< by their first page
    std::vector<std::unique_ptr<Slab>> m_slabs;
    std::vector<std::byte*> m_free;

    std::deque<std::uint64_t> m_unpacked; ///< the oldest first
    std::size_t m_keepUnpacked = kLeastUnpacked;
};

} // namespace wa
