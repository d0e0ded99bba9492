#include "gpu/sim/decode/passes.h"

#include <algorithm>
#include <set>

namespace wa::sim {
namespace {

using Edges = std::vector<std::vector<std::uint32_t>>;

/// Numbers nodes so that each comes after those that it leads to, but for loops. kNowhere if not reached.
std::vector<std::uint32_t> postOrder(const Edges& edges, std::span<const std::uint32_t> roots) {
    std::vector<std::uint32_t> order(edges.size(), kNowhere), followed(edges.size(), 0), stack;
    std::vector<bool> seen(edges.size());
    std::uint32_t next = 0;
    for (const std::uint32_t root : roots) {
        if (!seen[root])
            stack.push_back(root);
        seen[root] = true;
        while (!stack.empty()) {
            const std::uint32_t node = stack.back();
            if (followed[node] == edges[node].size()) {
                order[node] = next++;
                stack.pop_back();
            } else if (const std::uint32_t to = edges[node][followed[node]++]; !seen[to]) {
                seen[to] = true;
                stack.push_back(to);
            }
        }
    }
    return order;
}

/// The basic blocks, and one more node for the end of the thread. A guarded exit has no edge to it: lanes
/// that leave are simply no longer waited for, as on the hardware.
class FlowGraph {
public:
    explicit FlowGraph(const std::vector<Op>& flow) {
        std::vector<std::uint32_t> blockOf(flow.size());
        for (std::uint32_t at = 0; at < flow.size(); ++at) {
            if (at == 0 || flow[at].code == Code::Join || flow[at - 1].code == Code::Branch ||
                !fallsThrough(flow[at - 1]))
                starts.push_back(at);
            blockOf[at] = static_cast<std::uint32_t>(starts.size() - 1);
        }
        m_end = static_cast<std::uint32_t>(starts.size());
        starts.push_back(static_cast<std::uint32_t>(flow.size()));
        m_successors.resize(starts.size());
        const auto labels = positionsOfLabels(flow);
        for (std::uint32_t block = 0; block < m_end; ++block) {
            const Op& last = flow[starts[block + 1] - 1];
            if (last.code == Code::Branch)
                m_successors[block].push_back(blockOf[labels[last.target]]);
            if (fallsThrough(last) || last.code != Code::Branch)
                m_successors[block].push_back(fallsThrough(last) ? block + 1 : m_end);
        }
        std::vector<std::uint32_t> all(starts.size());
        std::generate(all.begin(), all.end(), [block = 0U]() mutable { return block++; });
        m_forwardOrder = postOrder(m_successors, all);
        m_byOrder.resize(starts.size());
        for (const std::uint32_t block : all) {
            m_byOrder[m_forwardOrder[block]] = block;
            for (const std::uint32_t next : m_successors[block])
                if (m_forwardOrder[next] >= m_forwardOrder[block])
                    m_loopHeads.insert(m_forwardOrder[next]);
        }
        findPostDominators();
    }

    /// Where the two sides of the branch that ends a block meet; kNowhere if they never do.
    std::uint32_t meetingOf(std::uint32_t block) const {
        if (m_postDominator[block] < m_end)
            return m_postDominator[block];
        // Some lanes may return or trap. The others still meet: in this pass of the innermost loop if they
        // can, and otherwise after it.
        for (std::uint32_t horizon = m_forwardOrder[block]; horizon != kNowhere;) {
            if (const std::uint32_t meeting = firstMeeting(block, horizon); meeting != kNowhere)
                return meeting;
            const auto wider = m_loopHeads.lower_bound(horizon);
            horizon = wider == m_loopHeads.end() ? kNowhere : *wider + 1;
        }
        return kNowhere;
    }

    std::vector<std::uint32_t> starts;

private:
    /// The blocks that follow from `first`, going neither through `avoided` nor back to `horizon` or above.
    std::vector<bool> reach(std::span<const std::uint32_t> first, std::uint32_t horizon,
                            std::uint32_t avoided = kNowhere) const {
        std::vector<bool> reached(starts.size());
        for (std::vector<std::uint32_t> pending(first.begin(), first.end()); !pending.empty();) {
            const std::uint32_t block = pending.back();
            pending.pop_back();
            if (reached[block] || block == avoided || block == m_end || m_forwardOrder[block] >= horizon)
                continue;
            reached[block] = true;
            pending.insert(pending.end(), m_successors[block].begin(), m_successors[block].end());
        }
        return reached;
    }

