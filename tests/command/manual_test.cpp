#include "app/command/options.h"
#include "tests/command/program.h"

#include <QDir>
#include <QRegularExpression>
#include <QTest>

using namespace wa;
using namespace wa::test;

namespace {

QStringList pages() {
    QStringList all{"../README.md"};
    for (const auto& name : QDir("../docs").entryList({"*.md"}))
        all << "../docs/" + name;
    return all;
}

/// The commands of a block that can run here: those of the program, but not of its window.
QStringList commandsIn(QString block) {
    static const QRegularExpression kCommand(
        R"(^(?:\$ )?(?:scripts/run|(?:build/bin/)?warpatlas) ((?:check|render|sweep|export|save|lessons|--version|--help)\b.*))",
        QRegularExpression::MultilineOption);
    QStringList commands;
    for (const auto& match : kCommand.globalMatch(block.remove("\\\n")))
        commands << "warpatlas " + match.captured(1);
    return commands;
}

} // namespace

/// Runs the commands that the manual shows, page by page, in a folder with the files of docs/examples.
/// In a `console` block the lines after a command are its output, with "..." for lines left out.
class ManualTest : public QObject {
    Q_OBJECT

    static void runCommand(const Sandbox& box, const QString& command, const QString& shown = {}) {
        // Nothing here may reach another machine, and GPU runs have tests of their own.
        if (command.contains(QRegularExpression("--(gpu|remote|device)")))
            return;
        const Outcome outcome = box.shell(command);
        QVERIFY2(outcome.status == 0 || outcome.status == 1, qPrintable(command + '\n' + outcome.err));
        for (const auto& part : shown.split("...\n", Qt::SkipEmptyParts))
            QVERIFY2(QString(outcome.out).remove('\r').contains(part),
                     qPrintable(command + " gives\n" + outcome.out));
    }

    static void addExamples(const Sandbox& box) {
        for (const auto& file : QDir("../docs/examples").entryInfoList(QDir::Files))
            for (const QString folder : {"", "docs/examples/"})
                box.write(folder + file.fileName(), contentsOf(file.filePath()));
    }

private slots:
    void commandsWork_data() {
        QTest::addColumn<QString>("page");
        for (const auto& page : pages())
            QTest::newRow(qPrintable(page.mid(3))) << page;
    }

    void commandsWork() {
        QFETCH(const QString, page);
        const Sandbox box;
        addExamples(box);
        const QString text = contentsOf(page);
        QVERIFY(!text.isEmpty());
        const QRegularExpression blocks("^```(\\w*)\n(.*?)^```",
                                        QRegularExpression::MultilineOption |
                                            QRegularExpression::DotMatchesEverythingOption);
        for (const auto& block : blocks.globalMatch(text)) {
            const QString language = block.captured(1), body = block.captured(2).remove("\\\n");
            if (language == "toml" && body.startsWith("warpatlas =")) {
                box.write("shown.warpatlas", body.toUtf8());
                VERIFY_STATUS(box.shell(body.contains("[[steps]]")
                                            ? "warpatlas lessons --verify shown.warpatlas"
                                            : "warpatlas check shown.warpatlas"),
                              0);
            } else if (language == "console") {
                for (const auto& session : ('\n' + body).split("\n$ ", Qt::SkipEmptyParts))
                    for (const auto& command : commandsIn(session))
                        runCommand(box, command, session.section('\n', 1));
            } else if (language == "sh" || language == "bash") {
                for (const auto& command : commandsIn(body))
                    runCommand(box, command);
            }
        }
    }

    void theExamplesInHelpWork() {
        const Sandbox box;
        addExamples(box);
        const QString examples =
            box.run({"--help"}).out.section("Examples:", 1).section("\n\n", 0, 0).replace("\n  ", "\n");
        QVERIFY(commandsIn(examples).size() >= 6);
        for (const auto& command : commandsIn(examples))
            runCommand(box, command);
    }

    void everyOptionAndKeyIsDescribed() {
        const QString commandLine = contentsOf("../docs/command-line.md"),
                      scenes = contentsOf("../docs/scenes.md");
        for (const auto& group : optionGroups())
            for (const auto& option : group.options)
                QVERIFY2(option.help.empty() ||
                             commandLine.contains(QString::fromStdString('`' + option.spelling())),
                         option.name.c_str());
        for (const auto& option : stageOptions())
            QVERIFY2(scenes.contains(QRegularExpression(QString("`\\[?%1\\]?`").arg(option.key.c_str()))),
                     option.key.c_str());
    }

    void linksLeadSomewhere() {
        const QRegularExpression link("(?:\\]\\(|src=\")(?!https?:)([^)#\"\\s]+)");
        for (const auto& page : pages()) {
            const QString text = contentsOf(page);
            for (const auto& match : link.globalMatch(text))
                QVERIFY2(QFileInfo(page).dir().exists(match.captured(1)),
                         qPrintable(page + ": " + match.captured(1)));
        }
    }
};

QObject* wa::test::makeManualTest() {
    return new ManualTest;
}

#include "manual_test.moc"
