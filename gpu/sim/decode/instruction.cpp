#include "gpu/sim/decode/instruction.h"

#include "gpu/ptx/syntax.h"
#include "gpu/sim/decode/decoder.h"
#include "gpu/sim/vector/operations.h"

#include <algorithm>

namespace wa::sim {

Instruction::Instruction(Decoder& forDecoder, Frame& inFrame, const ptx::Statement& source)
    : decoder(forDecoder), emitter(forDecoder.emitter()), frame(inFrame), statement(source) {
    for (const std::string& modifier : statement.modifiers) {
        const auto type = ptx::dataType(modifier);
        if (type && type->bits <= 64)
            m_types.push_back(*type);
        else
            m_modifiers.push_back(modifier);
    }
    if (!statement.guard.empty())
        m_guard = read({.name = statement.guard}, kPredicate).low;
}

bool Instruction::take(std::string_view modifier) {
    return std::erase(m_modifiers, modifier) > 0;
}

std::optional<unsigned> Instruction::takeOne(std::initializer_list<std::string_view> choices) {
    for (const std::string_view& choice : choices)
        if (take(choice))
            return static_cast<unsigned>(&choice - choices.begin());
    return std::nullopt;
}

void Instruction::ignore(std::initializer_list<std::string_view> prefixes) {
    for (const std::string_view prefix : prefixes)
        std::erase_if(m_modifiers, [&](std::string_view modifier) { return modifier.starts_with(prefix); });
}

Rounding Instruction::takeRounding() {
    return static_cast<Rounding>(takeOne({"rn", "rz", "rm", "rp"}).value_or(0));
}

void Instruction::finish() const {
    if (!m_modifiers.empty())
        throw Unsupported{};
}

DataType Instruction::type(std::size_t index) const {
    if (index >= m_types.size())
        throw Unsupported{};
    return m_types[index];
}

ptx::Location Instruction::location() const {
    return statement.location.line != 0 ? statement.location : frame.caller;
}

const ptx::Operand& Instruction::operand(std::size_t index) const {
    if (index >= operands())
        throw Unsupported{};
    return statement.operands[index];
}

Value Instruction::readName(const ptx::Operand& source) {
    const Storage* storage = frame.storage(source.name);
    if (storage != nullptr && storage->variable->space == ptx::StateSpace::Register) {
        if (storage->rows.size() > 2)
            throw Unsupported{"a 128-bit register"};
        return {storage->rows[0], storage->rows.size() == 2 ? storage->rows[1] : kNoRow};
    }
    if (const auto special = readSpecial(*this, source.name))
        return *special;
    if (const auto address = decoder.addressOf(frame, source.name))
        return *address;
    throw Unsupported{source.name.find("cluster") != std::string::npos ? "clusters"
                                                                       : "the name " + source.name};
}

Value Instruction::read(const ptx::Operand& source, DataType as) {
    using Kind = ptx::Operand::Kind;
    const bool wide = as.bytes() == 8;
    if (source.kind == Kind::Integer || source.kind == Kind::Float || source.kind == Kind::Double) {
        if (as == kPredicate)
            return literal(source.value != 0 ? ~0U : 0U);
        return emitter.truncate(emitter.literal64(ptx::literalBits(source, as.real(), as.bits)),
                                8 * as.bytes());
    }
    if (source.kind == Kind::Vector && !source.parts.empty() && as.bytes() % source.parts.size() == 0 &&
        as.bytes() > 0) {
        const auto bits = static_cast<std::uint8_t>(std::size_t{8} * as.bytes() / source.parts.size());
        std::vector<Value> parts;
        for (const ptx::Operand& part : source.parts)
            parts.push_back(read(part, {DataType::Kind::Bits, bits}));
        const std::vector<Value> words = pack(parts, bits);
        return {words[0].low, wide ? words[1].low : kNoRow};
    }
    if (source.kind != Kind::Name)
        throw Unsupported{};
    Value value = readName(source);
    value.high = !wide ? kNoRow : value.wide() ? value.high : literal(0);
    if (source.value != 0) {
        const Value offset = emitter.literal64(static_cast<std::uint64_t>(source.value));
        value = wide ? compute("add.u64", {value, offset}) : compute("add.u32", {value, offset.low});
    }
    return source.negated ? compute("not", {value}) : value;
}

void Instruction::assign(RowId row, RowId value) {
    if (m_guard != kNoRow)
        value = (statement.guardNegated ? compute("select", {row, value, m_guard})
                                        : compute("select", {value, row, m_guard}))
                    .low;
    emitter.move(row, value);
}

void Instruction::write(const ptx::Operand& target, Value value, DataType as) {
    if (target.name == "_")
        return;
    if (value.wide() != (as.bytes() == 8))
        throw Unsupported{};
    if (target.kind == ptx::Operand::Kind::Vector && !target.parts.empty() &&
        as.bytes() % target.parts.size() == 0 && as.bytes() > 0) {
        const auto bits = static_cast<std::uint8_t>(std::size_t{8} * as.bytes() / target.parts.size());
        // The source may be one of the targets.
        const Value copy = emitter.eachWord("mov", {value});
        for (unsigned n = 0; n < target.parts.size(); ++n)
            write(target.parts[n], unpack(std::array{copy.low, copy.high}, n * bits, bits),
                  {DataType::Kind::Bits, bits});
        return;
    }
    const Storage* storage = target.kind == ptx::Operand::Kind::Name ? frame.storage(target.name) : nullptr;
    if (storage == nullptr || storage->variable->space != ptx::StateSpace::Register ||
        storage->rows.size() > 2)
        throw Unsupported{};
    const auto bits = static_cast<unsigned>(8 * storage->variable->bytes);
    if (as != kPredicate && bits > 8 * as.bytes() && (as.isSigned() || bits == 64))
        value = emitter.resize(value, 8 * as.bytes(), bits, as.isSigned());
    if (storage->rows.size() == 2)
        assign(storage->rows[1], value.wide() ? value.high : literal(0));
    assign(storage->rows[0], value.low);
    if (const auto watch = decoder.watchOf(frame, target.name))
        emit(Code::Watch, {storage->rows[0], storage->rows.size() == 2 ? storage->rows[1] : literal(0)})
            .target = *watch;
}

Op& Instruction::emit(Code code, std::span<const Value> inputs, unsigned outputs) {
    Op& op = emitter.emit(code, inputs, outputs);
    op.guard = m_guard;
    op.negated = m_guard != kNoRow && statement.guardNegated;
    return op;
}

Op& Instruction::emit(Code code, std::initializer_list<Value> inputs, unsigned outputs) {
    return emit(code, std::span(inputs), outputs);
}

std::string Instruction::variant(std::string_view operation, DataType of) const {
    const std::string name = std::string(operation) + "." + suffixOf(of);
    return of.isSigned() && findOperation(name) == nullptr
               ? variant(operation, {DataType::Kind::Unsigned, of.bits})
               : name;
}

void Instruction::branchIf(RowId predicate, Label target) {
    Op& op = emitter.emit(Code::Branch);
    op.guard = predicate;
    op.target = target;
}

void Instruction::skipUnlessGuard(Label after) {
    if (m_guard == kNoRow)
        return;
    Op& op = emit(Code::Branch);
    op.negated = !op.negated;
    op.target = after;
    m_guard = kNoRow;
}

std::vector<Value> Instruction::pack(std::span<const Value> values, unsigned bits) {
    std::vector<Value> words;
    unsigned at = 0;
    for (const Value& value : values) {
        const RowId low = emitter.truncate(value.low, std::min(bits, 32U)).low;
        if (at % 32 == 0)
            words.emplace_back(low);
        else
            words.back() = compute("or", {words.back(), compute("shl.u32", {low, literal(at % 32)})});
        if (bits == 64)
            words.emplace_back(value.high);
        at += bits;
    }
    return words;
}

Value Instruction::unpack(std::span<const RowId> rows, unsigned bitOffset, unsigned bits) {
    if (bits == 0 || bitOffset % bits != 0 || bitOffset + bits > 32 * rows.size())
        throw Unsupported{};
    const RowId word = rows[bitOffset / 32];
    if (bits == 64)
        return {word, rows[bitOffset / 32 + 1]};
    return emitter.truncate(bitOffset % 32 == 0 ? word : compute("shr.u32", {word, literal(bitOffset % 32)}),
                            bits);
}

} // namespace wa::sim
