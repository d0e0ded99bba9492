// First, because the moc of Qt 6.4 cannot read <compare> before it.
#include <QTest>

#include "gpu/launch/limits.h"
#include "tests/diagram/fixture.h"
#include "widgets/diagram/buffer_shape.h"
#include "widgets/diagram/differences.h"
#include "widgets/diagram/schedule.h"

#include <QRandomGenerator>

#include <set>

using namespace wa;

#define SAYS(text, part) QVERIFY2(QString(text).contains(part), qPrintable(text))

namespace {

Selection threadAt(std::uint64_t block, std::uint32_t tid) {
    return selectThread({block, tid}, {});
}

Selection elementOf(const Result& result, const std::string& buffer, std::int64_t element) {
    const auto& buffers = result.job()->buffers;
    return {.element = ElementId{
                BufferId(std::ranges::find(buffers, buffer, &Buffer::name) - buffers.begin()), element}};
}

int countOf(const QImage& image, const QColor& colour) {
    const auto* pixels = reinterpret_cast<const QRgb*>(image.constBits());
    return int(std::count(pixels, pixels + qsizetype(image.width()) * image.height(), colour.rgb()));
}

const std::string kGuarded = R"(__global__ void fill(float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < 100) out[x] = 1;
})";

} // namespace

class DiagramTest : public QObject {
    Q_OBJECT

    Results m_results;
    const Theme m_theme = Theme::of(Palette::Light);

    ResultPtr seventeen() { return m_results.of(expression("y * 34 + x", "2,2", "17,17")); }

private slots:
    void threadsAndElementsShareTheirWarpsColour() {
        Shown threads(View::Threads, seventeen()), memory(View::Memory, threads.result);
        // Thread (3, 5) has ID 88, in warp 2. In block (1, 1) it is at x = 20, y = 22.
        QCOMPARE(threads.colourAt(threadAt(3, 88)), m_theme.fill(2));
        QCOMPARE(memory.colourAt(elementOf(*memory.result, "data", 22 * 34 + 20)), m_theme.fill(2));
        SAYS(threads.texts().join('|'), "partial warp: 1 lane");
        SAYS(threads.diagram->describe(threadAt(3, 88)), "thread ID = 3 + 5 × 17 = 88");
        SAYS(threads.diagram->describe(threadAt(3, 88)), "load data[768]");
    }

    void pickingAnElementSelectsItsThread() {
        Shown memory(View::Memory, seventeen());
        memory.select(elementOf(*memory.result, "data", 768));
        const Selection picked = memory.diagram->pick(memory.diagram->selectionPixels()->center()).value();
        QVERIFY(picked.thread() == (ThreadId{3, 88}));
        SAYS(memory.diagram->describe(picked), "Read once, by thread (3, 5) of block (1, 1)");
    }

    void presentationScaleMapsThePointerToo() {
        Theme large = m_theme;
        large.scale = 1.5;
        Shown threads(View::Threads, seventeen(), {.selection = threadAt(2, 100)}, {1200, 900}, large);
        QVERIFY(threads.diagram->pick(threads.diagram->selectionPixels()->center())->thread() ==
                (ThreadId{2, 100}));
        QCOMPARE(threads.colourAt(threadAt(3, 88)), m_theme.fill(2));
    }

    void arrowsCrossBlocksAndStopAtTheEdge() {
        Shown threads(View::Threads, seventeen(), {.selection = threadAt(0, 16)});
        QVERIFY(threads.diagram->moved(Move::Right).thread() == (ThreadId{1, 0}));
        QVERIFY(threads.diagram->moved(Move::Down).thread() == (ThreadId{0, 33}));
        QVERIFY(threads.diagram->moved(Move::Up).thread() == (ThreadId{0, 16}));
        QVERIFY(threads.diagram->moved(Move::Next).warp == (WarpId{0, 1}));
        Shown memory(View::Memory, threads.result, {.selection = elementOf(*threads.result, "data", 5)});
        QCOMPARE(memory.diagram->moved(Move::Down).element->element, 39);
    }

