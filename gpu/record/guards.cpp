#include "gpu/record/guards.h"

#include "gpu/ptx/alignment.h"
#include "gpu/record/rewriter.h"
#include "gpu/sim/address.h"
#include "gpu/sim/memory.h"

#include <algorithm>
#include <fmt/core.h>
#include <map>

namespace wa {
namespace {

using ptx::Operand;
using ptx::Statement;

/// What a guard knows of one part of the address space. There is one for each buffer, then one for an
/// address in none, then one for each slot of shared memory.
struct Slot {
    std::uint64_t base = 0; ///< the real address; for shared memory, the offset in warpatlas_shared
    std::uint64_t origin = 0, extent = 0;
    std::uint64_t pitch = 0, rowBytes = 0; ///< 0 unless the rows lie apart
    std::uint32_t buffer = kNoBuffer, hidden = 0;
};

constexpr std::uint64_t kSharedOrigin = sim::originOf(sim::kSharedRegion);

bool isShared(const Statement& statement) {
    return statement.has("shared") || statement.has("shared::cta");
}

Operand named(const char* name, Operand::Kind kind = Operand::Kind::Name) {
    return {.kind = kind, .name = name};
}

class Guards {
public:
    Guards(const Placement& placement, Rewriter& rewriter, const std::optional<LogPlan>& plan)
        : m_job(placement.job()), m_layout(placement.layout()), m_placement(placement), m_rewriter(rewriter),
          m_plan(plan), m_sharedShift(m_layout.slotShift()) {
        for (const Site& site : m_job.kernel->sites)
            m_bytes[site.statement] = site.bytes;
        for (const sim::Memory::Array& array : m_layout.arrays()) {
            if (array.variable == nullptr)
                continue;
            const bool shared = array.buffer.space == Space::Shared;
            const std::uint64_t address = shared ? static_cast<std::uint32_t>(array.address) : array.address;
            m_constants[array.variable->name == "warpatlas_reserved" ? "%reserved_smem_offset_1"
                                                                     : array.variable->name] = address;
            for (const ptx::Variable& alias : rewriter.module().variables)
                if (array.variable->external && alias.external && alias.space == ptx::StateSpace::Shared)
                    m_constants[alias.name] = address;
        }
        m_constants["%dynamic_smem_size"] = m_job.launch.sharedBytes;
    }

    Pass pass(std::uint64_t outputBytes) {
        for (const ptx::Function& function : m_rewriter.module().functions)
            for (const Statement& statement : function.body)
                if (const auto text = rewritten(function, statement))
                    m_rewriter.replace(statement, *text);
        const Linked slots = slotTable();
        m_rewriter.declare(fmt::format(
            ".visible .global .align 16 .b8 warpatlas_slots[{}];\n"
            ".extern .shared .align 128 .b8 warpatlas_shared[];\n"
            ".func (.param .b32 count) warpatlas_silence(.param .b64 format, .param .b64 values) {{\n"
            "st.param.b32 [count], 0; ret; }}\n",
            slots.bytes.size()));
        if (m_plan) {
            m_rewriter.declare(noteRoutine(m_job.launch, *m_plan));
            m_rewriter.beginEntry(fmt::format("{{ .reg .b64 %wa_lane; cvt.u64.u32 %wa_lane, %laneid;\n"
                                              "call warpatlas_note, ({}, {}, %wa_lane, {}, 0); }}\n",
                                              kArrivalKey, kNoBuffer, static_cast<int>(Logging::Arrival)));
        }
        m_rewriter.declare(guardRoutine(slots.bytes.size() / sizeof(Slot) - 1));
        keepVariables();

        Pass pass = m_placement.probedPass(m_rewriter.text(), outputBytes, Placement::Addresses::Simulated);
        pass.symbols.push_back({"warpatlas_slots", slots});
        pass.launch.sharedBytes = m_layout.sharedBytes();
        if (m_plan)
            makeRoomForLog(pass, *m_plan);
        return pass;
    }

private:
    Linked slotTable() const {
        const auto slotOf = [this](BufferId id) {
            if (id == kNoBuffer)
                return Slot();
            const sim::Memory::Array& array = m_layout.arrays()[id];
            const Buffer& buffer = array.buffer;
            const bool gaps = buffer.separateRows && buffer.sized();
            return Slot{array.sharedOffset,
                        array.address,
                        array.variable != nullptr ? array.extent : m_placement.extents()[id],
                        gaps ? buffer.rowPitch() : 0,
                        gaps ? buffer.shape.back() * buffer.element.bytes : 0,
                        id,
                        buffer.hidden};
        };
        Linked table;
        std::vector<Slot> slots;
        for (BufferId id = 0; id < m_job.buffers.size(); ++id) {
            const bool shared = m_job.buffers[id].space == Space::Shared;
            slots.push_back(slotOf(shared ? kNoBuffer : id));
            if (!shared)
                table.pointers.push_back({.at = id * sizeof(Slot), .target = id});
        }
        slots.emplace_back();
        for (std::uint64_t address = 0; address >> 32 == 0; address += std::uint64_t{1} << m_sharedShift)
            slots.push_back(slotOf(m_layout.sharedArrayAt(static_cast<std::uint32_t>(address))));
        const auto bytes = std::as_bytes(std::span(slots));
        table.bytes.assign(bytes.begin(), bytes.end());
        return table;
    }

