#pragma once

#include "gpu/ptx/module.h"

#include <optional>

namespace wa::ptx {

/// What the assembler can prove about the low bits of a function's integers. The rules are those that ptxas
/// 13.0 was seen to follow, gaps included: it loses track at min, max, a right shift and the difference of
/// two registers.
class Alignments {
public:
    /// No access is wider than 2^4 bytes.
    static constexpr unsigned kMostZeros = 4;

    Alignments(const Module& module, const Function& function);

    /// The low bits of an operand that are zero wherever it is read.
    unsigned zerosOf(const Operand& operand) const;
    /// The same, of what one statement computes.
    unsigned zerosOf(const Statement& statement) const;
    /// A shared variable's place in the kernel's shared memory. Nothing for any other name.
    std::optional<std::int64_t> offsetOf(const std::string& name) const;
    bool assignedOnce(const std::string& name) const;

private:
    struct Register {
        unsigned zeros = kMostZeros, assignments = 0;
    };
    void placeShared(const Module& module, const Function& function);

    std::map<std::string, Register> m_registers;
    std::map<std::string, std::int64_t> m_offsets;
};

/// The registers that a statement assigns.
std::vector<std::string> destinationsOf(const Statement& statement);

} // namespace wa::ptx
