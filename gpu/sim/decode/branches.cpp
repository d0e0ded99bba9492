#include "gpu/sim/decode/passes.h"

#include <algorithm>

namespace wa::sim {
namespace {

bool jumps(const Op& op) {
    return op.code == Code::Branch || op.code == Code::Call;
}

std::uint32_t skipLabels(const std::vector<Op>& flow, std::uint32_t at) {
    while (at + 1 < flow.size() && flow[at].code == Code::Join)
        ++at;
    return at;
}

void threadJumps(std::vector<Op>& flow) {
    // A chain may be an endless loop.
    constexpr int kLongestChain = 16;
    const auto labels = positionsOfLabels(flow);
    for (Op& op : flow) {
        for (int hop = 0; op.code == Code::Branch && hop < kLongestChain; ++hop) {
            const std::uint32_t at = skipLabels(flow, labels[op.target]);
            const Op& next = flow[at];
            op.target = flow[at - 1].target; // one name for adjacent labels
            if (next.guard != kNoRow || (next.code != Code::Branch && next.code != Code::Exit))
                break;
            op.code = next.code;
            op.target = next.target;
        }
    }
}

void removeUnreachable(std::vector<Op>& flow) {
    const auto labels = positionsOfLabels(flow);
    std::vector<bool> reached(flow.size()), named(labels.size());
    for (std::vector<std::uint32_t> starts{0}; !starts.empty();) {
        std::uint32_t at = starts.back();
        for (starts.pop_back(); at < flow.size() && !reached[at]; ++at) {
            reached[at] = true;
            if (jumps(flow[at])) {
                named[flow[at].target] = true;
                starts.push_back(labels[flow[at].target]);
            }
            if (!fallsThrough(flow[at]))
                break;
        }
    }
    std::erase_if(flow, [&](const Op& op) {
        return !reached[static_cast<std::size_t>(&op - flow.data())] ||
               (op.code == Code::Join && !named[op.target]);
    });
}

void removeHops(std::vector<Op>& flow) {
    const auto labels = positionsOfLabels(flow);
    std::vector<Op> kept;
    kept.reserve(flow.size());
    for (std::uint32_t at = 0; at < flow.size(); ++at) {
        const Op& op = flow[at];
        const auto landsAt = [&](std::uint32_t next) {
            return op.code == Code::Branch && labels[op.target] >= next &&
                   skipLabels(flow, labels[op.target]) == skipLabels(flow, next);
        };
        if (landsAt(at + 1))
            continue;
        kept.push_back(op);
        // A branch over a jump is that jump under the opposite guard.
        if (op.guard != kNoRow && landsAt(at + 2) && flow[at + 1].guard == kNoRow &&
            (flow[at + 1].code == Code::Branch || flow[at + 1].code == Code::Exit)) {
            ++at;
            kept.back().code = flow[at].code;
            kept.back().target = flow[at].target;
            kept.back().negated = !op.negated;
        }
    }
    flow = std::move(kept);
}

} // namespace

std::vector<std::uint32_t> positionsOfLabels(const std::vector<Op>& flow) {
    std::vector<std::uint32_t> positions;
    for (std::uint32_t at = 0; at < flow.size(); ++at) {
        if (flow[at].code == Code::Join) {
            positions.resize(std::max<std::size_t>(positions.size(), flow[at].target + std::size_t{1}),
                             kNowhere);
            positions[flow[at].target] = at;
        }
    }
    return positions;
}

std::vector<std::uint32_t> loopEnds(const std::vector<Op>& flow) {
    const auto labels = positionsOfLabels(flow);
    std::vector<std::uint32_t> ends(flow.size(), kNowhere);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> open; // first and last op of each loop
    const auto last = static_cast<std::uint32_t>(flow.size() - 1);
    for (const Op& op : flow)
        if (op.code == Code::Call)
            open.emplace_back(labels[op.target], last); // recursive bodies come after the entry
    std::sort(open.begin(), open.end());
    for (std::uint32_t at = last + 1; at-- > 0;) {
        if (flow[at].code == Code::Branch && labels[flow[at].target] < at)
            open.emplace_back(labels[flow[at].target], at);
        while (!open.empty() && open.back().first > at)
            open.pop_back();
        if (!open.empty())
            ends[at] = open.back().second;
    }
    return ends;
}

void simplifyBranches(Program& program) {
    for (int round = 0; round < 2; ++round) {
        threadJumps(program.flow);
        removeUnreachable(program.flow);
        removeHops(program.flow);
    }
    removeUnreachable(program.flow);
}

} // namespace wa::sim
