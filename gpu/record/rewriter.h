#pragma once

#include "gpu/ptx/module.h"
#include "gpu/sim/job.h"

namespace wa {

/// As PTX, without the suffixes that the parser gives to names in nested scopes.
std::string textOf(const ptx::Operand& operand);
std::string textOf(const ptx::Statement& statement);
/// "@!%p1 ", or nothing. `inverted` gives the opposite of a guard that is there.
std::string guardOf(const ptx::Statement& statement, bool inverted = false);

/// The declared width of a register; 0 for any other name. A predicate has 1 bit.
unsigned bitsOf(const ptx::Function& function, std::string_view name);

/// Where the module's declarations begin, after its version, target and address size.
std::uint32_t endOfHeader(const ptx::Module& module);

/// Instructions, for a scope of their own, that leave the thread's place in the launch in %wa_tid (32 bits),
/// %wa_block and %wa_warp (flat numbers of 64 bits). %warpid will not do: it is a scheduler slot.
std::string placeInLaunch(const Launch& launch);

/// The constant that holds the address of a pass's output.
inline constexpr const char* kOutputSymbol = "warpatlas_output";

/// Edits the text of a kernel's module. All else stays as it is, line numbers and debug information too.
class Rewriter {
public:
    explicit Rewriter(const Kernel& kernel);

    const ptx::Module& module() const { return m_module; }
    const ptx::Function& entry() const { return m_entry; }

    void declare(const std::string& text);
    void append(const std::string& text);
    void beginEntry(const std::string& text);
    /// The text gets a scope of its own.
    void replace(const ptx::Statement& statement, const std::string& text);
    /// For threads that reach the entry's closing brace.
    void endEntry(const std::string& text);
    std::string text() const;

private:
    struct Edit {
        ptx::TextRange range;
        std::string text;
    };
    const ptx::Module& m_module;
    const ptx::Function& m_entry;
    std::vector<Edit> m_edits;
};

} // namespace wa
