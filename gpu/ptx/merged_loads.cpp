#include "gpu/ptx/merged_loads.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/ptx/alignment.h"
#include "gpu/ptx/data_type.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

// The rule, as read from the machine code of ptxas 13.0 for sm_90:
//
// - Accesses merge if they are a constant apart, are not volatile, have elements of one size, and lie in one
//   chunk whose alignment is proved. A chunk is 2 or 4 elements, and at most 16 bytes. Bytes never merge.
// - Loads need 3 of 4 elements, or 2 of 2, in any order, and may be behind branches. A load of what was just
//   loaded costs nothing. Any store that may be to shared memory, a barrier or a call comes between them.
// - Stores need every element, in one basic block, with no other shared access between them.
namespace wa::ptx {
namespace {

/// An address: a constant away from something that the assembler sees no further into.
struct Value {
    std::uint32_t root = 0; ///< 0 is the start of shared memory
    unsigned zeros = Alignments::kMostZeros;
    std::int64_t constant = 0;
};

struct Member {
    std::uint32_t statement = 0;
    unsigned at = 0, bytes = 0; ///< in the chunk
};

struct ChunkKey {
    std::uint32_t root = 0;
    std::int64_t number = 0;
    unsigned bytes = 0, elementBytes = 0;
    bool extendsSign = false;
    auto operator<=>(const ChunkKey&) const = default;
};

bool isShared(const Statement& statement) {
    return statement.has("shared") || statement.has("shared::cta");
}

bool mayReachShared(const Statement& statement) {
    return isShared(statement) ||
           std::ranges::none_of(std::array{"global", "local", "param", "const"},
                                [&](const char* space) { return statement.has(space); });
}

/// Accurate division and roots are subroutines, which the assembler treats as calls.
bool separatesLoads(const Statement& statement) {
    const std::string& opcode = statement.opcode;
    if (opcode == "st" || opcode == "atom" || opcode == "red" || opcode == "cp")
        return mayReachShared(statement);
    if (opcode == "div" || opcode == "rem" || opcode == "rcp" || opcode == "sqrt")
        return !statement.has("approx") && !statement.has("full") &&
               std::ranges::any_of(std::array{"f32", "f64", "s64", "u64"},
                                   [&](const char* type) { return statement.has(type); });
    return opcode == "bar" || opcode == "barrier" || opcode == "mbarrier" || opcode == "membar" ||
           opcode == "fence" || opcode == "call";
}

class Merger {
public:
    Merger(const Module& module, const Function& function) : m_alignments(module, function) {
        for (const Statement& statement : function.body) {
            if (separatesLoads(statement))
                m_separators.push_back(statement.id);
            if (statement.opcode == "bra" && !statement.operands.empty())
                m_sources[statement.operands[0].name].push_back(statement.id);
        }
        for (const Statement& statement : function.body)
            visit(statement);
        closeLoads(0);
        closeStores();
    }

    std::vector<MergedLoad> merged;

private:
    void visit(const Statement& statement) {
        const std::string& opcode = statement.opcode;
        if (opcode.empty())
            return join(statement);
        const std::optional<std::pair<ChunkKey, Member>> access = mergeable(statement);
        if (access && opcode == "st") {
            if (m_stores.first != access->first || overlaps(m_stores.second, access->second))
                closeStores();
            m_stores.first = access->first;
            m_stores.second.push_back(access->second);
        } else if (opcode == "bra" || opcode == "ret" || separatesLoads(statement) ||
                   (opcode == "ld" && mayReachShared(statement))) {
            closeStores();
        }
        if (access && opcode == "ld")
            m_loads[access->first].push_back(access->second);
        if (separatesLoads(statement) || opcode == "brx")
            closeLoads(0);
        assign(statement);
    }

    /// A load stays open past a label only if every path to the label has made it, with nothing in between.
    void join(const Statement& label) {
        const auto sources = m_sources.find(label.label);
        if (sources == m_sources.end())
            return;
        const auto separator = std::ranges::upper_bound(m_separators, label.id);
        const bool loopSeparates = separator != m_separators.end() && *separator < sources->second.back();
        closeLoads(loopSeparates ? 0 : sources->second.front());
        closeStores();
        m_changing.clear();
    }

    Value valueOf(const Operand& operand) {
        if (operand.name.empty())
            return {.constant = operand.value % kFar};
        if (const auto offset = m_alignments.offsetOf(operand.name))
            return {.constant = *offset + operand.value % kFar};
        auto& values = m_alignments.assignedOnce(operand.name) ? m_fixed : m_changing;
        const auto [found, added] = values.try_emplace(operand.name);
        if (added)
            found->second = {++m_roots, m_alignments.zerosOf(Operand{.name = operand.name})};
        Value value = found->second;
        value.constant += operand.value % kFar;
        return value;
    }

