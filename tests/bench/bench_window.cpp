// Times the real window, from a key press to the painted picture. Every benchmark also reports busiest_ms:
// the longest that the window's thread spent on one event. Set QT_QPA_PLATFORM=offscreen where there is no
// display.
#include "app/scene/scene_file.h"
#include "tests/window/driver.h"
#include "widgets/panel/diagram_view.h"
#include "widgets/panel/values_panel.h"

#include <QApplication>
#include <QKeyEvent>
#include <QProcess>
#include <QTest>
#include <benchmark/benchmark.h>

#include <cstdio>

namespace wa {
namespace {

class TimedApplication final : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        if (QThread::currentThread() != thread() || m_inside)
            return QApplication::notify(receiver, event);
        QElapsedTimer timer;
        timer.start();
        m_inside = true;
        const bool handled = QApplication::notify(receiver, event);
        m_inside = false;
        longestNanoseconds = std::max(longestNanoseconds, timer.nsecsElapsed());
        return handled;
    }

    qint64 longestNanoseconds = 0;

private:
    bool m_inside = false;
};

constexpr const char* kTranspose = R"(__global__ void transpose(float* out, const float* in, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        out[x * n + y] = in[y * n + x] + 0;
})";

constexpr const char *kSmallRecording = "data/recordings/block-17x17.warpatlas",
                     *kMillionRecording = "data/recordings/million.warpatlas";

/// `side` by `side` threads.
Scene squareScene(bool kernel, std::int64_t side) {
    Scene scene = kernel ? codeScene(kTranspose, "1", "32,8") : expressionScene("y * n + x", "1", "32,8");
    scene.input.grid = {};
    scene.input.cover = {"n", "n"};
    scene.input.values["n"] = std::to_string(side);
    for (const char* name : {"data", "in", "out"})
        scene.input.buffers[name].shape = "n x n";
    return scene;
}

void paintNow() {
    QCoreApplication::sendPostedEvents();
}

void awaitPicture(Driver& driver) {
    Driver::await([&] { return driver.workbench().analysis().finished(); });
    paintNow();
}

/// `act` gets the number of the iteration.
void measure(benchmark::State& state, const Scene& scene, const std::function<void(Driver&, int)>& act) {
    auto& application = static_cast<TimedApplication&>(*QCoreApplication::instance());
    Driver driver(scene);
    driver.window().resize(1920, 1080);
    driver.settle();
    application.longestNanoseconds = 0;
    int iteration = 0;
    for ([[maybe_unused]] const auto each : state)
        act(driver, iteration++);
    state.counters["busiest_ms"] = static_cast<double>(application.longestNanoseconds) / 1e6;
}

void startToFirstPicture(benchmark::State& state) {
    for ([[maybe_unused]] const auto each : state) {
        QProcess program;
        program.start(QCoreApplication::applicationFilePath(), {"--first-picture"});
        if (!program.waitForReadyRead())
            state.SkipWithError("No picture came.");
        state.PauseTiming();
        program.waitForFinished();
        state.ResumeTiming();
    }
}

void changedDimension(benchmark::State& state, bool kernel) {
    measure(state, squareScene(kernel, state.range(0)), [](Driver& driver, int iteration) {
        driver.type("Block y", iteration % 2 == 0 ? "4" : "8");
        awaitPicture(driver);
    });
}

void codeEdit(benchmark::State& state, bool kernel) {
    measure(state, squareScene(kernel, state.range(0)), [kernel](Driver& driver, int iteration) {
        // Never the same text twice, so that no compilation is remembered.
        const QString code = kernel ? QString(kTranspose).replace("+ 0", QString("+ %1").arg(iteration + 1))
                                    : QString("y * n + x + 0 * %1").arg(iteration);
        driver.paste(code);
        awaitPicture(driver);
    });
}

/// Any kernel on a million threads. EDIT marks where a number is typed.
Scene millionScene(QString code, int edit) {
    return codeScene(code.replace("EDIT", QString::number(edit)).toStdString(), "4096", "256");
}

void editWithGroups(benchmark::State& state) {
    const QString code = R"(#include <cooperative_groups.h>
__global__ void shift(float* a) {
    auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = tile.shfl_xor(a[i], 1) + EDIT;
})";
    measure(state, millionScene(code, 1), [&](Driver& driver, int iteration) {
        driver.paste(QString::fromStdString(millionScene(code, iteration + 2).input.code));
        awaitPicture(driver);
    });
}

void changedValue(benchmark::State& state, const char* expression) {
    Scene scene = expressionScene(expression, "4096", "256");
    scene.input.values["n"] = "0";
    measure(state, scene, [](Driver& driver, int iteration) {
        driver.typeInCell("n", ValuesPanel::Value, QString::number(iteration + 1));
        awaitPicture(driver);
    });
}

