#include "tests/window/suite.h"
#include "widgets/panel/code_editor.h"
#include "widgets/panel/diagram_view.h"
#include "widgets/panel/values_panel.h"

#include <QApplication>
#include <QTableWidget>
#include <QTextBlock>

namespace wa {

namespace {

std::uint64_t sectorsLoaded(Driver& driver) {
    driver.settle();
    return driver.result().prediction->total(Space::Global, AccessKind::Load).cost;
}

QStringList underlined(const CodeEditor& editor) {
    QStringList words;
    for (const QTextEdit::ExtraSelection& mark : editor.extraSelections())
        if (mark.format.underlineStyle() == QTextCharFormat::WaveUnderline)
            words << QString("%1:%2").arg(mark.cursor.blockNumber() + 1).arg(mark.cursor.selectedText());
    return words;
}

} // namespace

class EditingTest : public WindowSuite {
    Q_OBJECT

private slots:
    void redrawsAsYouType() {
        Driver driver(expressionScene("x", "1", "32"));
        QCOMPARE(sectorsLoaded(driver), 4U);
        const QImage before = driver.view(View::Warp).grab().toImage();
        driver.type("Code editor", "x * 8");
        QVERIFY(driver.result().stale);
        QCOMPARE(sectorsLoaded(driver), 32U);
        QVERIFY(!driver.result().stale);
        QVERIFY(driver.view(View::Warp).grab().toImage() != before);
        WA_SHOWS(driver, "load data[x * 8]");

        driver.type("Block x", "17");
        driver.type("Block y", "17");
        driver.settle();
        WA_SHOWS(driver, "1 block × 289 threads, 10 warps.\nThe last warp is partial: 1 lane of 32.");
        driver.press("Up");
        driver.settle();
        QCOMPARE(driver.result().launch()->block, (Dim3{17, 18, 1}));
    }

    void drawsEachThreadInItsWarpsColour() {
        Driver driver(expressionScene("tid", "1", "17,17"));
        driver.settle();
        DiagramView& threads = driver.view(View::Threads);
        const QImage picture = threads.grab().toImage();
        const auto colourOf = [&](std::uint32_t tid) {
            const auto isIt = [&](const Selection& picked) { return picked.thread() == ThreadId{0, tid}; };
            return picture.pixelColor(Driver::pixelOf(threads, isIt) + QPoint(4, 4));
        };
        QCOMPARE(colourOf(90), driver.model().theme().fill(2));
        QCOMPARE(colourOf(98), driver.model().theme().fill(3));
    }

    void keepsTheLastGoodPictureAndUnderlinesTheError() {
        Driver driver(copyScene());
        driver.settle();
        const auto good = driver.result().prediction;
        driver.paste(QString(kCopyKernel).replace("v + 1;", "v + @;"));
        driver.settle();
        QCOMPARE(underlined(driver.editor()).value(0), "5:@");
        QVERIFY(driver.result().stale);
        QCOMPARE(driver.result().prediction, good);
        Driver::await([&] { return driver.shows("stale"); });
        QVERIFY(!driver.shows("No errors"));

        driver.press("Ctrl+Z");
        driver.settle();
        QVERIFY(underlined(driver.editor()).isEmpty());
        QVERIFY(!driver.shows("stale"));
    }

    void explainsAnInvalidLaunchAndOffersTheNearest() {
        Driver driver(expressionScene("x", "1", "32,32"));
        driver.type("Block z", "32");
        driver.settle();
        QVERIFY(driver.widget("Launch summary").property("text").toString().contains("1024"));
        QCOMPARE(driver.model().input().block[2], "32");
        QVERIFY(!driver.view(View::Threads).diagram().obstacle().isEmpty());
        driver.click("Use the nearest valid launch");
        driver.settle();
        QVERIFY(driver.result().prediction->complete);
        QCOMPARE(driver.result().launch()->threads(), 32768U);
    }

    void offersTheNearestLaunchWithinTheKernelsBounds() {
        Driver driver(
            codeScene("__global__ void __launch_bounds__(128) k(int* a) { a[blockIdx.x] = 1; }", "2", "256"));
        driver.settle();
        QVERIFY(driver.widget("Launch summary").property("text").toString().contains("__launch_bounds__"));
        driver.click("Use the nearest valid launch");
        driver.settle();
        QCOMPARE(*driver.result().launch(), (Launch{{4}, {128}}));
    }