    void idleThreadsAreMarked() {
        Shown threads(View::Threads, m_results.of(kernel(kGuarded, "2", "64", {{"out", "100"}})));
        QCOMPARE(threads.colourAt(threadAt(1, 35)), m_theme.fill(1));
        QVERIFY(threads.colourAt(threadAt(1, 36)).lightness() > m_theme.fill(1).lightness());
        SAYS(threads.diagram->describe(threadAt(1, 36)), "did nothing");
    }

    void variablesColourThreadsAndShowOnHover() {
        Shown threads(View::Threads, m_results.of(kernel(kGuarded, "2", "64", {{"out", "100"}})),
                      {.threadColouring = ThreadColouring::Variable, .variable = "x"});
        SAYS(threads.diagram->describe(threadAt(1, 7)), "\nx = 71");
        QCOMPARE(threads.colourAt(threadAt(1, 7)), m_theme.shade(71.0 / 127));
    }

    void largestGridZoomsToItsLastThread() {
        const Launch launch{.grid = kMaxGrid, .block = {32, 32}};
        Shown threads(View::Threads, launchAlone(launch), {.selection = threadAt(launch.blocks() - 1, 1023)});
        QVERIFY(countOf(threads.image(), m_theme.fill(0)) > 1000);
        threads.diagram->zoomToSelection();
        QVERIFY(threads.diagram->pick(threads.diagram->selectionPixels()->center())->thread() ==
                threads.state.selection.thread());
        threads.diagram->zoomAbout(threads.diagram->selectionPixels()->center(), 100);
        QVERIFY(threads.texts().contains("thread (31,31)"));
    }

    void rowWidthIsFoundFromTheAccesses_data() {
        QTest::addColumn<QString>("index");
        QTest::addColumn<QString>("grid");
        QTest::addColumn<QString>("block");
        QTest::addColumn<int>("width");
        QTest::addColumn<int>("plane");
        QTest::newRow("rows") << "y * 100 + x" << "3,4" << "32,8" << 100 << 0;
        QTest::newRow("columns") << "x * 48 + y" << "2,3" << "16,16" << 48 << 0;
        QTest::newRow("overlapping rows") << "y * 32 + x" << "2,2" << "17,17" << 32 << 0;
        QTest::newRow("strided") << "2 * (y * 40 + x)" << "5,5" << "8,8" << 80 << 0;
        QTest::newRow("volume") << "(z * 12 + y) * 20 + x" << "5,3,2" << "4,4,4" << 20 << 240;
        QTest::newRow("line") << "3 * x" << "4" << "64" << 0 << 0;
        QTest::newRow("broadcast") << "y" << "2,2" << "16,16" << 0 << 0;
    }
    void rowWidthIsFoundFromTheAccesses() {
        QFETCH(QString, index);
        QFETCH(QString, grid);
        QFETCH(QString, block);
        const BufferShape shape =
            shapesOf(*m_results.of(expression(index.toStdString(), grid.toStdString(), block.toStdString())))
                .at(0);
        QTEST(int(shape.width), "width");
        QTEST(int(shape.plane), "plane");
    }