/// From a move of the view to the picture of the blocks in it, while a far longer launch runs.
void panWhileSimulating(benchmark::State& state) {
    measure(state, expressionScene("x & 1023", "1", "256"), [](Driver& driver, int iteration) {
        DiagramView& threads = driver.view(View::Threads);
        if (iteration == 0)
            driver.type("Grid x", "100000000");
        Driver::await([&] { return !driver.result().stale; });
        const std::uint64_t block = 90'000'000 - 1'000'000 * static_cast<std::uint64_t>(iteration);
        driver.model().select({.warp = WarpId{block, 0}});
        threads.zoomToSelection();
        Driver::await(
            [&] { return driver.result().prediction->blocksRun.positionOf(block + 1).has_value(); });
        paintNow();
    });
}

void openProgram(benchmark::State& state) {
    QString program = kTranspose;
    for (int line = 0; line < state.range(0); ++line)
        program += QString("\nstatic int host%1(int a) { return a * %1; } /* not device code */").arg(line);
    program += "\nint main() { float *a, *b; transpose<<<dim3(8, 32), dim3(32, 8)>>>(a, b, 256); }\n";
    measure(state, squareScene(false, 32), [&](Driver& driver, int iteration) {
        Scene scene;
        scene.input = {.form = Input::Form::Code,
                       .code = QString(program).replace("+ 0", QString("+ %1").arg(iteration)).toStdString()};
        driver.window().files().adopt(scene, {}, {});
        awaitPicture(driver);
    });
}

void hover(benchmark::State& state) {
    measure(state, squareScene(true, state.range(0)), [](Driver& driver, int iteration) {
        DiagramView& threads = driver.view(View::Threads);
        Driver::pointAt(threads, threads.rect().center() + QPoint(iteration * 7 % 100, iteration * 13 % 100));
        paintNow();
    });
}

/// One frame of a view that has the window to itself.
void panAndZoom(benchmark::State& state, View view) {
    Scene scene = squareScene(true, state.range(0));
    scene.view = view;
    measure(state, scene, [view](Driver& driver, int iteration) {
        DiagramView& shown = driver.view(view);
        const QPoint middle = shown.rect().center();
        // In from the whole grid to single cells, and out again.
        QNativeGestureEvent pinch(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(), 2, middle,
                                  middle, middle, iteration % 60 < 30 ? 0.22 : -0.22, {});
        QCoreApplication::sendEvent(&shown, &pinch);
        QKeyEvent pan(QEvent::KeyPress, iteration % 2 == 0 ? Qt::Key_Left : Qt::Key_Right, Qt::ShiftModifier);
        QCoreApplication::sendEvent(&shown, &pan);
        QCoreApplication::processEvents();
    });
}

void stepBackAndForward(benchmark::State& state) {
    Scene scene = codeScene(
        "int t = blockIdx.x * 256 + threadIdx.x;\nfor (int i = 0; i < 100; ++i) out[t] += in[i + t];", "1",
        "256");
    scene.input.grid[0] = std::to_string(state.range(0) * state.range(0) / 256);
    measure(state, scene, [](Driver& driver, int iteration) {
        driver.press(iteration % 2 == 0 ? "F10" : "F7");
        paintNow();
    });
}

/// From the key to the file on disk, with the dialogs answered at once.
void exportFile(benchmark::State& state, const char* keys, const QString& name) {
    const QTemporaryDir folder;
    measure(state, squareScene(true, state.range(0)), [&](Driver& driver, int iteration) {
        const QString path = folder.filePath(QString::number(iteration) + name);
        driver.model().select({.warp = WarpId{1, 0}, .lane = 5});
        if (name.endsWith(".csv"))
            driver.answer({Driver::withFile(path)});
        else
            driver.answer({Driver::withButton("OK"), Driver::withFile(path)});
        driver.press(keys);
        Driver::await([&] { return QFile::exists(path); });
    });
}

/// Until the recording lies over the picture.
void openRecording(benchmark::State& state, const QString& path) {
    measure(state, squareScene(false, 32), [&](Driver& driver, int /*iteration*/) {
        driver.window().files().open(path);
        Driver::await([&] { return driver.result().comparison != nullptr; });
        paintNow();
        state.PauseTiming();
        driver.window().files().adopt(squareScene(false, 32), {}, {});
        driver.settle();
        state.ResumeTiming();
    });
}

void exportTimeline(benchmark::State& state, const QString& scene) {
    const QTemporaryDir folder;
    measure(state, openScene(scene.toStdString()), [&](Driver& driver, int iteration) {
        const QString path = folder.filePath(QString("%1.json").arg(iteration));
        driver.answer({Driver::withFile(path)});
        driver.press("Ctrl+K, T");
        Driver::await([&] { return QFile::exists(path); });
    });
}

