#include "gpu/source/ptx_signature.h"

#include "gpu/ptx/data_type.h"
#include "gpu/source/tokens.h"

#include <charconv>

namespace wa::source {
namespace {

using ptx::DataType;
using ptx::Operand;
using ptx::Statement;

DataType typeOf(const Statement& statement) {
    for (auto modifier = statement.modifiers.rbegin(); modifier != statement.modifiers.rend(); ++modifier)
        if (const auto type = ptx::dataType(*modifier))
            return *type;
    return {};
}

/// PTX has only unsigned loads of words, and signed integers are the commoner.
Scalar scalarOf(DataType type) {
    using enum Scalar;
    if (type.real())
        return type.kind == DataType::Kind::Bfloat ? BF16
               : type.bits == 16                   ? F16
               : type.bits == 32                   ? F32
                                                   : F64;
    return type.bits == 8 ? (type.isSigned() ? S8 : U8) : type.bits == 16 ? S16 : type.bits == 64 ? S64 : S32;
}

std::vector<std::string> registersOf(const Operand& operand) {
    std::vector<std::string> names;
    for (const Operand& part : operand.kind == Operand::Kind::Vector ? operand.parts : std::vector{operand})
        names.push_back(part.name);
    return names;
}

class Inference {
public:
    explicit Inference(const ptx::Function& kernel) : m_kernel(kernel) {
        for (const Statement& statement : kernel.body)
            noteUses(statement);
        for (const Statement& statement : kernel.body)
            if (statement.opcode == "ld" && statement.has("param") && statement.operands.size() == 2)
                noteParameter(statement);
        // Loops carry a pointer backwards, but seldom through more than a few registers.
        constexpr int kPasses = 4;
        for (int pass = 0; pass < kPasses; ++pass)
            for (const Statement& statement : kernel.body)
                follow(statement);
    }

    std::vector<Slot> slots() const {
        std::map<Key, Slot> all = m_slots;
        for (std::size_t index = 0; index < m_kernel.parameters.size(); ++index)
            if (const auto next = all.lower_bound({index, 0});
                next == all.end() || next->first.first != index)
                all[{index, 0}] = {
                    index, 0, scalarOf(ptx::dataType(m_kernel.parameters[index].type).value_or(DataType{}))};
        std::vector<Slot> ordered;
        for (const auto& [key, slot] : all)
            ordered.push_back(slot);
        return ordered;
    }

private:
    using Key = std::pair<std::size_t, std::uint64_t>;
    /// A register that is a slot's value, or what `loads` loads through it gave, plus something.
    struct Source {
        Key key;
        int loads = 0;
        auto operator<=>(const Source&) const = default;
    };

    void noteUses(const Statement& statement) {
        const bool moves = listed("ld st mov cvta", statement.opcode);
        for (std::size_t index = 0; index < statement.operands.size(); ++index) {
            const std::string& name = statement.operands[index].name;
            if (statement.opcode == "cvt" && statement.modifiers.size() >= 2 && index == 0) {
                if (const auto type = ptx::dataType(statement.modifiers[statement.modifiers.size() - 2]);
                    type && type->real())
                    m_realTypes[name] = *type;
            } else if (typeOf(statement).real() && !(statement.opcode == "setp" && index == 0)) {
                m_realTypes[name] = typeOf(statement);
            }
            if (index > 0 && !moves && !listed("add sub selp", statement.opcode) &&
                !(statement.opcode == "mad" && index == 3))
                m_integers.insert(name);
            if ((index == 1 || index == 2) && listed("mul mad", statement.opcode))
                m_factors.insert(name);
            if (statement.opcode == "setp")
                m_bounds.insert(name);
            if (statement.opcode == "cvta" && statement.has("to"))
                m_addresses.insert(name);
        }
        if (statement.opcode == "mov" && statement.operands.size() == 2)
            m_copies[statement.operands[0].name] = statement.operands[1].name;
    }

    /// Newer compilers move all values as bits, so only the arithmetic on a register shows a float.
    Scalar scalarMoved(const Statement& statement, const std::string& name) const {
        const auto real = m_realTypes.find(name);
        const DataType type = typeOf(statement);
        return scalarOf(real != m_realTypes.end() && real->second.bytes() == type.bytes() ? real->second
                                                                                          : type);
    }

    void noteParameter(const Statement& load) {
        const Operand& address = load.operands[1];
        const auto copy = m_copies.find(address.name);
        const std::string& name = copy == m_copies.end() ? address.name : copy->second;
        for (std::size_t index = 0; index < m_kernel.parameters.size(); ++index) {
            auto offset = static_cast<std::uint64_t>(address.value);
            for (const std::string& target : registersOf(load.operands[0])) {
                if (m_kernel.parameters[index].name != name)
                    break;
                m_slots[{index, offset}] = {index,
                                            offset,
                                            scalarMoved(load, target),
                                            0,
                                            true,
                                            m_factors.contains(target),
                                            m_bounds.contains(target)};
                if (typeOf(load).bits == 64 && !typeOf(load).real())
                    m_sources[target].insert({{index, offset}});
                if (m_kernel.parameters[index].pointer || m_addresses.contains(target))
                    m_certain.insert({index, offset});
                else if (m_integers.contains(target))
                    m_unlikely.insert({index, offset});
                offset += typeOf(load).bytes();
            }
        }
    }

