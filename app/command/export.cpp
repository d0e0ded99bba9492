#include "app/command/commands.h"
#include "app/command/json_report.h"
#include "app/command/picture.h"
#include "app/command/scene_options.h"
#include "gpu/launch/error.h"
#include "widgets/figure/text_export.h"
#include "widgets/figure/write_file.h"

namespace wa {
namespace {

enum class Export : std::uint8_t { Accesses, Trace, Finding, Timeline };
constexpr std::array<std::string_view, 4> kExportNames{"accesses", "trace", "finding", "timeline"};

void writeOutput(const CommandLine& line, std::string_view bytes) {
    writeFile(line.has("o") ? line.required("o") : "-", bytes);
}

QByteArray exported(Export what, const ResultPtr& result, Selection selection) {
    switch (what) {
    case Export::Accesses: return accessTableCsv(*result);
    case Export::Timeline: return timelineJson(*result);
    case Export::Finding:
        if (!result->finding(selection.finding.value_or(0)))
            throw InputError("There is no finding to export.");
        return findingMarkdown(*result, selection.finding.value_or(0)).toUtf8();
    case Export::Trace: break;
    }
    selection.warp = selection.warp.value_or(WarpId{});
    selection.lane = selection.lane.value_or(0);
    if (selection.thread()->tid >= result->launch()->threadsPerBlock())
        throw InputError("--select-lane: that lane of the last warp holds no thread.");
    return threadTraceCsv(result, *selection.thread());
}

QByteArray sweepCsv(const std::string& varied, std::span<const SweepPoint> points) {
    QByteArray csv =
        csvRow({QString::fromStdString(varied), "threads", "sectors", "ideal_sectors", "wavefronts",
                "ideal_wavefronts", "time_us", "time_low_us", "time_high_us", "problem"});
    for (const auto& point : points) {
        QStringList row{QString::fromStdString(point.label), QString::number(point.launch.threads())};
        for (const auto count : {point.sectors, point.idealSectors, point.wavefronts, point.idealWavefronts})
            row << (point.predicted ? QString::number(count) : QString());
        for (const auto figure : {&KernelTime::median, &KernelTime::low, &KernelTime::high})
            row << (point.time ? QString::number(*point.time.*figure, 'f', 2) : QString());
        csv += csvRow(row << QString::fromStdString(point.problem));
    }
    return csv;
}

} // namespace

int runExport(const CommandLine& line) {
    line.required("what");
    const auto what = static_cast<Export>(*line.choice("what", kExportNames));
    const Scene scene = openInput(line);
    Analyser analyser(line);
    const Figure::Side side = makePicture(line, analyser, scene, chosenStage(line, scene)).side;
    writeOutput(line, exported(what, side.result, side.state.selection).toStdString());
    return exitStatusOf(*side.result);
}

int runSweep(const CommandLine& line) {
    const Scene scene = openInput(line);
    Analyser analyser(line);
    // Preparing it first reports a fault in the code at its line.
    const Input input = analyser.prepare(withOptions(line, chosenStage(line, scene)).input).input;
    const Sweep sweep = makeSweep(line, analyser, input);
    const std::string varied = sweep.name.empty() ? "block" : sweep.name;
    if (line.has("json") || line.text("o").ends_with(".json"))
        writeOutput(line, sweepJson(varied, *sweep.points, analyser.gpu() ? analyser.device().name : ""));
    else
        writeOutput(line, sweepCsv(varied, *sweep.points).toStdString());
    return kExitClean;
}

} // namespace wa
