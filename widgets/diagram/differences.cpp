#include "widgets/diagram/differences.h"

#include "gpu/record/comparison.h"
#include "gpu/record/timing.h"
#include "widgets/diagram/wording.h"

#include <algorithm>
#include <set>

namespace wa {
namespace {

const QString kAbsent = QStringLiteral("–");

void setChange(Difference& row, double before, double after, const char* less, const char* more) {
    if (before == after)
        return;
    const bool better = after < before;
    row.tone = better ? Tone::Good : Tone::Warning;
    const double ratio = std::max(before, after) / std::min(before, after);
    if (before == 0 || after == 0)
        row.change = better ? "gone" : "new";
    else if (ratio >= 1.5)
        row.change = QString::number(ratio, 'g', ratio < 100 ? 2 : int(std::log10(ratio)) + 1) + "× " +
                     (better ? less : more);
    else if (const int percent = qRound(100 * std::abs(after - before) / before); percent > 0)
        row.change = QString("%1% %2").arg(percent).arg(better ? less : more);
    else
        row.change = QString("under 1% ") + (better ? less : more);
}

void addCount(std::vector<Difference>& rows, const QString& what, const Result& a, const Result& b,
              const std::function<std::uint64_t(const Prediction&)>& count) {
    const std::uint64_t before = a.prediction ? count(*a.prediction) : 0,
                        after = b.prediction ? count(*b.prediction) : 0;
    if (before == 0 && after == 0)
        return;
    const auto whole = [](const Result& result) { return result.prediction && result.prediction->complete; };
    const auto text = [&](const Result& result, std::uint64_t value) {
        return !result.prediction ? kAbsent : grouped(value) + (whole(result) ? "" : " (partial)");
    };
    rows.push_back({what, text(a, before), text(b, after)});
    if (whole(a) && whole(b))
        setChange(rows.back(), double(before), double(after), "fewer", "more");
}

void addTime(std::vector<Difference>& rows, const Result& a, const Result& b) {
    const auto timingOf = [](const Result& result) {
        return result.comparison && result.prediction
                   ? reportTiming(*result.comparison->recording, *result.prediction)
                   : std::nullopt;
    };
    const std::optional<TimingReport> before = timingOf(a), after = timingOf(b);
    if (!before && !after)
        return;
    const auto text = [](const std::optional<TimingReport>& report) {
        return report ? qt(formatMicroseconds(report->time.median)) : "not measured";
    };
    Difference& row = rows.emplace_back(Difference{"Kernel time, measured", text(before), text(after)});
    if (!before || !after)
        return;
    const Recording &first = *a.comparison->recording, &second = *b.comparison->recording;
    if (first.device.name != second.device.name)
        row.change = "on different GPUs";
    else if (first.build != second.build || before->time.coldCaches != after->time.coldCaches)
        row.change = first.build != second.build ? "of different builds" : "warm against cold caches";
    else if (before->tooShort && after->tooShort)
        row.change = "too short to compare";
    else if (before->time.low <= after->time.high && after->time.low <= before->time.high)
        row.change = "within the spread";
    else
        setChange(row, before->time.median, after->time.median, "shorter", "longer");
}

} // namespace

std::vector<Difference> differences(const Result& before, const Result& after) {
    std::vector<Difference> rows;
    for (const Space space : {Space::Global, Space::Shared, Space::Constant}) {
        for (const AccessKind kind : {AccessKind::Load, AccessKind::Store, AccessKind::Atomic}) {
            const QString name = capitalised(nameOf(space)) + ' ' + nameOf(kind);
            addCount(rows, name + " requests", before, after,
                     [&](const Prediction& p) { return p.total(space, kind).requests; });
            addCount(rows, name + ' ' + costUnit(space), before, after,
                     [&](const Prediction& p) { return p.total(space, kind).cost; });
        }
    }
    std::set<FindingKind> kinds;
    for (const Result* result : {&before, &after})
        for (std::size_t i = 0; const Finding* finding = result->finding(i); ++i)
            kinds.insert(finding->kind);
    for (const FindingKind kind : kinds)
        addCount(rows, QString("Findings: ") + nameOf(kind), before, after, [&](const Prediction& p) {
            return std::uint64_t(std::ranges::count(p.findings, kind, &Finding::kind));
        });
    addTime(rows, before, after);
    return rows;
}

} // namespace wa
