#include "gpu/ptx/fused_products.h"

#include "gpu/ptx/data_type.h"

#include <algorithm>
#include <unordered_map>

namespace wa::ptx {
namespace {

bool mayFuse(const Statement& statement) {
    const auto harmless = [](const std::string& modifier) {
        return modifier == "ftz" || dataType(modifier).value_or(DataType{}).real();
    };
    return statement.guard.empty() && statement.operands.size() == 3 && !statement.modifiers.empty() &&
           std::ranges::all_of(statement.modifiers, harmless);
}

class Uses {
public:
    explicit Uses(const Function& function) {
        std::uint32_t block = 0;
        for (const Statement& statement : function.body) {
            for (std::size_t index = 0; index < statement.operands.size(); ++index)
                add(statement.operands[index], {&statement, index, block});
            block +=
                statement.opcode.empty() || statement.opcode == "bra" || statement.opcode == "call" ? 1 : 0;
        }
    }

    /// Adds the sums that a statement's result reaches. False if it reaches anything else.
    bool follow(const Statement& source, FusedProduct fused, const Statement& product,
                std::map<std::uint32_t, FusedProduct>& sums, int depth = 0) const {
        constexpr int kLongestChain = 8;
        const auto found = m_uses.find(source.operands[0].name);
        if (found == m_uses.end() || depth > kLongestChain || found->second.front().statement != &source)
            return false;
        const std::uint32_t block = found->second.front().block;
        return std::all_of(found->second.begin() + 1, found->second.end(), [&](const Use& use) {
            const Statement& user = *use.statement;
            if (use.operand == 0 || use.block != block || !user.guard.empty() ||
                user.operands[use.operand].kind != Operand::Kind::Name)
                return false;
            if (user.opcode == "mov" || user.opcode == "neg")
                return follow(user, {fused.product, 0, fused.negated != (user.opcode == "neg")}, product,
                              sums, depth + 1);
            return (user.opcode == "add" || user.opcode == "sub") && mayFuse(user) &&
                   user.modifiers == product.modifiers &&
                   sums.try_emplace(user.id, FusedProduct{fused.product, use.operand, fused.negated}).second;
        });
    }

private:
    struct Use {
        const Statement* statement;
        std::size_t operand;
        std::uint32_t block;
    };

    void add(const Operand& operand, Use use) {
        if (!operand.name.empty())
            m_uses[operand.name].push_back(use);
        for (const Operand& part : operand.parts)
            add(part, use);
    }

    std::unordered_map<std::string_view, std::vector<Use>> m_uses;
};

} // namespace

std::map<std::uint32_t, FusedProduct> findFusedProducts(const Function& function) {
    std::map<std::uint32_t, FusedProduct> all;
    std::optional<Uses> uses;
    for (const Statement& statement : function.body) {
        if (statement.opcode != "mul" || !mayFuse(statement))
            continue;
        if (!uses)
            uses.emplace(function);
        std::map<std::uint32_t, FusedProduct> sums;
        if (!uses->follow(statement, {statement.id}, statement, sums))
            continue;
        for (const auto& [sum, fused] : sums)
            if (fused.operand == 1 || !all.contains(sum))
                all[sum] = fused;
    }
    return all;
}

} // namespace wa::ptx
