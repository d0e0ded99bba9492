#include "tests/window/suite.h"
#include "widgets/panel/board.h"
#include "widgets/panel/code_editor.h"
#include "widgets/panel/diagram_view.h"
#include "widgets/panel/playback_bar.h"

#include <QAccessible>
#include <QMenuBar>
#include <QSlider>
#include <QTableWidget>

namespace wa {

namespace {

constexpr const char* kStagingKernel = R"(__global__ void sum(float* out, const float* in) {
    __shared__ float s[128];
    for (int i = threadIdx.x; i < 128; i += 64) {
        float v = in[i];
        s[i] = v;
    }
    __syncthreads();
    float w = s[threadIdx.x * 2];
    out[threadIdx.x] = w;
})";

void collectActions(const QWidget& menu, QList<QAction*>& actions) {
    for (QAction* action : menu.actions()) {
        if (action->menu())
            collectActions(*action->menu(), actions);
        else if (!action->isSeparator() && !qobject_cast<QMenu*>(action->parent())) // not an entry of a list
            actions << action;
    }
}

} // namespace

class TeachingTest : public WindowSuite {
    Q_OBJECT

private slots:
    void theFirstStartShowsALessonAndEveryStepDraws() {
        Driver driver;
        driver.settle();
        const std::vector<LessonEntry> lessons = driver.workbench().lessons();
        QVERIFY(lessons.size() >= 16);
        for (const LessonEntry& lesson : lessons) {
            QCOMPARE(driver.document().lesson(), lesson.name);
            for (std::size_t page = 0, pages = driver.document().pages(); page < pages; ++page) {
                QCOMPARE(driver.document().page(), page);
                QVERIFY2(driver.result().prediction && !driver.result().stale, lesson.name.c_str());
                QVERIFY(driver.result().input == driver.document().savedInput());
                QVERIFY(!driver.widget("Lesson text").property("text").toString().contains('|'));
                driver.click("Next step of the lesson");
                driver.settle();
            }
        }
    }

    void aLessonsTextStaysText() {
        Scene scene = copyScene();
        scene.steps = {{"Is `a<b && c>d` <i>true</i>?", scene}};
        Driver driver(scene);
        QTextDocument shown;
        shown.setHtml(driver.widget("Lesson text").property("text").toString());
        QCOMPARE(shown.toPlainText(), "Is a<b && c>d <i>true</i>?");
    }

    void theNextStepCanBeUndoneBackToAnEdit() {
        Driver driver;
        driver.settle();
        driver.type("Block x", "5");
        driver.press("Ctrl+PgDown");
        QVERIFY(driver.model().input().block[0] != "5");
        driver.click("Back to my changes");
        QCOMPARE(driver.document().page(), 0U);
        QCOMPARE(driver.model().input().block[0], "5");
    }

    void playsThroughPassesAndBarriers() {
        Scene scene = codeScene(kStagingKernel, "1", "64");
        scene.input.build = Build::Written;
        Driver driver(scene);
        driver.settle();
        QCOMPARE(driver.editor().markedLine(), 8);
        QVERIFY(driver.view(View::Banks).diagram().obstacle().isEmpty());
        dynamic_cast<QSlider&>(driver.widget("Playback step")).setValue(0);
        std::vector<int> lines;
        for (int step = 0; step < 7; ++step) {
            lines.push_back(driver.editor().markedLine());
            driver.press("F10");
        }
        QCOMPARE(lines, (std::vector{4, 5, 4, 5, 7, 8, 9}));
        WA_SHOWS(driver, "step 7 of 7 · line 9 · 32 lanes active");
        driver.press("F7");
        driver.press("F7");
        WA_SHOWS(driver, "step 5 of 7 · line 7 · barrier");

        driver.press("Ctrl+F9");
        for (int notch = 0; notch < 3; ++notch)
            driver.press("Ctrl+F10");
        driver.click("Play");
        Driver::await([&] { return !driver.window().board().playback().playing(); });
        WA_SHOWS(driver, "step 13 of 13");
    }

    void everyViewDrawsAndColouringsChangeIt() {
        Driver driver(codeScene(kStagingKernel, "2", "64"));
        driver.settle();
        for (const View view :
             {View::Threads, View::Memory, View::Warp, View::Banks, View::Timeline, View::Sweep}) {
            driver.press(QString("Ctrl+%1").arg(static_cast<int>(view) + 1));
            driver.settle();
            QVERIFY(!driver.view(view).accessibleDescription().isEmpty());
        }
        for (const auto& [view, key] : {std::pair{View::Threads, "F3"}, {View::Memory, "F4"}}) {
            const QImage before = driver.view(view).grab().toImage();
            driver.press(key);
            driver.settle();
            QVERIFY(driver.view(view).grab().toImage() != before);
        }
    }

