#include "gpu/ptx/alignment.h"

#include "gpu/launch/arithmetic.h"
#include "gpu/ptx/data_type.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace wa::ptx {
namespace {

unsigned zerosIn(std::int64_t number) {
    return std::min<unsigned>(std::countr_zero(static_cast<std::uint64_t>(number)), Alignments::kMostZeros);
}

bool isInteger(const Statement& statement) {
    return std::ranges::none_of(statement.modifiers, [](const std::string& modifier) {
        const auto type = dataType(modifier);
        return (type && type->real()) || modifier == "sat" || modifier == "hi";
    });
}

} // namespace

std::vector<std::string> destinationsOf(const Statement& statement) {
    std::vector<std::string> names;
    if (statement.operands.empty() || statement.operands[0].kind == Operand::Kind::Address ||
        statement.opcode == "bra")
        return names;
    names.push_back(statement.operands[0].name);
    for (const Operand& part : statement.operands[0].parts)
        names.push_back(part.name);
    std::erase_if(names, [](const std::string& name) { return name.empty() || name == "_"; });
    return names;
}

Alignments::Alignments(const Module& module, const Function& function) {
    placeShared(module, function);
    for (const Statement& statement : function.body)
        for (const std::string& name : destinationsOf(statement))
            ++m_registers[name].assignments;
    // Starting from "all zero" lets a pointer that a loop advances keep its alignment. Real code settles in
    // a few rounds; whatever does not is given up on.
    constexpr int kMostRounds = 16;
    for (int round = 0; round < kMostRounds; ++round) {
        bool changed = false;
        for (const Statement& statement : function.body)
            for (const std::string& name : destinationsOf(statement)) {
                unsigned& zeros = m_registers[name].zeros;
                const unsigned lowered = std::min(zeros, zerosOf(statement));
                changed |= std::exchange(zeros, lowered) != lowered;
            }
        if (!changed)
            return;
    }
    for (auto& [name, known] : m_registers)
        known.zeros = 0;
}

/// The assembler goes by where an array really lies, not by its declared alignment. The kernel's own arrays
/// come first, and unused ones take no room. Dynamic shared memory starts on a multiple of 16.
void Alignments::placeShared(const Module& module, const Function& function) {
    std::set<std::string_view> used;
    for (const Function& user : module.functions)
        for (const Statement& statement :
             user.kernel && &user != &function ? std::span<const Statement>() : user.body)
            for (const Operand& operand : statement.operands)
                if (!operand.name.starts_with('%'))
                    used.insert(operand.name);
    std::uint64_t end = 0;
    for (const auto* variables : {&function.variables, &module.variables})
        for (const Variable& variable : *variables) {
            if (variable.space != StateSpace::Shared || !used.contains(variable.name))
                continue;
            // Far apart, so that nothing merges with an array whose place is not known here.
            if (variable.external || !function.kernel) {
                m_offsets[variable.name] =
                    (variable.external ? -1 : static_cast<std::int64_t>(m_offsets.size())) * (1 << 24);
                continue;
            }
            const std::uint64_t offset = roundUp(end, std::max(variable.alignment, 1U));
            m_offsets[variable.name] = static_cast<std::uint32_t>(offset);
            end = offset + variable.bytes;
        }
}

std::optional<std::int64_t> Alignments::offsetOf(const std::string& name) const {
    const auto found = m_offsets.find(name);
    return found != m_offsets.end() ? std::optional(found->second) : std::nullopt;
}

bool Alignments::assignedOnce(const std::string& name) const {
    const auto found = m_registers.find(name);
    return found == m_registers.end() || found->second.assignments == 1;
}

unsigned Alignments::zerosOf(const Operand& operand) const {
    if (operand.kind == Operand::Kind::Integer)
        return zerosIn(operand.value);
    if (const auto offset = offsetOf(operand.name))
        return std::min(zerosIn(*offset), zerosIn(operand.value));
    const auto found = m_registers.find(operand.name);
    return found != m_registers.end() && operand.kind == Operand::Kind::Name ? found->second.zeros : 0;
}

unsigned Alignments::zerosOf(const Statement& statement) const {
    const std::vector<Operand>& operands = statement.operands;
    if (operands.size() < 2 || operands[0].kind != Operand::Kind::Name || !isInteger(statement))
        return 0;
    const auto zeros = [&](std::size_t n) { return n < operands.size() ? zerosOf(operands[n]) : 0; };
    const auto literal = [&](std::size_t n) {
        return n < operands.size() && operands[n].kind == Operand::Kind::Integer;
    };
    const auto shift = [&](std::size_t n) {
        return literal(n) ? static_cast<unsigned>(std::clamp<std::int64_t>(operands[n].value, 0, kMostZeros))
                          : 0;
    };
    const std::string& opcode = statement.opcode;
    unsigned result = 0;
    if (opcode == "mov" || opcode == "cvt" || opcode == "neg")
        result = zeros(1);
    else if (opcode == "add" || opcode == "or" || opcode == "xor" || opcode == "selp" ||
             ((opcode == "sub" || opcode == "rem") && (literal(1) || literal(2))))
        result = std::min(zeros(1), zeros(2));
    else if (opcode == "and")
        result = std::max(zeros(1), zeros(2));
    else if (opcode == "shl")
        result = zeros(1) + shift(2);
    else if (opcode == "mul" || opcode == "mul24")
        result = zeros(1) + zeros(2);
    else if (opcode == "mad" || opcode == "mad24")
        result = std::min(zeros(1) + zeros(2), zeros(3));
    else if (opcode == "bfi")
        result = std::min(zeros(1) + shift(3), zeros(2));
    return std::min(result, kMostZeros);
}

} // namespace wa::ptx
