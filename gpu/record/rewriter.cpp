#include "gpu/record/rewriter.h"

#include "gpu/ptx/data_type.h"
#include "gpu/ptx/lexer.h"
#include "gpu/ptx/syntax.h"

#include <algorithm>
#include <fmt/core.h>

namespace wa {
namespace {

std::string_view unscoped(std::string_view name) {
    return name.substr(0, name.find('#'));
}

std::string listOf(const std::vector<ptx::Operand>& operands, std::string_view separator = ", ") {
    std::string text;
    for (const ptx::Operand& operand : operands)
        text.append(text.empty() ? "" : separator).append(textOf(operand));
    return text;
}

} // namespace

std::string textOf(const ptx::Operand& operand) {
    using Kind = ptx::Operand::Kind;
    const auto named = [&] {
        if (operand.name.empty())
            return std::to_string(operand.value);
        return std::string(unscoped(operand.name)) +
               (operand.value != 0 ? fmt::format("+{}", operand.value) : "");
    };
    switch (operand.kind) {
    case Kind::Name: return (operand.negated ? "!" : "") + named();
    case Kind::Integer: return std::to_string(operand.value);
    case Kind::Float: return fmt::format("0f{:08X}", static_cast<std::uint32_t>(operand.value));
    case Kind::Double: return fmt::format("0d{:016X}", static_cast<std::uint64_t>(operand.value));
    case Kind::Address: return "[" + named() + "]";
    case Kind::Vector: return "{" + listOf(operand.parts) + "}";
    case Kind::List: return "(" + listOf(operand.parts) + ")";
    case Kind::Pair: return listOf(operand.parts, "|");
    }
    return {};
}

std::string guardOf(const ptx::Statement& statement, bool inverted) {
    if (statement.guard.empty())
        return {};
    return fmt::format("@{}{} ", statement.guardNegated != inverted ? "!" : "", unscoped(statement.guard));
}

std::string textOf(const ptx::Statement& statement) {
    return fmt::format("{}{} {};\n", guardOf(statement), statement.mnemonic(), listOf(statement.operands));
}

unsigned bitsOf(const ptx::Function& function, std::string_view name) {
    const ptx::RegisterName parts = ptx::splitRegister(name);
    for (const auto* declared : {&function.variables, &function.parameters, &function.results})
        for (const ptx::Variable& variable : *declared) {
            const bool named = variable.registers == 0 ? variable.name == name
                                                       : variable.name == parts.family && parts.index &&
                                                             *parts.index < variable.registers;
            if (const auto type = ptx::dataType(variable.type);
                named && type && variable.space == ptx::StateSpace::Register)
                return type->bits * type->count;
        }
    return 0;
}

std::uint32_t endOfHeader(const ptx::Module& module) {
    ptx::Lexer lexer(module.text, false);
    while (lexer.accept(".version") || lexer.accept(".target") || lexer.accept(",") ||
           lexer.accept(".address_size"))
        lexer.next();
    return lexer.peek().offset;
}

std::string placeInLaunch(const Launch& launch) {
    // Wide arithmetic takes several instructions, so it is kept for the launches that need it.
    const int bits = launch.threads() >> 32 == 0 ? 32 : 64;
    std::string text = fmt::format(
        ".reg .b32 %wa_tid, %wa_axis; .reg .b64 %wa_block, %wa_warp; .reg .b{0} %wa_flat, %wa_part;\n"
        "mov.u32 %wa_tid, %tid.x; cvt.u{0}.u32 %wa_flat, %ctaid.x;\n",
        bits);
    std::uint64_t threads = launch.block.x, blocks = launch.grid.x;
    for (int axis = 1; axis < 3; ++axis) {
        if (launch.block[axis] > 1)
            text += fmt::format("mov.u32 %wa_axis, %tid.{}; mad.lo.u32 %wa_tid, %wa_axis, {}, %wa_tid;\n",
                                "xyz"[axis], threads);
        if (launch.grid[axis] > 1)
            text += fmt::format(
                "cvt.u{0}.u32 %wa_part, %ctaid.{1}; mad.lo.u{0} %wa_flat, %wa_part, {2}, %wa_flat;\n", bits,
                "xyz"[axis], blocks);
        threads *= launch.block[axis];
        blocks *= launch.grid[axis];
    }
    return text +
           fmt::format("cvt.u64.u{0} %wa_block, %wa_flat; shr.u32 %wa_axis, %wa_tid, 5; cvt.u{0}.u32 "
                       "%wa_part, %wa_axis;\n"
                       "mad.lo.u{0} %wa_flat, %wa_flat, {1}, %wa_part; cvt.u64.u{0} %wa_warp, %wa_flat;\n",
                       bits, launch.warpsPerBlock());
}

Rewriter::Rewriter(const Kernel& kernel)
    : m_module(*kernel.module), m_entry(*m_module.function(kernel.entry)) {
    declare(fmt::format(".visible .const .align 8 .u64 {};\n", kOutputSymbol));
}

void Rewriter::declare(const std::string& text) {
    const std::uint32_t at = endOfHeader(m_module);
    m_edits.push_back({{at, at}, text});
}

void Rewriter::append(const std::string& text) {
    const auto at = static_cast<std::uint32_t>(m_module.text.size());
    m_edits.push_back({{at, at}, "\n" + text});
}

void Rewriter::beginEntry(const std::string& text) {
    m_edits.push_back({{m_entry.bodyText.begin, m_entry.bodyText.begin}, "\n" + text});
}

void Rewriter::replace(const ptx::Statement& statement, const std::string& text) {
    m_edits.push_back({statement.text, "{\n" + text + "}"});
}

void Rewriter::endEntry(const std::string& text) {
    m_edits.push_back({{m_entry.bodyText.end, m_entry.bodyText.end}, "{\n" + text + "}\n"});
}

std::string Rewriter::text() const {
    std::vector<Edit> edits = m_edits;
    std::ranges::stable_sort(edits, {},
                             [](const Edit& edit) { return std::pair(edit.range.begin, edit.range.end); });
    std::string text;
    std::uint32_t copied = 0;
    for (const Edit& edit : edits) {
        text.append(m_module.text, copied, edit.range.begin - copied).append(edit.text);
        copied = edit.range.end;
    }
    return text.append(m_module.text, copied);
}

} // namespace wa