void saveRecording(benchmark::State& state, const QString& path) {
    const QTemporaryDir folder;
    measure(state, openScene(path.toStdString()), [&](Driver& driver, int /*iteration*/) {
        bool saved = false;
        driver.window().files().saveAs(folder.filePath("a.warpatlas"), [&] { saved = true; });
        Driver::await([&] { return saved; });
    });
}

void pinAndCompare(benchmark::State& state) {
    measure(state, squareScene(true, state.range(0)), [](Driver& driver, int /*iteration*/) {
        driver.press("Ctrl+D");
        paintNow();
    });
}

void sweepBlockShapes(benchmark::State& state) {
    measure(state, squareScene(true, state.range(0)), [](Driver& driver, int /*iteration*/) {
        driver.press("Ctrl+F5");
        driver.settle();
    });
}

/// The next picture can only come once the cancelled launch has let go of its thread.
void cancel(benchmark::State& state, bool thenEdit) {
    measure(state, expressionScene("x & 1023", "1", "1024"), [&](Driver& driver, int /*iteration*/) {
        state.PauseTiming();
        driver.type("Grid x", "100000000");
        Driver::await([&] { return !driver.result().stale; });
        QTest::qWait(200);
        state.ResumeTiming();
        driver.press("Ctrl+.");
        paintNow();
        if (!thenEdit)
            state.PauseTiming();
        driver.type("Grid x", "1");
        awaitPicture(driver);
        if (!thenEdit)
            state.ResumeTiming();
    });
}

/// Opens something heavy and looks at every view and page of it. Only busiest_ms means much.
void strain(benchmark::State& state, const QString& code, const char* grid, const char* block) {
    measure(state, squareScene(false, 32), [&](Driver& driver, int /*iteration*/) {
        driver.window().files().adopt(codeScene(code.toStdString(), grid, block), {}, {});
        driver.settle();
        for (const char* keys : {"Ctrl+%1", "Alt+%1"}) {
            for (int number = 7; number > 0; --number) {
                driver.press(QString(keys).arg(number));
                driver.settle();
            }
        }
        for (const char* keys : {"F10", "F7", "F8", "Ctrl+9", "Ctrl+0", "Ctrl+D", "Ctrl+Shift+I"}) {
            driver.press(keys);
            driver.settle();
        }
    });
}

/// A kernel of `count` lines, in which %1 is the line's number.
QString kernelOf(const QString& line, int count) {
    QString code = "__global__ void k(volatile float* a, int n) {\nsize_t i = blockIdx.x * "
                   "(size_t)blockDim.x + threadIdx.x;\n";
    for (int number = 0; number < count; ++number)
        code += QString(line).replace("%1", QString::number(number)) + '\n';
    return code + '}';
}

void once(benchmark::internal::Benchmark* benchmark) {
    benchmark->Unit(benchmark::kMillisecond)->UseRealTime()->Iterations(1);
}

void usual(benchmark::internal::Benchmark* benchmark) {
    benchmark->Unit(benchmark::kMillisecond)->UseRealTime()->MeasureProcessCPUTime();
}

void smallAndLarge(benchmark::internal::Benchmark* benchmark) {
    benchmark->Apply(usual)->ArgName("side")->Arg(64)->Arg(1024);
}

BENCHMARK(startToFirstPicture)->Apply(usual)->Iterations(5);
BENCHMARK_CAPTURE(changedDimension, expression, false)->Apply(smallAndLarge)->Iterations(20);
BENCHMARK_CAPTURE(changedDimension, transpose, true)->Apply(smallAndLarge)->Iterations(20);
BENCHMARK_CAPTURE(codeEdit, expression, false)->Apply(smallAndLarge)->Iterations(10);
BENCHMARK_CAPTURE(codeEdit, transpose, true)->Apply(smallAndLarge)->Iterations(10);
BENCHMARK(editWithGroups)->Apply(usual)->Iterations(10);
BENCHMARK_CAPTURE(changedValue, offset, "x + n")->Apply(usual)->Iterations(20);
BENCHMARK_CAPTURE(changedValue, stride32, "x * 32 + n")->Apply(usual)->Iterations(20);
BENCHMARK_CAPTURE(changedValue, stride1024, "x * 1024 + n")->Apply(usual)->Iterations(20);
BENCHMARK_CAPTURE(changedValue, hash, "((x + n) * 2654435761u ^ x >> 3) * 2246822519u >> 12")
    ->Apply(usual)
    ->Iterations(20);
