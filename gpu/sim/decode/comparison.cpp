#include "gpu/sim/decode/instruction.h"

#include <algorithm>

namespace wa::sim {
namespace {

/// Every comparison is one of a few operations, perhaps with its operands swapped or its result inverted.
struct Relation {
    std::string_view name, operation;
    bool swapped = false, inverted = false;
};

constexpr Relation kRelations[] = {{"eq", "eq"},
                                   {"ne", "ne"},
                                   {"lt", "lt"},
                                   {"le", "le"},
                                   {"gt", "lt", true},
                                   {"ge", "le", true},
                                   {"lo", "lt"},
                                   {"ls", "le"},
                                   {"hi", "lt", true},
                                   {"hs", "le", true},
                                   {"equ", "ne", false, true},
                                   {"neu", "eq", false, true},
                                   {"ltu", "le", true, true},
                                   {"leu", "lt", true, true},
                                   {"gtu", "le", false, true},
                                   {"geu", "lt", false, true},
                                   {"nan", "nan"},
                                   {"num", "nan", false, true}};

const Relation& takeRelation(Instruction& in) {
    for (const Relation& relation : kRelations)
        if (in.take(relation.name))
            return relation;
    throw Unsupported{};
}

/// A predicate for each value of a packed pair, or for the one value.
std::vector<Value> compare(Instruction& in, DataType type) {
    const Relation& relation = takeRelation(in);
    const bool flush = in.take("ftz");
    std::vector<Value> results;
    for (unsigned n = 0; n < type.count; ++n) {
        const auto operand = [&](std::size_t index) {
            Value value = in.read(index, type);
            if (type.count == 2)
                value = in.unpack(std::array{value.low}, 16 * n, 16);
            if (type.real())
                return toWorking(in, value, type, flush);
            return type.bits < 32 ? in.emitter.resize(value, type.bits, 32, type.isSigned()) : value;
        };
        const Value result =
            in.compute(in.variant(relation.operation, type.real() ? workingType(type) : type),
                       {operand(relation.swapped ? 2 : 1), operand(relation.swapped ? 1 : 2)});
        results.push_back(relation.inverted ? in.compute("not", {result}) : result);
    }
    return results;
}

void combine(Instruction& in, std::vector<Value>& results) {
    for (const char* operation : {"and", "or", "xor"})
        if (in.take(operation))
            for (Value& result : results)
                result = in.compute(operation, {result, in.read(3, kPredicate)});
}

void setPredicate(Instruction& in) {
    std::vector<Value> results = compare(in, in.type());
    const ptx::Operand& target = in.operand(0);
    const bool pair = target.kind == ptx::Operand::Kind::Pair;
    if (pair && results.size() == 1)
        results.push_back(in.compute("not", {results[0]}));
    combine(in, results);
    in.write(pair ? target.parts[0] : target, results[0], kPredicate);
    if (pair)
        in.write(target.parts[1], results[1], kPredicate);
}

void setValue(Instruction& in) {
    const DataType to = in.type(0), from = in.type(1);
    std::vector<Value> results = compare(in, from);
    combine(in, results);
    const std::uint32_t truth = !to.real()                          ? ~0U
                                : to.bits == 32                     ? std::bit_cast<std::uint32_t>(1.0F)
                                : to.kind == DataType::Kind::Bfloat ? kBfloat16.fromDouble(1)
                                                                    : kHalf.fromDouble(1);
    for (Value& result : results)
        result = in.compute("and", {result, in.literal(truth)});
    in.write(in.pack(results, from.count == 2 ? 16 : std::min<unsigned>(to.bits, 32))[0], to);
}

} // namespace

bool decodeComparison(Instruction& in) {
    if (in.is("setp")) {
        setPredicate(in);
    } else if (in.is("set")) {
        setValue(in);
    } else if (in.is("selp") || in.is("slct")) {
        const DataType type = in.type(), by = in.is("selp") ? kPredicate : in.type(1);
        Value first = in.read(3, by);
        if (in.is("slct"))
            first =
                in.compute(in.variant("le", by), {in.literal(0), toWorking(in, first, by, in.take("ftz"))});
        in.write(in.emitter.eachWord("select", {in.read(1, type), in.read(2, type), first}), type);
    } else {
        return false;
    }
    return true;
}

} // namespace wa::sim
