#include "app/command/claims.h"

#include "app/command/report.h"
#include "gpu/analysis/cost.h"
#include "gpu/launch/arithmetic.h"
#include "gpu/launch/error.h"
#include "gpu/launch/limits.h"
#include "widgets/diagram/selection.h"

#include <QRegularExpression>
#include <fmt/core.h>

#include <algorithm>

namespace wa {
namespace {

/// All that a claim can name, by name.
using Quantities = std::map<std::string, double>;

template <class Number>
void put(Quantities& quantities, const std::string& name, Number value) {
    quantities[name] += static_cast<double>(value);
}

void putDim(Quantities& quantities, const std::string& name, const Dim3& dim) {
    for (int axis = 0; axis < 3; ++axis)
        put(quantities, fmt::format("{}.{}", name, "xyz"[axis]), dim[axis]);
}

void putCounts(Quantities& quantities, const std::string& name, const Counts& counts) {
    put(quantities, name + ".requests", counts.requests);
    put(quantities, name + ".cost", counts.cost);
    put(quantities, name + ".ideal", counts.ideal);
    put(quantities, name + ".lanes", counts.lanes);
}

void putLaunch(Quantities& quantities, const Result& result) {
    const Launch& launch = *result.launch();
    putDim(quantities, "grid", launch.grid);
    putDim(quantities, "block", launch.block);
    put(quantities, "threads", launch.threads());
    put(quantities, "blocks", launch.blocks());
    put(quantities, "block-threads", launch.threadsPerBlock());
    put(quantities, "warps", launch.warpsPerBlock());
    put(quantities, "last-warp-lanes", launch.lastWarpLanes());
    for (const auto& setting : result.prepared.settings) {
        bool isNumber = false;
        const double value = QString::fromStdString(setting.value).toDouble(&isNumber);
        if (isNumber && !setting.buffer)
            put(quantities, "value." + setting.name, value);
    }
    for (const auto& buffer : result.job()->buffers)
        if (buffer.sized() && !buffer.pointsTo)
            put(quantities, "size." + buffer.name, buffer.elements());
}

void putPrediction(Quantities& quantities, const Prediction& prediction, const Launch& launch) {
    quantities.insert({{"errors", 0}, {"warnings", 0}, {"divergent-branches", 0}});
    for (const auto& finding : prediction.findings) {
        put(quantities, fmt::format("{}s", nameOf(finding.severity)), 1);
        double& count = quantities[fmt::format("finding.{}", nameOf(finding.kind))];
        const bool worstRequest =
            finding.kind == FindingKind::Uncoalesced || finding.kind == FindingKind::BankConflict;
        count = worstRequest ? std::max(count, static_cast<double>(finding.count))
                             : count + static_cast<double>(finding.count);
    }
    if (!prediction.complete)
        return;
    for (const auto [space, kind] : kAccessClasses)
        putCounts(quantities,
                  space == Space::Global ? nameOf(kind) : fmt::format("{}-{}", nameOf(space), nameOf(kind)),
                  prediction.total(space, kind));
    for (const auto& branch : prediction.branches)
        put(quantities, "divergent-branches", branch.divergent);
    std::uint64_t idle = launch.threads();
    for (std::uint64_t block = 0; block < launch.blocks(); ++block)
        for (std::uint32_t warp = 0; warp < launch.warpsPerBlock(); ++warp)
            idle -= laneCount(prediction.footprint->activeLanes({block, warp}).value_or(0));
    put(quantities, "idle-threads", idle);
}

void putSelection(Quantities& quantities, ResultPtr result, Selection selection) {
    const Launch& launch = *result->launch();
    if (selection.finding && !result->finding(selection.finding))
        throw InputError("it selects a finding that is not there");
    if (selection.finding && !selection.warp)
        selection = selectFinding(*result, *selection.finding);
    if (selection.access && !result->access(selection.access))
        throw InputError("it selects an access that is not there");
    if (const Access* access = result->access(selection.access)) {
        putCounts(quantities, "access", access->counts);
        put(quantities, "access.line", access->line);
    }
    if (!selection.warp)
        return;
    if (selection.warp->block >= launch.blocks() || selection.warp->warp >= launch.warpsPerBlock())
        throw InputError("it selects a warp that is not there");
    put(quantities, "warp", selection.warp->warp);
    if (const auto thread = selection.thread()) {
        put(quantities, "lane", thread->lane());
        put(quantities, "thread.id", thread->tid);
        putDim(quantities, "thread", launch.block.position(thread->tid));
    }
    if (!selection.access)
        return;
    result = withDetail(result, {.traces = {selection.warp->block}});
    const Step* step = selectedStep(*result, selection);
    if (!step)
        throw InputError("the warp that it selects never makes that request");
    putCounts(quantities, "request", {1, step->cost, step->ideal, laneCount(step->lanes)});
    put(quantities, "request.bytes", step->bytes);
}

Quantities quantitiesOf(const Stage& stage, Analyser& analyser) {
    Result result = analyser.prepare(stage.input);
    analyser.predict(result, {.footprint = true});
    Quantities quantities{{"warp-size", kWarpSize},
                          {"sector-bytes", kSectorBytes},
                          {"banks", kBanks},
                          {"max-block-threads", kMaxThreadsPerBlock}};
    putLaunch(quantities, result);
    putPrediction(quantities, *result.prediction, *result.launch());
    putSelection(quantities, std::make_shared<const Result>(std::move(result)), stage.state.selection);
    return quantities;
}

/// A name, "stepN." and a name, or a number.
double valueOf(const QString& word, std::span<const Quantities> steps, std::size_t step) {
    static const QRegularExpression kOtherStep(R"(\Astep(\d+)\.(.+))");
    bool isNumber = false;
    if (const double number = word.toDouble(&isNumber); isNumber)
        return number;
    const auto other = kOtherStep.match(word);
    if (other.hasMatch())
        step = wholeNumber(other.captured(1).toStdString(), 1, steps.size()) - 1;
    const auto found = steps[step].find((other.hasMatch() ? other.captured(2) : word).toStdString());
    if (found == steps[step].end())
        throw InputError(fmt::format("there is no quantity '{}' here", word.toStdString()));
    return found->second;
}

/// Values with + - * or / between them, all set off by spaces, are worked out from left to right.
double evaluate(const std::string& quantity, std::span<const Quantities> steps, std::size_t step) {
    constexpr std::array<std::string_view, 4> kOperators{"+", "-", "*", "/"};
    const QStringList words = QString::fromStdString(quantity).split(' ');
    if (words.size() == 1 && !words[0].isEmpty() && !words[0][0].isLetter())
        throw InputError(fmt::format("'{}' names nothing to check", quantity));
    double value = valueOf(words[0], steps, step);
    for (qsizetype at = 1; at < words.size(); at += 2) {
        const auto operation = choose(words[at].toStdString(), kOperators);
        const double operand = valueOf(words.value(at + 1), steps, step);
        value = std::array{value + operand, value - operand, value * operand, value / operand}[operation];
    }
    return value;
}

Words uncheckedNumbers(const std::string& text) {
    // Code, claims and "2D" are passed over.
    static const QRegularExpression kNumber(R"(`[^`]*`|\{[^{}|]+\|[^{}]+\}|\b[123]D\b|\b(\d+))");
    Words numbers;
    const auto subject = QString::fromStdString(text);
    for (const auto& match : kNumber.globalMatch(subject))
        if (match.hasCaptured(1))
            numbers.push_back(match.captured(1).toStdString());
    return numbers;
}

} // namespace

LessonVerdict verifyLesson(const Scene& lesson, Analyser& analyser) {
    LessonVerdict verdict;
    const auto attempt = [&](std::size_t step, const std::function<void()>& work) {
        try {
            work();
        } catch (const InputError& error) {
            verdict.faults.push_back(fmt::format("step {}: {}", step + 1, error.what()));
        }
    };
    std::vector<Quantities> steps(lesson.steps.size());
    for (std::size_t step = 0; step < steps.size(); ++step)
        attempt(step, [&] { steps[step] = quantitiesOf(lesson.steps[step].stage, analyser); });

    for (std::size_t step = 0; step < steps.size(); ++step) {
        const std::string& text = lesson.steps[step].text;
        for (const auto& number : uncheckedNumbers(text))
            verdict.faults.push_back(
                fmt::format("step {0}: nothing checks the {1}. Write {{{1}|QUANTITY}}", step + 1, number));
        for (const auto& claim : claimsOf(text)) {
            ++verdict.claims;
            attempt(step, [&] {
                const double value = evaluate(claim.quantity, steps, step);
                if (QString::fromStdString(claim.shown).remove(',').toStdString() != fmt::format("{}", value))
                    throw InputError(
                        fmt::format("it says {}, but {} is {}", claim.shown, claim.quantity, value));
            });
        }
    }
    for (const auto& number : uncheckedNumbers(readable(lesson.tryThis)))
        verdict.faults.push_back(
            fmt::format("try-this: nothing checks the {}. Put what is to be typed in backticks", number));
    return verdict;
}

} // namespace wa