    /// The first block that both sides reach, and that no lane can get past without going through it.
    std::uint32_t firstMeeting(std::uint32_t block, std::uint32_t horizon) const {
        const std::span sides = m_successors[block];
        const auto left = reach(sides.first(1), horizon), right = reach(sides.last(1), horizon);
        for (std::uint32_t order = m_forwardOrder[block]; order-- > 0;) {
            const std::uint32_t candidate = m_byOrder[order];
            if (!left[candidate] || !right[candidate])
                continue;
            const auto before = reach(sides, horizon, candidate), after = reach({&candidate, 1}, horizon);
            bool bypassed = false;
            for (std::uint32_t other = 0; other < m_end && !bypassed; ++other)
                bypassed = before[other] && after[other];
            if (!bypassed)
                return candidate;
        }
        return kNowhere;
    }

    /// Cooper, Harvey and Kennedy's iteration, on the reversed graph.
    void findPostDominators() {
        Edges predecessors(starts.size());
        for (std::uint32_t block = 0; block < m_end; ++block)
            for (const std::uint32_t next : m_successors[block])
                predecessors[next].push_back(block);
        const auto order = postOrder(predecessors, {&m_end, 1});
        std::vector<std::uint32_t> blocks(order[m_end]);
        for (std::uint32_t block = 0; block < m_end; ++block)
            if (order[block] != kNowhere)
                blocks[order[m_end] - 1 - order[block]] = block;
        m_postDominator.assign(starts.size(), kNowhere);
        m_postDominator[m_end] = m_end;
        for (bool changed = true; changed;) {
            changed = false;
            for (const std::uint32_t block : blocks) {
                std::uint32_t common = kNowhere;
                for (std::uint32_t next : m_successors[block]) {
                    if (m_postDominator[next] == kNowhere)
                        continue;
                    while (common != kNowhere && common != next) {
                        std::uint32_t& lower = order[common] < order[next] ? common : next;
                        lower = m_postDominator[lower];
                    }
                    common = next;
                }
                changed |= m_postDominator[block] != common;
                m_postDominator[block] = common;
            }
        }
    }

    std::uint32_t m_end = 0;
    Edges m_successors;
    std::vector<std::uint32_t> m_forwardOrder, m_byOrder, m_postDominator;
    std::set<std::uint32_t> m_loopHeads; ///< by order
};

} // namespace

void findJoins(Program& program) {
    const FlowGraph graph(program.flow);
    for (std::uint32_t block = 0; block + 1 < graph.starts.size(); ++block) {
        Op& last = program.flow[graph.starts[block + 1] - 1];
        if (last.code != Code::Branch || last.guard == kNoRow)
            continue;
        const std::uint32_t meeting = graph.meetingOf(block);
        if (meeting != kNowhere)
            last.join = graph.starts[meeting];
    }
    // Positions become labels. The block after a loop's last branch may have none yet.
    std::vector<std::uint32_t> labelAt(program.flow.size(), kNowhere);
    auto unused = static_cast<std::uint32_t>(positionsOfLabels(program.flow).size());
    for (Op& op : program.flow) {
        if (op.join == kNowhere)
            continue;
        const Op& there = program.flow[op.join];
        if (there.code != Code::Join && labelAt[op.join] == kNowhere)
            labelAt[op.join] = unused++;
        op.join = there.code == Code::Join ? there.target : labelAt[op.join];
    }
    std::vector<Op> labelled;
    for (std::size_t at = 0; at < program.flow.size(); ++at) {
        if (labelAt[at] != kNowhere)
            labelled.push_back({.code = Code::Join, .target = labelAt[at]});
        labelled.push_back(program.flow[at]);
    }
    program.flow = std::move(labelled);
}

} // namespace wa::sim