    void rowWidthIsFoundFromTheValues() {
        Input input = kernel(R"(__global__ void k(float* direct, float* named, float* flat, int W, int H) {
  for (int y = 0; y < H; ++y) {
    int i = threadIdx.x + W * y;
    direct[y * W + threadIdx.x] = named[i] + flat[threadIdx.x];
  }
})",
                             "1", "24", {{"named", "240"}, {"flat", "48"}});
        input.values = {{"W", "24"}, {"H", "10"}};
        const std::vector<BufferShape> shapes = shapesOf(*m_results.of(input));
        QCOMPARE(shapes.at(0).width, 24U);
        QCOMPARE(shapes.at(1).width, 24U);
        QCOMPARE(shapes.at(2).width, 0U);
    }

    void mistakesAreDrawnOnTheArray() {
        const ResultPtr result = m_results.of(
            kernel("__global__ void k(int* a) { int t = threadIdx.x; a[t < 32 ? t / 2 : t] = t; }", "1", "64",
                   {{"a", "60"}}));
        Shown memory(View::Memory, result);
        const QString legend = memory.texts().join('|');
        std::set<QRgb> colours{m_theme.empty.rgb(), memory.colourAt(elementOf(*result, "a", 40)).rgb()};
        for (const auto& [element, fault] :
             {std::pair{3, "written by several threads"}, {20, "never written"}, {62, "out of bounds"}}) {
            SAYS(memory.diagram->describe(elementOf(*result, "a", element)).toLower(), fault);
            SAYS(legend, fault);
            QVERIFY(colours.insert(memory.colourAt(elementOf(*result, "a", element)).rgb()).second);
        }
        memory.state.hideVerdicts = true;
        memory.refresh();
        QVERIFY(!memory.texts().contains("never written"));
    }

    void oneMissedElementInAMillionShows() {
        const ResultPtr result = m_results.of(kernel("__global__ void k(int* a) { int i = blockIdx.x * 256 + "
                                                     "threadIdx.x; if (i != 777777) a[i] = 1; }",
                                                     "4096", "256", {{"a", "1048576"}}));
        const Shown memory(View::Memory, result);
        const QRect area = memory.diagram->viewport().area().toRect();
        QVERIFY(countOf(memory.image().copy(area), mix(m_theme.warning, m_theme.paper, 0.2)) > 0);
    }

    void countsAndPassesAreShown() {
        const ResultPtr result =
            m_results.of(kernel("__global__ void k(int* a) { for (int i = threadIdx.x; i < 96; i += "
                                "blockDim.x) atomicAdd(&a[i < 2 ? 0 : i], 1); }",
                                "1", "32", {{"a", "96"}}));
        Shown passes(View::Memory, result, {.memoryColouring = MemoryColouring::Pass}),
            counts(View::Memory, result, {.memoryColouring = MemoryColouring::Count});
        QCOMPARE(passes.colourAt(elementOf(*result, "a", 70)), m_theme.fill(2));
        QCOMPARE(counts.colourAt(elementOf(*result, "a", 0)), m_theme.shade(1));
        QCOMPARE(counts.colourAt(elementOf(*result, "a", 1)), m_theme.empty);
    }

    void rowTablesAndPaddingAreDrawn() {
        const ResultPtr rows =
            m_results.of(kernel("__global__ void k(float** a) { a[threadIdx.y][threadIdx.x] = 1; }", "1",
                                "32,4", {{"a", "4x32"}}));
        Shown memory(View::Memory, rows);
        SAYS(memory.diagram->title(), "a[4][32], a table of pointers");
        QCOMPARE(memory.colourAt(elementOf(*rows, "a.rows", 2)), m_theme.fill(2));
        QVERIFY(Shown(View::Memory, m_results.of(transposeThroughTile(1))).texts().contains("row padding"));
        QVERIFY(!Shown(View::Memory, m_results.of(transposeThroughTile(0))).texts().contains("row padding"));
    }

    void warpGivesItsVerdictUnlessQuizzing() {
        Shown warp(View::Warp, m_results.of(expression("y * 32 + x", "2,2", "17,17")));
        QCOMPARE(warp.diagram->title(), "Warp 1 of block (0, 0): load data[y * 32 + x]");
        SAYS(warp.texts().join('|'), "7 sectors fetched, 4 needed: 128 of 224 bytes are used.");
        warp.select(warp.diagram->moved(Move::Right));
        QCOMPARE(warp.diagram->pick(warp.diagram->selectionPixels()->center())->element->element, 47);
        warp.state.hideVerdicts = true;
        warp.refresh();
        QVERIFY(!warp.texts().join('|').contains("needed"));
    }

    void banksStackConflictsAndSplitPhases() {
        const Shown conflict(View::Banks, m_results.of(transposeThroughTile(0))),
            padded(View::Banks, m_results.of(transposeThroughTile(1)));
        QVERIFY(conflict.texts().contains("wavefront 32"));
        QVERIFY(padded.texts().contains("wavefront 1") && !padded.texts().contains("wavefront 2"));
        const Shown wide(
            View::Banks,
            m_results.of(kernel("__global__ void k(float4* a) { __shared__ float4 s[32]; s[threadIdx.x] = "
                                "a[threadIdx.x]; __syncthreads(); a[threadIdx.x] = s[31 - threadIdx.x]; }",
                                "1", "32")));
        QVERIFY(wide.texts().contains("phase 4"));
        SAYS(Shown(View::Banks, seventeen()).diagram->obstacle(), "no shared memory");
    }

    void playbackVisitsEveryRequestAndBarrier() {
        const ResultPtr result = m_results.of(transposeThroughTile(0));
        const std::vector<Selection> steps =
            playbackSteps(*result, defaultSelection(*result), PlaybackScope::Warp);
        QCOMPARE(steps.size(), 17U);
        QVERIFY(selectedStep(*result, steps[8])->barrier);
        for (std::size_t i = 1; i < steps.size(); ++i)
            QVERIFY(selectedStep(*result, steps[i - 1]) < selectedStep(*result, steps[i]));
        QCOMPARE(playbackSteps(*result, steps[0], PlaybackScope::Block).size(), 8U * 16 + 1);
    }

    void overlayShoutsAboutOneThread() {
        Shown threads(View::Threads, withMadeUpRecording(seventeen(), 4, 1, {{2, 77}}));
        QCOMPARE(threads.colourAt(threadAt(2, 77)), m_theme.error);
        QCOMPARE(threads.colourAt(threadAt(2, 78)), m_theme.fill(2));
        QVERIFY(threads.diagram->status().tone == Tone::Error);
        Shown bySm(View::Threads, threads.result, {.threadColouring = ThreadColouring::Sm});
        QCOMPARE(bySm.colourAt(threadAt(3, 5)), m_theme.fill(3));
    }

    void nothingStandsInForAMeasurement() {
        const ResultPtr result = seventeen();
        SAYS(Shown(View::Timeline, result).diagram->obstacle(), "needs a run on a GPU");
        SAYS(Shown(View::Threads, result, {.threadColouring = ThreadColouring::Duration}).texts().join('|'),
             "nothing measured");
        Result changed = *result;
        changed.prediction = std::make_shared<const Prediction>(
            predict(*result->job(), {.footprint = true, .blocks = BlockSet(1)}));
        SAYS(Shown(View::Memory, std::make_shared<const Result>(changed)).diagram->status().text, "partial");
        QVERIFY(differences(*result, changed).at(0).change.isEmpty());
        changed.stale = true;
        SAYS(Shown(View::Threads, std::make_shared<const Result>(changed)).diagram->status().text, "stale");
    }

    void timelineFindsEachWarp() {
        const ResultPtr result = withMadeUpRecording(launchAlone({.grid = {50}, .block = {128}}), 4, 3);
        const Schedule schedule = Schedule::of(*result->comparison->recording);
        QCOMPARE(schedule.mostSlots, 3U);
        QCOMPARE(schedule.mostWaves, 5U);
        Shown timeline(View::Timeline, result);
        for (std::uint64_t block = 0; block < 50; ++block) {
            timeline.select({.warp = WarpId{block, std::uint32_t(block % 4)}});
            QVERIFY(timeline.diagram->pick(timeline.diagram->selectionPixels()->center())->warp ==
                    timeline.state.selection.warp);
        }
        timeline.select({.warp = WarpId{1, 0}});
        QVERIFY(timeline.diagram->moved(Move::Right).warp ==
                (WarpId{21, 0})); // the first of the next wave on SM 1
    }

    void sweepPointsCanBePicked() {
        Shown sweep(View::Sweep, withMadeUpSweep(seventeen(), 6, true), {.selection = {.sweepPoint = 4}});
        const Selection picked = sweep.diagram->pick(sweep.diagram->selectionPixels()->center()).value();
        QVERIFY(picked.sweepPoint == 4U);
        SAYS(sweep.diagram->describe(picked), "Predicted: 32,768 sectors, ideal 4,096\nMeasured: 34");
        QVERIFY(!Shown(View::Sweep, withMadeUpSweep(seventeen(), 6, false))
                     .texts()
                     .join('|')
                     .contains("measured"));
    }

    void comparisonIsAtOneScale() {
        const ResultPtr a = m_results.of(expression("x", "2", "64")),
                        b = m_results.of(expression("8 * x", "16", "64"));
        for (const View view : {View::Threads, View::Memory, View::Warp}) {
            const Shown first(view, a), second(view, b);
            Diagram::fitTogether(*first.diagram, *second.diagram);
            QVERIFY(qAbs(first.diagram->fittedCell() / second.diagram->fittedCell() - 1) < 0.01);
        }
        QCOMPARE(differences(*a, *b).at(1).change, "64× more");
    }

    void noTextClashesAtAnySizeOrZoom() {
        std::vector<ResultPtr> results{
            withMadeUpSweep(withMadeUpRecording(seventeen(), 3, 1), 14, true),
            m_results.of(transposeThroughTile(1)),
            withMadeUpRecording(m_results.of(expression("(z * 12 + y) * 20 + x", "5,3,2", "4,4,4")), 8, 2),
            m_results.of(expression("x * 33", "7", "100")),
            m_results.of(expression("0", "1", "1")),
            withMadeUpRecording(m_results.of(expression("x", "1000", "96")), 132, 2),
            launchAlone({.grid = kMaxGrid, .block = {8, 8, 8}})};
        QRandomGenerator random(3);
        for (std::size_t i = 0; i < results.size(); ++i) {
            for (const View view :
                 {View::Threads, View::Memory, View::Warp, View::Banks, View::Timeline, View::Sweep}) {
                for (int round = 0; round < 4; ++round) {
                    const Shown shown(view, results[i], {},
                                      {int(380 + random() % 700), int(140 + random() % 500)});
                    for (int zoom = 0; zoom < 5; ++zoom) {
                        const QString clash = firstClash(
                            textsOf([&](QPainter& painter) { shown.diagram->paint(painter); }), shown.size);
                        QVERIFY2(clash.isEmpty(), qPrintable(QString("%1: result %2, %3, %4x%5, zoom %6")
                                                                 .arg(clash)
                                                                 .arg(i)
                                                                 .arg(shown.diagram->title())
                                                                 .arg(shown.size.width())
                                                                 .arg(shown.size.height())
                                                                 .arg(zoom)));
                        shown.diagram->zoomAbout(QPointF(double(random() % 380), double(random() % 140)),
                                                 i + 1 == results.size() ? 600 : 2.1);
                    }
                }
            }
        }
    }

    void selectionsOfAnotherResultAreHarmless() {
        const Selection stray{.warp = WarpId{999, 31},
                              .lane = 40,
                              .element = ElementId{77, -5},
                              .access = 9,
                              .pass = 3,
                              .finding = 8,
                              .barrier = 500,
                              .sweepPoint = 70};
        const ResultPtr result = seventeen();
        for (const View view :
             {View::Threads, View::Memory, View::Warp, View::Banks, View::Timeline, View::Sweep}) {
            for (const ResultPtr& shownResult :
                 {result, launchAlone({.block = {2000}}), std::make_shared<const Result>()}) {
                Shown shown(view, shownResult, {.hover = stray}, {3, 2});
                shown.select(stray);
                QCOMPARE(shown.image().size(), shown.size);
                QVERIFY(!shown.diagram->caption().isEmpty());
                QVERIFY(shownResult == result || shown.diagram->describe(stray).isEmpty());
            }
        }
    }
};

QTEST_MAIN(DiagramTest)
#include "diagram_test.moc"
