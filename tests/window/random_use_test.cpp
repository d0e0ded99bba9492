#include "tests/window/suite.h"
#include "widgets/panel/code_editor.h"
#include "widgets/panel/diagram_view.h"

#include <QDir>
#include <QRandomGenerator>

#ifdef __GLIBC__
#include <csignal>
#include <malloc.h>
#endif

namespace wa {

namespace {

/// Of the workers that this process started. Gives how many there were.
int killWorkers() {
    int killed = 0;
#ifdef __GLIBC__
    const QByteArray parent = QByteArray::number(QCoreApplication::applicationPid());
    for (const QString& process : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs)) {
        QFile stat("/proc/" + process + "/stat");
        const QByteArrayList fields =
            stat.open(QIODevice::ReadOnly) ? stat.readAll().split(' ') : QByteArrayList();
        if (fields.value(1).startsWith("(warpatlas-work") && fields.value(3) == parent)
            killed += ::kill(process.toInt(), SIGKILL) == 0 ? 1 : 0;
    }
#endif
    return killed;
}

/// 0 where the allocator cannot say, as under a sanitizer.
std::size_t bytesInUse() {
    QThreadPool::globalInstance()->waitForDone();
#ifdef __GLIBC__
    return mallinfo2().uordblks + mallinfo2().hblkhd;
#else
    return 0;
#endif
}

class RandomUser {
public:
    RandomUser(Driver& driver, quint32 seed) : m_driver(driver), m_random(seed) {}

    void act() {
        const int roll = m_random.bounded(100);
        if (roll < 14) {
            m_driver.type(pick({"Grid x", "Grid y", "Block x", "Block y"}),
                          pick({"1", "2", "3", "8", "17", "32", "0", "", "2000", "n", "-1"}));
        } else if (roll < 22) {
            QTextCursor cursor(m_driver.editor().document());
            cursor.setPosition(m_random.bounded(m_driver.editor().document()->characterCount()));
            m_driver.editor().setTextCursor(cursor);
            QTest::keyClicks(&m_driver.editor(), pick({" ", "1", "x", ";", "(", "+1", "/*"}));
        } else if (roll < 30) {
            m_driver.paste(
                pick({kCopyKernel, "a[threadIdx.x / 2] = threadIdx.x;", "m[threadIdx.y][threadIdx.x] = 1;",
                      "__shared__ int s[64];\ns[threadIdx.x] = 1;\n__syncthreads();\nout[0] = s[5];",
                      "for (int i = 0; i < 9; ++i) v += b[threadIdx.x * i - 4];"}));
        } else if (roll < 62) {
            useDiagram();
        } else if (roll < 86) {
            m_driver.press(pick({"Ctrl+Z",    "Ctrl+Y",       "Ctrl+.",      "Ctrl+R",  "Ctrl+B", "Ctrl+D",
                                 "Ctrl+T",    "Ctrl+Return",  "F3",          "F4",      "F5",     "F7",
                                 "F8",        "F9",           "F10",         "Ctrl+F9", "Ctrl+9", "Ctrl+0",
                                 "Ctrl+K, Q", "Ctrl+Shift+I", "Ctrl+Shift+L"}));
        } else if (roll < 92) {
            m_driver.press(pick({"Ctrl+%1", "Alt+%1"}).arg(1 + m_random.bounded(7)));
        } else if (roll < 93) {
            kills += killWorkers();
        } else if (roll < 96) {
            m_driver.settle();
        } else {
            QTest::qWait(m_random.bounded(20));
        }
    }

    int kills = 0;

private:
    QString pick(const QStringList& choices) {
        return choices[m_random.bounded(static_cast<int>(choices.size()))];
    }

    void useDiagram() {
        QList<DiagramView*> views = m_driver.window().findChildren<DiagramView*>();
        views.removeIf([](const DiagramView* view) { return !view->isVisible(); });
        const quint32 which = m_random.generate(), x = m_random.generate(), y = m_random.generate();
        DiagramView& view = *views[which % views.size()];
        const QPoint pixel(static_cast<int>(x % view.width()), static_cast<int>(y % view.height()));
        Driver::pointAt(view, pixel);
        QTest::mouseClick(&view, Qt::LeftButton, {}, pixel);
        QTest::keySequence(&view, pick({"Right", "Down", "PgDown", "End", "+", "Shift+Left", "Esc"}));
    }

    Driver& m_driver;
    QRandomGenerator m_random;
};

} // namespace

class RandomUseTest : public WindowSuite {
    Q_OBJECT

private slots:
    /// WARPATLAS_SEED gives another run.
    void neverShowsAnOldResultAsCurrent() {
        constexpr int kActions = 2400, kWarmUp = 800;
        constexpr std::size_t kMostGrowth = std::size_t{48} << 20;
        Driver driver(copyScene());
        driver.window().resize(1280, 720);
        int results = 0, wrong = 0;
        const auto check = [&] {
            const Result& shown = driver.result();
            wrong += !shown.stale && shown.input != driver.document().input() ? 1 : 0;
        };
        connect(&driver.model(), &ViewModel::resultChanged, this, [&] {
            ++results;
            check();
        });
        const auto restingBytes = [&] {
            driver.workbench().setComparing(false);
            driver.document().edit("rest", copyScene().input);
            driver.workbench().checkAgain();
            driver.settle();
            return bytesInUse();
        };

        RandomUser user(driver, static_cast<quint32>(qEnvironmentVariableIntValue("WARPATLAS_SEED")));
        std::size_t warmBytes = 0;
        for (int action = 0; action < kActions; ++action) {
            user.act();
            check();
            if (action == kWarmUp)
                warmBytes = restingBytes();
        }
        const std::size_t finalBytes = restingBytes();
        qInfo("%d results, %d kills, %zu kB then %zu kB", results, user.kills, warmBytes >> 10,
              finalBytes >> 10);
        QCOMPARE(wrong, 0);
        QVERIFY(results > 100);
        QVERIFY(finalBytes <= warmBytes + kMostGrowth);
        QVERIFY(!driver.result().stale);
        QCOMPARE(driver.result().prediction->total(Space::Global, AccessKind::Load).cost, 32U);
    }
};
WA_WINDOW_SUITE(RandomUseTest)

} // namespace wa

#include "random_use_test.moc"
