// What a user of the command line waits for: whole processes, from start to exit. Also scene files alone.
#include "app/scene/scene_file.h"
#include "gpu/record/recording.h"

#include <QCoreApplication>
#include <QProcess>
#include <QTemporaryDir>
#include <QTemporaryFile>
#include <QTextStream>
#include <benchmark/benchmark.h>

#include <random>

namespace {

void command(benchmark::State& state, const QString& arguments) {
    const QTemporaryDir folder;
    for ([[maybe_unused]] auto _ : state) {
        QProcess process;
        process.setWorkingDirectory(folder.path());
        process.start(QCoreApplication::applicationDirPath() + "/warpatlas",
                      QProcess::splitCommand(arguments));
        if (!process.waitForFinished(-1) || process.exitStatus() != QProcess::NormalExit ||
            process.exitCode() > 1) {
            state.SkipWithError(process.readAllStandardError().constData());
            break;
        }
    }
}

/// A whole program of 5,000 lines, whose launch and sizes are found in its host code.
void checkProgram(benchmark::State& state, int blocks) {
    QTemporaryFile file;
    file.open();
    QTextStream text(&file);
    text << "#include <iostream>\n__global__ void twice(float* a) { a[blockIdx.x * 256 + threadIdx.x] *= 2; "
            "}\n";
    for (int line = 0; line < 5000; ++line)
        text << QString("void host%1(int a) { std::cout << a * %1; }\n").arg(line);
    text << QString("int main() { int n = %1 * 256; float* a; cudaMalloc(&a, n * 4); twice<<<n / 256, "
                    "256>>>(a); }")
                .arg(blocks)
         << Qt::endl;
    command(state, QString("check --json \"%1\"").arg(file.fileName()));
}

/// The recording of a million threads is abridged, so its timeline is made up again for every warp.
wa::Scene withWholeTimeline() {
    wa::Scene scene = wa::openScene("data/recordings/million.warpatlas");
    wa::Recording recording = *scene.recordings.at(0);
    wa::Timeline& timeline = recording.timeline;
    timeline.blocks.resize(recording.launch.blocks());
    std::iota(timeline.blocks.begin(), timeline.blocks.end(), 0);
    std::mt19937 random(1);
    const std::size_t known = timeline.warps.size();
    while (timeline.warps.size() < timeline.blocks.size() * recording.launch.warpsPerBlock())
        timeline.warps.push_back(timeline.warps[random() % known]);
    scene.recordings = {std::make_shared<const wa::Recording>(std::move(recording))};
    return scene;
}

void formatScene(benchmark::State& state) {
    const wa::Scene scene = withWholeTimeline();
    for ([[maybe_unused]] auto _ : state)
        benchmark::DoNotOptimize(wa::formatScene(scene, ""));
}

void parseScene(benchmark::State& state) {
    const std::string text = wa::formatScene(withWholeTimeline(), "");
    for ([[maybe_unused]] auto _ : state)
        benchmark::DoNotOptimize(wa::parseScene(text, ""));
}

} // namespace

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    const QCoreApplication application(argc, argv);
    const auto add = [](const QString& name, auto function, auto... arguments) {
        benchmark::RegisterBenchmark(qPrintable(name), function, arguments...)
            ->UseRealTime()
            ->Unit(benchmark::kMillisecond);
    };
    add("command/lessons", command, QString("lessons"));
    add("command/check/kernel", command, QString("check --lesson matmul-tiled"));
    for (const auto& [size, grid] : {std::pair{"small", "2,8"}, {"million", "32,128"}}) {
        const QString input = QString(" --index \"y * gridDim.x * 32 + x\" --block 32,8 --grid ") + grid;
        for (const QString action :
             {"check --json", "render -o a.svg", "render -o a.png", "render -o a.pdf", "render -o a.gif",
              "render --compare \"--block 16,16\" -o a.svg", "sweep", "export --what accesses",
              "export --what trace", "save -o a.warpatlas"})
            add(QString("command/%1/%2").arg(action, size), command, action + input);
    }
    for (const auto& [size, name] : {std::pair{"small", "block-17x17"}, {"million", "million"}})
        for (const QString action : {"check --json", "export --what timeline", "save -o a.warpatlas"})
            add(QString("recording/%1/%2").arg(action, size), command,
                QString("%1 \"%2/data/recordings/%3.warpatlas\"").arg(action, QDir::currentPath(), name));
    for (const auto& [size, blocks] : {std::pair{"small", 16}, {"million", 4096}})
        add(QString("program/check/") + size, checkProgram, blocks);
    add("recording/format unabridged/million", formatScene);
    add("recording/parse unabridged/million", parseScene);
    benchmark::RunSpecifiedBenchmarks();
}
