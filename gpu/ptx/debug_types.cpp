#include "gpu/launch/arithmetic.h"
#include "gpu/ptx/debug_info.h"

#include <fmt/core.h>

#include <algorithm>

namespace wa::ptx {
namespace {

using Kind = DebugType::Kind;

/// Damaged information can make a type contain itself.
constexpr int kMaxDepth = 64;
/// A kernel's parameters take at most 32 kB, so this covers any struct of words that is passed by value.
constexpr std::size_t kMaxVisits = 16384;

class LeafFinder {
public:
    LeafFinder(const DebugInfo& info, TypeId type) : m_info(info), m_bytes(info.bytes(type)) {
        visit(type, "", 0, 0);
    }

    std::vector<Leaf> leaves;

private:
    void visit(TypeId id, const std::string& path, std::uint64_t offset, int depth) {
        if (depth > kMaxDepth || ++m_visits > kMaxVisits ||
            offset >= std::min<std::uint64_t>(m_bytes, UINT32_MAX))
            return;
        const DebugType& type = m_info.resolve(id);
        if (type.kind == Kind::Scalar || type.kind == Kind::Pointer) {
            if (offset + bytesOf(type.scalar) <= m_bytes)
                leaves.push_back({{path, static_cast<std::uint32_t>(offset), type.scalar}, id});
        } else if (type.kind == Kind::Struct) {
            for (const DebugType::Member& member : type.members)
                visit(member.type, path + (path.empty() || member.name.empty() ? "" : ".") + member.name,
                      offset + member.offset, depth + 1);
        } else if (type.kind == Kind::Array) {
            const Elements elements = m_info.elements(id);
            const std::uint64_t stride = std::max<std::uint64_t>(m_info.bytes(elements.type), 1);
            const std::uint64_t count = m_info.bytes(id) / stride;
            for (std::uint64_t flat = 0; flat < count && m_visits < kMaxVisits; ++flat) {
                std::string subscripts;
                std::uint64_t rest = flat;
                for (auto length = elements.lengths.rbegin(); length != elements.lengths.rend(); ++length) {
                    subscripts.insert(0, fmt::format("[{}]", rest % *length));
                    rest /= *length;
                }
                visit(elements.type, path + subscripts, offset + flat * stride, depth + 1);
            }
        }
    }

    const DebugInfo& m_info;
    std::uint64_t m_bytes;
    std::size_t m_visits = 0;
};

} // namespace

const DebugFunction* DebugInfo::function(std::string_view symbol) const {
    const auto found = std::find_if(functions.begin(), functions.end(),
                                    [&](const DebugFunction& each) { return each.symbol == symbol; });
    return found == functions.end() ? nullptr : &*found;
}

const DebugType& DebugInfo::resolve(TypeId type) const {
    static const DebugType kVoid;
    for (int depth = 0; depth < kMaxDepth; ++depth) {
        const auto found = types.find(type);
        if (found == types.end())
            break;
        if (found->second.kind != Kind::Alias)
            return found->second;
        type = found->second.target;
    }
    return kVoid;
}

Elements DebugInfo::elements(TypeId type) const {
    Elements found{type};
    for (int depth = 0; depth < kMaxDepth && resolve(found.type).kind == Kind::Array; ++depth) {
        const DebugType& array = resolve(found.type);
        found.lengths.insert(found.lengths.end(), array.lengths.begin(), array.lengths.end());
        found.type = array.target;
    }
    return found;
}

std::uint64_t DebugInfo::bytes(TypeId type) const {
    const Elements found = elements(type);
    std::uint64_t total = resolve(found.type).bytes;
    for (const std::uint64_t length : found.lengths)
        total = saturatingProduct(total, length);
    return total;
}

std::string DebugInfo::name(TypeId type) const {
    std::string suffix;
    for (int depth = 0; depth < kMaxDepth; ++depth) {
        const auto found = types.find(type);
        if (found == types.end() || found->second.kind == Kind::Void)
            break;
        const DebugType& each = found->second;
        if (each.kind == Kind::Pointer)
            suffix.insert(0, "*");
        else if (each.kind != Kind::Array && (!each.name.empty() || each.kind != Kind::Alias))
            return (each.name.empty() ? "struct" : each.name) + suffix;
        if (each.kind == Kind::Array && suffix.starts_with('*'))
            suffix = fmt::format(" ({})", suffix);
        for (const std::uint64_t length : each.lengths)
            suffix += fmt::format("[{}]", length);
        type = each.target;
    }
    return "void" + suffix;
}

std::vector<Leaf> DebugInfo::leaves(TypeId type) const {
    return LeafFinder(*this, type).leaves;
}

Type DebugInfo::flatten(TypeId type) const {
    const std::uint64_t size = bytes(type);
    if (size == 0 || size > UINT32_MAX)
        return typeOf(Scalar::U8);
    Type flat{name(type), static_cast<std::uint32_t>(size)};
    for (Leaf& leaf : leaves(type))
        flat.fields.push_back(std::move(leaf.field));
    return flat;
}

} // namespace wa::ptx
