#include "gpu/launch/buffer.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/launch/contents.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace wa {
namespace {

/// cudaMalloc returns multiples of this.
constexpr std::uint64_t kAllocationAlignment = 256;

std::uint64_t rowBytes(const Buffer& buffer) {
    return saturatingProduct(buffer.shape.back(), buffer.element.bytes);
}

bool hasGaps(const Buffer& buffer) {
    return buffer.separateRows && buffer.sized() && buffer.elements() > 0;
}

} // namespace

const char* nameOf(Space space) {
    return std::array{"global", "shared", "constant", "local"}.at(static_cast<std::size_t>(space));
}

const char* nameOf(AccessKind kind) {
    return std::array{"load", "store", "atomic"}.at(static_cast<std::size_t>(kind));
}

std::uint64_t Argument::offsetOf(const Pointer& pointer) const {
    std::uint64_t offset = 0;
    if (pointer.at + sizeof offset <= bytes.size())
        std::memcpy(&offset, &bytes[pointer.at], sizeof offset);
    return offset;
}

std::uint64_t Buffer::elements() const {
    std::uint64_t count = sized() ? 1 : 0;
    for (const std::uint64_t length : shape)
        count = saturatingProduct(count, length);
    return count;
}

std::uint64_t Buffer::rowPitch() const {
    // The gap is longer than the row, so that an overrun does not land in the next one.
    const std::uint64_t row = rowBytes(*this);
    return separateRows ? roundUp(2 * std::min(row, kMaxBufferBytes) + 1, kAllocationAlignment) : row;
}

std::uint64_t Buffer::extent() const {
    if (!hasGaps(*this))
        return saturatingProduct(elements(), element.bytes);
    const std::uint64_t before = saturatingProduct(elements() / shape.back() - 1, rowPitch());
    return before + std::min(rowBytes(*this), UINT64_MAX - before);
}

std::uint64_t Buffer::offsetOf(std::uint64_t flatIndex) const {
    if (!hasGaps(*this))
        return flatIndex * element.bytes;
    return flatIndex / shape.back() * rowPitch() + flatIndex % shape.back() * element.bytes;
}

std::int64_t Buffer::elementAt(std::int64_t offset) const {
    const std::int64_t size = std::max(element.bytes, 1U);
    if (!hasGaps(*this))
        return divideDown(offset, size);
    // Each half of a gap belongs to the nearer row.
    const auto pitch = static_cast<std::int64_t>(rowPitch());
    const std::int64_t row =
        divideDown(offset + (pitch - static_cast<std::int64_t>(rowBytes(*this))) / 2, pitch);
    return row * static_cast<std::int64_t>(shape.back()) + divideDown(offset - row * pitch, size);
}

bool Buffer::contains(std::int64_t offset, std::uint64_t bytes) const {
    const auto begin = static_cast<std::uint64_t>(offset);
    if (offset < 0 || begin + bytes > (sized() ? extent() : kMaxBufferBytes))
        return false;
    return !hasGaps(*this) || begin % rowPitch() + bytes <= rowBytes(*this);
}

std::string Buffer::describe(std::int64_t flatIndex) const {
    auto rest = static_cast<std::uint64_t>(flatIndex);
    if (rest >= elements())
        return fmt::format("{}[{}]", name, flatIndex);
    if (!symbol.empty() && shape.size() == 1 && shape[0] == 1)
        return name;
    std::string subscripts;
    for (auto length = shape.rbegin(); length != shape.rend(); ++length) {
        subscripts.insert(0, fmt::format("[{}]", rest % *length));
        rest /= *length;
    }
    return name + subscripts;
}

void Buffer::readInitial(std::uint64_t offset, std::span<std::byte> to) const {
    if (contents && !hasGaps(*this))
        return contents->read(*this, offset, to);
    std::fill(to.begin(), to.end(), std::byte{0});
    if (!contents)
        return;
    const std::uint64_t pitch = rowPitch(), row = rowBytes(*this),
                        end = std::min(offset + to.size(), extent());
    for (std::uint64_t start = offset / pitch * pitch; start < end; start += pitch) {
        const std::uint64_t from = std::max(start, offset), until = std::min(start + row, end);
        if (from < until)
            contents->read(*this, start / pitch * row + (from - start),
                           to.subspan(from - offset, until - from));
    }
}

} // namespace wa
