#include "gpu/sim/decode/decoder.h"
#include "gpu/sim/decode/instruction.h"

namespace wa::sim {
namespace {

using Kind = FixedRow::Kind;

std::optional<Value> readLaneMask(Instruction& in, std::string_view relation) {
    const Value own = in.compute("shl.u32", {in.literal(1), in.emitter.fixed(Kind::Lane)});
    const Value below = in.compute("sub.u32", {own, in.literal(1)}), upTo = in.compute("or", {own, below});
    if (relation == "eq")
        return own;
    if (relation == "lt" || relation == "le")
        return relation == "lt" ? below : upTo;
    if (relation == "ge" || relation == "gt")
        return in.compute("not", {relation == "ge" ? below : upTo});
    return std::nullopt;
}

} // namespace

std::optional<Value> readSpecial(Instruction& in, const std::string& name) {
    Emitter& emitter = in.emitter;
    static const std::pair<std::string_view, Kind> kAxes[] = {{"%tid.", Kind::ThreadIdx},
                                                              {"%ntid.", Kind::BlockDim},
                                                              {"%ctaid.", Kind::BlockIdx},
                                                              {"%nctaid.", Kind::GridDim}};
    for (const auto& [prefix, kind] : kAxes)
        if (name.starts_with(prefix) && name.size() == prefix.size() + 1 && name.back() >= 'x' &&
            name.back() <= 'z')
            return emitter.fixed(kind, static_cast<std::uint32_t>(name.back() - 'x'));
    if (name == "WARP_SZ")
        return in.literal(kWarpSize);
    if (name == "%laneid")
        return emitter.fixed(Kind::Lane);
    if (name == "%dynamic_smem_size")
        return emitter.fixed(Kind::DynamicSharedBytes);
    if (name.starts_with("%lanemask_"))
        return readLaneMask(in, std::string_view(name).substr(name.find('_') + 1));
    if (name == "%reserved_smem_offset_1")
        return in.decoder.reservedShared();
    // These locate a cooperative launch's workspace. If null, a grid-wide sync would trap before it is
    // refused.
    if (name.starts_with("%envreg"))
        return in.literal(1);
    if (name == "%warpid")
        return in.compute("or", {emitter.fixed(Kind::Warp), emitter.fixed(Kind::Placement)});
    if (name == "%smid" || name == "%gridid")
        return emitter.fixed(Kind::Placement);
    if (name == "%nsmid" || name == "%nwarpid")
        return emitter.fixed(Kind::Placement, 0, name == "%nsmid" ? 1 : 64);
    if (name == "%clock" || name == "%clock64" || name == "%clock_hi" || name.starts_with("%globaltimer")) {
        const Op& clock = emitter.emit(Code::Clock, {}, 2);
        return name.ends_with("_hi") ? Value{clock.out[1]} : Value{clock.out[0], clock.out[1]};
    }
    return std::nullopt;
}

} // namespace wa::sim
