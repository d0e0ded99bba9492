#include "gpu/sim/memory.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/launch/error.h"
#include "gpu/launch/limits.h"
#include "gpu/ptx/module.h"
#include "gpu/sim/address.h"
#include "gpu/sim/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace wa::sim {
namespace {

constexpr std::size_t kMaxSharedArrays = 2000;
constexpr std::uint32_t kDynamicSharedAlignment = 16;

bool isShared(const ptx::Variable* variable) {
    return variable->space == ptx::StateSpace::Shared;
}

/// Copies the part of `bytes`, which lie at offset `at`, that falls in `to`, which lies at `offset`.
void overlay(std::span<std::byte> to, std::uint64_t offset, std::uint64_t at,
             std::span<const std::byte> bytes) {
    const std::uint64_t begin = std::max(at, offset), end = std::min(at + bytes.size(), offset + to.size());
    if (begin < end)
        std::memcpy(&to[begin - offset], &bytes[begin - at], end - begin);
}

void overlay(std::span<std::byte> to, std::uint64_t offset, std::uint64_t at, std::uint64_t address) {
    overlay(to, offset, at, std::as_bytes(std::span(&address, 1)));
}

/// Whether `b` has the same bytes wherever `a` has its own.
bool agrees(const Memory& a, const Memory& b, BufferId buffer) {
    const Pages& own = *a.arrays()[buffer].own;
    std::vector<std::byte> theirs(kPageBytes);
    bool same = true;
    for (const std::uint64_t page : own.numbers()) {
        own.read(page, [&](std::size_t first, std::span<const std::byte> ours) {
            read(b, buffer, page * kPageBytes + first * kWordBytes, {theirs.data(), ours.size()});
            same = same && std::memcmp(ours.data(), theirs.data(), ours.size()) == 0;
        });
        if (!same)
            break;
    }
    return same;
}

/// A thread mostly has an element or two. This only saves the time that thin pages take to fill up.
std::uint64_t denseBytes(const Buffer& buffer, const Launch& launch) {
    // The largest launches are only ever run in part.
    const std::uint64_t threads = std::min(launch.threads(), std::uint64_t{1} << 27);
    if (!buffer.sized())
        return threads * buffer.element.bytes;
    return buffer.elements() / 2 <= threads && !buffer.separateRows ? buffer.extent() : 0;
}

const Memory::Array& arrayAt(const Memory& memory, BufferId buffer, std::uint64_t offset) {
    if (buffer >= memory.arrays().size() || offset > kMaxBufferBytes)
        throw std::out_of_range("no such buffer or offset");
    return memory.arrays()[buffer];
}

} // namespace

BufferId bufferOf(std::span<const Buffer> buffers, const Kernel& kernel, const ptx::Variable& variable) {
    // All extern __shared__ names are one array.
    const auto describes = [&](const Buffer& buffer) {
        return buffer.symbol == variable.name ||
               (variable.external &&
                std::ranges::any_of(kernel.module->variables, [&](const ptx::Variable& other) {
                    return other.external && isShared(&other) && other.name == buffer.symbol;
                }));
    };
    const auto found = std::find_if(buffers.begin(), buffers.end(), describes);
    return found == buffers.end() ? kNoBuffer : static_cast<BufferId>(found - buffers.begin());
}

std::uint64_t staticSharedBytes(const Kernel& kernel) {
    std::uint64_t bytes = 0;
    for (const ptx::Variable* variable : kernel.program->variables)
        if (isShared(variable) && !variable->external && !variable->name.starts_with("warpatlas_"))
            bytes = roundUp(bytes, variable->alignment) + std::min(variable->bytes, kMaxBufferBytes);
    return bytes;
}