    /// Of "base + offset" with two parameters in it, the one that is most like a pointer.
    std::optional<Source> base(const std::string& name) {
        const std::set<Source>& sources = m_sources[name];
        const auto rank = [&](const Source& source) {
            return std::pair(m_certain.contains(source.key)    ? 0
                             : m_unlikely.contains(source.key) ? 2
                                                               : 1,
                             source.loads);
        };
        const auto best =
            std::min_element(sources.begin(), sources.end(),
                             [&](const Source& a, const Source& b) { return rank(a) < rank(b); });
        return best == sources.end() ? std::nullopt : std::optional(*best);
    }

    void follow(const Statement& statement) {
        const std::vector<Operand>& operands = statement.operands;
        if (listed("ld ldu st atom red cp", statement.opcode) && !statement.has("param")) {
            for (std::size_t index = 0; index < operands.size() && operands.size() >= 2; ++index)
                if (operands[index].kind == Operand::Kind::Address)
                    noteAccess(statement, operands[index], operands[index == 0 ? 1 : 0]);
        } else if (listed("mov cvta add sub mad selp", statement.opcode)) {
            const std::size_t first = statement.opcode == "mad" ? 3 : 1,
                              last = statement.opcode == "sub" ? 1 : std::max<std::size_t>(first, 2);
            for (std::size_t index = first; index <= last && index < operands.size(); ++index)
                if (const auto source =
                        operands[index].name.empty() ? std::nullopt : base(operands[index].name))
                    m_sources[operands[0].name].insert(*source);
        }
    }

    void noteAccess(const Statement& statement, const Operand& address, const Operand& data) {
        constexpr int kMostPointers = 3;
        const std::optional<Source> source = base(address.name);
        const std::vector<std::string> registers = registersOf(data);
        if (!source || registers.empty() || source->loads >= kMostPointers)
            return;
        Slot& slot = m_slots[source->key];
        const Scalar scalar = scalarMoved(statement, registers[0]);
        if (source->loads >= slot.pointers || (source->loads + 1 == slot.pointers && scalar >= Scalar::F16)) {
            slot.pointers = source->loads + 1;
            slot.scalar = scalar;
        }
        if (statement.opcode == "ld" && scalar == Scalar::S64 &&
            (m_addresses.contains(registers[0]) || !m_integers.contains(registers[0])))
            m_sources[registers[0]].insert({source->key, source->loads + 1});
    }

    const ptx::Function& m_kernel;
    std::map<Key, Slot> m_slots;
    std::map<std::string, std::set<Source>> m_sources;
    std::map<std::string, DataType> m_realTypes;
    std::map<std::string, std::string> m_copies;
    std::set<std::string> m_integers, m_addresses, m_factors, m_bounds; ///< registers that are used as such
    std::set<Key> m_certain, m_unlikely;
};

std::optional<Scalar> scalarMangled(std::string_view code) {
    using enum Scalar;
    static const std::map<std::string_view, Scalar> kCodes{{"b", Bool}, {"a", S8},   {"h", U8},  {"s", S16},
                                                           {"t", U16},  {"i", S32},  {"j", U32}, {"x", S64},
                                                           {"y", U64},  {"Dh", F16}, {"f", F32}, {"d", F64}};
    const auto found = kCodes.find(code);
    return found == kCodes.end() ? std::nullopt : std::optional(found->second);
}

} // namespace

std::vector<Slot> inferSlots(const ptx::Function& kernel) {
    return Inference(kernel).slots();
}

std::vector<NumbaArray> findNumbaArrays(const ptx::Function& kernel) {
    // An array is 5ArrayI, its type, Li, its rank, E, 1 and its layout, and two words that end in alignedE.
    // A scalar is one letter.
    constexpr std::string_view kStart = "5ArrayI", kEnd = "alignedE";
    std::string_view name = kernel.name;
    std::vector<NumbaArray> arrays;
    std::size_t counted = 0;
    for (std::size_t start = name.find(kStart); start != std::string_view::npos; start = name.find(kStart)) {
        counted += arrays.empty() ? 0 : start;
        name.remove_prefix(start + kStart.size());
        const std::size_t rank = name.find("Li"), end = name.find(kEnd);
        const std::optional<Scalar> scalar = scalarMangled(name.substr(0, rank));
        if (!scalar || end == std::string_view::npos || end < rank + 6 || name[rank + 2] < '1' ||
            name[rank + 2] > '8')
            return {};
        arrays.push_back(
            {counted, static_cast<std::size_t>(name[rank + 2] - '0'), *scalar, name[rank + 5] == 'F'});
        counted += arrays.back().parameters();
        name.remove_prefix(end + kEnd.size());
    }
    counted += name.size();
    if (arrays.empty() || counted > kernel.parameters.size())
        return {};
    for (NumbaArray& array : arrays)
        array.first += kernel.parameters.size() - counted;
    return arrays;
}

} // namespace wa::source
