#include "gpu/launch/contents.h"

#include "gpu/launch/arithmetic.h"

#include <algorithm>
#include <cstring>

namespace wa {

std::shared_ptr<Contents> makeContents(Fill fill) {
    return std::make_shared<Contents>(std::move(fill));
}

Pages::Initialise Contents::filler(const Buffer& buffer) const {
    return [this, &buffer](std::uint64_t offset, std::span<std::byte> bytes) {
        const std::uint64_t size = buffer.element.bytes, first = offset / size;
        const std::uint64_t end =
            std::min(divideUp(offset + bytes.size(), size), buffer.sized() ? buffer.elements() : UINT64_MAX);
        if (end <= first)
            return;
        const std::uint64_t skipped = offset - first * size, length = (end - first) * size;
        if (skipped == 0 && length <= bytes.size())
            return m_fill(first, bytes.first(length));
        std::vector<std::byte> whole(length);
        m_fill(first, whole);
        std::memcpy(bytes.data(), whole.data() + skipped,
                    std::min<std::size_t>(bytes.size(), length - skipped));
    };
}

void Contents::read(const Buffer& buffer, std::uint64_t offset, std::span<std::byte> to) {
    forEachPage(offset, to, [&](std::uint64_t at, std::span<std::byte> piece) {
        if (const std::byte* kept = page(buffer, at / kPageBytes)) {
            std::memcpy(piece.data(), kept + at % kPageBytes, piece.size());
        } else {
            std::ranges::fill(piece, std::byte{0});
            filler(buffer)(at, piece);
        }
    });
}

} // namespace wa
