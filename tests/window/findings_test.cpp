#include "tests/window/suite.h"
#include "widgets/panel/code_editor.h"
#include "widgets/panel/diagram_view.h"

#include <QHeaderView>
#include <QTableWidget>

namespace wa {

class FindingsTest : public WindowSuite {
    Q_OBJECT

private slots:
    void aFindingSelectsItsThreadAndLine() {
        Scene scene = copyScene();
        scene.input.buffers["out"].shape = "100";
        scene.state.selection.warp = WarpId{};
        Driver driver(scene);
        driver.settle();
        QTest::mouseClick(&driver.widget("✗ Line 5: " + qt(driver.result().finding(0)->title)),
                          Qt::LeftButton);
        QCOMPARE(driver.selection().thread(), (ThreadId{1, 36}));
        QCOMPARE(driver.editor().markedLine(), 5);
        QCOMPARE(driver.editor().badges().at(5).tone, Tone::Error);
        driver.press("F8");
        QCOMPARE(driver.editor().markedLine(), 4);
    }

    void offersASimulatedFix() {
        Scene scene = codeScene("out[blockIdx.x * blockDim.x + threadIdx.x] = 1;", "3", "32");
        scene.input.buffers["out"].shape = "128";
        Driver driver(scene);
        driver.settle();
        QVERIFY(driver.result().prediction->has(FindingKind::Unwritten));
        QVERIFY(!driver.model().fixes().empty());
        driver.click(qt(driver.model().fixes().front().label));
        driver.settle();
        QVERIFY(driver.result().prediction->findings.empty());
        QCOMPARE(driver.widget("Grid x").property("text").toString(), "4");
    }

    void mendsANearMissInOneClick() {
        Driver driver(codeScene("out[threadIdx.x] = 1;\n/* 𝛑 */ __syncthread();\n", "1", "32"));
        driver.settle();
        driver.click(qt(driver.model().prepared().diagnostics.at(0).fix.value().label));
        driver.settle();
        QCOMPARE(driver.editor().code(), "out[threadIdx.x] = 1;\n/* 𝛑 */ __syncthreads();\n");
        WA_SHOWS(driver, "No errors");
    }

    void raisesTheStepLimit() {
        Scene scene = codeScene("for (int i = 0; i < 300; ++i) out[threadIdx.x] += i;", "1", "32");
        scene.input.stepLimit = 1000;
        Driver driver(scene);
        driver.settle();
        QVERIFY(!driver.shows("No errors"));
        driver.click("Allow 10,000 steps");
        QCOMPARE(driver.model().input().stepLimit, 10000U);
    }

    void saysWhatWasOptimisedAwayAndSwitchesTheBuild() {
        Driver driver(codeScene("__global__ void k(float* in, float* out) {\n"
                                "    float unused = in[threadIdx.x];\n"
                                "    if (threadIdx.x % 2)\n"
                                "        printf(\"<b>%d</b>\\n\", threadIdx.x);\n"
                                "    out[threadIdx.x] = 1;\n"
                                "}",
                                "1", "4"));
        driver.settle();
        QCOMPARE(driver.editor().badges().at(2).text, "removed");
        QCOMPARE(driver.editor().badges().at(3).text, "diverges");
        driver.press("Alt+4");
        QCOMPARE(driver.widget("Output of printf").property("plainText").toString(), "<b>1</b>\n<b>3</b>\n");
        driver.click("Show the code as written");
        driver.settle();
        QCOMPARE(driver.editor().badges().at(2).text, "✓ ideal");
        driver.press("Ctrl+B");
        driver.settle();
        WA_SHOWS(driver, "as compiled");
    }

    void badgesTableAndPtxFollowTheAccess() {
        Driver driver(copyScene());
        driver.settle();
        CodeEditor& editor = driver.editor();
        QCOMPARE(editor.badges().at(4).text, "▲ 2.0×");
        const QPoint badge = editor.badgeRect(5).center();
        QWidget* margin = editor.childAt(badge);
        QTest::mouseClick(margin, Qt::LeftButton, {}, margin->mapFromParent(badge));
        WA_SHOWS(driver, "line 5: store out[i]");

        QTableWidget& table = driver.table("Table of accesses");
        QCOMPARE(table.item(0, 5)->text(), "32 sectors");
        table.sortByColumn(5, Qt::AscendingOrder);
        QCOMPARE(table.item(0, 1)->text(), "store out");
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                          table.visualItemRect(table.item(1, 1)).center());
        QCOMPARE(editor.markedLine(), 4);
        driver.press("Alt+5");
        const QString ptx = driver.widget("PTX of the line").property("plainText").toString();
        QVERIFY2(ptx.contains("ld.global") && !ptx.contains("st.global"), qPrintable(ptx));
    }

    void marksThePtxItselfAndNamesItsSource() {
        Driver driver(codeScene(".version 8.0\n.target sm_90\n.address_size 64\n"
                                ".visible .entry k(.param .u64 .ptr p) {\n"
                                ".reg .b32 %r<2>; .reg .b64 %rd<4>;\n"
                                ".loc 1 40 0\n"
                                "ld.param.u64 %rd1, [p]; mov.u32 %r1, %tid.x;\n"
                                "mul.wide.u32 %rd2, %r1, 64; add.s64 %rd3, %rd1, %rd2;\n"
                                "st.global.u32 [%rd3], %r1;\n"
                                "ret;\n}\n"
                                ".file 1 \"scatter.py\"\n",
                                "1", "32"));
        driver.settle();
        WA_SHOWS(driver, "▲ scatter.py:40: ");
        QCOMPARE(driver.editor().markedLine(), 9);
        QCOMPARE(driver.editor().badges().at(9).text, "▲ 8.0×");
    }

    void anElementShowsItsValuesAndThreads() {
        Scene scene =
            codeScene("__global__ void k(int* bins) { atomicAdd(&bins[threadIdx.x % 4], 1); }", "3", "32");
        scene.input.buffers["bins"] = {"4", "i * 100"};
        Driver driver(scene);
        driver.settle();
        DiagramView& memory = driver.view(View::Memory);
        const auto isIt = [](const Selection& s) { return s.element && s.element->element == 2; };
        QTest::mouseClick(&memory, Qt::LeftButton, {}, Driver::pixelOf(memory, isIt));
        driver.settle();
        WA_SHOWS(driver, "Before: 200\nAfter: 224");
        WA_SHOWS(driver, "Touched by 24 threads.");
        QTableWidget& table = driver.table("Threads that touched the element");
        QCOMPARE(table.rowCount(), 24);
        table.selectRow(9);
        QCOMPARE(driver.selection().thread(), (ThreadId{1, 6}));
    }
};
WA_WINDOW_SUITE(FindingsTest)

} // namespace wa

#include "findings_test.moc"