Memory::Memory(const Job& job) : m_kernel(job.kernel) {
    if (const auto invalid = checkLimits(job.launch, staticSharedBytes(*m_kernel)))
        throw InputError(invalid->reason);
    for (const Buffer& buffer : job.buffers) {
        if (buffer.extent() > kMaxBufferBytes)
            throw InputError(
                fmt::format("{} is larger than the limit of {} GiB.", buffer.name, kMaxBufferBytes >> 30));
        if (buffer.element.bytes == 0)
            throw InputError(fmt::format("The elements of {} have no size.", buffer.name));
        if (buffer.pointsTo && !job.buffers.at(*buffer.pointsTo).sized())
            throw InputError(fmt::format("{} is a table of rows, so it needs a shape.", buffer.name));
        m_arrays.push_back({.buffer = buffer,
                            .extent = buffer.sized() ? buffer.extent() : kMaxBufferBytes,
                            .address = addressOf(static_cast<BufferId>(m_arrays.size())),
                            .generated = buffer.separateRows || buffer.pointsTo.has_value(),
                            .denseBytes = denseBytes(buffer, job.launch),
                            .own = std::make_unique<Pages>(m_budget, kWordBytes)});
        m_arrays.back().own->expectDense(m_arrays.back().denseBytes / kWordBytes);
        if (buffer.contents)
            buffer.contents->expectDense(m_arrays.back().denseBytes);
    }
    placeVariables(job);
    setParameters(job);
}

void Memory::placeVariables(const Job& job) {
    std::vector<BufferId> shared;
    for (const ptx::Variable* variable : m_kernel->program->variables) {
        const BufferId id = m_variables.emplace_back(bufferOf(job.buffers, *m_kernel, *variable));
        Array& array = m_arrays.at(id);
        if (isShared(variable) && array.variable == nullptr)
            shared.push_back(id);
        array.variable = variable;
        array.extent =
            variable->external ? job.launch.sharedBytes : std::min(variable->bytes, kMaxBufferBytes);
        array.generated = !array.buffer.contents && !variable->initialiser.empty();
    }
    if (shared.size() > kMaxSharedArrays)
        throw InputError(
            fmt::format("The kernel has more than the limit of {} shared variables.", kMaxSharedArrays));
    // The assembler packs the kernel's own arrays, then the module's, each in order of declaration. Dynamic
    // shared memory follows them.
    std::ranges::sort(shared, {}, [&](BufferId id) {
        const ptx::Variable* variable = m_arrays[id].variable;
        const auto isIt = [&](const ptx::Variable& other) { return &other == variable; };
        return std::tuple(variable->external, std::ranges::any_of(m_kernel->module->variables, isIt),
                          variable->order);
    });
    // Each sits in the middle of a slot of its own, at its packed offset, which keeps banks and alignment.
    m_slotShift = 31 - static_cast<unsigned>(std::bit_width(shared.size()));
    m_slots = shared.empty() ? std::vector{kNoBuffer} : shared;
    for (std::uint32_t slot = 0; slot < shared.size(); ++slot) {
        Array& array = m_arrays[shared[slot]];
        const std::uint32_t least = array.variable->external ? kDynamicSharedAlignment : 1;
        array.sharedOffset =
            static_cast<std::uint32_t>(roundUp(m_sharedBytes, std::max(array.variable->alignment, least)));
        m_sharedBytes = array.sharedOffset + static_cast<std::uint32_t>(array.extent);
        array.address = originOf(kSharedRegion) + ((2 * slot + 1) << (m_slotShift - 1)) + array.sharedOffset;
    }
}

void Memory::setParameters(const Job& job) {
    const std::vector<std::uint32_t>& offsets = m_kernel->program->parameterOffsets;
    if (job.arguments.size() + 1 != offsets.size())
        throw InputError(
            fmt::format("The kernel takes {} arguments, not {}.", offsets.size() - 1, job.arguments.size()));
    // Rows of parameters are read a word at a time.
    m_parameters.resize(offsets.back() + std::size_t{4});
    for (std::size_t n = 0; n < job.arguments.size(); ++n) {
        std::vector<std::byte> bytes = job.arguments[n].bytes;
        bytes.resize(offsets[n + 1] - offsets[n]);
        for (const Argument::Pointer& pointer : job.arguments[n].pointers) {
            const std::uint64_t address =
                m_arrays.at(pointer.buffer).address + job.arguments[n].offsetOf(pointer);
            if (pointer.at + sizeof address <= bytes.size())
                std::memcpy(&bytes[pointer.at], &address, sizeof address);
        }
        std::copy(bytes.begin(), bytes.end(), m_parameters.begin() + offsets[n]);
    }
}