BENCHMARK(openProgram)->Apply(usual)->ArgName("lines")->Arg(100)->Arg(5000)->Iterations(5);
BENCHMARK(hover)->Apply(smallAndLarge)->Iterations(60);
BENCHMARK_CAPTURE(panAndZoom, threads, View::Threads)->Apply(smallAndLarge)->Arg(4096)->Iterations(120);
BENCHMARK_CAPTURE(panAndZoom, memory, View::Memory)->Apply(smallAndLarge)->Arg(4096)->Iterations(120);
BENCHMARK(stepBackAndForward)->Apply(smallAndLarge)->Iterations(40);
BENCHMARK_CAPTURE(exportFile, svg, "Ctrl+Shift+E", ".svg")->Apply(smallAndLarge)->Iterations(3);
BENCHMARK_CAPTURE(exportFile, pdf, "Ctrl+Shift+E", ".pdf")->Apply(smallAndLarge)->Iterations(3);
BENCHMARK_CAPTURE(exportFile, png, "Ctrl+Shift+E", ".png")->Apply(smallAndLarge)->Iterations(3);
BENCHMARK_CAPTURE(exportFile, gif, "Ctrl+K, P", ".gif")->Apply(smallAndLarge)->Iterations(3);
BENCHMARK_CAPTURE(exportFile, accesses, "Ctrl+K, A", ".csv")->Apply(smallAndLarge)->Iterations(3);
BENCHMARK_CAPTURE(exportFile, trace, "Ctrl+K, R", ".csv")->Apply(smallAndLarge)->Iterations(3);
BENCHMARK_CAPTURE(exportTimeline, small, kSmallRecording)->Apply(usual)->Iterations(3);
BENCHMARK_CAPTURE(exportTimeline, million, kMillionRecording)->Apply(usual)->Iterations(3);
BENCHMARK_CAPTURE(openRecording, small, kSmallRecording)->Apply(usual)->Iterations(5);
BENCHMARK_CAPTURE(openRecording, million, kMillionRecording)->Apply(usual)->Iterations(5);
BENCHMARK_CAPTURE(saveRecording, small, kSmallRecording)->Apply(usual)->Iterations(5);
BENCHMARK_CAPTURE(saveRecording, million, kMillionRecording)->Apply(usual)->Iterations(5);
BENCHMARK(pinAndCompare)->Apply(smallAndLarge)->Iterations(10);
BENCHMARK(sweepBlockShapes)->Apply(smallAndLarge)->Iterations(2);
BENCHMARK_CAPTURE(cancel, alone, false)->Apply(usual)->Iterations(5);
BENCHMARK_CAPTURE(cancel, thenEdit, true)->Apply(usual)->Iterations(5);
BENCHMARK_CAPTURE(strain, output, kernelOf(R"(printf("Hello from thread %d\n", (int)i);)", 1), "4096", "256")
    ->Apply(once);
BENCHMARK_CAPTURE(strain, findings, kernelOf("a[i * 2 - %1] = 1;", 400), "8", "256")->Apply(once);
BENCHMARK_CAPTURE(strain, accesses, kernelOf("a[i + %1 * 1024] += 1;", 2000), "1", "1024")->Apply(once);
BENCHMARK_CAPTURE(strain, buffers,
                  kernelOf("{ __shared__ volatile int s%1[32]; s%1[threadIdx.x] = 1; }", 200), "4096", "32")
    ->Apply(once);
BENCHMARK_CAPTURE(strain, elements, kernelOf("a[i] = 1;", 1), "1048576", "256")->Apply(once);
BENCHMARK_CAPTURE(strain, sparse, kernelOf("a[i * 4099] = 1;", 1), "4096", "256")->Apply(once);
BENCHMARK_CAPTURE(strain, races, kernelOf("a[i * 7 % 500000] += 1;", 1), "4096", "256")->Apply(once);
BENCHMARK_CAPTURE(strain, cube, kernelOf("a[i + (blockIdx.y * 64 + blockIdx.z) * 512] = threadIdx.z;", 1),
                  "64,64,64", "8,8,8")
    ->Apply(once);
BENCHMARK_CAPTURE(strain, text,
                  kernelOf("a[i] = 1;", 1) +
                      QString("\nint host(int a) { return a * 3; } // a comment").repeated(100000),
                  "1", "32")
    ->Apply(once);
BENCHMARK(panWhileSimulating)->Apply(usual)->Iterations(10);

} // namespace
} // namespace wa

int main(int argc, char** argv) {
    const wa::TimedApplication application(argc, argv);
    const wa::PrivateSettings settings;
    if (QCoreApplication::arguments().contains("--first-picture")) {
        wa::Driver driver;
        wa::awaitPicture(driver);
        std::puts("drawn");
        return std::fflush(stdout);
    }
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
