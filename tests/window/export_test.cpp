#include "tests/window/suite.h"

#include <QClipboard>
#include <QMimeData>

namespace wa {

class ExportTest : public WindowSuite {
    Q_OBJECT

private slots:
    void writesFiles_data() {
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QString>("file");
        QTest::addColumn<QByteArray>("part");
        QTest::newRow("SVG") << "Ctrl+Shift+E" << "a.svg" << QByteArray("<svg");
        QTest::newRow("PNG") << "Ctrl+Shift+E" << "a.png" << QByteArray("PNG");
        QTest::newRow("PDF") << "Ctrl+Shift+E" << "a.pdf" << QByteArray("%PDF");
        QTest::newRow("playback") << "Ctrl+K, P" << "a.gif" << QByteArray("GIF89a");
        QTest::newRow("accesses") << "Ctrl+K, A" << "a.csv" << QByteArray("store");
        QTest::newRow("thread trace") << "Ctrl+K, R" << "a.csv" << QByteArray(",138");
    }
    void writesFiles() {
        QFETCH(QString, keys);
        QFETCH(QString, file);
        QFETCH(QByteArray, part);
        Driver driver(copyScene());
        driver.settle();
        driver.model().select({.warp = WarpId{1, 0}, .lane = 5});
        if (file.endsWith(".csv"))
            driver.answer({Driver::withFile(m_home->path(file))});
        else
            driver.answer({Driver::withButton("OK"), Driver::withFile(m_home->path(file))});
        driver.press(keys);
        driver.settle();
        QVERIFY2(m_home->read(file).contains(part), qPrintable(driver.words()));
    }

    void copiesFigureCommandAndFinding() {
        Driver driver(expressionScene("x * stride", "1", "32"));
        driver.settle();
        const QClipboard* clipboard = QGuiApplication::clipboard();
        driver.press("Ctrl+Shift+C");
        driver.settle();
        QVERIFY(clipboard->image().width() > 400);

        driver.press("Ctrl+4");
        driver.press("Ctrl+K, C");
        const QString command = clipboard->text();
        QVERIFY2(command.contains("--view warp") && command.contains("--set stride="), qPrintable(command));

        driver.type("Code editor", "x * 8");
        driver.settle();
        driver.click("Copy the finding as Markdown");
        QVERIFY2(clipboard->text().contains("x * 8"), qPrintable(clipboard->text()));
    }
};
WA_WINDOW_SUITE(ExportTest)

} // namespace wa

#include "export_test.moc"