    void comparesAtOneScale() {
        Driver driver(expressionScene("x * 8", "1", "64"));
        driver.settle();
        driver.click("Compare");
        driver.type("Code editor", "x");
        driver.type("Grid x", "8");
        driver.settle();
        QCOMPARE(driver.workbench().pinned().result()->input.expression, "x * 8");
        const auto cellWidth = [&](const char* board) {
            return driver.view(View::Threads, board).diagram().viewport().scale();
        };
        QCOMPARE(cellWidth("pinned"), cellWidth("current"));
        const QTableWidget& table = driver.table("Table of differences");
        QVERIFY(!table.findItems("gone", Qt::MatchExactly).isEmpty());
        driver.click("Compare");
        QVERIFY(!driver.shows("Pinned"));
    }

    void theQuizHidesVerdictsUntilRevealed() {
        Driver driver(copyScene());
        driver.settle();
        const QString verdict = qt(driver.result().finding(0)->title);
        driver.press("Ctrl+K, Q");
        QVERIFY(!driver.shows(verdict));
        QVERIFY(driver.editor().badges().empty());
        QCOMPARE(driver.table("Table of accesses").item(0, 5)->text(), "?");
        driver.click("Reveal");
        WA_SHOWS(driver, verdict);
        driver.type("Grid x", "1");
        driver.settle();
        QVERIFY(!driver.shows(verdict));
    }

    void presentsByClicker() {
        Driver driver;
        driver.settle();
        driver.press("F11");
        QVERIFY(driver.window().isFullScreen());
        QVERIFY(driver.model().theme().scale > 1.3);
        QVERIFY(!driver.shows("Values and buffers"));
        driver.press("PgDown");
        WA_SHOWS(driver, "step 2 of");
        driver.press("Q");
        driver.press("PgDown");
        QCOMPARE(driver.document().page(), 1U);
        QVERIFY(!driver.model().state().hideVerdicts);
        driver.press("PgUp");
        QCOMPARE(driver.document().page(), 0U);
        driver.press("Esc");
        QVERIFY(!driver.window().isFullScreen());
        WA_SHOWS(driver, "Values and buffers");
    }

    void remembersThemeAndLayout() {
        {
            Driver driver(copyScene());
            driver.press("Ctrl+Shift+D");
            driver.press("Alt+5");
            QVERIFY(driver.window().close());
        }
        Driver driver(copyScene());
        QCOMPARE(driver.window().grab().toImage().pixelColor(2, 500), Theme::of(Palette::Dark).window);
        QVERIFY(driver.widget("PTX of the line").isVisible());
    }

    void fitsASmallScreen() {
        Driver driver;
        driver.settle();
        driver.window().resize(1280, 720);
        driver.press("Ctrl+K, L");
        driver.settle();
        QCOMPARE(driver.window().size(), QSize(1280, 720));
        QVERIFY(driver.view(View::Threads).height() >= 200);
        QVERIFY(driver.view(View::Warp).height() >= 130);
    }

    void everyActionHasAShortcutAndEveryControlAName() {
        Driver driver(copyScene());
        driver.settle();
        QList<QAction*> actions;
        collectActions(*driver.window().findChild<QMenuBar*>(), actions);
        QVERIFY(actions.size() > 60);
        QSet<QKeySequence> taken;
        for (const QAction* action : std::as_const(actions)) {
            QVERIFY2(!action->shortcut().isEmpty(), qPrintable(action->text()));
            for (const QKeySequence& keys : action->shortcuts()) {
                QVERIFY2(!taken.contains(keys) && keys[0].key() != Qt::Key_unknown,
                         qPrintable(action->text()));
                taken << keys;
            }
        }
        for (QWidget* widget : driver.window().workspace().findChildren<QWidget*>())
            if (widget->isVisible() && (widget->focusPolicy() & Qt::TabFocus) != 0 && !widget->focusProxy())
                QVERIFY2(!QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty(),
                         widget->metaObject()->className());
    }
};
WA_WINDOW_SUITE(TeachingTest)

} // namespace wa

#include "teaching_test.moc"
