#include "gpu/record/placement.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/record/rewriter.h"
#include "gpu/sim/address.h"
#include "gpu/sim/memory.h"

#include <algorithm>
#include <fmt/core.h>

namespace wa {
namespace {

constexpr std::uint64_t kPieceBytes = 2 << 20;

Pointers pointerTo(BufferId buffer, Placement::Addresses addresses, std::uint64_t at,
                   std::uint64_t offset = 0) {
    if (addresses == Placement::Addresses::Real)
        return {.at = at, .target = buffer, .offset = offset};
    return {.at = at, .offset = sim::addressOf(buffer) + offset};
}

/// The table of a T*** has separate rows itself, and each of them is a run of pointers.
void addRowTable(Pass& pass, const Job& job, BufferId id, Placement::Addresses addresses) {
    const Buffer& table = job.buffers[id];
    const std::uint64_t pitch = job.buffers[*table.pointsTo].rowPitch();
    for (std::uint64_t first = 0; first < table.elements();) {
        Pointers run = pointerTo(*table.pointsTo, addresses, table.offsetOf(first), first * pitch);
        run.count = table.separateRows ? table.shape.back() : table.elements();
        run.stride = pitch;
        pass.tables.push_back({id, run});
        first += run.count;
    }
}

/// The loader puts real addresses in a variable's initialiser.
void redirectInitialiser(Pass& pass, const Job& job, BufferId id) {
    const auto& variables = job.kernel->module->variables;
    const auto variable = std::ranges::find(variables, job.buffers[id].symbol, &ptx::Variable::name);
    if (variable == variables.end() || job.buffers[id].contents)
        return;
    for (const ptx::Variable::Relocation& relocation : variable->relocations) {
        const auto target = std::ranges::find(job.buffers, relocation.symbol, &Buffer::symbol);
        if (target != job.buffers.end())
            pass.tables.push_back({id, pointerTo(static_cast<BufferId>(target - job.buffers.begin()),
                                                 Placement::Addresses::Simulated, relocation.at,
                                                 static_cast<std::uint64_t>(relocation.addend))});
    }
}

} // namespace

void readInPieces(const Buffer& buffer, std::uint64_t extent,
                  const std::function<void(std::uint64_t, Bytes&)>& take) {
    Bytes piece;
    for (std::uint64_t offset = 0; buffer.contents && offset < extent; offset += kPieceBytes) {
        piece.resize(std::min(kPieceBytes, extent - offset));
        buffer.readInitial(offset, piece);
        take(offset, piece);
    }
}

Placement::Placement(const Job& job, const Prediction& prediction) : m_job(job), m_layout(prediction.memory) {
    std::uint64_t sent = 0;
    for (BufferId id = 0; id < job.buffers.size(); ++id) {
        const Buffer& buffer = job.buffers[id];
        const std::uint64_t extent =
            buffer.sized() ? buffer.extent() : prediction.touchedElements.at(id) * buffer.element.bytes;
        const bool written = std::ranges::any_of(prediction.accesses, [&](const Access& access) {
            return access.buffer == id && access.kind != AccessKind::Load;
        });
        m_extents.push_back(extent);
        // A variable that only the written build uses may not be in this module.
        const ptx::Variable* variable = m_layout->arrays()[id].variable;
        if (buffer.symbol.empty())
            m_regions.push_back({extent, {}, written});
        else if (variable != nullptr && buffer.space != Space::Shared)
            m_regions.push_back({variable->bytes, variable->name, written});
        else
            m_regions.emplace_back();
        sent += buffer.contents ? extent : 0;
        if (sent > kMaxSentBytes)
            throw GpuError(
                fmt::format("The filled buffers, up to {}, hold more than the limit of {} GiB that is "
                            "sent to a GPU. A buffer of zeros does not count.",
                            buffer.name, kMaxSentBytes >> 30));
    }
}

Baseline Placement::send(Gpu& gpu, std::uint32_t device, const std::stop_token& stop) const {
    const Baseline baseline = gpu.open(device, m_regions, stop);
    for (BufferId id = 0; id < m_regions.size(); ++id)
        readInPieces(m_job.buffers[id], m_regions[id].bytes, [&](std::uint64_t offset, Bytes& piece) {
            // An allocation starts as zeros, but a variable as its initialiser.
            const bool zeros = std::ranges::all_of(piece, [](std::byte b) { return b == std::byte{0}; });
            if (!zeros || !m_regions[id].symbol.empty())
                gpu.write(id, offset, std::move(piece), stop);
        });
    return baseline;
}

Pass Placement::plainPass(Addresses addresses) const {
    Pass pass{.ptx = m_job.kernel->module->text, .entry = m_job.kernel->entry, .launch = m_job.launch};
    for (const Argument& argument : m_job.arguments) {
        Linked& linked = pass.arguments.emplace_back(Linked{argument.bytes});
        for (const Argument::Pointer& pointer : argument.pointers)
            linked.pointers.push_back(
                pointerTo(pointer.buffer, addresses, pointer.at, argument.offsetOf(pointer)));
    }
    for (BufferId id = 0; id < m_job.buffers.size(); ++id) {
        if (m_job.buffers[id].pointsTo)
            addRowTable(pass, m_job, id, addresses);
        else if (addresses == Addresses::Simulated)
            redirectInitialiser(pass, m_job, id);
    }
    return pass;
}

Pass Placement::probedPass(std::string ptx, std::uint64_t outputBytes, Addresses addresses) const {
    Pass pass = plainPass(addresses);
    pass.ptx = std::move(ptx);
    pass.outputBytes = outputBytes;
    pass.symbols.push_back(
        {kOutputSymbol, {Bytes(8), {{.target = static_cast<std::uint32_t>(m_regions.size())}}}});
    // Probes must not make a block too large for an SM: each of its four schedulers has 512 registers for a
    // lane, which it hands out in eights.
    const std::uint64_t fitting = 512 / divideUp(m_job.launch.warpsPerBlock(), 4) / 8 * 8;
    pass.maxRegisters = fitting < 255 ? static_cast<std::uint32_t>(fitting) : 0;
    return pass;
}

} // namespace wa
