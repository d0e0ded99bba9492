#include "gpu/sim/address.h"
#include "gpu/sim/decode/instruction.h"

#include <algorithm>

namespace wa::sim {
namespace {

constexpr const char* kWholeRoundings[] = {"rni", "rzi", "rmi", "rpi"};

struct ConversionForm {
    Rounding rounding = Rounding::Nearest;
    std::optional<unsigned> whole; ///< in kWholeRoundings
    bool flush = false, saturate = false, relu = false;
};

Value clampInteger(Instruction& in, Value value, DataType from, DataType to) {
    const std::uint64_t largest = UINT64_MAX >> (64 - to.bits + (to.isSigned() ? 1 : 0));
    value = in.emitter.resize(value, from.bits, 64, from.isSigned());
    if (!from.isSigned())
        return in.compute("min.u64", {value, in.emitter.literal64(largest)});
    value = in.compute("max.s64", {value, in.emitter.literal64(to.isSigned() ? ~largest : 0)});
    return in.compute("min.s64", {value, in.emitter.literal64(std::min<std::uint64_t>(largest, INT64_MAX))});
}

Value toInteger(Instruction& in, const ConversionForm& form, Value value, DataType from, DataType to) {
    if (!from.real()) {
        if (form.saturate)
            return in.emitter.truncate(clampInteger(in, value, from, to), to.bits);
        return in.emitter.resize(value, from.bits, to.bits, from.isSigned());
    }
    value = toWorking(in, value, from, form.flush);
    // A NaN converts differently from a double, so short floats go by way of single precision.
    const DataType real = from.bits == 64 ? kF64 : kF32;
    if (from.bits == 16)
        value = in.compute("cvt.f32.f64", {value});
    if (form.whole && *form.whole != 1)
        value = in.compute(in.variant(kWholeRoundings[*form.whole], real), {value});
    Value result = in.compute("cvt." + suffixOf(to) + "." + suffixOf(real), {value});
    if (to.bits >= 32)
        return result;
    result = in.emitter.truncate(clampInteger(in, result, {to.kind, 32}, to), to.bits);
    if (from.bits == 64)
        result = in.compute("select",
                            {in.literal(1U << (to.bits - 1)), result, in.compute("nan.f64", {value, value})});
    return result;
}

Value toReal(Instruction& in, const ConversionForm& form, Value value, DataType from, DataType to) {
    const DataType source = from.real() ? workingType(from) : from, working = workingType(to);
    if (from.real())
        value = toWorking(in, value, from, form.flush && from.bits == 32);
    else if (from.bits < 32)
        value = in.emitter.resize(value, from.bits, 32, from.isSigned());
    if (form.whole)
        value = in.compute(in.variant(kWholeRoundings[*form.whole], source), {value});
    if (source != working)
        value =
            in.emitter.compute("cvt." + suffixOf(working) + "." + suffixOf(source), {value}, form.rounding);
    // Widening a half gives the canonical NaN, as arithmetic does. Multiplying by 1 keeps every other value.
    if (from.real() && from.bits == 16 && from.kind == DataType::Kind::Float && to == kF32)
        value = in.compute("mul.f32", {value, in.literal(std::bit_cast<std::uint32_t>(1.0F))});
    if (form.relu) {
        const Value zero = in.emitter.literal64(0);
        value = in.emitter.eachWord("select", {zero, value, in.compute("le.f64", {value, zero})});
    }
    if (form.saturate)
        value = in.compute(in.variant("sat", working), {value});
    return fromWorking(in, value, to, form.flush && to.bits == 32, form.rounding);
}

void convert(Instruction& in) {
    const DataType to = in.type(0), from = in.type(1);
    const ConversionForm form{in.takeRounding(), in.takeOne({"rni", "rzi", "rmi", "rpi"}), in.take("ftz"),
                              in.take("sat"), in.take("relu")};
    if (from.count != 1 || from == kPredicate || to == kPredicate || in.operands() != 1U + to.count)
        throw Unsupported{};
    if (!to.real())
        return in.write(toInteger(in, form, in.read(1, from), from, to), to);
    if (to.count == 1)
        return in.write(toReal(in, form, in.read(1, from), from, to), to);
    // The first operand goes to the upper half.
    const DataType half{to.kind, 16};
    in.write(in.pack(std::array{toReal(in, form, in.read(2, from), from, half),
                                toReal(in, form, in.read(1, from), from, half)},
                     16)[0],
             to);
}

/// Global, constant and parameter addresses are generic as they are. The others are offsets in a region.
std::optional<Region> takeRegion(Instruction& in) {
    if (in.takeOne({"shared", "shared::cta"}))
        return kSharedRegion;
    if (in.take("local"))
        return kLocalRegion;
    return std::nullopt;
}

void convertAddress(Instruction& in) {
    const auto region = takeRegion(in);
    const bool toSpace = in.take("to");
    in.takeOne({"global", "const", "param"});
    Value address = in.read(1, in.type());
    if (region && address.wide())
        address.high = in.literal(toSpace ? 0 : highWord(originOf(*region)));
    in.write(address, in.type());
}

void testSpace(Instruction& in) {
    const Value region = in.compute("shr.u32", {in.read(1, kU64).high, in.literal(kRegionShift - 32)});
    if (const auto asked = takeRegion(in))
        in.write(in.compute("eq.u32", {region, in.literal(*asked)}), kPredicate);
    else if (in.take("global"))
        in.write(in.compute("lt.u32", {in.literal(kLocalRegion), region}), kPredicate);
    else
        throw Unsupported{};
}

} // namespace

bool decodeConversion(Instruction& in) {
    if (in.is("mov"))
        in.write(in.read(1, in.type()), in.type());
    else if (in.is("cvt"))
        convert(in);
    else if (in.is("cvta"))
        convertAddress(in);
    else if (in.is("isspacep"))
        testSpace(in);
    else
        return false;
    return true;
}

} // namespace wa::sim
