#pragma once

#include "gpu/launch/contents.h"
#include "gpu/sim/program.h"

namespace wa::sim {

/// The buffer that describes one of a kernel's variables, or kNoBuffer.
BufferId bufferOf(std::span<const Buffer> buffers, const Kernel& kernel, const ptx::Variable& variable);

std::uint64_t staticSharedBytes(const Kernel& kernel);

/// What all blocks of a launch share: where each buffer is, and the bytes of global and constant memory.
/// Words are copied from the initial contents when first written. Safe to share between threads.
class Memory {
public:
    struct Array {
        Buffer buffer;
        std::uint64_t extent = 0;       ///< offsets from here on are out of bounds
        std::uint64_t address = 0;      ///< of offset 0
        std::uint32_t sharedOffset = 0; ///< in the block's packed shared memory
        const ptx::Variable* variable = nullptr;
        bool generated = false;       ///< its initial pages are not simply those of Buffer::contents
        std::uint64_t denseBytes = 0; ///< the launch is likely to touch most of this many, from the first
        std::unique_ptr<Pages> own;   ///< the pages that were written or generated
    };

    /// Throws InputError if the job does not fit its kernel.
    explicit Memory(const Job& job);

    const Kernel& kernel() const { return *m_kernel; }
    std::span<const Array> arrays() const { return m_arrays; }
    const std::shared_ptr<Budget>& budget() const { return m_budget; }

    /// This and writable() give null for a thin page.
    const std::byte* readable(const Array& array, std::uint64_t page) const {
        const Pages::Look own = array.own->look(page);
        if (own.whole != nullptr)
            return own.whole;
        if (own.exists || array.generated)
            return create(array, page);
        return array.buffer.contents ? array.buffer.contents->page(array.buffer, page) : kZeroPage;
    }
    std::byte* writable(const Array& array, std::uint64_t page) const {
        std::byte* own = array.own->look(page).whole;
        return own != nullptr ? own : create(array, page);
    }
    /// An aligned load from a page of any form.
    void load(const Array& array, std::uint64_t offset, std::span<std::byte> to) const;
    /// The words that an aligned store or atomic changes, in a page of any form.
    Pages::Held hold(const Array& array, std::uint64_t offset, std::size_t bytes) const;

    /// Writes bytes as they were before the launch, over zeros.
    void fillInitial(const Array& array, std::uint64_t offset, std::span<std::byte> bytes) const;

    /// A shared array's slot is its 32-bit address shifted right by this.
    unsigned slotShift() const { return m_slotShift; }
    std::uint32_t sharedBytes() const { return m_sharedBytes; }
    /// Lanes nearer to each other than this are in the same shared array.
    std::uint32_t sharedReach() const { return 1U << (m_slotShift - 2); }
    /// The shared array nearest to a 32-bit address, or kNoBuffer.
    BufferId sharedArrayAt(std::uint32_t address) const {
        return m_slots[std::min<std::size_t>(address >> m_slotShift, m_slots.size() - 1)];
    }

    std::span<const std::byte> parameters() const { return m_parameters; }
    /// Of Program::variables[index].
    std::uint64_t addressOfVariable(std::uint32_t index) const {
        return m_arrays[m_variables[index]].address;
    }

private:
    alignas(64) static constexpr std::byte kZeroPage[kPageBytes]{};

    void placeVariables(const Job& job);
    void setParameters(const Job& job);

    Pages::Initialise initialiser(const Array& array) const;
    std::byte* create(const Array& array, std::uint64_t page) const;
    std::uint64_t addressOfSymbol(const std::string& symbol) const;

    std::shared_ptr<const Kernel> m_kernel;
    std::shared_ptr<Budget> m_budget = std::make_shared<Budget>();
    std::vector<Array> m_arrays;
    std::vector<BufferId> m_variables, m_slots;
    unsigned m_slotShift = 0;
    std::uint32_t m_sharedBytes = 0;
    std::vector<std::byte> m_parameters;
};

} // namespace wa::sim