    void assign(const Statement& statement) {
        const std::vector<Operand>& operands = statement.operands;
        const auto simple = [](const Operand& operand) {
            return operand.kind == Operand::Kind::Name || operand.kind == Operand::Kind::Integer;
        };
        std::optional<Value> value;
        if (statement.guard.empty() && std::ranges::all_of(operands, simple) && operands.size() >= 2) {
            const Value first = valueOf(operands[1]);
            const std::int64_t step = operands.size() == 3 && operands[2].kind == Operand::Kind::Integer
                                          ? operands[2].value % kFar
                                          : kFar;
            const bool adds = statement.opcode == "add" || (statement.opcode == "or" && step >= 0 &&
                                                            step >> m_alignments.zerosOf(operands[1]) == 0);
            if (statement.opcode == "mov")
                value = first;
            else if (step != kFar && (adds || statement.opcode == "sub"))
                value = {first.root, first.zeros, first.constant + (adds ? step : -step)};
        }
        for (const std::string& name : destinationsOf(statement))
            (m_alignments.assignedOnce(name) ? m_fixed : m_changing)[name] = value.value_or(
                Value{++m_roots, statement.guard.empty() ? m_alignments.zerosOf(statement)
                                                         : m_alignments.zerosOf(Operand{.name = name})});
    }

    std::optional<std::pair<ChunkKey, Member>> mergeable(const Statement& statement) {
        const std::size_t count = statement.has("v4") ? 4 : statement.has("v2") ? 2 : 1;
        // The space, any vector and the type: any other modifier asks for an ordering.
        if ((statement.opcode != "ld" && statement.opcode != "st") || !isShared(statement) ||
            !statement.guard.empty() || statement.modifiers.size() != (count > 1 ? 3U : 2U) ||
            statement.operands.size() != 2)
            return std::nullopt;
        const auto type = dataType(statement.modifiers.back());
        if (!type || type->bytes() == 0)
            return std::nullopt;
        const Value address = valueOf(statement.operands[statement.opcode == "ld" ? 1 : 0]);
        const unsigned element = type->bytes(), bytes = static_cast<unsigned>(count) * element;
        const unsigned chunk = std::max(bytes, element == 1 ? 1 : std::min(4 * element, 1U << address.zeros));
        const std::int64_t number = divideDown(address.constant, chunk);
        const auto at = static_cast<unsigned>(address.constant - number * chunk);
        if (at % bytes != 0 || chunk > 1U << Alignments::kMostZeros)
            return std::nullopt;
        return std::pair(ChunkKey{address.root, number, chunk, element, element < 4 && type->isSigned()},
                         Member{statement.id, at, bytes});
    }

    static unsigned bytesCovered(std::span<const Member> members) {
        std::uint32_t mask = 0;
        for (const Member& member : members)
            mask |= ((1U << member.bytes) - 1) << member.at;
        return static_cast<unsigned>(std::popcount(mask));
    }

    static bool overlaps(std::span<const Member> members, const Member& next) {
        return std::ranges::any_of(members, [&](const Member& member) {
            return member.at < next.at + next.bytes && next.at < member.at + member.bytes;
        });
    }

    /// Merges the members into `bytes` at `at` if they cover that many quarters of it, or else tries each
    /// half.
    void merge(std::vector<Member> members, unsigned at, unsigned bytes, unsigned quarters) {
        if (members.size() < 2)
            return;
        if (4 * bytesCovered(members) >= quarters * bytes) {
            MergedLoad& wide =
                merged.emplace_back(MergedLoad{{}, static_cast<std::int32_t>(at - members[0].at), bytes});
            for (const Member& member : members)
                wide.statements.push_back(member.statement);
            return;
        }
        const auto upper = std::ranges::stable_partition(
            members, [&](const Member& member) { return member.at < at + bytes / 2; });
        merge({members.begin(), upper.begin()}, at, bytes / 2, quarters);
        merge({upper.begin(), upper.end()}, at + bytes / 2, bytes / 2, quarters);
    }

    /// Those that began at or after a statement.
    void closeLoads(std::uint32_t from) {
        std::erase_if(m_loads, [&](const auto& open) {
            if (open.second.front().statement < from)
                return false;
            merge(open.second, 0, open.first.bytes, 3);
            return true;
        });
    }

    void closeStores() { merge(std::exchange(m_stores.second, {}), 0, m_stores.first.bytes, 4); }

    /// Keeps sums of constants from overflowing. Shared addresses have 32 bits.
    static constexpr std::int64_t kFar = std::int64_t{1} << 32;

    Alignments m_alignments;
    std::vector<std::uint32_t> m_separators;                     ///< statements, ascending
    std::map<std::string, std::vector<std::uint32_t>> m_sources; ///< of branches, by label
    std::map<std::string, Value> m_fixed, m_changing;            ///< by register: assigned once, or more
    std::uint32_t m_roots = 0;
    std::map<ChunkKey, std::vector<Member>> m_loads;
    std::pair<ChunkKey, std::vector<Member>> m_stores;
};

} // namespace

std::vector<MergedLoad> findMergedLoads(const Module& module, const Function& function) {
    if (std::ranges::none_of(function.body, isShared))
        return {};
    return Merger(module, function).merged;
}

} // namespace wa::ptx
