#include "gpu/sim/decode/decoder.h"
#include "gpu/sim/decode/instruction.h"

#include <algorithm>
#include <utility>

namespace wa::sim {
namespace {

DataType withBits(DataType type, unsigned bits) {
    return {type.kind, static_cast<std::uint8_t>(bits)};
}

/// An operand as the 32-bit or 64-bit operations need it.
Value widened(Instruction& in, std::size_t index, DataType type) {
    const Value value = in.read(index, type);
    return type.bits < 32 ? in.emitter.resize(value, type.bits, 32, type.isSigned()) : value;
}

Value apply(Instruction& in, std::string_view operation, DataType type, std::initializer_list<Value> inputs) {
    return in.compute(in.variant(operation, type), inputs);
}

Value zero(Instruction& in, DataType type) {
    return in.emitter.truncate(in.emitter.literal64(0), type.bits);
}

/// Multiplying by 2 to 2^31, which is how every index becomes an address.
std::optional<Value> scale(Instruction& in, DataType type, Value value, std::optional<std::uint64_t> factor) {
    if (!factor || !std::has_single_bit(*factor) || *factor < 2 || *factor >= 1U << 31)
        return std::nullopt;
    return apply(in, "scale", type,
                 {value, in.literal(static_cast<std::uint32_t>(std::countr_zero(*factor)))});
}

/// Gives the product, and sets `type` to its type.
Value multiply(Instruction& in, DataType& type) {
    Value a = widened(in, 1, type), b = widened(in, 2, type);
    const unsigned part = in.takeOne({"lo", "hi", "wide"}).value_or(0);
    if (in.statement.opcode.ends_with("24")) {
        a = in.emitter.resize(a, 24, 32, type.isSigned());
        b = in.emitter.resize(b, 24, 32, type.isSigned());
        return in.compute("shr.u64", {apply(in, "mul.wide", type, {a, b}), in.literal(16 * part)}).low;
    }
    if (part == 0)
        return apply(in, "mul", type, {a, b});
    if (type.bits < 32) {
        const Value product = in.compute("mul.u32", {a, b});
        type = part == 2 ? withBits(type, 32) : type;
        return part == 2 ? product : in.compute("shr.u32", {product, in.literal(16)});
    }
    if (part == 1)
        return apply(in, "mul.hi", type, {a, b});
    const DataType factors = std::exchange(type, withBits(type, 64));
    const auto scaled = scale(in, factors, a, in.emitter.literalOf(b));
    return scaled ? *scaled : apply(in, "mul.wide", factors, {a, b});
}

Value add(Instruction& in, DataType type, Value a, Value b, bool subtract) {
    const bool carryIn = in.statement.opcode.ends_with('c'), carryOut = in.take("cc");
    if (in.take("sat")) {
        const Value sum = in.compute(subtract ? "sub.u64" : "add.u64", {in.emitter.resize(a, 32, 64, true),
                                                                        in.emitter.resize(b, 32, 64, true)});
        const Value below = in.compute("min.s64", {sum, in.emitter.literal64(INT32_MAX)});
        return in.compute("max.s64", {below, in.emitter.literal64(~std::uint64_t{INT32_MAX})}).low;
    }
    if (!carryIn && !carryOut)
        return apply(in, subtract ? "sub" : "add", type, {a, b});
    const char* step = subtract ? "subc" : "addc";
    const Value low = in.compute(step, {a.low, b.low, carryIn ? in.decoder.carry() : in.literal(0)});
    const Value high = a.wide() ? in.compute(step, {a.high, b.high, low.high}) : Value{kNoRow, low.high};
    if (carryOut)
        in.assign(in.decoder.carry(), high.high);
    return {low.low, high.low};
}

Value shift(Instruction& in, DataType type) {
    const Value value = widened(in, 1, type), count = in.read(2, kU32);
    const auto known = in.emitter.literalOf(count);
    if (in.is("shl") && type.bits == 64 && known && *known < 32)
        if (const auto scaled = scale(in, kU64, value, std::uint64_t{1} << *known))
            return *scaled;
    return apply(in, in.statement.opcode, type, {value, count});
}

/// .clamp or .wrap
Value bitCount(Instruction& in, std::size_t index, bool clamp) {
    return clamp ? in.compute("min.u32", {in.read(index, kU32), in.literal(32)})
                 : in.compute("and", {in.read(index, kU32), in.literal(31)});
}

std::optional<Value> bitOperation(Instruction& in, DataType& type) {
    const std::string& opcode = in.statement.opcode;
    const auto word = [&](std::size_t index) { return in.read(index, kU32); };
    if (in.is("and") || in.is("or") || in.is("xor"))
        return in.emitter.eachWord(opcode, {in.read(1, type), in.read(2, type)});
    if (in.is("not"))
        return in.emitter.eachWord("not", {in.read(1, type)});
    if (in.is("cnot")) {
        const Value isZero = apply(in, "eq", type, {in.read(1, type), zero(in, type)});
        return in.emitter.resize(isZero, 1, type.bits, false);
    }
    if (in.is("shl") || in.is("shr"))
        return shift(in, type);
    if (in.is("brev"))
        return apply(in, opcode, type, {in.read(1, type)});
    if (in.is("popc") || in.is("clz") || in.is("bfind")) {
        const DataType source = std::exchange(type, kU32);
        const Value found = apply(in, opcode, source, {in.read(1, source)});
        if (!in.take("shiftamt"))
            return found;
        return in.compute("or", {in.compute("sub.u32", {in.literal(source.bits - 1U), found}),
                                 in.compute("shr.s32", {found, in.literal(31)})});
    }
    if (in.is("bfe"))
        return apply(in, opcode, type, {in.read(1, type), word(2), word(3)});
    if (in.is("bfi") || in.is("lop3"))
        return apply(in, opcode, type, {in.read(1, type), in.read(2, type), word(3), word(4)});
    if (in.is("prmt") || in.is("fns"))
        return apply(in, opcode, type, {word(1), word(2), word(3)});
    if (!in.is("shf") && !in.is("bmsk") && !in.is("szext"))
        return std::nullopt;
    const bool clamp = in.takeOne({"wrap", "clamp"}) == 1U;
    if (in.is("szext"))
        return apply(in, "bfe", type, {word(1), in.literal(0), bitCount(in, 2, clamp)});
    if (in.is("bmsk"))
        return in.compute("bfi.u32",
                          {in.literal(~0U), in.literal(0), bitCount(in, 1, clamp), bitCount(in, 2, clamp)});
    const bool left = in.takeOne({"r", "l"}) == 1U;
    const Value shifted =
        in.compute(left ? "shl.u64" : "shr.u64", {word(1), word(2), bitCount(in, 3, clamp)});
    return left ? shifted.high : shifted.low;
}

Value dotProduct(Instruction& in) {
    const bool upper = in.takeOne({"lo", "hi"}) == 1U;
    const Value b = in.compute("shr.u32", {in.read(2, kU32), in.literal(upper ? 16 : 0)});
    const unsigned form =
        (in.is("dp2a") ? 16 : 8) | (in.type(0).isSigned() ? 0x100 : 0) | (in.type(1).isSigned() ? 0x200 : 0);
    return in.compute("dot", {in.read(1, kU32), b, in.read(3, kU32), in.literal(form)});
}

/// Those of two operands that also come in packed pairs.
Value binary(Instruction& in, DataType type) {
    const bool relu = in.take("relu");
    std::vector<Value> results;
    for (unsigned n = 0; n < type.count; ++n) {
        const auto operand = [&](std::size_t index) {
            if (type.count == 1)
                return widened(in, index, type);
            const Value half = in.unpack(std::array{in.read(index, type).low}, 16 * n, 16);
            return in.emitter.resize(half, 16, 32, type.isSigned());
        };
        const bool adds = in.statement.opcode.starts_with("add"),
                   subtracts = in.statement.opcode.starts_with("sub");
        const Value result = adds || subtracts
                                 ? add(in, type, operand(1), operand(2), subtracts)
                                 : apply(in, in.statement.opcode, type, {operand(1), operand(2)});
        results.push_back(relu ? in.compute("max.s32", {result, in.literal(0)}) : result);
    }
    return type.count == 1 ? results[0] : in.pack(results, 16)[0];
}

std::optional<Value> arithmetic(Instruction& in, DataType& type) {
    static constexpr std::string_view kBinary[] = {"add", "addc", "sub", "subc", "div", "rem", "min", "max"};
    if (std::find(std::begin(kBinary), std::end(kBinary), in.statement.opcode) != std::end(kBinary))
        return binary(in, type);
    if (in.is("mul") || in.is("mul24"))
        return multiply(in, type);
    if (in.is("mad") && type.bits == 32 && in.statement.modifiers.size() == 2 && in.take("lo"))
        return in.compute("mad.u32", {in.read(1, type), in.read(2, type), in.read(3, type)});
    if (in.is("mad") || in.is("madc") || in.is("mad24")) {
        const Value product = multiply(in, type);
        return add(in, type, product, widened(in, 3, type), false);
    }
    if (in.is("neg"))
        return apply(in, "sub", type, {zero(in, type), in.read(1, type)});
    if (in.is("abs"))
        return apply(in, "abs", type, {widened(in, 1, type)});
    if (in.is("sad")) {
        const Value a = widened(in, 1, type), b = widened(in, 2, type);
        const Value distance =
            apply(in, "sub", type, {apply(in, "max", type, {a, b}), apply(in, "min", type, {a, b})});
        return apply(in, "add", type, {distance, in.read(3, type)});
    }
    if (in.is("dp4a") || in.is("dp2a"))
        return dotProduct(in);
    return std::nullopt;
}

} // namespace

bool decodeInteger(Instruction& in) {
    if (!in.typed())
        return false;
    DataType type = in.type();
    auto result = arithmetic(in, type);
    if (!result)
        result = bitOperation(in, type);
    if (result)
        in.write(type == kPredicate ? *result : in.emitter.truncate(*result, 8 * type.bytes()), type);
    return result.has_value();
}

} // namespace wa::sim