    /// warpatlas_guard gives the real generic address, or 0 if the access is not to be performed. An idle
    /// thread passes no bytes. Local memory and parameters keep their real addresses throughout.
    std::string guardRoutine(std::size_t lastSlot) const {
        return fmt::format(
            R"(
.func (.reg .b64 %real) warpatlas_guard(.reg .b64 %address, .reg .b32 %key, .reg .b32 %bytes, .reg .b32 %logging) {{
.reg .b64 %at, %t, %base, %origin, %extent, %pitch, %row, %offset, %size;
.reg .b32 %slot, %low, %buffer, %hidden, %mode, %blocked; .reg .pred %shared, %own, %p, %good, %counted;
isspacep.local %own, %address;
{parameters}shr.u64 %t, %address, {regionShift}; cvt.u32.u64 %slot, %t;
setp.eq.u32 %shared, %slot, {sharedRegion};
sub.u32 %slot, %slot, {firstRegion}; min.u32 %slot, %slot, {buffers};
cvt.u32.u64 %low, %address; shr.u32 %low, %low, {sharedShift};
@%shared add.u32 %slot, %low, {buffers}+1;
min.u32 %slot, %slot, {lastSlot};
mov.u64 %at, warpatlas_slots; mad.wide.u32 %at, %slot, {slotBytes}, %at;
ld.global.nc.v2.u64 {{%base, %origin}}, [%at];
ld.global.nc.v2.u64 {{%extent, %pitch}}, [%at+16];
ld.global.nc.u64 %row, [%at+32];
ld.global.nc.v2.u32 {{%buffer, %hidden}}, [%at+40];
cvta.shared.u64 %t, warpatlas_shared;
@%shared add.u64 %base, %base, %t;

sub.u64 %offset, %address, %origin; cvt.u64.u32 %size, %bytes;
setp.ne.u32 %counted, %bytes, 0;
setp.lt.and.u64 %good, %offset, %extent, %counted;
add.u64 %t, %offset, %size; setp.le.and.u64 %good, %t, %extent, %good;
sub.u64 %t, %size, 1; and.b64 %t, %t, %address; setp.eq.and.u64 %good, %t, 0, %good;
setp.ne.and.u64 %good, %base, 0, %good;
{rows}add.u64 %real, %base, %offset; selp.b64 %real, %real, 0, %good;
and.pred %p, %own, %counted;
@%p mov.b64 %real, %address;
{note}ret;
}}
)",
            fmt::arg("regionShift", sim::kRegionShift),
            fmt::arg("sharedRegion", static_cast<int>(sim::kSharedRegion)),
            fmt::arg("firstRegion", static_cast<int>(sim::kFirstBufferRegion)),
            fmt::arg("buffers", m_job.buffers.size()), fmt::arg("sharedShift", m_sharedShift),
            fmt::arg("lastSlot", lastSlot), fmt::arg("slotBytes", sizeof(Slot)),
            // Only PTX that is new enough to take a parameter's generic address can test for one.
            fmt::arg("parameters", m_rewriter.module().text.find("cvta.param") == std::string::npos
                                       ? ""
                                       : "isspacep.param %p, %address; or.pred %own, %own, %p;\n"),
            fmt::arg("rows", std::ranges::none_of(m_job.buffers, &Buffer::separateRows)
                                 ? ""
                                 : "max.u64 %t, %pitch, 1; rem.u64 %t, %offset, %t; add.u64 %t, %t, %size;\n"
                                   "setp.eq.u64 %p, %pitch, 0; setp.le.or.u64 %p, %t, %row, %p; and.pred "
                                   "%good, %good, %p;\n"),
            fmt::arg("note",
                     !m_plan ? ""
                             : "and.pred %counted, %counted, !%own;\n"
                               "and.pred %p, %counted, !%good; selp.b32 %blocked, 1, 0, %p;\n"
                               "setp.eq.and.u32 %p, %hidden, 0, %counted; selp.b32 %mode, %logging, 0, %p;\n"
                               "setp.eq.u32 %p, %buffer, 0xffffffff; selp.b64 %offset, 0, %offset, %p;\n"
                               "call warpatlas_note, (%key, %buffer, %offset, %mode, %blocked);\n"));
    }

