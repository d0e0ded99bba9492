#include "tests/window/suite.h"

#include <QApplication>

/// window_test [SUITE [Qt Test's options]]
int main(int argc, char** argv) {
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    QStringList arguments = QCoreApplication::arguments();
    const QString only = arguments.value(1).endsWith("Test") ? arguments.takeAt(1) : QString();
    std::vector<int> failures;
    for (const auto make : wa::WindowSuite::makers)
        if (const std::unique_ptr<QObject> suite(make());
            QString(suite->metaObject()->className()).endsWith(only))
            failures.push_back(QTest::qExec(suite.get(), arguments));
    return !failures.empty() && std::ranges::max(failures) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
