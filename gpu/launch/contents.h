#pragma once

#include "gpu/launch/buffer.h"
#include "gpu/launch/pages.h"

namespace wa {

/// A buffer's bytes are kept in cells of this size.
inline constexpr std::size_t kWordBytes = 4;

/// The words of a buffer's pages that hold an aligned access.
inline Pages::Held holdWords(Pages& pages, std::uint64_t offset, std::size_t bytes,
                             const Pages::Initialise& initialise) {
    return pages.hold(offset / kPageBytes, offset % kPageBytes / kWordBytes,
                      (bytes + kWordBytes - 1) / kWordBytes, initialise);
}

/// A buffer's elements before the launch, side by side, filled as they are needed.
class Contents {
public:
    explicit Contents(Fill fill) : m_fill(std::move(fill)) {}

    void expectDense(std::uint64_t bytes) { m_pages.expectDense(bytes / kWordBytes); }

    /// Null if the page is thin.
    const std::byte* page(const Buffer& buffer, std::uint64_t number) {
        const std::byte* known = m_pages.look(number).whole;
        return known != nullptr ? known : m_pages.whole(number, filler(buffer));
    }
    Pages::Held hold(const Buffer& buffer, std::uint64_t offset, std::size_t bytes) {
        return holdWords(m_pages, offset, bytes, filler(buffer));
    }
    void read(const Buffer& buffer, std::uint64_t offset, std::span<std::byte> to);

private:
    Pages::Initialise filler(const Buffer& buffer) const;

    Fill m_fill;
    /// Contents outlive runs, so each has a budget of its own.
    Pages m_pages{std::make_shared<Budget>(Budget::kTrustedBytes / 3), kWordBytes};
};

/// Calls `take(offset, piece)` for each piece of a range that lies in one page.
void forEachPage(std::uint64_t offset, std::span<std::byte> bytes, const auto& take) {
    while (!bytes.empty()) {
        const std::size_t count = std::min<std::size_t>(bytes.size(), kPageBytes - offset % kPageBytes);
        take(offset, bytes.first(count));
        offset += count;
        bytes = bytes.subspan(count);
    }
}

} // namespace wa