    /// No instruction names the variables any more, and the assembler would drop them.
    void keepVariables() {
        std::string addresses = "0";
        for (const ptx::Variable& variable : m_rewriter.module().variables)
            if (variable.space != ptx::StateSpace::Shared && m_constants.contains(variable.name))
                addresses += fmt::format(", generic({})", variable.name);
        m_rewriter.append(fmt::format(".visible .global .u64 warpatlas_kept[] = {{{}}};\n", addresses));
    }

    bool substitute(Operand& operand) const {
        const auto constant = m_constants.find(operand.name);
        if (constant == m_constants.end())
            return false;
        operand.name.clear();
        operand.value =
            static_cast<std::int64_t>(constant->second + static_cast<std::uint64_t>(operand.value));
        if (operand.kind == Operand::Kind::Name)
            operand.kind = Operand::Kind::Integer;
        return true;
    }

    std::optional<std::string> rewritten(const ptx::Function& function, Statement statement) const {
        const bool access = m_bytes.contains(statement.id);
        const bool addressed =
            std::ranges::count(statement.operands, Operand::Kind::Address, &Operand::kind) != 0;
        if (statement.opcode == "prefetch" || statement.opcode == "prefetchu")
            return "";
        // printf would follow simulated addresses, and its output is not wanted.
        if (statement.opcode == "call")
            return std::ranges::count(statement.operands, "vprintf", &Operand::name) != 0
                       ? std::optional(muted(statement))
                       : std::nullopt;
        if (addressed && !access)
            return std::nullopt;
        bool changed = false;
        for (Operand& operand : statement.operands)
            changed |= substitute(operand);
        if (access)
            return statement.opcode == "cp" ? guardedCopy(function, statement)
                                            : guardedAccess(function, statement);
        const bool simulated = isShared(statement) || statement.has("global") || statement.has("const");
        if (statement.opcode == "cvta" && simulated && statement.has("u64"))
            return conversion(statement);
        if (statement.opcode == "isspacep" && simulated)
            return spaceTest(statement);
        return changed ? std::optional(textOf(statement)) : std::nullopt;
    }

    static std::string muted(Statement call) {
        std::ranges::find(call.operands, "vprintf", &Operand::name)->name = "warpatlas_silence";
        return textOf(call);
    }

    static std::string conversion(const Statement& cvta) {
        const std::string guard = guardOf(cvta), to = textOf(cvta.operands.at(0));
        std::string text = fmt::format("{}mov.b64 {}, {};\n", guard, to, textOf(cvta.operands.at(1)));
        if (isShared(cvta))
            text += fmt::format("{0}and.b64 {1}, {1}, 0xffffffff; {0}or.b64 {1}, {1}, {2};\n", guard, to,
                                cvta.has("to") ? 0 : kSharedOrigin);
        return text;
    }

    static std::string spaceTest(const Statement& test) {
        return fmt::format(".reg .b64 %wa_region; .reg .pred %wa_local;\n"
                           "mov.b64 %wa_region, {0}; isspacep.local %wa_local, %wa_region; shr.u64 "
                           "%wa_region, %wa_region, {1};\n"
                           "{2}setp.{3}.and.u64 {4}, %wa_region, {5}, !%wa_local;\n",
                           textOf(test.operands.at(1)), sim::kRegionShift, guardOf(test),
                           isShared(test) ? "eq" : "gt", textOf(test.operands.at(0)),
                           static_cast<int>(sim::kSharedRegion));
    }

    /// Leaves the real address of an operand in %wa_NAME, and in %wa_NAME_ok whether to use it. The predicate
    /// %wa_active says whether the thread makes the access at all.
    std::string probe(const ptx::Function& function, const Statement& statement, const Operand& address,
                      AccessKind kind, bool shared, const char* name) const {
        std::string text = fmt::format(".reg .b64 {0}; .reg .pred {0}_ok;\n", name);
        const std::string base = textOf(named(address.name.c_str()));
        if (bitsOf(function, address.name) == 32)
            text += fmt::format("cvt.u64.u32 {}, {};\n", name, base);
        else
            text += fmt::format("mov.u64 {}, {};\n", name, base);
        text += fmt::format("add.s64 {0}, {0}, {1};\n", name, address.value);
        // Shared addresses wrap at 32 bits.
        if (shared)
            text += fmt::format("and.b64 {0}, {0}, 0xffffffff; or.b64 {0}, {0}, {1};\n", name, kSharedOrigin);
        const bool compared = m_plan && !std::ranges::binary_search(m_plan->orderDependent, statement.id);
        text += fmt::format("selp.b32 %wa_bytes, {1}, 0, %wa_active;\n"
                            "call ({0}), warpatlas_guard, ({0}, {2}, %wa_bytes, {3});\n"
                            "setp.ne.u64 {0}_ok, {0}, 0;\n",
                            name, m_bytes.at(statement.id), keyOf(statement.id, kind),
                            static_cast<int>(compared ? Logging::Access : Logging::CountOnly));
        return shared ? text + fmt::format("cvta.to.shared.u64 {0}, {0};\n", name) : text;
    }

