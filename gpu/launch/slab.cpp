#include "gpu/launch/slab.h"

#include "gpu/launch/error.h"

#include <array>
#include <mutex>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace wa {
namespace {

constexpr std::align_val_t kAlignment{64};

#ifdef __linux__
std::byte* mapLarge() {
    constexpr std::size_t kBytes = Slab::kLargeBytes;
    void* mapped = mmap(nullptr, 2 * kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        throw InputError("This machine has too little memory for the parts of the buffers that are touched.");
    // A huge page must be aligned, so twice its size is mapped and the ends are given back.
    const std::size_t before = -reinterpret_cast<std::uintptr_t>(mapped) % kBytes;
    std::byte* memory = static_cast<std::byte*>(mapped) + before;
    if (before != 0)
        munmap(mapped, before);
    munmap(memory + kBytes, kBytes - before);
    madvise(memory, kBytes, MADV_HUGEPAGE);
    return memory;
}

void unmapLarge(std::byte* memory) {
    munmap(memory, Slab::kLargeBytes);
}
#else
std::byte* mapLarge() {
    return static_cast<std::byte*>(operator new(Slab::kLargeBytes, kAlignment));
}

void unmapLarge(std::byte* memory) {
    operator delete(memory, kAlignment);
}
#endif

/// Large slabs that wait for the next run. Faulting them in and giving them back are work for one core only.
struct {
    std::mutex mutex;
    std::array<std::byte*, 24> slabs{};
    std::size_t count = 0;
} spare;

} // namespace

Slab::Slab(std::size_t bytes) : m_bytes(bytes) {
    if (bytes != kLargeBytes) {
        m_memory = static_cast<std::byte*>(operator new(bytes, kAlignment));
        return;
    }
    if (const std::scoped_lock lock(spare.mutex); spare.count > 0)
        m_memory = spare.slabs[--spare.count];
    if (m_memory == nullptr)
        m_memory = mapLarge();
}

Slab::~Slab() {
    if (m_bytes != kLargeBytes) {
        operator delete(m_memory, kAlignment);
        return;
    }
    if (const std::scoped_lock lock(spare.mutex); spare.count < spare.slabs.size()) {
        spare.slabs[spare.count++] = m_memory;
        return;
    }
    unmapLarge(m_memory);
}

} // namespace wa
