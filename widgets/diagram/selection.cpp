#include "widgets/diagram/selection.h"

#include "gpu/launch/arithmetic.h"

#include <algorithm>

namespace wa {
namespace {

bool exists(const Result& result, WarpId warp) {
    const Launch* launch = result.launch();
    return launch && warp.block < launch->blocks() && warp.warp < launch->warpsPerBlock();
}

bool touches(const Result& result, const Step& step, const Selection& selection) {
    const Buffer* buffer = result.buffer(selection.element->buffer);
    for (const unsigned lane : Lanes{step.lanes}) {
        if (!buffer || step.buffer[lane] != selection.element->buffer ||
            selection.lane.value_or(lane) != lane)
            continue;
        if (buffer->elementAt(step.offset[lane]) <= selection.element->element &&
            selection.element->element <= buffer->elementAt(step.offset[lane] + step.bytes - 1))
            return true;
    }
    return false;
}

} // namespace

Selection defaultSelection(const Result& result) {
    if (!result.launch())
        return {};
    const Selection first{.warp = WarpId{}};
    if (!result.prediction)
        return first;
    if (const Finding* finding = result.finding(0);
        finding && finding->severity == Severity::Error && finding->thread)
        return selectFinding(result, 0);
    const auto& accesses = result.prediction->accesses;
    const auto worst = std::ranges::max_element(accesses, {}, [](const Access& access) {
        return double(access.worstCost) / std::max(access.worstIdeal, 1U);
    });
    return worst == accesses.end() ? first : selectAccess(result, AccessId(worst - accesses.begin()));
}

Selection validSelection(const Result& result, Selection selection) {
    if (!result.access(selection.access)) {
        selection.access.reset();
        selection.pass = 0;
    }
    if (!result.finding(selection.finding))
        selection.finding.reset();
    if (selection.element && !result.buffer(selection.element->buffer))
        selection.element.reset();
    if (!selection.warp || !exists(result, *selection.warp)) {
        // An element that no thread touched is a whole selection.
        if (!selection.warp && selection.element)
            return selection;
        Selection fresh = selection.finding  ? selectFinding(result, *selection.finding)
                          : selection.access ? selectAccess(result, *selection.access)
                                             : defaultSelection(result);
        fresh.pass = selection.pass;
        fresh.sweepPoint = selection.sweepPoint;
        return fresh;
    }
    if (selection.lane && (*selection.lane >= kWarpSize ||
                           !(result.launch()->lanesOf(selection.warp->warp) >> *selection.lane & 1U)))
        selection.lane.reset();
    return selection;
}

Selection selectFinding(const Result& result, std::size_t index) {
    const Finding* finding = result.finding(index);
    if (!finding)
        return {};
    Selection selection =
        finding->access ? selectAccess(result, *finding->access) : Selection{.warp = WarpId{}};
    selection.finding = index;
    if (finding->thread)
        selection.warp = finding->thread->warp();
    // A costly request is the doing of a whole warp, not of one thread and its element.
    if (finding->kind == FindingKind::Uncoalesced || finding->kind == FindingKind::BankConflict)
        return selection;
    if (finding->thread)
        selection.lane = finding->thread->lane();
    if (finding->element && result.buffer(finding->buffer))
        selection.element = ElementId{finding->buffer, *finding->element};
    return selection;
}

Selection selectAccess(const Result& result, AccessId id) {
    const Access* access = result.access(id);
    return access ? Selection{.warp = access->worstWarp, .access = id} : Selection{};
}

Selection selectThread(ThreadId thread, const Selection& current) {
    return {.warp = thread.warp(), .lane = thread.lane(), .access = current.access, .pass = current.pass};
}

Selection selectNeighbourWarp(const Launch& launch, const Selection& current, bool next) {
    WarpId warp = current.warp.value_or(WarpId{});
    const auto last = std::uint32_t(launch.warpsPerBlock() - 1);
    if (warp.warp != (next ? last : 0))
        warp.warp = next ? warp.warp + 1 : warp.warp - 1;
    else if (warp.block != (next ? launch.blocks() - 1 : 0))
        warp = next ? WarpId{warp.block + 1, 0} : WarpId{warp.block - 1, last};
    return {.warp = warp, .access = current.access, .pass = current.pass};
}

Selection selectStep(const BlockTrace& trace, std::size_t index, const Selection& current) {
    const Step& step = trace.steps.at(index);
    Selection selection{.warp = WarpId{trace.block, current.warp ? current.warp->warp : 0},
                        .lane = current.lane};
    if (step.barrier) {
        selection.barrier = index;
        return selection;
    }
    if (selection.warp->warp != step.warp)
        selection.lane.reset();
    selection.warp->warp = step.warp;
    selection.access = step.access;
    selection.pass = step.pass;
    return selection;
}

const Step* selectedStep(const Result& result, const Selection& selection) {
    const BlockTrace* trace = selection.warp ? result.trace(selection.warp->block) : nullptr;
    if (!trace)
        return nullptr;
    if (selection.barrier && *selection.barrier < trace->steps.size() &&
        trace->steps[*selection.barrier].barrier)
        return &trace->steps[*selection.barrier];
    const auto first = [&](const auto& accept) -> const Step* {
        const auto found = std::ranges::find_if(trace->steps, [&](const Step& step) {
            return !step.barrier && step.warp == selection.warp->warp &&
                   selection.access.value_or(step.access) == step.access && accept(step);
        });
        return found == trace->steps.end() ? nullptr : &*found;
    };
    if (selection.element)
        if (const Step* step = first(
                [&](const Step& s) { return s.pass >= selection.pass && touches(result, s, selection); }))
            return step;
    // A finding about cost names the worst request, which need not be the first pass.
    if (const Access* access = result.access(selection.access);
        access && selection.finding && selection.pass == 0)
        if (const Step* step = first([&](const Step& s) { return s.cost == access->worstCost; }))
            return step;
    return first([&](const Step& step) { return !selection.access || step.pass == selection.pass; });
}

std::optional<AccessId> selectedAccess(const Result& result, const Selection& selection) {
    const Step* step = selectedStep(result, selection);
    return step && !step->barrier ? step->access : selection.access;
}

std::vector<Selection> playbackSteps(const Result& result, const Selection& selection, PlaybackScope scope) {
    std::vector<Selection> steps;
    const BlockTrace* trace = selection.warp ? result.trace(selection.warp->block) : nullptr;
    for (std::size_t i = 0; trace && i < trace->steps.size(); ++i) {
        const Step& step = trace->steps[i];
        if (step.barrier || scope == PlaybackScope::Block || step.warp == selection.warp->warp)
            steps.push_back(selectStep(*trace, i, selection));
    }
    return steps;
}

} // namespace wa