std::uint64_t Memory::addressOfSymbol(const std::string& symbol) const {
    for (const Array& array : m_arrays)
        if (array.buffer.symbol == symbol)
            return array.address;
    const ptx::Module& module = *m_kernel->module;
    const ptx::Function* function = module.function(symbol);
    return function != nullptr
               ? addressOfFunction(static_cast<std::size_t>(function - module.functions.data()))
               : 0;
}

Pages::Initialise Memory::initialiser(const Array& array) const {
    if (!array.generated && !array.buffer.contents)
        return {};
    return [this, &array](std::uint64_t offset, std::span<std::byte> bytes) {
        fillInitial(array, offset, bytes);
    };
}

std::byte* Memory::create(const Array& array, std::uint64_t page) const {
    return array.own->whole(page, initialiser(array));
}

void Memory::load(const Array& array, std::uint64_t offset, std::span<std::byte> to) const {
    const std::uint64_t page = offset / kPageBytes;
    if (const std::byte* whole = readable(array, page))
        return overlay(to, offset % kPageBytes, 0, {whole, kPageBytes});
    const Pages::Held held = array.generated || array.own->look(page).exists
                                 ? hold(array, offset, to.size())
                                 : array.buffer.contents->hold(array.buffer, offset, to.size());
    std::memcpy(to.data(), held.cells() + offset % kWordBytes, to.size());
}

Pages::Held Memory::hold(const Array& array, std::uint64_t offset, std::size_t bytes) const {
    return holdWords(*array.own, offset, bytes, initialiser(array));
}

void Memory::fillInitial(const Array& array, std::uint64_t offset, std::span<std::byte> bytes) const {
    const Buffer& buffer = array.buffer;
    if (buffer.pointsTo) {
        constexpr std::uint64_t kPointerBytes = sizeof(std::uint64_t);
        const Array& rows = m_arrays[*buffer.pointsTo];
        for (std::uint64_t at = offset - offset % kPointerBytes; at < offset + bytes.size();
             at += kPointerBytes) {
            const auto row = static_cast<std::uint64_t>(buffer.elementAt(static_cast<std::int64_t>(at)));
            overlay(bytes, offset, at, rows.address + row * rows.buffer.rowPitch());
        }
    } else if (buffer.contents) {
        buffer.readInitial(offset, bytes);
    } else if (array.variable != nullptr) {
        overlay(bytes, offset, 0, array.variable->initialiser);
        for (const auto& relocation : array.variable->relocations)
            overlay(bytes, offset, relocation.at,
                    addressOfSymbol(relocation.symbol) + static_cast<std::uint64_t>(relocation.addend));
    }
}

void read(const Memory& memory, BufferId buffer, std::uint64_t offset, std::span<std::byte> to) {
    const Pages& own = *arrayAt(memory, buffer, offset).own;
    forEachPage(offset, to, [&](std::uint64_t at, std::span<std::byte> piece) {
        const std::uint64_t page = at / kPageBytes, within = at % kPageBytes;
        const Pages::Look found = own.look(page);
        if (found.whole != nullptr)
            return overlay(piece, within, 0, {found.whole, kPageBytes});
        readInitial(memory, buffer, at, piece);
        for (std::size_t word = within / kWordBytes;
             found.exists && word * kWordBytes < within + piece.size(); ++word)
            if (std::array<std::byte, kWordBytes> written{}; own.peek(page, word, written.data()))
                overlay(piece, within, word * kWordBytes, written);
    });
}

void readInitial(const Memory& memory, BufferId buffer, std::uint64_t offset, std::span<std::byte> to) {
    std::ranges::fill(to, std::byte{0});
    memory.fillInitial(arrayAt(memory, buffer, offset), offset, to);
}

bool sameResults(const Memory& a, const Memory& b) {
    if (a.arrays().size() != b.arrays().size())
        return false;
    for (BufferId id = 0; id < a.arrays().size(); ++id)
        if (!a.arrays()[id].buffer.hidden && !(agrees(a, b, id) && agrees(b, a, id)))
            return false;
    return true;
}

} // namespace wa::sim