    void marksAGuessUntilItIsReplaced() {
        Driver driver(expressionScene("x * stride", "1", "32"));
        driver.settle();
        WA_SHOWS(driver, "1 guessed");
        driver.typeInCell("stride", ValuesPanel::Value, "4");
        QCOMPARE(sectorsLoaded(driver), 16U);
        QVERIFY(!driver.shows("1 guessed"));
        // The result has come while the cell is still open, and has left it so.
        QTest::keyClicks(QApplication::focusWidget(), "0");
        QCOMPARE(driver.model().input().values.at("stride"), "40");
        driver.typeInCell("stride", ValuesPanel::Value, "1");
        driver.typeInCell("data", ValuesPanel::TypeName, "double");
        QCOMPARE(sectorsLoaded(driver), 8U);
        driver.typeInCell("data", ValuesPanel::Value, "30");
        driver.settle();
        QVERIFY(driver.result().prediction->has(FindingKind::OutOfBounds));
        driver.press("Ctrl+Z");
        driver.settle();
        QCOMPARE(QApplication::focusWidget()->property("text").toString(), "");
    }

    void coversASize() {
        Driver driver(expressionScene("x", "1,1", "16,16"));
        driver.settle();
        driver.click("Cover a size");
        driver.type("Size x", "100");
        driver.type("Size y", "33");
        driver.settle();
        QCOMPARE(driver.widget("Grid x").property("text").toString(), "7");
        driver.click("Cover a size");
        driver.settle();
        QCOMPARE(driver.model().input().grid, (DimText{"7", "3", "1"}));
        QCOMPARE(driver.model().input().cover, DimText{});
    }

    void linksHoverAndSelectionAcrossViews() {
        Driver driver(expressionScene("127 - x", "2", "64"));
        driver.settle();
        DiagramView &threads = driver.view(View::Threads), &memory = driver.view(View::Memory);
        const QPoint thread =
            Driver::pixelOf(threads, [](const Selection& s) { return s.thread() == ThreadId{1, 40}; });
        const QImage before = memory.grab().toImage();
        Driver::pointAt(threads, thread);
        driver.settle();
        QVERIFY(memory.grab().toImage() != before);
        WA_SHOWS(driver, "data[23]");
        QTest::mouseClick(&threads, Qt::LeftButton, {}, thread);
        driver.settle();
        WA_SHOWS(driver, "Warp 1 of block 1");

        const auto isElement = [](const Selection& s) { return s.element && s.element->element == 120; };
        QTest::mouseClick(&memory, Qt::LeftButton, {}, Driver::pixelOf(memory, isElement));
        QCOMPARE(driver.selection().thread(), (ThreadId{0, 7}));
        threads.setFocus();
        driver.press("Right");
        QCOMPARE(driver.selection().thread(), (ThreadId{0, 8}));
    }

    void zoomsPansAndFits() {
        Driver driver(expressionScene("y * 512 + x", "16,16", "32,32"));
        driver.settle();
        DiagramView& threads = driver.view(View::Threads);
        const Viewport& viewport = threads.diagram().viewport();
        const double fitted = viewport.scale();
        const QPoint middle = threads.rect().center();
        QWheelEvent wheel(middle, threads.mapToGlobal(middle), {}, {0, 600}, {}, {}, Qt::NoScrollPhase,
                          false);
        QCoreApplication::sendEvent(&threads, &wheel);
        Driver::await([&] { return viewport.scale() > 5.37 * fitted; });

        const Selection selection = driver.selection();
        const QPointF centre = viewport.centre();
        QTest::mousePress(&threads, Qt::LeftButton, {}, middle);
        QTest::mouseMove(&threads, middle - QPoint(100, 0));
        QTest::mouseRelease(&threads, Qt::LeftButton, {}, middle - QPoint(100, 0));
        QVERIFY(std::abs((viewport.centre().x() - centre.x()) * viewport.scale() - 100) < 2);
        QCOMPARE(driver.selection(), selection);
        driver.click("Fit");
        QCOMPARE(viewport.scale(), fitted);
    }

