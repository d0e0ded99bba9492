#pragma once

#include "gpu/sim/decode/frame.h"

namespace wa::sim {

class Decoder;
using ptx::DataType;

inline constexpr DataType kPredicate{DataType::Kind::Predicate, 1}, kU32{DataType::Kind::Unsigned, 32},
    kU64{DataType::Kind::Unsigned, 64}, kF32{DataType::Kind::Float, 32}, kF64{DataType::Kind::Float, 64};

/// One statement while it is decoded. Each modifier must be taken, or the statement is refused.
class Instruction {
public:
    Instruction(Decoder& forDecoder, Frame& inFrame, const ptx::Statement& source);

    bool is(std::string_view opcode) const { return statement.opcode == opcode; }
    bool take(std::string_view modifier);
    /// The position in `choices` of the modifier that is present.
    std::optional<unsigned> takeOne(std::initializer_list<std::string_view> choices);
    /// For hints that change no result.
    void ignore(std::initializer_list<std::string_view> prefixes);
    Rounding takeRounding();
    void finish() const;

    /// The types among the modifiers, in order.
    DataType type(std::size_t index = 0) const;
    bool typed() const { return !m_types.empty(); }
    ptx::Location location() const;

    std::size_t operands() const { return statement.operands.size(); }
    const ptx::Operand& operand(std::size_t index) const;
    /// The low bits of a wider register are not cut out.
    Value read(const ptx::Operand& source, DataType as);
    Value read(std::size_t index, DataType as) { return read(operand(index), as); }
    /// Under the guard. A value narrower than its register is extended as its type says.
    void write(const ptx::Operand& target, Value value, DataType as);
    void write(Value value, DataType as) { write(operand(0), value, as); }
    void assign(RowId row, RowId value);

    /// Under the guard.
    Op& emit(Code code, std::span<const Value> inputs, unsigned outputs = 0);
    Op& emit(Code code, std::initializer_list<Value> inputs = {}, unsigned outputs = 0);
    Value compute(std::string_view operation, std::initializer_list<Value> inputs) {
        return emitter.compute(operation, inputs);
    }
    /// The variant of an operation for a type. Unsigned serves for signed where they do not differ.
    std::string variant(std::string_view operation, DataType of) const;
    RowId literal(std::uint32_t word) { return emitter.literal(word); }
    void branchIf(RowId predicate, Label target);
    /// Turns the guard into a branch, for a statement that becomes several blocks.
    void skipUnlessGuard(Label after);

    /// Values side by side in rows, lowest first, as they lie in memory.
    std::vector<Value> pack(std::span<const Value> values, unsigned bits);
    Value unpack(std::span<const RowId> rows, unsigned bitOffset, unsigned bits);

    Decoder& decoder;
    Emitter& emitter;
    Frame& frame;
    const ptx::Statement& statement;

private:
    Value readName(const ptx::Operand& source);

    std::vector<std::string_view> m_modifiers;
    std::vector<DataType> m_types;
    RowId m_guard = kNoRow;
};

/// Each gives false if the opcode is not one of its own.
bool decodeMemory(Instruction& in);
bool decodeControl(Instruction& in);
bool decodeSynchronisation(Instruction& in);
bool decodeConversion(Instruction& in);
bool decodeComparison(Instruction& in);
bool decodeReal(Instruction& in);
bool decodeInteger(Instruction& in);

/// %tid.x and the like. Nothing for any other name.
std::optional<Value> readSpecial(Instruction& in, const std::string& name);

/// 16-bit floats are computed as doubles. These give the value and type to compute with, and the way back.
DataType workingType(DataType type);
Value toWorking(Instruction& in, Value value, DataType type, bool flush);
Value fromWorking(Instruction& in, Value value, DataType type, bool flush,
                  Rounding rounding = Rounding::Nearest);

} // namespace wa::sim
