#include "gpu/sim/decode/passes.h"

#include <algorithm>
#include <utility>

namespace wa::sim {
namespace {

/// Each op that is hoisted costs a row in every warp's register file, which should stay in cache.
constexpr std::size_t kMaxPrologue = 192;

enum class Role : std::uint8_t { Temporary, Variable, Settled };

/// Moves what is the same in every block, such as threadIdx.y * blockDim.x, to the prologue.
void hoist(Program& program, std::vector<Role>& roles) {
    std::vector<std::uint32_t> writes(program.flowRows);
    for (const Op& op : program.flow)
        for (const RowId row : op.outputs())
            ++writes[row];
    std::vector<bool> invariant(program.flowRows);
    for (const FixedRow& fixed : program.fixed) {
        invariant[fixed.row] = fixed.kind != FixedRow::Kind::BlockIdx;
        roles[fixed.row] = Role::Settled;
    }
    for (const Op& op : program.flow) {
        const bool hoisted = op.code == Code::Compute && program.prologue.size() < kMaxPrologue &&
                             std::ranges::all_of(
                                 op.inputs(), [&](RowId row) { return invariant[row]; }) &&
                             std::ranges::all_of(op.outputs(), [&](RowId row) { return writes[row] == 1; });
        (hoisted ? program.prologue : program.ops).push_back(op);
        for (const RowId row : hoisted ? op.outputs() : std::span<const RowId>()) {
            invariant[row] = true;
            roles[row] = Role::Settled;
        }
    }
}

/// A row is a temporary if no block reads it before writing it.
void findVariables(const Program& program, std::vector<Role>& roles) {
    const auto keep = [&](RowId row) { roles[row] = std::max(roles[row], Role::Variable); };
    std::vector<std::uint32_t> writtenIn(program.flowRows, 0);
    std::uint32_t block = 1;
    for (const Op& op : program.ops) {
        // A path may wait at these while another path runs.
        const bool waits = op.code == Code::Barrier || op.code == Code::Collective;
        forEachRead(op, [&](RowId row) {
            if (waits || writtenIn[row] != block)
                keep(row);
        });
        for (const RowId row : op.outputs()) {
            writtenIn[row] = block;
            if (waits)
                keep(row);
        }
        block += endsBlock(op) || op.code == Code::Join ? 1 : 0;
    }
    std::ranges::for_each(program.transferRows, keep);
}

/// Walks backwards, so that a temporary gets its place at its last read and frees it where it is written.
void placeTemporaries(Program& program, const std::vector<Role>& roles, std::vector<RowId>& places) {
    std::vector<RowId> free;
    const auto place = [&](RowId row) {
        if (places[row] == kNoRow) {
            places[row] = free.empty() ? program.rows++ : free.back();
            free.resize(free.size() - std::min<std::size_t>(free.size(), 1));
        }
        return places[row];
    };
    for (auto op = program.ops.rbegin(); op != program.ops.rend(); ++op) {
        const auto outputs = op->out;
        for (RowId& row : op->outputs())
            row = place(row);
        for (const RowId row : std::span(outputs).first(op->outputCount)) {
            op->keepsIdleLanes |= roles[row] == Role::Variable;
            if (roles[row] == Role::Temporary)
                free.push_back(std::exchange(places[row], kNoRow));
        }
        forEachRead(*op, [&](RowId& row) { row = place(row); });
    }
}

void placeRows(Program& program, const std::vector<Role>& roles, const std::vector<bool>& decidesBranch) {
    std::vector<RowId> places(program.flowRows, kNoRow);
    const auto placeIf = [&](Role role) {
        return [&, role](RowId row) {
            if (roles[row] == role && places[row] == kNoRow)
                places[row] = program.rows++;
        };
    };
    // What the ops read comes first and close together. What only the prologue reads is never used again.
    for (const auto* ops : {&program.ops, &program.prologue}) {
        for (const Op& op : *ops) {
            forEachRead(op, placeIf(Role::Settled));
            std::ranges::for_each(op.outputs(), placeIf(Role::Settled));
        }
    }
    program.firstVariable = program.rows;
    for (RowId row = 0; row < program.flowRows; ++row) {
        placeIf(Role::Variable)(row);
        if (roles[row] == Role::Variable && decidesBranch[row])
            program.controlRows.push_back(places[row]);
    }
    program.firstTemporary = program.rows;
    placeTemporaries(program, roles, places);
    for (Op& op : program.prologue) {
        forEachRead(op, [&](RowId& row) { row = places[row]; });
        for (RowId& row : op.outputs())
            row = places[row];
    }
    for (RowId& row : program.transferRows)
        row = places[row];
    for (FixedRow& fixed : program.fixed)
        fixed.row = places[fixed.row];
    std::erase_if(program.fixed, [](const FixedRow& fixed) { return fixed.row == kNoRow; });
}

void resolveLabels(Program& program) {
    std::vector<std::uint32_t> positions = positionsOfLabels(program.ops);
    std::vector<bool> meets(positions.size());
    for (const Op& op : program.ops)
        if (op.join != kNowhere)
            meets[op.join] = true;
    std::vector<Op> kept;
    for (const Op& op : program.ops) {
        if (op.code == Code::Join)
            positions[op.target] = static_cast<std::uint32_t>(kept.size());
        if (op.code != Code::Join || meets[op.target])
            kept.push_back(op);
    }
    for (Op& op : kept) {
        if (op.code == Code::Branch || op.code == Code::Call)
            op.target = positions[op.target];
        if (op.join != kNowhere)
            op.join = positions[op.join];
        if (op.code == Code::Load || op.code == Code::Store || op.code == Code::Atomic)
            op.target = program.accesses++;
        if (op.code == Code::Compute && static_cast<Rounding>(op.mode) == Rounding::Nearest)
            op.pace = op.keepsIdleLanes ? Pace::Guarded : Pace::Free;
    }
    program.ops = std::move(kept);
}

} // namespace

void layOut(Program& program, const std::vector<bool>& decidesBranch) {
    std::vector<Role> roles(program.flowRows, Role::Temporary);
    hoist(program, roles);
    findVariables(program, roles);
    placeRows(program, roles, decidesBranch);
    resolveLabels(program);
}

} // namespace wa::sim
