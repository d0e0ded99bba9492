#include "gpu/sim/decode/emitter.h"
#include "gpu/sim/decode/passes.h"
#include "gpu/sim/vector/operations.h"

#include <algorithm>

namespace wa::sim {
namespace {

struct RowUse {
    std::uint32_t writes = 0, reads = 0;
    std::uint32_t writtenAt = kNowhere;
};

std::vector<RowUse> countUses(const Program& program) {
    std::vector<RowUse> uses(program.flowRows);
    for (std::uint32_t at = 0; at < program.flow.size(); ++at) {
        forEachRead(program.flow[at], [&](RowId row) { ++uses[row].reads; });
        for (const RowId row : program.flow[at].outputs())
            uses[row] = {uses[row].writes + 1, uses[row].reads, at};
    }
    // A call writes them behind the scenes.
    for (const RowId row : program.transferRows)
        uses[row].writes += 2;
    return uses;
}

bool breaksBlock(const Op& op) {
    return endsBlock(op) || op.code == Code::Join;
}

/// "t = op; r = t" becomes "r = op".
void writeDirectly(Program& program) {
    std::vector<RowUse> uses = countUses(program);
    std::vector<std::uint32_t> touchedAt(program.flowRows, 0);
    std::uint32_t blockStart = 0;
    for (std::uint32_t at = 0; at < program.flow.size(); ++at) {
        Op& op = program.flow[at];
        if (isMove(op)) {
            const RowUse& source = uses[op.in[0]];
            if (source.writes == 1 && source.reads == 1 && source.writtenAt >= blockStart &&
                source.writtenAt < at && touchedAt[op.out[0]] <= source.writtenAt &&
                program.flow[source.writtenAt].guard == kNoRow) {
                const auto outputs = program.flow[source.writtenAt].outputs();
                if (std::find(outputs.begin(), outputs.end(), op.out[0]) == outputs.end()) {
                    std::replace(outputs.begin(), outputs.end(), op.in[0], op.out[0]);
                    uses[op.out[0]].writtenAt = source.writtenAt;
                    touchedAt[op.out[0]] = source.writtenAt;
                    op.in[0] = op.out[0];
                    continue;
                }
            }
        }
        forEachRead(op, [&](RowId row) { touchedAt[row] = at; });
        for (const RowId row : op.outputs())
            touchedAt[row] = at;
        if (breaksBlock(op))
            blockStart = at + 1;
    }
    std::erase_if(program.flow, [](const Op& op) { return isMove(op) && op.in[0] == op.out[0]; });
}

/// Reads go to the row that a move copied, for as long as both are unchanged.
void forwardCopies(Program& program) {
    const std::vector<RowUse> uses = countUses(program);
    const std::vector<std::uint32_t> loops = loopEnds(program.flow);
    struct Copy {
        RowId of = kNoRow;
        std::uint32_t madeAt = 0;
        bool lasting = false;
    };
    std::vector<Copy> copies(program.flowRows);
    std::vector<std::uint32_t> writtenAt(program.flowRows, 0);
    std::uint32_t blockStart = 0;
    for (std::uint32_t at = 0; at < program.flow.size(); ++at) {
        Op& op = program.flow[at];
        forEachRead(op, [&](RowId& row) {
            const Copy& copy = copies[row];
            if (copy.of != kNoRow &&
                (copy.lasting || (copy.madeAt >= blockStart && writtenAt[copy.of] < copy.madeAt)))
                row = copy.of;
        });
        for (const RowId row : op.outputs()) {
            copies[row] = {};
            writtenAt[row] = at;
        }
        if (isMove(op)) {
            const RowUse& source = uses[op.in[0]];
            const bool settled =
                source.writes == 0 || (source.writes == 1 && loops[source.writtenAt] == kNowhere);
            copies[op.out[0]] = {op.in[0], at, settled && uses[op.out[0]].writes == 1};
        }
        if (breaksBlock(op))
            blockStart = at + 1;
    }
}

/// Unoptimised code negates a predicate where it could negate the guard.
void negateGuards(Program& program, Handler negation) {
    for (std::size_t at = 1; at < program.flow.size(); ++at) {
        Op& op = program.flow[at];
        const Op& before = program.flow[at - 1];
        if (before.run == negation && before.out[0] == op.guard && before.in[0] != op.guard) {
            op.guard = before.in[0];
            op.negated = !op.negated;
        }
    }
}

void removeUnused(Program& program) {
    std::vector<bool> needed(program.flowRows);
    for (const Op& op : program.flow)
        if (op.code != Code::Compute)
            forEachRead(op, [&](RowId row) { needed[row] = true; });
    addSources(program, needed, [](const Op&) { return true; });
    std::erase_if(program.flow, [&](const Op& op) {
        return op.code == Code::Compute && !needed[op.out[0]] && !needed[op.outputs().back()];
    });
}

} // namespace

void addSources(const Program& program, std::vector<bool>& rows, bool (*follow)(const Op&)) {
    // The writers of each row, as linked lists.
    struct Writer {
        const Op* op;
        std::uint32_t next;
    };
    std::vector<Writer> writers;
    std::vector<std::uint32_t> latest(rows.size(), kNowhere);
    for (const Op& op : program.flow) {
        for (const RowId row : follow(op) ? op.outputs() : std::span<const RowId>()) {
            writers.push_back({&op, latest[row]});
            latest[row] = static_cast<std::uint32_t>(writers.size() - 1);
        }
    }
    std::vector<RowId> pending;
    for (RowId row = 0; row < rows.size(); ++row)
        if (rows[row])
            pending.push_back(row);
    while (!pending.empty()) {
        std::uint32_t at = latest[pending.back()];
        for (pending.pop_back(); at != kNowhere; at = writers[at].next) {
            forEachRead(*writers[at].op, [&](RowId source) {
                if (!rows[source])
                    pending.push_back(source);
                rows[source] = true;
            });
        }
    }
}

void simplifyValues(Program& program) {
    for (int round = 0; round < 2; ++round) {
        writeDirectly(program);
        forwardCopies(program);
        negateGuards(program, findOperation("not")->run);
        removeUnused(program);
    }
}

} // namespace wa::sim