    static std::string activity(const Statement& statement) {
        return fmt::format(".reg .pred %wa_active; .reg .b32 %wa_bytes;\n"
                           "setp.ne.u32 %wa_active, 0, 0; {}setp.eq.u32 %wa_active, 0, 0;\n",
                           guardOf(statement));
    }

    static std::string guardedBy(Statement statement, const char* predicate) {
        statement.guard = predicate;
        statement.guardNegated = false;
        return textOf(statement);
    }

    std::optional<std::string> guardedAccess(const ptx::Function& function, Statement statement) const {
        Operand& address = *std::ranges::find(statement.operands, Operand::Kind::Address, &Operand::kind);
        // Unoptimised code keeps its variables on the stack, and would be mostly probes.
        if (address.name == "%SP")
            return std::nullopt;
        const AccessKind kind = statement.opcode == "st"             ? AccessKind::Store
                                : statement.opcode.starts_with("ld") ? AccessKind::Load
                                                                     : AccessKind::Atomic;
        std::string text =
            activity(statement) + probe(function, statement, address, kind, isShared(statement), "%wa_at");
        address = named("%wa_at", Operand::Kind::Address);
        // A constant's real address is that of the global memory behind it.
        std::ranges::replace(statement.modifiers, "const", "global");
        if (statement.opcode == "ldu")
            statement.opcode = "ld";
        text += guardedBy(statement, "%wa_at_ok") + "and.pred %wa_active, %wa_active, !%wa_at_ok;\n";
        for (const std::string& destination : destinationsOf(statement))
            if (const unsigned bits = bitsOf(function, destination); bits >= 16 && bits <= 64)
                text += fmt::format("@%wa_active mov.b{} {}, 0;\n", bits, textOf(named(destination.c_str())));
        return text;
    }

    /// cp.async [shared], [global], bytes, and perhaps how many of them to read, and a cache policy.
    std::string guardedCopy(const ptx::Function& function, Statement statement) const {
        std::vector<Operand>& operands = statement.operands;
        if (operands.size() == (statement.has("L2::cache_hint") ? 4U : 3U))
            operands.insert(operands.begin() + 3, Operand(operands[2]));
        std::string text = activity(statement) + ".reg .b32 %wa_wanted;\n";
        text +=
            bitsOf(function, operands.at(3).name) == 1
                ? fmt::format("selp.b32 %wa_wanted, 0, {}, {};\n", textOf(operands[2]), textOf(operands[3]))
                : fmt::format("mov.b32 %wa_wanted, {};\n", textOf(operands[3]));
        text += probe(function, statement, operands[0], AccessKind::Store, true, "%wa_to");
        text += "setp.ne.and.u32 %wa_active, %wa_wanted, 0, %wa_active;\n";
        text += probe(function, statement, operands[1], AccessKind::Load, false, "%wa_from");
        text += "@!%wa_from_ok mov.b32 %wa_wanted, 0; @!%wa_from_ok mov.u64 %wa_from, warpatlas_slots;\n";
        operands[0] = named("%wa_to", Operand::Kind::Address);
        operands[1] = named("%wa_from", Operand::Kind::Address);
        operands[3] = named("%wa_wanted");
        return text + guardedBy(statement, "%wa_to_ok");
    }

    const Job& m_job;
    const sim::Memory& m_layout;
    const Placement& m_placement;
    Rewriter& m_rewriter;
    const std::optional<LogPlan>& m_plan;
    unsigned m_sharedShift;
    std::map<std::uint32_t, std::uint32_t> m_bytes;   ///< of each access, by statement
    std::map<std::string, std::uint64_t> m_constants; ///< what stands in for a variable or special register
};

} // namespace

Pass guardedPass(const Placement& placement, Rewriter& rewriter, std::uint64_t outputBytes,
                 const std::optional<LogPlan>& plan) {
    return Guards(placement, rewriter, plan).pass(outputBytes);
}

} // namespace wa