    void undoesAndRedoesAcrossPanels() {
        Driver driver(expressionScene("x", "1", "32"));
        driver.type("Code editor", "2");
        driver.type("Grid x", "3");
        driver.press("Ctrl+Z");
        QCOMPARE(driver.widget("Grid x").property("text").toString(), "1");
        driver.press("Ctrl+Z");
        QCOMPARE(driver.editor().code(), "x");
        QVERIFY(!driver.window().isWindowModified());
        driver.press("Ctrl+Shift+Z");
        QCOMPARE(driver.editor().code(), "2");
        QCOMPARE(sectorsLoaded(driver), 1U);
    }

    void coloursTheCodeWithoutEditingIt() {
        Driver driver(codeScene("/* a\nint */ int\u00a0i = threadIdx.x;\r\nout[i] = 1;\r\n", "1", "32"));
        driver.settle();
        driver.editor().grab();
        const auto formats = driver.editor().document()->findBlockByNumber(1).layout()->formats();
        QCOMPARE(formats.size(), 3);
        QCOMPARE(formats[0].length, 6);
        QCOMPARE(formats[1].format.foreground().color(), driver.model().theme().accent);
        QVERIFY(!driver.document().modified());
    }

    void drawsTheStartOfTheLargestGrid() {
        Driver driver(expressionScene("tid", "2147483647,1,65535", "1024"));
        driver.type("Grid y", "65535");
        driver.settle();
        WA_SHOWS(driver, "too long to check");
        WA_SHOWS(driver, "partial: 4 of");
        QCOMPARE(driver.result().launch()->grid.y, 65535U);
        QVERIFY(driver.view(View::Warp).diagram().obstacle().isEmpty());
    }

    void simulatesTheBlocksOnScreenFirst_data() {
        QTest::addColumn<QString>("grid");
        QTest::newRow("while the whole launch runs") << "100000000";
        QTest::newRow("of a launch too long to check") << "2000000000";
    }
    void simulatesTheBlocksOnScreenFirst() {
        QFETCH(const QString, grid);
        Driver driver(expressionScene("x & 1023", qPrintable(grid), "1024"));
        const auto hasRun = [&](std::uint64_t block) {
            const auto& prediction = driver.result().prediction;
            return !driver.result().stale && prediction && prediction->footprint->activeLanes({block, 0});
        };
        Driver::await([&] { return hasRun(0); });
        DiagramView& threads = driver.view(View::Threads);
        driver.model().select({.warp = WarpId{90'000'000, 0}});
        threads.zoomToSelection();
        threads.zoomBy(0.05);
        const auto showsOnlyBlocksThatRan = [&] {
            for (int x = 0; x < threads.width(); x += 23)
                for (int y = 0; y < threads.height(); y += 23)
                    if (const auto picked = threads.diagram().pick(QPointF(x, y));
                        picked && !hasRun(picked->warp->block))
                        return false;
            return true;
        };
        Driver::await(showsOnlyBlocksThatRan);
        QVERIFY(driver.result().prediction->blocksRun.others().size() > 20);
        QVERIFY(!hasRun(80'000'000));
        WA_SHOWS(driver, "partial: ");

        // An edit keeps the view, so its first pictures are of the same blocks.
        driver.paste("x & 511");
        Driver::await(showsOnlyBlocksThatRan);
        QVERIFY(!hasRun(80'000'000));
    }

    void showsAHugeLaunchAsPartialAndCancels() {
        Driver driver(expressionScene("x & 1023", "100000000", "1024"));
        Driver::await([&] { return driver.result().prediction && driver.shows("Simulating…"); });
        QVERIFY(!driver.result().prediction->complete);
        QVERIFY(driver.view(View::Threads).diagram().obstacle().isEmpty());
        WA_SHOWS(driver, "partial: ");
        QVERIFY(!driver.shows("No errors"));
        driver.click("Cancel");
        WA_SHOWS(driver, "Cancelled before the whole launch was checked.");
        driver.type("Grid x", "2");
        driver.settle();
        WA_SHOWS(driver, "whole launch checked");
        QVERIFY(!driver.shows("Cancelled"));
    }
};
WA_WINDOW_SUITE(EditingTest)

} // namespace wa

#include "editing_test.moc"
