#include "gpu/sim/decode/passes.h"

#include <algorithm>
#include <map>

namespace wa::sim {
namespace {

/// The rows that are plainly the same in all lanes: computed once, from parameters and the block's position.
std::vector<bool> uniformRows(const Program& program) {
    std::vector<bool> uniform(program.flowRows);
    std::vector<std::uint32_t> writes(program.flowRows);
    for (const FixedRow& fixed : program.fixed)
        uniform[fixed.row] = fixed.kind != FixedRow::Kind::ThreadIdx && fixed.kind != FixedRow::Kind::Lane;
    for (const Op& op : program.flow)
        for (const RowId row : op.outputs())
            ++writes[row];
    for (const Op& op : program.flow)
        if (op.code == Code::Compute &&
            std::ranges::all_of(op.inputs(), [&](RowId row) { return uniform[row]; }))
            for (const RowId row : op.outputs())
                uniform[row] = writes[row] == 1;
    return uniform;
}

} // namespace

void findAtomicForms(const Program& program, Kernel& kernel) {
    const std::vector<bool> uniform = uniformRows(program);
    std::map<RowId, std::uint32_t> literals;
    for (const FixedRow& fixed : program.fixed)
        if (fixed.kind == FixedRow::Kind::Literal)
            literals[fixed.row] = fixed.word;
    const bool optimised = kernel.build == Build::Compiled;
    for (const Op& op : program.flow) {
        if (op.code != Code::Atomic || op.site == kNowhere)
            continue;
        Site& site = kernel.sites[op.site];
        const auto kind = static_cast<AtomicKind>(op.mode);
        const auto literal = literals.find(op.in[2]);
        const bool adds = kind == AtomicKind::Add && literal != literals.end();
        const bool combines =
            op.bytes == 4 ? kind <= AtomicKind::Max || (kind >= AtomicKind::And && kind <= AtomicKind::Xor)
                          : adds;
        if (kind == AtomicKind::Cas || op.type.real())
            site.atomicForm = AtomicForm::Swapping;
        else if (optimised && combines && uniform[op.in[0]] && uniform[op.in[1]])
            site.atomicForm = AtomicForm::Combined;
        else if (optimised && adds && literal->second == 1 && op.bytes == 4 && !site.observesOrder)
            site.atomicForm = AtomicForm::Counting;
    }
}

} // namespace wa::sim
