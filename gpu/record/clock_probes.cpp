#include "gpu/record/clock_probes.h"

#include "gpu/ptx/alignment.h"
#include "gpu/record/guards.h"
#include "gpu/record/rewriter.h"

#include <algorithm>
#include <fmt/core.h>
#include <numeric>
#include <set>

namespace wa {
namespace {

/// Past these, only the first blocks are recorded.
constexpr std::uint64_t kMaxTimelineWarps = 1 << 22, kMaxLatencies = 1 << 22;

struct SpanRecord {
    std::uint32_t start, end, sm, unused;

    bool present() const { return (start | end) != 0; }
};
/// Times are the low words of %globaltimer, compared as signed differences.
constexpr double kMaxTimelineMicroseconds = 2e6;

/// A latency record counts a warp's requests above this bit, and sums their cycles below it.
constexpr unsigned kRequestShift = 38;

std::uint64_t blocksThatFit(const Launch& launch, std::uint64_t warps) {
    return std::min(launch.blocks(), warps / launch.warpsPerBlock());
}

std::uint64_t latencyBlocks(const Launch& launch, std::size_t loads) {
    return loads == 0 ? 0 : blocksThatFit(launch, kMaxLatencies / loads);
}

std::vector<std::uint64_t> firstBlocks(std::uint64_t count) {
    std::vector<std::uint64_t> blocks(count);
    std::iota(blocks.begin(), blocks.end(), 0);
    return blocks;
}

bool isReturn(const ptx::Statement& statement) {
    return statement.opcode == "ret" || statement.opcode == "exit";
}

/// Labels with nothing between them and the end of the kernel.
std::set<std::string> labelsOfReturns(const ptx::Function& entry) {
    std::set<std::string> labels;
    bool returning = true;
    for (auto statement = entry.body.rbegin(); statement != entry.body.rend(); ++statement) {
        if (!statement->opcode.empty())
            returning = isReturn(*statement) && statement->guard.empty();
        else if (returning)
            labels.insert(statement->label);
    }
    return labels;
}

/// Runs `text` in the lanes that pass the statement's guard.
std::string underGuardOf(const ptx::Statement& statement, const std::string& text) {
    if (statement.guard.empty())
        return text;
    return fmt::format("{0}bra $wa_past{1};\n{2}$wa_past{1}:\n", guardOf(statement, true), statement.id,
                       text);
}

/// Waits for a register, by making a predicate of it that the assembler cannot know to be true.
std::string awaiting(const ptx::Function& function, const std::string& name) {
    const unsigned bits = bitsOf(function, name);
    const std::string text = textOf(ptx::Operand{.name = name});
    if (bits != 16 && bits != 32 && bits != 64)
        return {};
    return (bits == 32   ? fmt::format("mov.b32 %wa_word, {};\n", text)
            : bits == 16 ? fmt::format("mov.b32 %wa_word, {{{0}, {0}}};\n", text)
                         : fmt::format("mov.b64 {{%wa_word, _}}, {};\n", text)) +
           "and.b32 %wa_word, %wa_word, %wa_zero; setp.eq.and.b32 %wa_ready, %wa_word, 0, %wa_ready;\n";
}

} // namespace

Pass timelinePass(const Placement& placement, bool guarded) {
    const Launch& launch = placement.job().launch;
    const std::uint64_t blocks = blocksThatFit(launch, kMaxTimelineWarps);
    Rewriter rewriter(*placement.job().kernel);
    rewriter.beginEntry(".reg .b32 %wa_start; mov.u32 %wa_start, %globaltimer_lo;\n");
    // All lanes store the same bytes, in one transaction. Of a warp that ends in parts, the last part stays.
    // A short kernel notices each instruction, so the offset has 32 bits and the fourth word is any register.
    const std::string finish = fmt::format(
        ".reg .b32 %wa_end, %wa_sm; .reg .b64 %wa_at; .reg .pred %wa_kept;\n{}"
        "mov.u32 %wa_end, %globaltimer_lo; mov.u32 %wa_sm, %smid;\n"
        "cvt.u32.u64 %wa_axis, %wa_warp; ld.const.u64 %wa_at, [{}]; mad.wide.u32 %wa_at, %wa_axis, {}, "
        "%wa_at;\n"
        "{}st.global.v4.u32 [%wa_at], {{%wa_start, %wa_end, %wa_sm, %wa_axis}};\nret;\n",
        placeInLaunch(launch), kOutputSymbol, sizeof(SpanRecord),
        blocks == launch.blocks() ? ""
                                  : fmt::format("setp.lt.u64 %wa_kept, %wa_block, {};\n@%wa_kept ", blocks));
    // Threads that leave early record and exit where they are. If they met the others at one shared ending,
    // those might wait for them at a barrier.
    const std::set<std::string> endings = labelsOfReturns(rewriter.entry());
    for (const ptx::Statement& statement : rewriter.entry().body)
        if (isReturn(statement) ||
            (statement.opcode == "bra" && endings.contains(statement.operands.at(0).name)))
            rewriter.replace(statement, underGuardOf(statement, finish));
    rewriter.endEntry(finish);

    const std::uint64_t bytes = blocks * launch.warpsPerBlock() * sizeof(SpanRecord);
    return guarded ? guardedPass(placement, rewriter, bytes, std::nullopt)
                   : placement.probedPass(rewriter.text(), bytes);
}

Timeline readTimeline(const Launch& launch, const PassResult& result) {
    if (result.microseconds.empty() || result.microseconds.back() > kMaxTimelineMicroseconds)
        return {};
    Timeline timeline{.blocks = firstBlocks(blocksThatFit(launch, kMaxTimelineWarps))};
    timeline.warps.resize(timeline.blocks.size() * launch.warpsPerBlock());
    std::optional<std::uint32_t> earliest;
    for (std::size_t warp = 0; warp < timeline.warps.size(); ++warp) {
        const auto record = itemOf<SpanRecord>(result.output, warp);
        if (record.present() && (!earliest || static_cast<std::int32_t>(record.start - *earliest) < 0))
            earliest = record.start;
    }
    for (std::size_t warp = 0; warp < timeline.warps.size(); ++warp) {
        const auto record = itemOf<SpanRecord>(result.output, warp);
        if (!record.present())
            continue;
        timeline.warps[warp] = {record.start - *earliest, record.end - *earliest, record.sm};
        timeline.nanoseconds = std::max(timeline.nanoseconds, timeline.warps[warp].end);
    }
    return timeline;
}

std::vector<std::uint32_t> timedLoads(const Job& job, const Prediction& prediction) {
    std::set<std::uint32_t> ran;
    for (const Access& access : prediction.accesses)
        for (const SiteId site : access.sites)
            ran.insert(job.kernel->sites[site].statement);
    std::vector<std::uint32_t> loads;
    for (const ptx::Function& function : job.kernel->module->functions)
        for (const ptx::Statement& statement : function.body)
            if ((statement.opcode == "ld" || statement.opcode == "ldu") && ran.contains(statement.id))
                loads.push_back(statement.id);
    std::ranges::sort(loads);
    return loads;
}

Pass latencyPass(const Placement& placement, const std::vector<std::uint32_t>& loads) {
    const Launch& launch = placement.job().launch;
    const std::uint64_t blocks = latencyBlocks(launch, loads.size());
    Rewriter rewriter(*placement.job().kernel);
    rewriter.declare(".visible .const .align 4 .u32 warpatlas_zero;\n");
    for (const ptx::Function& function : rewriter.module().functions) {
        for (const ptx::Statement& statement : function.body) {
            const auto load = std::ranges::lower_bound(loads, statement.id);
            if (load == loads.end() || *load != statement.id)
                continue;
            // The assembler moves nothing across a read of the clock, and a use makes it wait for the value.
            std::string text =
                ".reg .b32 %wa_zero, %wa_word, %wa_before, %wa_after; .reg .b64 %wa_at, %wa_sum;\n"
                ".reg .pred %wa_ready;\n"
                "ld.const.u32 %wa_zero, [warpatlas_zero]; setp.eq.u32 %wa_ready, 0, 0;\n"
                "mov.u32 %wa_before, 0; mov.u32 %wa_after, 0;\n";
            text += awaiting(function, statement.operands.at(1).name);
            text += "@%wa_ready mov.u32 %wa_before, %clock;\n" + textOf(statement);
            for (const std::string& destination : destinationsOf(statement))
                text += awaiting(function, destination);
            text += fmt::format(
                "@%wa_ready mov.u32 %wa_after, %clock;\n{}"
                "sub.u32 %wa_after, %wa_after, %wa_before; mov.b64 %wa_sum, {{%wa_after, {}}};\n"
                "activemask.b32 %wa_word; mov.u32 %wa_axis, %lanemask_lt; and.b32 %wa_word, %wa_word, "
                "%wa_axis;\n"
                "setp.eq.u32 %wa_ready, %wa_word, 0; setp.lt.and.u64 %wa_ready, %wa_block, {}, %wa_ready;\n"
                "ld.const.u64 %wa_at, [{}]; mad.lo.u64 %wa_at, %wa_warp, {}, %wa_at;\n"
                "@%wa_ready red.global.add.u64 [%wa_at+{}], %wa_sum;\n",
                placeInLaunch(launch), 1U << (kRequestShift - 32), blocks, kOutputSymbol, 8 * loads.size(),
                8 * (load - loads.begin()));
            rewriter.replace(statement, underGuardOf(statement, text));
        }
    }
    return placement.probedPass(rewriter.text(), 8 * blocks * launch.warpsPerBlock() * loads.size());
}

Latencies readLatencies(const Launch& launch, const std::vector<std::uint32_t>& loads,
                        const PassResult& result) {
    Latencies latencies{loads, firstBlocks(latencyBlocks(launch, loads.size()))};
    latencies.cycles.resize(latencies.blocks.size() * launch.warpsPerBlock() * loads.size());
    for (std::size_t i = 0; i < latencies.cycles.size(); ++i) {
        const auto record = itemOf<std::uint64_t>(result.output, i);
        if (const std::uint64_t requests = record >> kRequestShift; requests != 0)
            latencies.cycles[i] =
                static_cast<std::uint32_t>((record - (requests << kRequestShift)) / requests);
    }
    return latencies;
}

} // namespace wa
